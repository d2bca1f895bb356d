"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator

import numpy as np
import polars as pl

from procmine.errors import LogError
from procmine.logs.account import Account
from procmine.logs.formats.header import SEARCHED_ROWS, TRIMMED_ROWS, column_names, data_rows, find_header
from procmine.logs.formats.unpacking import blocks
from procmine.logs.frames import check_cells, listing, with_nulls
from procmine.logs.options import ReadOptions, option
from procmine.logs.parts import Part, table_roles
from procmine.logs.roles import matching
from procmine.logs.spreadsheet import without_apostrophe

# A cell that holds only a time of day is a moment of the spreadsheet's day zero.
_DAY_ZERO = r"^(1899-12-3[01]|1904-01-01) "
_FILLED_CELL = r'<(?:[a-z]+:)?c r="[A-Z]+[0-9]+"(?:[^>]*[^/>])?>'


def check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, which a stray value in a far corner would make larger than any memory."""
    for member in archive.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            cells = width = height = 0
            with archive.open(member) as sheet:
                rest = b""
                for block in blocks(sheet.read):
                    whole, end, rest = (rest[-1000:] + block).rpartition(b">")
                    tags = (
                        pl.Series([(whole + end).decode("latin-1")])
                        .str.extract_all(_FILLED_CELL)
                        .explode()
                        .drop_nulls()
                    )
                    places = tags.str.extract_groups(r'r="([A-Z]+)(\d+)').struct
                    cells += len(tags)
                    width = max([width, *map(_column_number, places["1"].unique().drop_nulls())])
                    height = max([height, *places["2"].cast(pl.UInt32).drop_nulls().top_k(1)])
            check_cells(width * height, cells, "delete the stray values far below or to the right of the log")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:-5:-1]))


def read_parts(content: bytes, source: str, options: ReadOptions) -> Iterator[Part]:
    name, cells, position = _log_sheet(content, options)
    account = Account([source], {"file": "workbook", "sheet": name, "header row": str(position + 1)})
    header = [(cell or "").strip() for cell in cells.row(position)]
    written = cells[position + 1 :]
    trimmed = written.select(pl.all().str.strip_chars())
    account.remarks[TRIMMED_ROWS] += int((trimmed != written).select(pl.any_horizontal(pl.all())).to_series().sum())
    columns = [
        with_nulls(without_apostrophe(column).str.replace(_DAY_ZERO, ""), column.eq_missing("")) for column in trimmed
    ]
    rows, kept = data_rows(pl.DataFrame(dict(zip(column_names(header), columns, strict=True))), header, account)
    positions = range(len(rows)) if kept is None else np.flatnonzero(kept)
    roles = table_roles(rows, options)
    yield Part(rows, roles, lambda row: f"row {positions[row] + position + 2}", account, frozenset())


def _log_sheet(content: bytes, options: ReadOptions) -> tuple[str, pl.DataFrame, int]:
    """The name, the cells and the header's position of the one sheet that holds a log."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if options.sheet is None else matching(options.sheet, book.sheet_names)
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
    return best, sheets[best], headers[best][1]
