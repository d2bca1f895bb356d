"""The LOG argument and the options for reading and filtering it, which every command shares."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from procmine.cli.output import printable, progress_bar

if TYPE_CHECKING:
    from procmine.logs import EventLog

_MANY: dict[str, Any] = {"multiple": True}
_FLAG: dict[str, Any] = {"is_flag": True}
# For each option: its metavar, its help, and anything else that click must know.
_READING: dict[str, tuple[str | None, str, dict[str, Any]]] = {
    "case": ("COLUMN", "The column of the case. Repeat it to join several.", _MANY),
    "activity": ("COLUMN", "The column or XES key of the activity. Repeat it to join several.", _MANY),
    "timestamp": ("COLUMN", "The column of the (end) time. Repeat it for a day and a time; '' for none.", _MANY),
    "start_timestamp": ("COLUMN", "The column of the start time; '' for none.", _MANY),
    "timestamp_format": ("FORMAT", "day-first, month-first, excel, epoch-s, epoch-ms or a strftime pattern.", {}),
    "lifecycle": (None, "Keep complete events (default), or all.", {"type": click.Choice(["complete", "all"])}),
    "lifecycle_column": ("COLUMN", "The column of the lifecycle transition; '' for none.", {}),
    "classifier": ("NAME", "The XES classifier that gives the activity.", {}),
    "separator": ("CHARACTER", r"The separator of a CSV file; \t for a tab.", {}),
    "encoding": ("NAME", "The encoding of a text file.", {}),
    "sheet": ("NAME", "The sheet of a workbook.", {}),
    "skip_bad_rows": (None, "Leave out and count rows with no case, no activity or a bad date.", _FLAG),
    "stream": (None, "Keep only counted variants, for a log larger than memory.", _FLAG),
    "scheduler": ("ADDRESS", "Stream on the Dask cluster with this scheduler.", {}),
}
_WINDOWS = click.Choice(["within", "overlapping", "started", "ended"])
_FILTERS: dict[str, tuple[str | None, str, dict[str, Any]]] = {
    "keep_activity": ("NAME", "Filter: keep only the events of these activities. Repeatable.", _MANY),
    "drop_activity": ("NAME", "Filter: drop the events of these activities. Repeatable.", _MANY),
    "only": (None, "Filter: finished or running cases.", {"type": click.Choice(["finished", "running"])}),
    "finished_by": ("NAME", "The activities that finish a case, for --only. Repeatable.", _MANY),
    "containing": ("NAME", "Filter: cases with any of these activities. Repeatable.", _MANY),
    "not_containing": ("NAME", "Filter: cases with none of these activities. Repeatable.", _MANY),
    "starts_with": ("NAME", "Filter: cases that start with one of these activities. Repeatable.", _MANY),
    "ends_with": ("NAME", "Filter: cases that end with one of these activities. Repeatable.", _MANY),
    "follows": ("A B", "Filter: cases with A and later B.", {"nargs": 2}),
    "directly_follows": ("A B", "Filter: cases with A and right after it B.", {"nargs": 2}),
    "since": ("DATE", "Filter: cases from this day or instant on.", {}),
    "until": ("DATE", "Filter: cases up to and including this day or instant.", {}),
    "window": (None, "How a case must relate to --since and --until; by default, within.", {"type": _WINDOWS}),
    "min_duration": ("SPAN", "Filter: cases that last at least this long, such as 12h or 3d.", {}),
    "max_duration": ("SPAN", "Filter: cases that last at most this long.", {}),
    "attribute": ("NAME=VALUE", "Filter: cases with this value, or a bound as in 'amount>=1000'. Repeatable.", _MANY),
    "top_variants": ("N", "Filter: the N most frequent variants.", {"type": int}),
    "coverage": ("SHARE", "Filter: the most frequent variants that cover this share of cases.", {"type": float}),
}
_KEYWORDS = {"keep_activity": "activities", "drop_activity": "without_activities", "scheduler": "client"}


@dataclass(frozen=True)
class LogLoader:
    """Reads the log that the command line names, when called."""

    path: str
    reading: dict[str, Any] = field(default_factory=dict)
    filters: dict[str, Any] = field(default_factory=dict)

    def __call__(self, path: str | None = None, *, quiet: bool = False) -> "EventLog":
        """The log, filtered. Another `path` is read in the same way but not filtered.

        Unless `quiet`, what was left out is said on stderr.
        """
        from procmine.logs import example_log, read_log

        source = path or self.path
        if source == "example" and not Path(source).exists():
            log = example_log()
        else:
            with progress_bar("Reading") as progress:
                log = read_log(source, progress=progress, **self.reading)
        log = log if path else log.filter(**self.filters)
        for heading, text in log.account.lines():
            if heading in ("Left out", "Note", "Filter") and not quiet:
                click.echo(printable(f"{heading}: {text}"), err=True)
        return log


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add LOG and the log options to a command, and pass it `load_log` in their place."""

    @functools.wraps(command)
    def with_loader(log: str, **arguments: Any) -> Any:
        reading, filters = (
            {
                _KEYWORDS.get(name, name): value
                for name in group
                if (value := arguments.pop(f"log_{name}")) not in (None, ())
            }
            for group in (_READING, _FILTERS)
        )
        if reading.get("separator") in (r"\t", "tab"):
            reading["separator"] = "\t"
        return command(load_log=LogLoader(log, reading, _filter_keywords(filters)), **arguments)

    own = list(getattr(command, "__click_params__", []))
    shared = [
        click.Option([f"--{name.replace('_', '-')}", f"log_{name}"], metavar=metavar, help=text, **settings)
        for name, (metavar, text, settings) in (_READING | _FILTERS).items()
    ]
    # click shows this list from its end, and a command's own options should come first.
    vars(with_loader)["__click_params__"] = [*reversed(shared), *own, click.Argument(["log"])]
    return with_loader


def _filter_keywords(given: dict[str, Any]) -> dict[str, Any]:
    keywords = dict(given)
    if "only" in keywords or "finished_by" in keywords:
        state = keywords.pop("only", "finished")
        keywords[state] = keywords.pop("finished_by", True)
    for condition in keywords.pop("attribute", ()):
        if not (match := re.fullmatch(r"([^<>=]+?)\s*(?:=\s*(.*)|([<>].*))", condition, re.DOTALL)):
            raise click.UsageError(f"--attribute takes NAME=VALUE or a bound such as 'amount>=1000', not {condition!r}")
        keywords.setdefault("attributes", {}).setdefault(match[1], []).append(match[2] or match[3])
    return keywords
