"""The options of the miners, which several commands share. An option that is left out keeps the miner's default."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import click

from procmine import _defaults

_OPTIONS: dict[str, tuple[Any, str]] = {
    "objectives": (click.Choice(["replay", "paper"]), "Fitness, precision and arcs (default), or the paper's two."),
    "population": (int, f"The children of each iteration.  [default: {_defaults.POPULATION}]"),
    "cr1": (float, f"The chance of following two mates that agree.  [default: {_defaults.CR1}]"),
    "cr2": (float, f"The chance of tossing a coin where they differ.  [default: {_defaults.CR2}]"),
    "iterations": (int, f"The most iterations.  [default: {_defaults.ITERATIONS}]"),
    "patience": (int, f"Stop after this many iterations without progress.  [default: {_defaults.PATIENCE}]"),
    "seed": (int, "The same seed gives the same result.  [default: 0]"),
    "time_limit": (float, "Start no further iteration after this many seconds."),
}


def search_options(command: Callable[..., Any]) -> Callable[..., Any]:
    penalty = "With the paper's objectives, lower completeness for missing and extra tokens."
    command = click.option("--penalty", is_flag=True, default=None, help=penalty)(command)
    for name, (kind, description) in reversed(_OPTIONS.items()):
        command = click.option(flag(name), type=kind, help=description)(command)
    return command


def build_miner(name: str, options: Mapping[str, Any]) -> Any:
    from procmine.discovery import MINERS

    given = {option: value for option, value in options.items() if value is not None}
    if foreign := sorted(given.keys() - {field.name for field in fields(MINERS[name])}):
        raise click.UsageError(f"{flag(foreign[0])} is not an option of the {name} miner; choose another with --miner")
    return MINERS[name](**given)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
