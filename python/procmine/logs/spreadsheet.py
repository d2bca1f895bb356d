"""CSV that is inert in a spreadsheet: text that could be taken for a formula gets a leading apostrophe."""

import io
from collections.abc import Container

import polars as pl

from procmine.logs.frames import as_text

# Apostrophes before the sign count too, so that taking one off always gives the original text back.
_FORMULA = r"'*[=+\-@\t\r]"
# Spaces at the edge of a field count only inside quotes.
_NEEDS_QUOTES = r'[,"\r\n]|^[\s\x1a]|\s$|^$'


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """`frame` as UTF-8 CSV that no spreadsheet evaluates. Lists are joined by ", " and durations become seconds."""
    return csv_header(frame) + csv_rows(frame)


def csv_header(frame: pl.DataFrame) -> bytes:
    return (",".join(_writable(pl.Series(frame.columns, dtype=pl.String))) + "\n").encode()


def csv_rows(frame: pl.DataFrame, always_quoted: Container[str] = ()) -> bytes:
    columns = {
        str(position): _writable(column.alias(""), column.name in always_quoted)
        for position, column in enumerate(frame)
    }
    pl.DataFrame(columns).write_csv(buffer := io.BytesIO(), include_header=False, quote_style="never")
    return buffer.getvalue()


def without_apostrophe(text: pl.Series) -> pl.Series:
    """Undo what `csv_bytes` does to text."""
    return text.str.replace(f"^'({_FORMULA})", "$1") if text.str.starts_with("'").any() else text


def _writable(column: pl.Series, always_quoted: bool = False) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if column.dtype.time_zone else ""))
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        column = column.cast(pl.List(pl.String)).list.join(", ")
    if column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Boolean:
        return column
    text = as_text(column)
    if not (always_quoted or text.str.contains(f"^{_FORMULA}|{_NEEDS_QUOTES}").any()):
        return text
    text = text.str.replace(f"^({_FORMULA})", "'$1")
    in_quotes = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    return in_quotes if always_quoted else in_quotes.zip_with(text.str.contains(_NEEDS_QUOTES), text)
