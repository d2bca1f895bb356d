"""The LOG argument and the options for reading and filtering it, which every command shares."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from procmine.logs import EventLog, example_log, read_log


@dataclass(frozen=True)
class LogLoader:
    """Reads the log that the command line names, when called."""

    path: str
    lifecycle: str

    def __call__(self, path: str | None = None) -> EventLog:
        path = path or self.path
        if path == "example" and not Path(path).exists():
            return example_log()
        return read_log(path, lifecycle=self.lifecycle)


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add LOG and the log options to a command, and pass it `load_log` in their place."""

    @click.argument("log")
    @click.option("--lifecycle", type=click.Choice(["complete", "all"]), default="complete")
    @functools.wraps(command)
    def with_loader(log: str, lifecycle: str, **others: Any) -> Any:
        return command(load_log=LogLoader(log, lifecycle), **others)

    return with_loader
