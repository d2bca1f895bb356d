"""From a file's rows to typed events: names become text, dates become instants, and bad rows are reported."""

import functools
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine.logs.cases import Cases, per_case
from procmine.logs.frames import UTC_MICROS, as_text, distinct_names, filtered, in_steps, nulls, with_nulls
from procmine.logs.options import ReadOptions, option
from procmine.logs.parts import Part, bad_row
from procmine.logs.roles import RESERVED
from procmine.logs.times import GAP, format_of, in_utc, parse_times, settle_format

TIME_ROLES = ("timestamp", "start_timestamp")
_UNTIMED_ROWS = "rows with no time, which stay behind the row before them in their case"


def time_format(read_parts: Callable[[], Iterable[Part]]) -> Callable[[], str]:
    """Gives the format of the dates that do not speak for themselves. The parts are read only if there are such."""
    return functools.cache(lambda: settle_format(time_columns(read_parts())))


def time_columns(parts: Iterable[Part]) -> Iterable[tuple[str, pl.Series]]:
    for part in parts:
        roles = part.roles.filled() if part.roles else {}
        yield from ((part.source, _joined_times(part.rows, roles[role])) for role in TIME_ROLES if role in roles)


def clean(part: Part, settled_format: Callable[[], str], options: ReadOptions) -> Cases | pl.DataFrame:
    """The typed events of a part, in file order: in cases if the file has put them so, and else as rows.

    What is decided or left out goes into the part's account.
    """
    assert part.roles is not None
    roles, account = part.roles.filled(), part.account
    account.columns |= {role: " + ".join(names) for role, names in roles.items()}
    columns: dict[str, pl.Series] = {
        role: _joined_names(part.rows, roles[role]) for role in ("case", "activity") if role in roles
    }
    faults = {f"no {role}": (column.is_null(), "") for role, column in columns.items() if column.has_nulls()}
    columns["timestamp"] = nulls("timestamp", len(part.rows), UTC_MICROS)
    for role in filter(roles.__contains__, TIME_ROLES):
        written = _joined_times(part.rows, roles[role])
        format = format_of(written, options.timestamp_format, settled_format)
        columns[role] = parse_times(written, format)
        if format != "typed":
            account.format.setdefault("dates", format)
        if columns[role].count() < written.count():
            failed = columns[role].is_null() & ~in_steps(written, _are_gaps)
            fault = f"a {role} that is not a date ({format})"
            faults[fault] = (failed, f"correct it, give the {option('timestamp_format')}, or ")
    if "case" in roles and "timestamp" not in roles and options.timestamp is None and _has_other_columns(part):
        remark = f"rows kept in the order of the file, as no column seems to be the {option('timestamp')}"
        account.remarks[remark] += len(part.rows)
    if "lifecycle" in roles:
        columns["lifecycle"] = _joined_names(part.rows, roles["lifecycle"])
    frame = pl.DataFrame([column.alias(role) for role, column in columns.items()] + _attributes(part, options))
    offsets = part.offsets
    if faults:
        kept = _good_rows(part, faults, options)
        frame, offsets = (
            filtered(frame, kept),
            None if offsets is None else np.append(0, per_case(kept, offsets)).cumsum(),
        )
    if part.cases is not None and offsets is not None:
        return Cases.from_offsets(frame, part.cases, offsets)
    if "timestamp" in roles:
        account.remarks[_UNTIMED_ROWS] += frame["timestamp"].null_count()
    return frame


def _are_gaps(written: pl.Series) -> pl.Series:
    return as_text(written).str.contains(GAP).fill_null(True)


def _has_other_columns(part: Part) -> bool:
    assert part.roles is not None
    return part.rows.width > sum(map(len, part.roles.filled().values()))


def _good_rows(part: Part, faults: dict[str, tuple[pl.Series, str]], options: ReadOptions) -> NDArray[np.bool_]:
    kept = np.ones(len(part.rows), bool)
    found = {fault: rows.to_numpy() for fault, (rows, _) in faults.items()}
    first = {fault: int(rows.argmax()) for fault, rows in found.items() if rows.any()}
    if first and not options.skip_bad_rows:
        fault = min(first, key=first.__getitem__)
        row = part.rows[first[fault]]
        names = [name for names in part.roles.filled().values() for name in names] if part.roles else []
        names = list(dict.fromkeys(names + row.columns))
        text = ", ".join("" if row[name].has_nulls() else str(row[name][0]) for name in names).rstrip(", ")
        raise bad_row(f"{part.source}: {part.place(first[fault])}", f"has {fault}", text, faults[fault][1])
    for fault, rows in found.items():
        part.account.left_out[f"rows with {fault}"] += int((rows & kept).sum())
        kept &= ~rows
    return kept


def _joined_names(rows: pl.DataFrame, names: tuple[str, ...]) -> pl.Series:
    texts = [as_text(rows[name]) for name in names]
    texts = [with_nulls(text, text.eq_missing("")) if (text == "").any() else text for text in texts]
    if len(texts) == 1:
        return texts[0]
    # A part may be missing, as the lifecycle often is, but the others keep their places.
    joined = pl.select(pl.concat_str([pl.lit(text).fill_null("") for text in texts], separator="+")).to_series()
    return with_nulls(joined, joined.str.len_bytes() == len(texts) - 1)


def _joined_times(rows: pl.DataFrame, names: tuple[str, ...]) -> pl.Series:
    if len(names) == 1:
        return rows[names[0]]
    day = as_text(rows[names[0]]).str.replace(r"[ T]00:00:00(\.0+)?$", "")
    rest = [_with_colons(as_text(rows[name])).fill_null("") for name in names[1:]]
    return pl.select(pl.concat_str(day, *rest, separator=" ").str.strip_chars()).to_series().alias(" + ".join(names))


def _with_colons(clock: pl.Series) -> pl.Series:
    """A time of day that is written as HHMMSS or HHMM, perhaps without its leading zeros, in the usual form."""
    if not clock.str.contains(r"^\d{1,6}$").all():
        return clock
    digits = clock.str.zfill(6) if (clock.str.len_bytes() > len("HHMM")).any() else clock.str.zfill(4) + "00"
    return digits.str.replace(r"(..)(..)(..)", "$1:$2:$3")


def _attributes(part: Part, options: ReadOptions) -> list[pl.Series]:
    if options.stream or part.roles is None:
        return []
    used = {names[0] for names in part.roles.filled().values() if len(names) == 1}
    columns = [column for column in part.rows if column.name not in used]
    names = distinct_names([column.name for column in columns], RESERVED)
    return [ordinary(column).alias(name) for column, name in zip(columns, names, strict=True)]


def ordinary(column: pl.Series) -> pl.Series:
    """An attribute in one of the types that every format can hold, if that changes no value."""
    if column.dtype == pl.Datetime:
        return in_utc(column)
    return as_text(column) if column.dtype in (pl.Categorical, pl.Enum, pl.Object) else column
