"""`procmine query`."""

from pathlib import Path
from typing import Any

import click

import procmine
from procmine._files import write_files

from .folder import spare_logs
from .options import LogLoader, log_options
from .output import json_option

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
    With --chain, it may be a saved chain (.json). A NODE is an activity, an attribute of the log, or `duration`.
    """
    from procmine._drawing import PICTURE_SUFFIXES
    from procmine.probability.formats import is_network_file

    from . import query_answers as answers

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

    log = None if is_network or is_table else load_log()
    notes = [] if log is None or "has_open" in fitting else answers.running_note(log)
    if chain:
        markov = procmine.read_chain(load_log.path) if log is None else procmine.MarkovChain.fit(log)
        answer = answers.ask_chain(markov, targets, given, top)
        write_files({path: markov.render(path.suffix) for path in save})
    else:
        train, test = log.split(_TRAIN_SHARE) if validate and log is not None else (log, None)
        if is_network:
            network = procmine.read_network(load_log.path, memory_limit=memory_limit << 20)
        else:
            data = load_log.path if train is None else train
            network = answers.fitted(data, [*targets, *given], memory_limit << 20, **fitting)
        target, evidence = answers.observations(network, targets), answers.observations(network, given)
        if test is None:
            answer = answers.ask_network(network, target, evidence, rank, most_probable, top)
            notes += answers.question_note(network, target, evidence)
        else:
            result = network.validate(test.filter(finished=True) if "has_open" in fitting else test, train=train)
            worst = result.queries.sort("error", descending=True, maintain_order=True).head(top)
            answer = {"errors": result.summary, "worst_queries": worst}
        shown = {path: evidence if path.suffix.lower() in PICTURE_SUFFIXES else None for path in save}
        write_files({path: network.render(path.suffix, given=shown[path]) for path in save})
    answers.print_answer(answer, notes, as_json)
