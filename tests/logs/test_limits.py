"""Input past a stated limit is refused, in a process that cannot take much memory."""

import gzip
import sys
import zipfile

import pytest
import xlsxwriter

from tests.logs.helpers import event, trace, xes

SCRIPT = """
import pathlib, resource, procmine, procmine.logs
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
for path in sorted(pathlib.Path({folder!r}).iterdir()):
    try:
        print(path.name, procmine.read_log(path))
    except procmine.LimitError as error:
        print(path.name, error)
"""
EXPECTED = {
    "nesting.xes": "nested deeper than the limit of 64",
    "field.xes": "longer than the limit of 1048576 bytes",
    "field.csv": "longer than the limit of 1048576 bytes",
    "header.csv": "no header ends within the limit",
    "columns.csv": "limit of 2,000 columns",
    "short.csv": "limit of 8 cells for each byte",
    "attributes.xes": "limit of 2000 distinct attributes",
    "sparse.xes": "limit of 200 empty cells for each value",
    "activities.csv": "limit of 10,000 distinct activities",
    "spaces.xes.gz": "limit of 500 times its size",
    "rows.csv.gz": "limit of 500 times its size",
    "rows.zip": "limit of 500 times its size",
    "far.xlsx": "limit of 200 empty cells for each value",
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory, python):
    if sys.platform != "linux":
        pytest.skip("the cap on memory needs Linux")
    folder = tmp_path_factory.mktemp("limits")
    keys = [f'<int key="k{number}" value="1"/>' for number in range(3000)]
    texts = {
        "nesting.xes": xes(trace("1", '<string key="k" value="v">' * 100_000)),
        "field.xes": xes(trace("1", event("a" * 2**21))),
        "field.csv": 'case,activity\n1,"' + "a\n" * 2**22,
        "header.csv": "a" * 2**21,
        "columns.csv": "case,activity" + ",x" * 3000 + "\n",
        "short.csv": "case,activity" + ",x" * 1900 + "\n" + "1,a\n" * 10**6,
        "attributes.xes": xes(trace("1", event("a", *keys))),
        "sparse.xes": xes(trace("1", event("a", *keys[:1900]), event("a") * 50_000)),
        "activities.csv": "case,activity\n" + "".join(f"1,{number}\n" for number in range(10_001)),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for name, start, filling in (("spaces.xes.gz", b"<log>", b"    "), ("rows.csv.gz", b"case,activity\n", b"1,a\n")):
        (folder / name).write_bytes(gzip.compress(start) + gzip.compress(filling * 2**20) * 1000)
    with zipfile.ZipFile(folder / "rows.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("log.csv", b"case,activity\n" + b"1,a\n" * 9_000_000)
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["case", "activity"])
        sheet.write("XFD1048576", "stray")
    output = python(
        SCRIPT.format(folder=str(folder)), POLARS_MAX_THREADS="2", RAYON_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1"
    )
    return dict(line.split(" ", 1) for line in output.splitlines())


@pytest.mark.parametrize("name", EXPECTED)
def test_input_past_a_limit_is_refused(refusals, name):
    assert EXPECTED[name] in refusals[name]
