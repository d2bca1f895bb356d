import csv
import json
import warnings
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, note
from hypothesis import strategies as st
from lxml import etree
from polars.testing import assert_frame_equal

from procmine import EventLog, FileError, LogError, LossWarning, NoEventsError, OptionError, read_log
from procmine.logs.frames import UTC_MICROS, UTC_NANOS, distinct_names
from procmine.logs.roles import RESERVED, usual
from tests.logs.helpers import counts, event, trace, xes

AWKWARD = [
    'a: "b"',
    "<x>",
    "C:\\new",
    "a,b",
    "审批",
    "=1+1",
    "start",
    "end",
    "'=",
    " a ",
    "007",
    "NA",
    "_x0001_",
    "*",
    "^a$",
]
names = (
    st.sampled_from(AWKWARD)
    | st.text(min_size=1, max_size=6)
    | st.text("\0\t\r\n\x1a\x85 '\",;-é1", min_size=1, max_size=3)
)
times = st.datetimes(datetime(1, 1, 2), datetime(9999, 12, 30), timezones=st.just(UTC))
TYPES = {
    pl.String: names,
    pl.Int64: st.integers(-(2**63), 2**63 - 1),
    pl.Float64: st.floats(),
    pl.Boolean: st.booleans(),
    UTC_MICROS: times,
}
RICH_TYPES = TYPES | {pl.String: st.just("") | names, pl.List(pl.String): st.lists(names, max_size=2)}


@st.composite
def logs(draw, for_csv=False):
    types = TYPES if for_csv else RICH_TYPES
    sizes = draw(st.lists(st.integers(int(for_csv), 3), min_size=1, max_size=4).filter(any))

    def values(strategy, length, **options):
        return draw(st.lists(strategy, min_size=length, max_size=length, **options))

    def attributes(length):
        keys = draw(
            st.lists(names.filter(lambda name: [name] == distinct_names([name], RESERVED)), max_size=3, unique=True)
        )
        keys = [key for key in keys if not (for_csv and usual("start_timestamp", [key]))]
        kinds = values(st.sampled_from(list(types)), len(keys))
        columns = [
            pl.Series(k, values(st.none() | types[kind], length), kind) for k, kind in zip(keys, kinds, strict=True)
        ]
        return [column for column in columns if column.count()]

    cases = pl.Series("case", values(names, len(sizes), unique=for_csv))
    if draw(st.booleans()):
        stamps = pl.Series("timestamp", values(st.none() | times, sum(sizes)), UTC_MICROS)
    else:
        stamps = pl.Series("timestamp", values(st.integers(-(10**15), 10**15), sum(sizes))) * 1000 + 1
        stamps = stamps.cast(UTC_NANOS)
    events = [cases.gather(np.repeat(range(len(sizes)), sizes)), pl.Series("activity", values(names, sum(sizes)))]
    events = pl.DataFrame([*events, stamps.sort() if for_csv else stamps, *attributes(sum(sizes))])
    return EventLog._from_events(events, pl.DataFrame([cases, *attributes(len(sizes))]), np.cumsum([0, *sizes]))


def assert_same(one, other):
    for mine, theirs in ((one.events, other.events), (one.cases, other.cases)):
        assert dict(mine.schema) == dict(theirs.schema)
        assert all(column.equals(theirs[column.name]) for column in mine)
    assert list(one._offsets) == list(other._offsets)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@pytest.mark.parametrize("suffix", ["xes", "parquet"])
@given(log=logs())
def test_xes_and_parquet_keep_everything(folder, suffix, log):
    log.save(path := folder / f"log.{suffix}")
    assert_same(read_log(path), log)
    if suffix == "xes":
        assert len(etree.parse(path).findall("{*}trace")) == len(log)


@given(log=logs(for_csv=True))
def test_csv_keeps_all_that_it_can_hold(folder, log):
    log.save(folder / "log.csv")
    note((folder / "log.csv").read_bytes())
    assert_same(read_log(folder / "log.csv"), log)


@pytest.mark.parametrize("suffix", ["xes", "XES.gz", "csv", "csv.gz", "parquet"])
def test_the_example_survives_and_gives_the_same_bytes_twice(loans, tmp_path, suffix):
    for name in ("one", "two"):
        loans.save(tmp_path / f"{name}.{suffix}")
    assert (tmp_path / f"one.{suffix}").read_bytes() == (tmp_path / f"two.{suffix}").read_bytes()
    assert_same(read_log(tmp_path / f"one.{suffix}"), loans)
    assert counts(read_log(tmp_path / f"one.{suffix}", stream=True)) == counts(loans)


def test_a_csv_is_inert_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@x"]
    read_log(pl.DataFrame({"case": formulas, "activity": formulas, "=x": formulas})).save(tmp_path / "log.csv")
    cells = [cell for row in csv.reader((tmp_path / "log.csv").read_text().splitlines()) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def at(day):
    return f'<date key="time:timestamp" value="2024-01-0{day}T00:00:00Z"/>'


IRREGULAR = xes(trace("empty"), trace("1", event("a", at(2)), event("b", at(1))), trace("1", event("c")))


def test_a_csv_says_what_it_cannot_hold(read, tmp_path):
    with pytest.warns(LossWarning) as losses:
        read(IRREGULAR).save(tmp_path / "log.csv")
    assert [str(loss.message).partition(",")[0].removeprefix("a CSV file cannot hold ") for loss in losses] == [
        "empty cases",
        "two cases of one name",
        "an order that contradicts the times",
    ]


@pytest.mark.parametrize("stream", [False, True])
def test_version_1_of_the_parquet_note_stays_readable(read, stream):
    log = read_log(Path(__file__).with_name("version-1.parquet"), stream=stream)
    assert counts(log) == counts(read(IRREGULAR))


def test_a_later_version_is_refused(loans, tmp_path):
    loans.events.write_parquet(tmp_path / "log.parquet", metadata={"procmine": json.dumps({"version": 2})})
    with pytest.raises(LogError, match="format version 2"):
        read_log(tmp_path / "log.parquet")


@given(variants=st.dictionaries(st.lists(names, max_size=3).map(tuple), st.integers(1, 10**12), min_size=1, max_size=4))
def test_variants_are_saved_as_their_table(folder, variants):
    log = EventLog.from_variants(variants)
    for name in ("variants.csv", "variants.parquet"):
        log.save(folder / name)
        assert counts(read_log(folder / name)) == variants


def test_a_failed_save_leaves_nothing(loans, tmp_path):
    with pytest.raises(OptionError, match=r"\.xes"):
        loans.save(tmp_path / "log.txt")
    with pytest.raises(NoEventsError):
        EventLog.from_variants({("a",): 1}).save(tmp_path / "log.xes")
    for name in ("log.xes", "log.parquet"):
        with pytest.raises(FileError):
            loans.save(tmp_path / "absent" / name)
    assert not list(tmp_path.iterdir())


def test_pm4py_opens_the_xes(loans, tmp_path):
    loans.save(tmp_path / "log.xes.gz")
    with warnings.catch_warnings(action="ignore"):
        theirs = pytest.importorskip("pm4py").read_xes(str(tmp_path / "log.xes.gz"), variant="iterparse")
    log = read_log(theirs)
    assert_frame_equal(log.events, loans.events)
    assert_frame_equal(log.cases, loans.cases)
