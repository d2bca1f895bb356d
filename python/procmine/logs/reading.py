"""Reading a log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from procmine._forking import require_threads
from procmine._lists import as_list
from procmine._progress import Progress
from procmine.errors import LogError, OptionError
from procmine.logs import cluster, opening, remarks, sources, streaming
from procmine.logs.assembly import assemble
from procmine.logs.cleaning import time_format
from procmine.logs.content import Content
from procmine.logs.log import EventLog
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part
from procmine.logs.times import check_format

Columns: TypeAlias = str | Sequence[str] | None


def read_log(
    source: Any,
    *,
    case: Columns = None,
    activity: Columns = None,
    timestamp: Columns = None,
    timestamp_format: str | None = None,
    lifecycle: Literal["complete", "all"] = "complete",
    start_timestamp: Columns = None,
    lifecycle_column: str | None = None,
    classifier: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_bad_rows: bool = False,
    stream: bool = False,
    client: Any = None,
    progress: Progress | None = None,
) -> EventLog:
    """Read an event log. `log.account` says what was decided and what was left out.

    Args:
        source: A path, a folder, a pattern such as `logs/*.csv`, a list of those, or a polars, pandas or Arrow frame.
            Files are XES, MXML, CSV, Excel or Parquet, perhaps in gzip or zip, and are told apart by their content.
        case, activity: The column or XES key of each, or several to join with "+". By default, the usual names.
        timestamp, start_timestamp: The column of the time at which an activity ended and began, or two that hold the
            day and the time of day. "" says that there is none, which keeps the order of the file.
        timestamp_format: A strftime pattern, "day-first", "month-first", "year-first", "excel", or "epoch-" with
            "s", "ms", "us" or "ns". It is needed only where the dates are ambiguous.
        lifecycle: "complete" takes an activity to be its `complete` event, and "all" keeps every event.
        lifecycle_column: The column of the lifecycle transition, or "" for none.
        classifier: The name of a classifier in an XES file, whose keys make up the activity.
        separator, encoding, sheet: What to take where it cannot be told from the file.
        skip_bad_rows: Leave out and count the rows that lack a case or an activity, or whose date does not parse.
        stream: Keep only counted variants, for a log larger than memory.
        client: A Dask client, or the address of its scheduler, to stream on. A Dask frame needs none.
        progress: Called with the bytes read of a file and its size.
    """
    require_threads()
    check_format(timestamp_format)
    if progress is not None and not callable(progress):
        raise OptionError(f"progress must be a function of the bytes read and the size, not {progress!r}")
    is_dask_frame = hasattr(source, "to_delayed")
    options = ReadOptions(
        case=_columns(case),
        activity=_columns(activity),
        timestamp=_columns(timestamp),
        start_timestamp=_columns(start_timestamp),
        lifecycle_column=_columns(lifecycle_column),
        timestamp_format=timestamp_format,
        lifecycle=lifecycle,
        classifier=classifier,
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        skip_bad_rows=skip_bad_rows,
        stream=stream or is_dask_frame or client is not None,
    )
    passed_over: list[str] = []
    if is_dask_frame or client is not None:
        log = EventLog._from_counted(*cluster.count_variants(source, options, client, passed_over).result())
    else:
        log = _read_here(sources.expand(source, passed_over), options, progress)
    if not len(log):
        skipped = f" but {log.account.left_out.total():,} that were left out" * bool(log.account.left_out.total())
        raise LogError(
            f"{', '.join(log.account.sources[:3]) or 'the source'}: the log is empty: it has no events{skipped}"
        )
    log.account.left_out += sources.files_left_out(passed_over)
    remarks.on_activities(log.activities, log.account)
    return log


def _columns(names: Columns) -> tuple[str, ...] | None:
    # The columns of a pandas frame may be named by numbers.
    return None if names is None else tuple(filter(None, map(str, as_list(names))))


def _read_here(items: list[Any], options: ReadOptions, progress: Progress | None) -> EventLog:
    def read_parts() -> Iterator[Part]:
        return (part for item in items for part in opening.read_parts(item, options, progress))

    if options.stream:
        tally = streaming.stream(read_parts(), time_format(read_parts), options)
        return EventLog._from_counted(*tally.result())
    parts = list(read_parts())
    if any(part.roles is None for part in parts):
        tally = streaming.stream(parts, time_format(lambda: parts), replace(options, stream=True))
        return EventLog._from_counted(*tally.result())
    log_attributes = {key: text for part in parts for key, text in part.log_attributes.items()}
    cases, account = assemble(parts, options)
    return EventLog._of(Content.of_cases(cases), account, log_attributes)
