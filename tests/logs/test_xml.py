import gzip

import polars as pl
import pytest

from procmine import LogError
from procmine.logs.formats import unpacking
from tests.logs.helpers import counts, event, trace, traces, utc, xes

AWKWARD = """<?xml version="1.0" encoding="ISO-8859-1"?>
<x:log xmlns:x="http://www.xes-standard.org/">
  <x:global scope="event"><x:string key="concept:name" value="__INVALID__"/></x:global>
  <x:string key="concept:name" value="Orders"><x:string key="concept:name" value="meta"/></x:string>
  <x:trace><x:string key="concept:name" value="empty"/></x:trace>
  <x:trace>
    <x:int key="concept:name" value="007"/>
    <x:event>
      <x:string key="concept:name" value="R&amp;D"><x:string key="concept:name" value="nested"/></x:string>
      <x:date key="time:timestamp" value="2024-01-02T10:00:00+01:00"/>
      <x:list key="tags">
        <x:values><x:string key="concept:name" value="x"/><x:int key="n" value="2"/></x:values></x:list>
    </x:event>
    <x:event>
      <x:string key="concept:name" value="Prüfen"/><x:date key="time:timestamp" value="2024-01-01T10:00:00Z"/>
    </x:event>
  </x:trace>
  <x:trace><x:string key="concept:name" value="007"/>
    <x:event><x:string key="concept:name" value="c"/></x:event></x:trace>
</x:log>"""


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
def test_every_case_is_kept_in_file_order_with_its_names_intact(read, encoding):
    log = read(gzip.compress(AWKWARD.encode(encoding)))
    assert log.cases["case"].to_list() == ["empty", "007", "007"]
    assert counts(log) == {(): 1, ("R&D", "Prüfen"): 1, ("c",): 1}
    assert log.events.row(0) == ("007", "R&D", utc(2024, 1, 2, 9), "nested", ["x", "2"])
    assert log.attributes == {"concept:name": "Orders"}
    assert "share their name" in str(log.account)


def test_attributes_keep_their_types(read):
    first = '<int key="n" value="1"/><boolean key="b" value="true"/><int key="x" value="1"/><int key="m" value="1"/>'
    second = '<float key="x" value="2.5"/><string key="m" value="two"/><string key="case" value="other"/>'
    log = read(xes(trace("1", '<date key="due" value="2024-01-01T00:00:00Z"/>', event("a", first), event("b", second))))
    assert log.events.drop("case", "activity", "timestamp").to_dict(as_series=False) == {
        "n": [1, None],
        "b": [True, None],
        "x": [1.0, 2.5],
        "m": ["1", "two"],
        "case (2)": [None, "other"],
    }
    assert log.cases.rows() == [("1", utc(2024, 1, 1))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<log>" + trace("1", event("a")), "cut off"),
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>", "not an XES or MXML log: it starts with <html>"),
        ("<html>Not found</html>", "not an XES or MXML log"),
        (xes(), "empty"),
        (xes(trace("1", event("R&D"))), "line 1: malformed XML"),
        (xes(trace("1", event("a"), "<event/>")), "event 2 of case '1' has no activity"),
        (xes(trace("1", '<event><int key="n" value="1"/></event>')), "no event has a concept:name.*'n'"),
        (xes(trace("1", event("a", '<date key="time:timestamp" value="soon"/>'))), "not a date.*soon"),
        ('<!DOCTYPE log [<!ENTITY x "y">]>' + xes(trace("1", event("&x;"))), "malformed XML"),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_broken_file_never_gives_a_partial_log(read, content, message, stream):
    with pytest.raises(LogError, match=message):
        read(content, "log.xes", stream=stream)


def test_classifiers_and_other_keys(read):
    more = '<string key="org:resource" value="Ann"/><string key="work step" value="s"/>'
    content = xes(
        '<classifier name="Both" keys="concept:name work step"/>',
        *(trace(name, '<string key="order" value="o"/>', event("a", more)) for name in "12"),
    )
    assert read(content, classifier="Both").activities == ["a+s"]
    assert read(content, activity="org:resource").activities == ["Ann"]
    assert traces(read(content, case="order")) == {"o": ["a", "a"]}
    assert traces(read(content, case="org:resource")) == {"Ann": ["a", "a"]}
    with pytest.raises(LogError, match="no classifier 'Other'; the log has 'Both'"):
        read(content, classifier="Other")


def step(name, transition, hour):
    time = f'<date key="time:timestamp" value="2024-01-01T{hour:02}:00:00Z"/>'
    return event(name, time, f'<string key="lifecycle:transition" value="{transition}"/>' * bool(transition))


def test_an_activity_is_its_complete_event(read):
    steps = [("a", "SCHEDULE"), ("a", "Start"), ("b", "start"), ("a", "COMPLETE"), ("c", ""), ("d", "Closed")]
    content = xes(trace("1", *(step(*pair, hour) for hour, pair in enumerate(steps))))
    log = read(content)
    assert log.events.select("activity", pl.col("start_timestamp").dt.hour()).rows() == [
        ("a", 1),
        ("c", None),
        ("d", None),
    ]
    assert log.account.left_out == {"events of lifecycle schedule": 1, "events of lifecycle start": 2}
    assert read(content, lifecycle="all").event_count == 6


@pytest.mark.parametrize("last", ["complete", "Closed"])
def test_only_a_log_with_no_complete_at_all_keeps_everything(read, monkeypatch, last):
    monkeypatch.setattr(unpacking, "BLOCK_BYTES", 1000)
    content = xes(*[trace("1", step("a", "start", 1))] * 20, trace("2", step("b", last, 1)))
    whole, streamed = read(content), read(content, stream=True)
    assert counts(whole) == counts(streamed) == {() if last == "complete" else ("a",): 20, ("b",): 1}
    assert whole.account.left_out == streamed.account.left_out


ENTRY = (
    '<AuditTrailEntry><Data><Attribute name="cost">5</Attribute></Data><WorkflowModelElement>R&amp;D'
    "</WorkflowModelElement><EventType>{}</EventType><Timestamp>2024-01-01T{}:00:00.000+01:00</Timestamp>"
    "<Originator><![CDATA[12]]></Originator></AuditTrailEntry>"
)
MXML = f"""<WorkflowLog><Process>
<ProcessInstance id="007">{ENTRY.format("start", 10)}{ENTRY.format("complete", 11)}</ProcessInstance>
</Process></WorkflowLog>"""


def test_mxml(read):
    log = read(MXML)
    assert log.events.rows() == [("007", "R&D", utc(2024, 1, 1, 10), utc(2024, 1, 1, 9), "complete", 5, "12")]
