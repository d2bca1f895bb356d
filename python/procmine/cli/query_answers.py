"""What `procmine query` asks of a network or a chain, and how it prints the answer."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import click
import polars as pl

from procmine._text import count, listing, printable
from procmine.errors import LimitError, LogError
from procmine.logs import EventLog
from procmine.probability import BayesianNetwork, MarkovChain
from procmine.probability.cases import DURATION
from procmine.probability.log_columns import attributes_of

from .output import print_json, print_table, progress_bar


def fitted(
    data: EventLog | str, named: Sequence[str], memory_limit: int, has_open: bool = False, **options: Any
) -> BayesianNetwork:
    """An attribute or the duration becomes a node if the question has `named` it."""
    if isinstance(data, EventLog):
        attributes = attributes_of(data) if data.has_events else {}
        known = {*data.activities, *attributes, DURATION}
        nodes = [name for text in named if (name := _reading(text, known)[0]) not in data.activities]
        options["attributes"] = list(
            dict.fromkeys([*options.get("attributes", ()), *filter(attributes.__contains__, nodes)])
        )
        if DURATION in nodes and DURATION not in attributes:
            options["duration"] = True
        if has_open:
            options["open_cases"] = set(data.cases["case"]) - set(data.filter(finished=True).cases["case"])
    with progress_bar("Learning") as progress:
        return BayesianNetwork.fit(data, memory_limit=memory_limit, progress=progress, **options)


def running_note(log: EventLog) -> list[str]:
    with suppress(LogError):
        if running := len(log) - len(log.filter(finished=True)):
            cases = count(running, "case")
            return [f"Note: {cases} may still be running and count as finished; --only finished leaves them out"]
    return []


def observations(network: BayesianNetwork, texts: Sequence[str]) -> dict[str, str]:
    """The state of each node that is named."""
    variables, states = network._variables, dict[str, str]()
    for text in texts:
        name, value = _reading(text, network.nodes)
        variable = variables[variables.number(name)]
        if value is None:
            number = f"{name}=NUMBER for the range that holds it, or " * bool(variable.cuts)
            raise click.UsageError(f"{text!r} is a bound; give {number}one of the states {listing(variable.states)}")
        state = variable.states[variable.code(value)]
        if states.setdefault(variable.name, state) != state:
            raise click.UsageError(f"{name!r} is named twice, with different states")
    return states


def _reading(text: str, names: Collection[str]) -> tuple[str, str | bool | None]:
    """Both a name and a state may hold '=', so the text is cut where a name ends. A bound has None as its state."""
    cuts = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
    bounds = [(text[: sign.start()].rstrip(), None) for sign in re.finditer("[<>]", text)]
    readings: list[tuple[str, str | bool | None]] = [(text, True), *reversed(cuts)]
    return next((reading for reading in (*readings, *bounds) if reading[0] in names), readings[-1])


def question_note(network: BayesianNetwork, target: dict[str, str], given: dict[str, str]) -> list[str]:
    """The states that were understood, and what the evidence has changed."""
    if not (target and given):
        return []
    asked, known = (", ".join(f"{node}: {state}" for node, state in part.items()) for part in (target, given))
    with suppress(LimitError):
        return [f"P({asked} | {known}), against {network.probability(target):.6g} without the evidence"]
    return []


def ask_network(
    network: BayesianNetwork, target: dict[str, Any], given: dict[str, Any], rank: bool, most_probable: bool, top: int
) -> dict[str, Any]:
    if most_probable:
        states, probability = network.most_probable(given)
        return {"probability": probability, "states": pl.DataFrame({"node": states.keys(), "state": states.values()})}
    if target:
        ranking = {"influences": network.influences(target, given).head(top)} if rank else {}
        return {"probability": network.probability(target, given)} | ranking
    rows = [
        (node, state, share)
        for node, shares in network.marginals(given).items()
        for state, share in shares.items()
        if (state, *shares) != ("absent", "absent", "present")
    ]
    return {"marginals": pl.DataFrame(rows, ["node", "state", "probability"], orient="row")}


def ask_chain(chain: MarkovChain, targets: Sequence[str], trace: Sequence[str], top: int) -> dict[str, Any]:
    if targets:
        return {"reach": pl.DataFrame({"activity": targets, "probability": [chain.reach(t, trace) for t in targets]})}
    following = chain.next_activities(trace)
    time = {"remaining_hours": chain.remaining_time(trace).total_seconds() / 3600} if chain.has_times else {}
    return {"remaining_steps": chain.remaining_steps(trace), **time} | {
        "next": pl.DataFrame({"next": list(following), "probability": list(following.values())}).head(top),
        "traces": chain.most_probable(top, trace).select("probability", "trace"),
    }


def print_answer(answer: dict[str, Any], notes: Sequence[str], as_json: bool) -> None:
    for note in notes:
        click.echo(printable(note), err=True)
    if as_json:
        print_json({name: part.to_dicts() if isinstance(part, pl.DataFrame) else part for name, part in answer.items()})
        return
    for index, (name, part) in enumerate(answer.items()):
        if isinstance(part, pl.DataFrame):
            click.echo("\n" * bool(index), nl=False)
            part = part.with_columns(pl.col(pl.List(pl.String)).list.join(", ").replace("", None))
            print_table(part.columns, part.with_columns(pl.col(pl.String).fill_null("(end)")).rows())
        else:
            click.echo(printable(f"{part:.6g}" if len(answer) == 1 else f"{name.replace('_', ' ')}: {part:.6g}"))
