from collections import Counter, defaultdict
from datetime import timedelta
from itertools import pairwise
from statistics import median

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import EventLog, NoEventsError, read_log
from procmine.logs.frames import UTC_MICROS, UTC_NANOS
from tests.logs.helpers import event, trace, utc, xes

INTERVALS = """case,activity,start,end
1,a,2024-01-01 00:00,2024-01-01 01:00
1,b,2024-01-01 03:00,2024-01-01 04:00
1,c,2024-01-01 03:30,2024-01-01 05:00
2,a,2024-01-02 00:00,2024-01-02 03:00
2,b,,2024-01-02 09:00
2,a,2024-01-02 11:00,2024-01-02 19:00
"""


def hours(*numbers):
    return tuple(timedelta(hours=number) for number in numbers)


def test_times_of_a_small_log(read):
    log = read(INTERVALS)
    assert log.activity_statistics().row(0) == ("a", 3, 2, 2, 1, *hours(12, 4, 3, 8))
    assert log.case_durations().row(0) == ("1", 3, utc(2024, 1, 1), utc(2024, 1, 1, 5), *hours(5))
    assert log.bottlenecks().rows() == [
        ("a", "b", 2, 2, *hours(8, 4, 4, 6), pytest.approx(0.8)),
        ("b", "a", 1, 1, *hours(2, 2, 2, 2), pytest.approx(0.2)),
        ("b", "c", 1, 1, *hours(0, 0, 0, 0), 0.0),
    ]


def summaries(lengths):
    micros = [int(sum(lengths) // 1000 * 1000), sum(lengths) // len(lengths), int(median(lengths)), max(lengths)]
    return tuple(timedelta(microseconds=each) for each in micros)


moments = st.none() | st.integers(-(10**7), 10**7)


@given(st.lists(st.tuples(st.sampled_from("12"), st.sampled_from("ab"), moments, moments), min_size=1), st.booleans())
def test_times_agree_with_their_definitions(rows, in_nanoseconds):
    frame = pl.DataFrame(rows, ["case", "activity", "start_timestamp", "timestamp"], orient="row")
    times = pl.col("start_timestamp", "timestamp").cast(pl.Int64)
    log = read_log(frame.with_columns((times * 1000 + 7).cast(UTC_NANOS) if in_nanoseconds else times.cast(UTC_MICROS)))
    events = log.events.select("case", "activity", times // (1000 if in_nanoseconds else 1)).rows()
    waits, durations, of_case = defaultdict(list), defaultdict(list), defaultdict(list)
    for (case, source, _, end), (other, target, *later) in pairwise(events):
        if case == other and end is not None and later != [None, None]:
            waits[source, target].append(max(0, next(time for time in later if time is not None) - end))
    for case, activity, start, end in events:
        of_case[case] += [time for time in (start, end) if time is not None]
        durations[activity] += [] if None in (start, end) else [end - start]
    assert {row[:2]: row[4:8] for row in log.bottlenecks().rows()} == {p: summaries(w) for p, w in waits.items()}
    assert {row[0]: row[5:] for row in log.activity_statistics().rows()} == {
        activity: summaries(lengths) if lengths else (None,) * 4 for activity, lengths in durations.items()
    }
    assert dict(log.case_durations().select("case", "duration").rows()) == {
        case: timedelta(microseconds=max(all_) - min(all_)) if all_ else None for case, all_ in of_case.items()
    }


@given(st.dictionaries(st.text("abc", max_size=6).map(tuple), st.integers(1, 10**10), min_size=1, max_size=6))
def test_counts_agree_with_their_definitions(variants):
    log = EventLog.from_variants(variants)

    def total(value):
        return sum(value(trace) * cases for trace, cases in variants.items())

    assert log.variants().rows() == sorted(((list(t), n) for t, n in variants.items()), key=lambda r: (-r[1], r[0]))
    activities = {row[0]: row[1:5] for row in log.activity_statistics().rows()}
    rework = {row[0]: row[1:] for row in log.rework().rows()}
    assert sorted(activities) == log.activities
    for a in log.activities:
        measures = (
            lambda t, a=a: t.count(a),
            lambda t, a=a: a in t,
            lambda t, a=a: t[:1] == (a,),
            lambda t, a=a: t[-1:] == (a,),
        )
        events, cases, *_ = expected = tuple(map(total, measures))
        assert activities[a] == expected
        repeating, loops = total(lambda t, a=a: t.count(a) > 1), total(lambda t, a=a: Counter(pairwise(t))[a, a])
        assert rework.get(a) == (
            (repeating, pytest.approx(repeating / cases), events - cases, loops) if repeating else None
        )
    pairs = {pair for trace in variants for pair in pairwise(trace)}
    assert {row[:2]: row[2:4] for row in log.directly_follows().rows()} == {
        p: (total(lambda t, p=p: Counter(pairwise(t))[p]), total(lambda t, p=p: p in pairwise(t))) for p in pairs
    }


@pytest.mark.parametrize(
    "content", [trace("1", event("a")), trace("1") + trace("2", event("a"), event("a")), trace("1")]
)
def test_logs_of_one_activity_or_none_work_everywhere(read, cli, tmp_path, content):
    log = read(xes(content))
    assert log.activity_statistics()["events"].sum() == log.case_durations()["events"].sum() == log.event_count
    assert log.directly_follows()["count"].sum() == log.rework()["repeats"].sum() == max(log.event_count - 1, 0)
    assert log.bottlenecks().is_empty()
    assert cli("info", tmp_path / "log").returncode == 0
    for name in ("copy.xes", "copy.parquet"):
        log.save(tmp_path / name)
        assert read((tmp_path / name).read_bytes()).variants().equals(log.variants())


def test_variants_have_no_times():
    with pytest.raises(NoEventsError):
        EventLog.from_variants({("a", "b"): 1}).bottlenecks()
