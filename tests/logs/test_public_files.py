"""Files that other programs wrote, against a count that uses none of procmine's code."""

import csv
import gzip
import io
from xml.etree import ElementTree

import pandas as pd
import pytest

from procmine import LogError, read_log

HEBREW = {"case": "מספר הזמנcase idה", "activity": "סטactivityטוס"}  # noqa: RUF001
# The message that each file gets as it stands, and the options that settle it, if any do.
ASKED = {
    "apromore_test11-encoding.csv": ("which column is the case", HEBREW),
    "apromore_test11-encoding.xlsx": ("which column is the case", HEBREW),
    "apromore_test5-empty-caseID.csv": ("row 2 has no case", None),
    "pm4py_eventlog.csv.gz": ("which column is the case", {"case": "ID"}),
    "apromore_TEST.xlsx": ("row 2 has a timestamp that is not a date.*02/29/2017", {"timestamp": ""}),
    "pm4py_partial_order_example.xes": (r"timestamp that is not a date.*\?", {"timestamp": ""}),
    "apromore_L1_1trace_1event_no_concept_name.xes": ("no event has a concept:name", {"classifier": "Resource"}),
    "pm4py_composite_list_attributes.xes": ("no event has a concept:name", None),
    "pm4py_xes_20.xes": ("no event has a concept:name", {"activity": "sdasaddas"}),
}


def independent_count(path, case_column):
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    kind = path.parent.name
    if kind == "csv":
        text = content.decode("cp1255" if "encoding" in path.name else "utf-8-sig")
        separator = max(",;", key=text.splitlines()[0].count)
        ids = [row[case_column] for row in csv.DictReader(io.StringIO(text, newline=""), delimiter=separator)]
    elif kind == "xlsx":
        ids = list(pytest.importorskip("fastexcel").read_excel(path).load_sheet(0).to_polars()[case_column])
    elif kind == "parquet":
        ids = list(pd.read_parquet(path)[case_column])
    else:
        root = ElementTree.fromstring(content)
        cases = root.findall("{*}trace") + root.findall("Process/ProcessInstance")
        return len(cases), sum(len(case.findall("{*}event") + case.findall("AuditTrailEntry")) for case in cases)
    return len(set(ids)), len(ids)


@pytest.mark.parametrize("kind", ["xes", "mxml", "csv", "xlsx", "parquet"])
def test_each_file_is_read_rightly_or_gets_a_true_message(data, kind):
    for path in sorted((data / "formats" / kind).rglob("*.*")):
        message, options = ASKED.get(path.name, (None, {}))
        if "xes" in path.name and independent_count(path, None) == (0, 0):
            message, options = "the log is empty", None
        if message:
            with pytest.raises(LogError, match=message):
                read_log(path)
        if options is not None:
            log = read_log(path, lifecycle="all", **options)
            assert (len(log), log.event_count) == independent_count(path, log.account.columns.get("case")), path.name


@pytest.mark.parametrize(("name", "events"), [("bpic2012", 164_506), ("bpic2013_incidents", 65_533)])
def test_the_default_lifecycle(data, name, events):
    assert read_log(data / "logs" / f"{name}.xes.gz").event_count == events


def test_helpdesk_with_the_day_first_keeps_every_date(data, tmp_path):
    events = read_log(data / "logs" / "helpdesk.xes.gz").events.select("case", "activity", "timestamp")
    events.write_csv(tmp_path / "log.csv", datetime_format="%d/%m/%Y %H:%M:%S")
    assert read_log(tmp_path / "log.csv").events.sort("*").equals(events.sort("*"))
