"""CSV that is inert in a spreadsheet: text that could be taken for a formula gets a leading apostrophe."""

import io

import polars as pl

# Apostrophes before the sign count too, so that taking one off always gives the original text back.
_FORMULA = r"'*[=+\-@\t\r]"


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """`frame` as UTF-8 CSV that no spreadsheet evaluates. Lists are joined by ", " and durations become seconds."""
    header = pl.Series(frame.columns, dtype=pl.String).str.replace(f"^({_FORMULA})", "'$1")
    columns = [_writable(column).alias(name) for column, name in zip(frame, header, strict=True)]
    buffer = io.BytesIO()
    pl.DataFrame(columns).write_csv(buffer, datetime_format=None)
    return buffer.getvalue()


def without_apostrophe(text: pl.Series) -> pl.Series:
    """Undo what `csv_bytes` does to text."""
    return text.str.replace(f"^'({_FORMULA})", "$1") if text.str.starts_with("'").any() else text


def _writable(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if column.dtype.time_zone else ""))
    if column.dtype == pl.List:
        column = column.cast(pl.List(pl.String)).list.join(", ")
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String).str.replace(f"^({_FORMULA})", "'$1")
    return column
