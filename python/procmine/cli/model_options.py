"""The options for reading the user's own model, and for giving it the log's names."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import procmine
from procmine._text import printable

if TYPE_CHECKING:
    from procmine import EventLog, ProcessModel

_OPTIONS = [
    click.option("--process", metavar="NAME", help="The process or pool to read, if a BPMN file has several."),
    click.option(
        "--rename",
        nargs=2,
        multiple=True,
        metavar="OLD NEW",
        help="Give an activity of the model the log's name; '' if the log does not record it. Repeatable.",
    ),
    click.option("--match-names", is_flag=True, help="Rename the model's activities to the log's similar names."),
]

Renames = tuple[tuple[str, str], ...]


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def with_names_of(log: "EventLog", model: "ProcessModel", rename: Renames, match_names: bool) -> "ProcessModel":
    model = model.rename(dict(rename))
    guesses = procmine.similar_names(log, model) if match_names else {}
    for old, new in guesses.items():
        click.echo(printable(f"Matched: {old!r} in the model is {new!r} in the log"), err=True)
    return model.rename(guesses)
