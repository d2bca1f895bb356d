import io
import os
import uuid
import zipfile
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from procmine import LogError, OptionError, read_log
from tests.logs.helpers import utc

MAY = "case,activity,time\n1,a,2024-05-30\n1,b,2024-05-31\n"
INDIAN_TIMES = pd.to_datetime(["2024-01-01 15:30+05:30", "2024-01-01 05:30+05:30"])


@pytest.mark.parametrize(
    ("encoding", "amount"), [("cp1252", "1.234,50 €"), ("mac_roman", "1.234,50 €"), ("cp850", "1.234,50")]
)
def test_german_exports_keep_their_letters(read, encoding, amount):
    text = "Auftragsliste;;;;\r\nStand: 01.02.2024;;;;\r\n;;;;\r\nFall-ID;Aktivität;Start;Ende;Betrag\r\n"
    text += f"007;Prüfen;13.01.2024 10:00;13.01.2024 11:00;{amount}\r\n"
    text += "007;Öffnen;12.01.2024 9:00;12.01.2024 9:30;x\r\n"
    assert read(text.encode(encoding)).events["activity", "Betrag"].rows() == [("Öffnen", "x"), ("Prüfen", amount)]


@pytest.mark.parametrize(
    "times",
    [
        INDIAN_TIMES,
        pd.Categorical(INDIAN_TIMES),
        pd.Series(list(INDIAN_TIMES), dtype=object),
        pd.PeriodIndex(["2024-01-01 10:00", "2024-01-01 00:00"], freq="min"),
        [datetime(2024, 1, 1, 10), date(2024, 1, 1)],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_pandas_times_of_every_kind(times, step):
    log = read_log(pd.DataFrame({"case": 1, "activity": ["b", "a"], "time": times})[::step])
    assert log.events["activity", "timestamp"].rows() == [("a", utc(2024, 1, 1)), ("b", utc(2024, 1, 1, 10))]


def test_pandas_types_that_polars_lacks_become_text():
    odd = {"band": pd.cut([1], [0, 2]), "z": [1j], "month": pd.PeriodIndex(["2024-01"], freq="M")}
    frame = pd.DataFrame({"case": uuid.UUID(int=1), "activity": ["a"], **odd}, pd.to_datetime(["2024-01-02"]))
    assert read_log(frame).events.rows() == [(str(uuid.UUID(int=1)), "a", utc(2024, 1, 2), "(0, 2]", "1j", "2024-01")]
    with pytest.raises(OptionError, match="not from one column"):
        read_log(frame["activity"])


@pytest.mark.parametrize("stream", [False, True])
def test_a_zone_that_is_a_fixed_offset(tmp_path, stream):
    frame = pd.DataFrame({"case": 1, "activity": ["b", "a"], "time": INDIAN_TIMES, "due": INDIAN_TIMES})
    frame.to_parquet(tmp_path / "log.parquet")
    for source in (pa.table(frame), tmp_path / "log.parquet"):
        log = read_log(source, stream=stream)
        assert log.variants().rows() == [(["a", "b"], 1)]
        assert stream or log.events["timestamp", "due"].rows() == [(utc(2024, 1, 1, hour),) * 2 for hour in (0, 10)]
    assert "POLARS_IGNORE_TIMEZONE_PARSE_ERROR" not in os.environ


def test_a_time_of_day_keeps_its_fraction_of_a_second(tmp_path):
    clocks = [time(9, 0, 0, 200_000), time(9, 0, 0, 100_000)]
    log = read_log(pl.DataFrame({"case": 1, "activity": ["b", "a"], "date": date(2024, 1, 1), "time": clocks}))
    assert log.events["activity"].to_list() == ["a", "b"]
    for name in ("log.csv", "log.xes"):
        log.save(tmp_path / name)
        assert "09:00:00.100" in (tmp_path / name).read_text().replace("T09:00:00.100", "")


def test_an_empty_path_is_not_the_current_folder():
    with pytest.raises(OptionError, match="no file is named"):
        read_log("")


def test_the_files_that_are_passed_over_are_announced(tmp_path, read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("may.csv", "april.csv", "june.txt", "_SUCCESS"):
            (tmp_path / name).write_text(MAY)
            archive.writestr(name, MAY)
    for log in (read_log(tmp_path), read(buffer.getvalue()), read(buffer.getvalue(), stream=True)):
        assert log.account.left_out == {"files that are not named as logs, such as 'june.txt'": 1}


def test_files_that_overlap_are_pointed_out(tmp_path, read):
    read(MAY, "a.csv").save(tmp_path / "a.xes")
    read(MAY.replace("05-30", "06-01"), "b.csv")
    assert "may overlap: 1" in str(read_log(tmp_path / "*.csv").account)
    assert "share their name with an earlier one: 1" in str(read_log(tmp_path / "a.*").account)


def test_damage_that_came_with_the_file_is_pointed_out(read):
    log = read("case;activity;start;end\n4,50001E+11;a;2024-01-02;2024-01-01\n1E5;a;2024-01-01;2024-01-01\n")
    assert "may have become one: 1" in str(log.account)
    assert "end before they start: 1" in str(log.account)


def test_columns_that_are_named_by_numbers():
    assert read_log(pd.DataFrame([["a", 1]]), case=1, activity=0).activities == ["a"]


@pytest.mark.parametrize(
    "call",
    [
        lambda log: log.filter(activities=5),
        lambda log: log.filter(follows=5),
        lambda log: log.filter(coverage="most"),
        lambda log: log.filter(attributes="channel"),
        lambda log: log.split("half"),
        lambda log: log.split(seed=None),
        lambda log: log.from_variants([("a", "b")]),
    ],
)
def test_an_argument_of_the_wrong_type_is_explained(loans, call):
    with pytest.raises((OptionError, LogError)):
        call(loans)


def test_a_file_may_have_the_longest_name(loans, tmp_path):
    loans.save(path := tmp_path / ("a" * 251 + ".csv"))
    assert len(read_log(path)) == len(loans)
