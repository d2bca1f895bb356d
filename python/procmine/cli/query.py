"""`procmine query`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import polars as pl

from procmine._drawing import PICTURE_SUFFIXES
from procmine._files import write_files
from procmine.logs import EventLog
from procmine.probability import BayesianNetwork, MarkovChain, read_chain, read_network
from procmine.probability.formats import is_network_file

from .folder import spare_logs
from .options import LogLoader, log_options
from .output import json_option, print_json, print_table, printable, progress_bar

_TRAIN_SHARE = 0.7


@click.command()
@log_options
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--given", metavar="NODE[=STATE]", multiple=True, help="Evidence. A bare name means present. Repeatable.")
@click.option("--rank", is_flag=True, help="List the observations that would move the target most.")
@click.option("--most-probable", is_flag=True, help="Give the likeliest state of all nodes together.")
@click.option("--validate", is_flag=True, help="Fit to 70% of the cases and hold the answers against the others.")
@click.option("--chain", is_flag=True, help="Ask the Markov chain instead. --given is then the trace so far.")
@click.option("--structure", type=click.Choice(["learned", "paper"]), help="How to find the edges.  [default: learned]")
@click.option("--exclusive", nargs=2, metavar="A B", multiple=True, help="Activities that rule each other out.")
@click.option("--use", "attributes", metavar="ATTRIBUTE", multiple=True, help="Make this a node too. Repeatable.")
@click.option("--duration", is_flag=True, help="Add the node 'duration', which is fast or slow.")
@click.option("--open", "has_open", is_flag=True, help="Take what running cases have not reached as unobserved.")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="The rows of a ranking.")
@click.option("--memory-limit", type=click.IntRange(1, 2**40), default=2048, show_default=True, metavar="MIB")
@click.option("--save", type=Path, metavar="FILE", multiple=True, help="Write the model or its picture, by suffix.")
@json_option
def command(
    load_log: LogLoader,
    targets: tuple[str, ...],
    given: tuple[str, ...],
    rank: bool,
    most_probable: bool,
    validate: bool,
    chain: bool,
    top: int,
    memory_limit: int,
    save: tuple[Path, ...],
    as_json: bool,
    **fitting: Any,
) -> None:
    """Print the probability that each TARGET (NODE or NODE=STATE) holds together; without one, that of every node.

    LOG is an event log, the word `example`, SamIam's cases (.dat), or a network (.json, .net, .bif, .xmlbif).
    With --chain, it may be a saved chain (.json).
    """
    fitting = {name: value for name, value in fitting.items() if value}
    if rank + most_probable + validate + chain > 1:
        raise click.UsageError("use one of --rank, --most-probable, --validate and --chain at a time")
    if (rank and not targets) or ((most_probable or validate) and targets) or (validate and given):
        raise click.UsageError(
            "--rank needs a TARGET, --most-probable takes none, and --validate takes no --given either"
        )
    is_network, is_table = is_network_file(load_log.path), load_log.path.lower().endswith(".dat")
    is_saved_chain = chain and load_log.path.lower().endswith(".json")
    needs_log = validate or any(load_log.reading.values()) or load_log.filters or "has_open" in fitting
    if (is_network or is_table) and (needs_log or (chain and not is_saved_chain)):
        raise click.UsageError(
            "--validate, --chain, --open and the options for reading and filtering need an event log"
        )
    if (is_network or chain) and fitting:
        raise click.UsageError("--structure, --exclusive, --use, --duration and --open are for learning a network")

    spare_logs(save)

    if chain:
        markov = read_chain(load_log.path) if is_saved_chain else MarkovChain.fit(load_log())
        answer = _ask_chain(markov, targets, given, top)
        write_files({path: markov.render(path.suffix) for path in save})
    else:
        if is_network:
            network = read_network(load_log.path, memory_limit=memory_limit << 20)
        elif validate:
            train, test = load_log().split(_TRAIN_SHARE)
            network = _fitted(train, memory_limit << 20, **fitting)
        else:
            network = _fitted(load_log.path if is_table else load_log(), memory_limit << 20, **fitting)
        evidence = _observations(network, given)
        if validate:
            result = network.validate(test.filter(finished=True) if "has_open" in fitting else test, train=train)
            worst = result.queries.sort("error", descending=True, maintain_order=True).head(top)
            answer = {"errors": result.summary, "worst_queries": worst}
        else:
            answer = _ask_network(network, _observations(network, targets), evidence, rank, most_probable, top)
        shown = {path: evidence if path.suffix.lower() in PICTURE_SUFFIXES else None for path in save}
        write_files({path: network.render(path.suffix, given=shown[path]) for path in save})
    _print(answer, as_json)


def _fitted(data: EventLog | str, memory_limit: int, has_open: bool = False, **options: Any) -> BayesianNetwork:
    if has_open and isinstance(data, EventLog):
        options["open_cases"] = set(data.cases["case"]) - set(data.filter(finished=True).cases["case"])
    with progress_bar("Learning") as progress:
        return BayesianNetwork.fit(data, memory_limit=memory_limit, progress=progress, **options)


def _observations(network: BayesianNetwork, texts: Sequence[str]) -> dict[str, Any]:
    """Both a name and a state may hold '=', so the text is cut where a node's name ends."""
    observations: dict[str, Any] = {}
    for text in texts:
        cuts = [(text[:index], text[index + 1 :]) for index, character in enumerate(text) if character == "="]
        readings: list[tuple[str, Any]] = [(text, True), *reversed(cuts)]
        name, state = next((reading for reading in readings if reading[0] in network.nodes), readings[-1])
        if observations.setdefault(name, state) != state:
            raise click.UsageError(f"{name!r} is named twice, with different states")
    return observations


def _ask_network(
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


def _ask_chain(chain: MarkovChain, targets: Sequence[str], trace: Sequence[str], top: int) -> dict[str, Any]:
    if targets:
        return {"reach": pl.DataFrame({"activity": targets, "probability": [chain.reach(t, trace) for t in targets]})}
    following = chain.next_activities(trace)
    time = {"remaining_hours": chain.remaining_time(trace).total_seconds() / 3600} if chain.has_times else {}
    return {"remaining_steps": chain.remaining_steps(trace), **time} | {
        "next": pl.DataFrame({"next": list(following), "probability": list(following.values())}).head(top),
        "traces": chain.most_probable(top, trace).select("probability", "trace"),
    }


def _print(answer: dict[str, Any], as_json: bool) -> None:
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
