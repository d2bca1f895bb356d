from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import LogError, OptionError, read_log
from tests.logs.helpers import traces, utc


def table(*times):
    return pl.DataFrame({"case": "1", "activity": list("abcdefgh"[: len(times)]), "timestamp": list(times)})


def read_times(*times, **options):
    return read_log(table(*times), **options).events["timestamp"].to_list()


def test_one_format_fits_the_whole_column():
    assert read_times("12/01/2024 10:00", "13/01/2024 10:00") == [utc(2024, 1, 12, 10), utc(2024, 1, 13, 10)]
    assert read_times("01/12/2024 10:00", "01/13/2024 10:00") == [utc(2024, 1, 12, 10), utc(2024, 1, 13, 10)]


def test_a_single_late_row_settles_the_order_of_day_and_month():
    frame = pl.DataFrame({"case": "1", "activity": "a", "time": ["02/01/2024"] * 9001 + ["13/01/2024", "02/01/2024"]})
    assert read_log(frame).events["timestamp"][0] == utc(2024, 1, 2)


def test_ambiguous_dates_are_asked_about():
    with pytest.raises(LogError, match=r"'01/02/2024'.*day-first and month-first.*--timestamp-format"):
        read_times("01/02/2024", "03/04/2024")
    assert read_times("01/02/2024", timestamp_format="day-first") == [utc(2024, 2, 1)]
    assert read_times("01/02/2024", timestamp_format="%m/%d/%Y") == [utc(2024, 1, 2)]
    assert read_times("01/01/2024", "02/02/2024") == [utc(2024, 1, 1), utc(2024, 2, 2)]


def test_a_two_digit_year_may_stand_first():
    assert read_times("13.01.24", "20.01.24") == [utc(2024, 1, 13), utc(2024, 1, 20)]
    with pytest.raises(LogError, match="day-first and year-first"):
        read_times("24-01-05", "24-01-31")


def test_dates_in_two_formats_are_refused():
    with pytest.raises(LogError, match=r"row 3 has a timestamp that is not a date.*01/15/2024"):
        read_times("13/01/2024", "14/01/2024", "01/15/2024")


@pytest.mark.parametrize(
    "times",
    [
        ("2024-01-01T06:00Z", "2024-01-01T10:00+05:00"),
        ("2024-01-01 10:00:00.123", "2024-01-01 10:00:00"),
        ("2024-01-01 10:00:00.000000002", "2024-01-01 10:00:00.000000001"),
        ("1704103200000000002", "1704103200000000001"),
        (10, 9),
    ],
)
def test_events_are_put_in_true_order(times):
    assert traces(read_log(table(*times))) == {"1": ["b", "a"]}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1/13/2024 1:05 PM", utc(2024, 1, 13, 13, 5)),
        ("1/13/2024 12:05:00 AM", utc(2024, 1, 13, 0, 5)),
        ("13.01.99 10:00", utc(1999, 1, 13, 10)),
        ("13-Jan-98", utc(1998, 1, 13)),
        ("20240113", utc(2024, 1, 13)),
        (20240113100000, utc(2024, 1, 13, 10)),
        ("1705140000", utc(2024, 1, 13, 10)),
        (1705140000.25, utc(2024, 1, 13, 10, 0, 0, 250_000)),
        (1705140000123, utc(2024, 1, 13, 10, 0, 0, 123_000)),
        (1705140000000001, utc(2024, 1, 13, 10, 0, 0, 1)),
        ("45304.4166666667", utc(2024, 1, 13, 10)),
        ("45304,5", utc(2024, 1, 13, 12)),
        (45304, utc(2024, 1, 13)),
        ("2184-01-13 10:00", utc(2184, 1, 13, 10)),
        ("9999-12-31", utc(9999, 12, 31)),
        (date(2024, 1, 13), utc(2024, 1, 13)),
        (datetime(2024, 1, 13, 10), utc(2024, 1, 13, 10)),
    ],
)
def test_the_usual_spellings_are_read(written, expected):
    assert read_times(written) == [expected]


def test_a_zone_of_a_typed_column_is_converted():
    frame = table(datetime(2024, 7, 1, 12)).with_columns(pl.col("timestamp").dt.replace_time_zone("Europe/Berlin"))
    assert read_log(frame).events["timestamp"][0] == utc(2024, 7, 1, 10)


@given(st.datetimes(datetime(1000, 1, 1)), st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%d %b %Y %I:%M:%S.%f %p"]))
def test_any_instant_is_read_as_python_writes_it(moment, pattern):
    for format in (None, pattern):
        assert read_times(moment.strftime(pattern), timestamp_format=format)[0].replace(tzinfo=None) == moment


def test_a_pattern_does_not_take_24_for_the_year_24():
    with pytest.raises(LogError, match="13/01/24"):
        read_times("13/01/24", timestamp_format="%d/%m/%Y")


@pytest.mark.parametrize("format", ["dd/mm/yyyy", "%Q"])
def test_a_useless_format_is_refused(format):
    with pytest.raises((OptionError, LogError), match=r"timestamp.format"):
        read_times("13/01/2024", timestamp_format=format)


def test_a_row_with_no_time_stays_behind_the_one_before_it():
    log = read_log(table("2024-01-02", None, "2024-01-01"))
    assert traces(log) == {"1": ["c", "a", "b"]}
    assert "rows with no time" in str(log.account)


def test_a_day_and_a_time_of_day_are_joined(read):
    log = read("Case,Activity,Date,Time\n1,b,13.01.2024,10:30\n1,a,13.01.2024,9:00\n")
    assert log.events["timestamp"].to_list() == [utc(2024, 1, 13, 9), utc(2024, 1, 13, 10, 30)]


def test_files_settle_their_dates_together(tmp_path):
    for number, day in enumerate(["2024-01-01", "02/01/2024", "13/01/2024"]):
        (tmp_path / f"{number}.csv").write_text(f"case,activity,time\n1,a{number},{day}\n")
    assert read_log(tmp_path).events["timestamp"].to_list() == [utc(2024, 1, day) for day in (1, 2, 13)]
    assert read_log(tmp_path, stream=True).variants().rows() == [(["a0", "a1", "a2"], 1)]


@pytest.mark.parametrize(
    ("header", "second", "first", "columns"),
    [
        ("Timestamp,End Date", "2024-01-02,2024-06-01", "2024-01-01,2024-06-01", ["Timestamp"]),
        ("Timestamp,Start Date", "2024-01-02,2023-06-01", "2024-01-01,2023-06-01", ["Timestamp"]),
        ("Start Date,End Date", "2024-01-01,2024-01-02", "2024-01-01,2024-01-01", ["End Date", "Start Date"]),
        ("Start Date,x", "2024-01-02,x", "2024-01-01,x", ["Start Date"]),
        ("Beginn,Ende", "2024-01-01,2024-01-02", "2024-01-01,2024-01-01", ["Ende", "Beginn"]),
        ("Start Time,Stop Time", "2024-01-01,2024-01-02", "2024-01-01,2024-01-01", ["Stop Time", "Start Time"]),
        ("created_at,phone", "1704189600,1704189600", "1704103200,1704189600", ["created_at"]),
        ("Buchungsdatum,Uhrzeit", "13.01.2024,10:30", "13.01.2024,9:30", ["Buchungsdatum + Uhrzeit"]),
        ("Timestamp,Time", "2024-01-02 10:00,0:05", "2024-01-01 10:00,0:07", ["Timestamp"]),
        ("date,time", "20240102,103000", "20240102,93000", ["date + time"]),
        ("date,time", "20240102,1030", "20240102,930", ["date + time"]),
    ],
)
def test_the_time_of_the_event_is_told_from_other_columns(read, header, second, first, columns):
    log = read(f"case,activity,{header}\n1,b,{second}\n1,a,{first}\n")
    assert log.variants().rows() == [(["a", "b"], 1)]
    assert list(log.account.columns.values())[2:] == columns
    assert log.events["timestamp"].dt.year().to_list() == [2024, 2024]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("created_at,start_date\n1,a,2024-01-02 10:00,2023-06-01", "any of 'created_at', 'start_date'"),
        ("Gebucht\n1,a,13. März 2024 10:00", "not a date"),
        ("Gebucht\n1,a,13.03.2024 10:00 Uhr", "not a date"),
    ],
)
def test_times_in_doubt_are_not_passed_over(read, columns, message):
    with pytest.raises(LogError, match=message):
        read(f"case,activity,{columns}\n")


def test_the_order_of_the_file_is_announced_if_a_column_could_have_given_another(read):
    assert "order of the file" in str(read("case,activity,when\n1,a,Monday\n").account)
    assert "order of the file" not in str(read("case,activity,when\n1,a,Monday\n", timestamp="").account)
    assert "order of the file" not in str(read("case,activity\n1,a\n").account)


@pytest.mark.parametrize("gap", ["NULL", r"\N", "NA", "NaT"])
def test_a_database_writes_a_word_for_a_missing_time(read, gap):
    log = read(f"case,activity,start,end\n1,b,2024-01-02 10:00+01,{gap}\n1,a,{gap},2024-01-01 11:00+01\n")
    assert log.events["activity", "timestamp"].rows() == [("a", utc(2024, 1, 1, 10)), ("b", None)]
