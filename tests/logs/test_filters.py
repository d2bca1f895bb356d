import pickle
from collections import Counter
from datetime import date, timedelta
from itertools import combinations, pairwise

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import EventLog, LogError, NoEventsError, OptionError, read_log
from tests.logs.helpers import counts, event, trace, traces, xes

TIMED = """case,activity,time,clerk,case:amount,case:urgent
1,a,2024-01-01 10:00,Ann,100,true
1,b,2024-01-03 10:00,Bob,100,true
2,a,2024-01-02 10:00,Ann,2000,false
2,b,2024-01-02 22:00,Ann,2000,false
3,a,2024-01-04 10:00,,,false
"""
CONTROL_FLOW = [
    ({"containing": ["a", "b"]}, lambda t: "a" in t or "b" in t),
    ({"not_containing": "a"}, lambda t: "a" not in t),
    ({"starts_with": "a"}, lambda t: t[:1] == ("a",)),
    ({"ends_with": ["a", "c"]}, lambda t: t[-1:] in [("a",), ("c",)]),
    ({"follows": ("a", "b")}, lambda t: ("a", "b") in combinations(t, 2)),
    ({"follows": ("a", "a")}, lambda t: t.count("a") > 1),
    ({"directly_follows": ("a", "b")}, lambda t: ("a", "b") in pairwise(t)),
    ({"finished": "c"}, lambda t: "c" in t),
    ({"running": "c"}, lambda t: "c" not in t),
]
# Some case passes each filter, whatever else is drawn.
some_traces = st.lists(st.text("abc", max_size=5).map(tuple), max_size=8).map(lambda ts: [*ts, tuple("aabc"), ("b",)])


def both_kinds(cases):
    rows = [(number, activity) for number, case in enumerate(cases) for activity in case]
    held = read_log(pl.DataFrame(rows, ["case", "activity"], orient="row"))
    return [(held, list(filter(None, cases))), (EventLog.from_variants(Counter(cases)), cases)]


@given(some_traces)
def test_control_flow_filters_agree_with_their_definitions(cases):
    for log, held in both_kinds(cases):
        for options, passes in CONTROL_FLOW:
            assert counts(log.filter(**options)) == Counter(filter(passes, held))
        left = Counter(tuple(name for name in case if name != "b") for case in held if set(case) != {"b"})
        assert counts(log.filter(activities=["a", "c"])) == counts(log.filter(without_activities="b")) == left


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"since": "2024-01-02"}, "23"),
        ({"until": date(2024, 1, 2)}, "2"),
        ({"until": "2024-01-02T23:00+01:00"}, "2"),
        ({"since": "2024-01-03", "until": "2024-01-03", "window": "overlapping"}, "1"),
        ({"until": "2024-01-02", "window": "started"}, "12"),
        ({"since": "2024-01-03", "window": "ended"}, "13"),
        ({"min_duration": "12h"}, "12"),
        ({"min_duration": "1 day 1h"}, "1"),
        ({"max_duration": timedelta(hours=12)}, "23"),
        ({"attributes": {"clerk": "Bob"}}, "1"),
        ({"attributes": {"clerk": ["Bob", None]}}, "13"),
        ({"attributes": {"amount": 100}}, "1"),
        ({"attributes": {"amount": [">100", "<=2000.5"]}}, "2"),
        ({"attributes": {"urgent": "False", "case": [1, 2]}}, "2"),
        ({"attributes": {"timestamp": ">2024-01-03"}}, "3"),
        ({"where": pl.col("amount") > 100}, "2"),
        ({"where": (pl.col("activity") == "b") & (pl.col("clerk") == "Ann") & ~pl.col("urgent")}, "2"),
        ({"top_variants": 1}, "12"),
        ({"coverage": 0.66}, "12"),
        ({"coverage": 0.67}, "123"),
        ({"finished": True}, "12"),
        ({"finished": False}, "3"),
        ({"running": True}, "3"),
    ],
)
def test_each_filter_keeps_whole_cases(read, options, expected):
    log = read(TIMED)
    assert traces(log.filter(**options)) == {name: traces(log)[name] for name in expected}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"starts_with": "b"}, LogError, "no case is left after the filter: starts with 'b'"),
        ({"activities": []}, LogError, "no case is left"),
        ({"activities": ["aa"]}, OptionError, "no activity 'aa'; did you mean 'a'"),
        ({"follows": "ab"}, OptionError, "two activities"),
        ({"since": "01/02/2024"}, OptionError, "not a date such as"),
        ({"since": "2024-01-01", "window": "near"}, OptionError, "window must be"),
        ({"min_duration": 5}, OptionError, "not a duration"),
        ({"attributes": {"amont": 1}}, OptionError, "no attribute 'amont'.*'amount'"),
        ({"attributes": {"amount": "high"}}, OptionError, "holds numbers"),
        ({"where": pl.col("amont") > 1}, OptionError, "amont"),
        ({"top_variants": 0}, OptionError, "at least 1"),
        ({"coverage": 80}, OptionError, "at most 1"),
    ],
)
def test_a_mistake_gets_a_plain_message(read, options, error, message):
    with pytest.raises(error, match=message):
        read(TIMED).filter(**options)


def test_times_cannot_be_asked_of_a_log_without_them(read):
    with pytest.raises(NoEventsError):
        read(TIMED, stream=True).filter(since="2024-01-01")
    with pytest.raises(LogError, match="no times"):
        read(xes(trace("1", event("a")))).filter(min_duration="1d")


def test_a_filter_goes_into_the_account_of_the_new_log_only(read):
    log = read(TIMED)
    assert log.filter(ends_with="b").account.filters == ["ends with 'b': kept 2 of 3 cases and 4 of 5 events"]
    assert (log.account.filters, len(log)) == ([], 3)


def test_the_final_activities_of_the_example(loans):
    assert loans.final_activities() == ["Cancel application", "Pay out loan", "Reject application"]


def test_a_split_parts_the_cases_by_its_seed(loans):
    for log in (loans, read_log(loans.variants())):
        train, test = log.split(0.7, seed=1)
        assert (len(train), len(test)) == (140, 60)
        assert Counter(counts(train)) + Counter(counts(test)) == counts(log)
        assert counts(log.split(0.7, seed=1)[0]) == counts(train) != counts(log.split(0.7, seed=2)[0])
    early, late = loans.split(0.5, by="time")
    assert early.case_durations()["start"].max() <= late.case_durations()["start"].min()
    with pytest.raises(OptionError):
        loans.split(70)


@pytest.mark.parametrize("variants", [{}, {"ab": 1}, {("a",): 0}, {("a",): 1.5}, {("a", 1): 1}, {("a",): 2**70}])
def test_from_variants_refuses_what_is_no_log(variants):
    with pytest.raises(LogError):
        EventLog.from_variants(variants)


def test_a_log_pickles(loans):
    copy = pickle.loads(pickle.dumps(loans))
    assert copy.events.equals(loans.events)
    assert counts(copy.filter(top_variants=2)) == counts(loans.filter(top_variants=2))
