"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from procmine._core.logs import sheet_extent
from procmine._text import listing
from procmine.errors import LogError
from procmine.logs.formats import delimited
from procmine.logs.formats.header import SEARCHED_ROWS, find_header
from procmine.logs.formats.unpacking import blocks
from procmine.logs.frames import check_cells
from procmine.logs.options import ReadOptions, option
from procmine.logs.parts import Part
from procmine.logs.roles import matching
from procmine.logs.threads import aside

# A cell that holds only a time of day is a moment of the spreadsheet's day zero.
_DAY_ZERO = r"^(1899-12-3[01]|1904-01-01) "
_BLOCK_ROWS = 20_000


def check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, which a stray value in a far corner would make larger than any memory."""
    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            cells = width = height = 0
            with archive.open(member) as sheet:
                rest = b""
                for block in blocks(sheet.read):
                    whole, end, rest = (rest[-1000:] + block).rpartition(b">")
                    filled, column, row = sheet_extent(whole + end)
                    cells, width, height = cells + filled, max(width, column), max(height, row)
            check_cells(width * height, cells, "delete the stray values far below or to the right of the log")


def read_parts(content: bytes, source: str, options: ReadOptions) -> Iterator[Part]:
    """The sheet that holds the log is read as the CSV that it stands for, with its dates in ISO form."""
    name, cells = aside(partial(_log_sheet, content, options))
    plain = cells.select(pl.all().str.replace(_DAY_ZERO, ""))
    text = (rows.write_csv(include_header=False, separator="\t").encode() for rows in plain.iter_slices(_BLOCK_ROWS))
    return delimited.read_parts(text, source, {"file": "workbook", "sheet": name}, replace(options, separator="\t"))


def _log_sheet(content: bytes, options: ReadOptions) -> tuple[str, pl.DataFrame]:
    """The name and the cells of the one sheet that holds a log."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if options.sheet is None else matching(str(options.sheet), book.sheet_names)
        if not names:
            raise LogError(f"there is no sheet {options.sheet!r}; the sheets are {listing(book.sheet_names)}")
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars() for name in names
        }
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise LogError(f"the workbook is damaged or needs a password ({cause}); save it again") from error
    headers = {
        name: find_header(cells.head(SEARCHED_ROWS).fill_null("").rows(), options)
        for name, cells in sheets.items()
        if not cells.is_empty()
    }
    if not headers:
        raise LogError("the workbook is empty")
    if len(logs := [name for name, ((score, _), _) in headers.items() if score == 2]) > 1:
        raise LogError(f"the sheets {listing(logs)} each hold a log; name one with {option('sheet')}")
    best = max(headers, key=lambda name: headers[name][0])
    return best, sheets[best]
