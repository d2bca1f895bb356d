import gzip
import io
import random
import zipfile
from datetime import datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from procmine import FileError, LogError, NoEventsError, OptionError, read_log
from procmine.logs.formats import unpacking
from tests.logs.helpers import counts, traces, utc

CLEAN = """Case ID,Activity,Timestamp,Clerk
007,Prüfung der Bestellung,2024-01-13 10:00,Jürgen Müller
7,Prüfung der Bestellung,2024-01-13 11:00,
007,Rückfrage an Geschäftsführung,2024-01-13 12:00,Käthe Größer
"""
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "title rows": "Case export, by activity\nCreated 2024-02-01,,,\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", '\n\n,,,\n"","","",""\n'),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "padded": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "short row": CLEAN.replace("11:00,", "11:00"),
    "header repeated": CLEAN.replace("\n7,", "\n\ufeffCase ID,Activity,Timestamp,Clerk\n7,"),
    "upper case": CLEAN.replace("Case ID,Activity,Timestamp", "CASE_ID,ACTIVITY,TIME STAMP"),
    "gzip": gzip.compress(CLEAN.encode()),
} | {name: CLEAN.encode(name) for name in ("cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_a_csv_reads_the_same_however_it_is_saved(read, form, stream):
    log = read(FORMS[form], stream=stream)
    assert counts(log) == counts(read(CLEAN))
    assert stream or log.events.rows() == [
        ("007", "Prüfung der Bestellung", utc(2024, 1, 13, 10), "Jürgen Müller"),
        ("007", "Rückfrage an Geschäftsführung", utc(2024, 1, 13, 12), "Käthe Größer"),
        ("7", "Prüfung der Bestellung", utc(2024, 1, 13, 11), None),
    ]


def test_blocks_may_end_anywhere_and_the_encoding_may_show_late(read, monkeypatch):
    text = "case,activity,note\r\n" + "".join(f'{n % 7},a{n},"x\r\ny"\r\n' for n in range(150))
    text += "1,Prüfung der Größe für Jürgen,\r\n"
    whole = read(text)
    for size in (100, 101, 1000):
        monkeypatch.setattr(unpacking, "BLOCK_BYTES", size)
        assert read(text).events.equals(whole.events)
    assert read(text.encode("cp1252")).events.equals(whole.events)
    with pytest.raises(LogError, match="row 153 has no activity"):
        read(text + "1,,\r\n")


def test_ids_and_names_are_text(read):
    names = ["007", "7", "7.0", "NA", "null", "2024-01", "#1"]
    assert traces(read("case,activity\n" + "".join(f"{name},{name}\n" for name in names))) == {n: [n] for n in names}


@pytest.mark.parametrize(
    "header",
    [
        "case:concept:name,concept:name,time:timestamp",
        "Case ID,Activity,Complete Timestamp",
        "_CASE_KEY,ACTIVITY_EN,EVENTTIME",
        "case id, activity ,completion time",
        "case_id,activity_id,timestamp",
        "CaseID (order),Activity Name,when",
    ],
)
def test_the_usual_columns_are_recognised(read, header):
    assert traces(read(f"{header}\n1,b,2024-01-02\n1,a,2024-01-01\n")) == {"1": ["a", "b"]}


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("order,activity,time,x", {}, r"which column is the case.*--case.*'order', 'activity', 'time', 'x'"),
        ("case,activity,created,changed", {}, "timestamp could be any of 'created', 'changed'"),
        ("case,Activity,ACTIVITY,x", {}, "activity could be any of"),
        ("case,activity,time,x", {"timestamp": "tim"}, "no column 'tim'.*'case', 'activity', 'time', 'x'"),
    ],
)
def test_on_doubt_the_columns_are_listed(read, header, options, message):
    with pytest.raises(LogError, match=message):
        read(f"{header}\n1,a,2024-01-01,2024-01-02\n", **options)


def test_columns_can_be_named_joined_and_turned_off(read):
    text = "Order,Line,Step,Status,Time\n1,1,b,ok,2024-01-02\n1,1,a,,2024-01-01\n"
    log = read(text, case=["order", "line"], activity=["Step", "Status"], timestamp="")
    assert traces(log) == {"1+1": ["b+ok", "a+"]}
    assert log.events.columns == ["case", "activity", "timestamp", "Order", "Line", "Step", "Status", "Time"]


def test_shuffled_rows_give_the_same_variants(loans):
    events = loans.events
    assert counts(read_log(events[random.Random(0).sample(range(len(events)), len(events))])) == counts(loans)


def test_ties_keep_the_order_of_the_file(read):
    rows = [f"{case},{activity},2024-01-01 10:00\n" for activity in "ba" for case in range(1000)]
    assert counts(read("case,activity,time\n" + "".join(rows))) == {("b", "a"): 1000}


@pytest.mark.parametrize(
    ("row", "message", "reason"),
    [
        (",b,2024-01-02", "row 4 has no case: ', b, 2024-01-02", "no case"),
        ('1,"",2024-01-02', "row 4 has no activity", "no activity"),
        ("1,b,2024-02-30", "row 4 has a timestamp that is not a date.*2024-02-30", "not a date"),
        ("1,b,c,2024-01-02", "row 4 does not have the header's 3 fields: '1,b,c,2024-01-02'", "match the header"),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_bad_row_is_named_or_skipped_and_counted(read, row, message, reason, stream):
    text = f"case,activity,time\n1,a,2024-01-01\n\n{row}\n1,c,2024-01-03\n"
    with pytest.raises(LogError, match=f"log: {message}.*--skip-bad-rows"):
        read(text, stream=stream)
    log = read(text, skip_bad_rows=True, stream=stream)
    assert counts(log) == {("a", "c"): 1}
    assert [(reason in why, count) for why, count in log.account.left_out.items()] == [(True, 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("case,activity,time\n", "empty"),
        ('case,activity,time\n1,"a', "never closed"),
        ("case,activity,time\n1,a,2024-01-01\n1,b", "row 3"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (b"PAR1" + bytes(40), "cut off"),
        (b"PK\x03\x04" + bytes(40), "cut off"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a log"),
        (b"\xfd7zXZ\0", "packed with xz"),
    ],
)
def test_what_is_no_whole_log_is_refused(read, content, message):
    with pytest.raises(LogError, match=message):
        read(content)


def test_a_wrong_source_or_option_is_refused(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, tmp_path / "*.csv"):
        with pytest.raises(FileError, match="cannot read"):
            read_log(source)
    for options in ({"lifecycle": "start"}, {"separator": ";;"}, {"encoding": "hex"}, {"activity": ""}):
        with pytest.raises(OptionError):
            read_log(tmp_path / "absent.csv", **options)
    for source in (7, [], ["a.csv", "a.csv"]):
        with pytest.raises(OptionError):
            read_log(source)


def test_attributes_get_a_type_only_if_every_value_has_it(read):
    log = read(
        "case;activity;n;x;comma;doubt;zip;flag;due;mixed;org:resource;case:size;case:phase;*\n"
        "1;a;-3;1.5;1,5;1,234;007;true;2024-02-01;1;112;;one;s\n"
        "1;b;;2;2,25;2,500;123;FALSE;;x;113;5;two;t\n",
        timestamp="",
    )
    assert log.events.row(0)[3:] == (-3, 1.5, 1.5, "1,234", "007", True, utc(2024, 2, 1), "1", "112", "one", "s")
    assert log.events.columns[-1] == "* (2)"
    assert log.cases.to_dicts() == [{"case": "1", "size": 5}]


def test_names_that_look_alike_stay_apart_and_are_pointed_out(read):
    log = read("case,activity\n1,Pay out\n1,pay\xa0out\n1,Pay\n")
    assert len(log.activities) == 3
    assert "'Pay out' and 'pay\\xa0out': 2" in str(log.account)


def test_start_and_end_columns(read):
    log = read("Case,Activity,Start,End\n1,a,2024-01-01,2024-01-05\n1,b,2024-01-02,2024-01-03\n1,c,2024-01-04,\n")
    assert traces(log) == {"1": ["b", "c", "a"]}
    assert log.events["start_timestamp"][0] == utc(2024, 1, 2)
    assert log.account.columns == {
        "case": "Case",
        "activity": "Activity",
        "timestamp": "End",
        "start_timestamp": "Start",
    }


def workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return buffer.getvalue()


ROWS = [
    ["Case", "Activity", "Time", "Cost"],
    [12345678901234, "b ", datetime(2024, 1, 2, 10, 0, 0, 250_000), 1.5],
    [12345678901234, "a", datetime(2024, 1, 2, 10), 2],
    ["007", "a", datetime(2024, 2, 1), None],
]


def test_a_workbook_with_titles_and_other_sheets(read):
    log = read(workbook(Notes=[["About"], ["this", "file"]], Log=[[], ["Export"], [], *ROWS], Empty=[]))
    assert log.events.rows() == [
        ("12345678901234", "a", utc(2024, 1, 2, 10), 2.0),
        ("12345678901234", "b", utc(2024, 1, 2, 10, 0, 0, 250_000), 1.5),
        ("007", "a", utc(2024, 2, 1), None),
    ]
    assert log.account.format.items() >= {"sheet": "Log", "header row": "4"}.items()


def test_a_workbook_names_the_row_or_the_sheets_at_fault(read):
    with pytest.raises(LogError, match="row 7 has no activity"):
        read(workbook(Log=[[], *ROWS, [], [1, None, None, 3]]))
    with pytest.raises(LogError, match=r"'May', 'June' each hold a log.*--sheet"):
        read(workbook(May=ROWS, June=ROWS[:2]))
    assert read(workbook(May=ROWS, June=ROWS[:2]), sheet="june").event_count == 1
    with pytest.raises(LogError, match="no sheet 0; the sheets are 'May'"):
        read(workbook(May=ROWS), sheet=0)


def test_a_workbook_with_the_day_and_the_time_apart(read):
    log = read(workbook(Log=[["Case", "Activity", "Date", "Time"], [1, "a", datetime(2024, 1, 2), time(10, 30)]]))
    assert log.events["timestamp"][0] == utc(2024, 1, 2, 10, 30)


def test_several_files_are_one_log(tmp_path, read):
    (tmp_path / "part-2.csv").write_text("case,activity,time,n\n1,a,2024-01-01,1\n")
    pl.DataFrame({"Case ID": [1], "Activity": "b", "Date": datetime(2024, 1, 1)}).write_parquet(tmp_path / "part-10.pq")
    (tmp_path / "_SUCCESS").touch()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._part-2.csv", b"\0\5")
        for file in tmp_path.iterdir():
            archive.write(file, file.name)
    for source in (tmp_path, tmp_path / "part-*", [tmp_path / "part-2.csv", tmp_path / "part-10.pq"]):
        assert traces(read_log(source)) == {"1": ["a", "b"]}
    assert traces(read(buffer.getvalue())) == {"1": ["a", "b"]}


def test_frames_of_every_kind_agree_and_stay_unchanged(loans):
    events = loans.events.with_columns(pl.col("activity").cast(pl.Categorical))
    pandas = events.to_pandas()
    for frame in (events, events.lazy(), pandas, pandas.set_index("case"), events.to_arrow()):
        assert read_log(frame).events.equals(loans.events)
    assert pandas.equals(events.to_pandas())


def test_a_frame_is_not_changed_by_its_empty_names():
    frame = pl.DataFrame({"case": ["1", ""], "activity": ["a", "b"]})
    assert len(read_log(frame, skip_bad_rows=True)) == 1
    assert frame["case"].to_list() == ["1", ""]


def test_pandas_gaps_and_mixed_objects():
    frame = pd.DataFrame({"case": [1, 1, None], "activity": ["a", 2, "c"], 0: [{}, 1, None]})
    assert traces(read_log(frame, skip_bad_rows=True)) == {"1": ["a", "2"]}


@pytest.mark.parametrize("variant", ['"a,b"', "a -> b", '"<a, b>"', "\"('a', 'b')\"", '"[""a"", ""b""]"'])
def test_a_table_of_variants(read, variant):
    log = read(f"Variant,Count\n{variant},2\nc,1\n{variant},3\nd,0\n")
    assert counts(log) == {("a", "b"): 5, ("c",): 1}
    assert counts(read_log(log.variants())) == counts(log)
    with pytest.raises(NoEventsError, match="only counted variants"):
        _ = log.events
    with pytest.raises(LogError, match="row 2 is not a variant with a whole number"):
        read(f"Variant,Count\n{variant},1.5\n")


def test_only_spaces_are_removed_around_the_name_of_a_column(read):
    assert read("case,activity,\t\x1cx\xa0\n1,a,b\n", encoding="utf-8").events.columns[-1] == "\x1cx"


def test_a_column_of_many_distinct_values_keeps_each(tmp_path):
    notes = [None if row % 7 == 0 else f'={row},"{"é" * (row % 70)}"\n' for row in range(5000)]
    rows = pl.DataFrame({"case": [f"c{row // 2}" for row in range(5000)], "activity": "a", "note": notes})
    rows.with_columns(note="'" + pl.col("note")).write_csv(path := tmp_path / "log.csv")
    assert read_log(path).events.select(rows.columns).equals(rows)
