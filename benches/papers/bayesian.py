"""The experiments of "An Experiment on Using Bayesian Networks for Process Mining", run again on BPI Challenge 2012.

The paper does not publish its split, but its Table 10 counts its whole test set, and that fixes every probability.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from procmine import BayesianNetwork, EventLog, MarkovChain, read_log
from procmine._drawing import figure_bytes, new_figure

ENDINGS = ("A_APPROVED", "A_REGISTERED", "A_ACTIVATED")
# Table 10: what follows SUBMITTED and PARTLYSUBMITTED, its test cases, and the answers of the network and the chain.
TABLE_10 = {
    "PREACCEPTED": (22, 0.046426, 0.0051),
    "PREACCEPTED ACCEPTED": (1, 0.00154, 0.0002),
    "PREACCEPTED ACCEPTED FINALIZED": (83, 0.0627, 0.0266),
    "DECLINED": (1744, 0.433843, 0.4340),
    "PREACCEPTED DECLINED": (282, 0.046369, 0.0877),
    "PREACCEPTED ACCEPTED DECLINED": (12, 0.000534, 0.0019),
    "PREACCEPTED ACCEPTED FINALIZED DECLINED": (229, 0.02363, 0.0626),
    "PREACCEPTED CANCELLED": (343, 0.041347, 0.0826),
    "PREACCEPTED ACCEPTED CANCELLED": (19, 0.003809, 0.0051),
    "PREACCEPTED ACCEPTED FINALIZED CANCELLED": (517, 0.0864, 0.1226),
    "PREACCEPTED ACCEPTED FINALIZED APPROVED REGISTERED ACTIVATED": (675, 0.1715, 0.1715),
}
# Tables 2 to 8: for each observed activity and each target, the test frequency and the network's answer.
TABLES_2_TO_8 = {
    "DECLINED": {
        "CANCELLED": (0, 0), "ACTIVATED": (0, 0), "ACCEPTED": (0.1063, 0.1099),
        "FINALIZED": (0.1010, 0.1067), "PREACCEPTED": (0.2307, 0.2595), "SUBMITTED": (1, 1),
    },
    "CANCELLED": {
        "DECLINED": (0, 0), "ACTIVATED": (0, 0), "ACCEPTED": (0.6098, 0.6857),
        "FINALIZED": (0.5882, 0.6567), "PREACCEPTED": (1, 1), "SUBMITTED": (1, 1),
    },
    "SUBMITTED": {
        "DECLINED": (0.5773, 0.5860), "ACTIVATED": (0.1719, 0.1715), "ACCEPTED": (0.3911, 0.3905),
        "FINALIZED": (0.3830, 0.3833), "PREACCEPTED": (0.5559, 0.5659), "CANCELLED": (0.2238, 0.1315),
    },
    "PREACCEPTED": {
        "DECLINED": (0.2396, 0.2687), "ACTIVATED": (0.3092, 0.3030), "ACCEPTED": (0.7036, 0.6900),
        "FINALIZED": (0.6890, 0.6773), "SUBMITTED": (1, 1), "CANCELLED": (0.4027, 0.2324),
    },
    "FINALIZED": {
        "DECLINED": (0.1523, 0.1632), "ACTIVATED": (0.4488, 0.4475), "ACCEPTED": (1, 1),
        "PREACCEPTED": (1, 1), "SUBMITTED": (1, 1), "CANCELLED": (0.3438, 0.2254),
    },
    "ACCEPTED": {
        "DECLINED": (0.1569, 0.1649), "ACTIVATED": (0.4395, 0.4392), "FINALIZED": (0.9792, 0.9815),
        "PREACCEPTED": (1, 1), "SUBMITTED": (1, 1), "CANCELLED": (0.3490, 0.2310),
    },
    "ACTIVATED": {
        "DECLINED": (0, 0), "ACCEPTED": (1, 1), "FINALIZED": (1, 1),
        "PREACCEPTED": (1, 1), "SUBMITTED": (1, 1), "CANCELLED": (0, 0),
    },
}  # fmt: skip


def trace_of(row: str) -> tuple[str, ...]:
    return tuple(f"A_{name}" for name in f"SUBMITTED PARTLYSUBMITTED {row}".split())


def applications(log: EventLog) -> EventLog:
    return log.filter(activities=[name for name in log.activities if name.startswith("A_")])


def recovered_split(log: EventLog) -> tuple[EventLog, EventLog]:
    """The paper's training and test cases, with the six orders of the last three activities merged as it does."""
    cases: Counter[tuple[str, ...]] = Counter()
    for variant, count in log.variants().rows():
        cases[tuple(sorted(variant, key=lambda name: ENDINGS.index(name) if name in ENDINGS else -1))] += count
    test = Counter({trace_of(row): count for row, (count, _, _) in TABLE_10.items()})
    return EventLog.from_variants(cases - test), EventLog.from_variants(test)


def before_the_last_edge(log: EventLog, train: EventLog) -> BayesianNetwork:
    """The network whose tables the paper fitted, and which its Table 10 uses."""
    edges = BayesianNetwork.fit(log, structure="paper", exclusive=[]).edges
    return BayesianNetwork.fit(train, structure=[*edges, ("A_APPROVED", "A_DECLINED"), ("A_APPROVED", "A_CANCELLED")])


def with_the_last_edge(fitted: BayesianNetwork) -> BayesianNetwork:
    """DECLINED rules out CANCELLED, written into the fitted table by hand. This causes the paper's largest error."""
    tables = {node: fitted.table(node)["probability"].to_numpy() for node in fitted.nodes}
    parents = {node: fitted.parents(node) for node in fitted.nodes}
    tables["A_CANCELLED"] = np.append(tables["A_CANCELLED"], [1, 0] * (len(tables["A_CANCELLED"]) // 2))
    parents["A_CANCELLED"] = ("A_DECLINED", *parents["A_CANCELLED"])
    return BayesianNetwork(tables, parents=parents)


def networks(log: EventLog, train: EventLog) -> dict[str, BayesianNetwork]:
    published = with_the_last_edge(before_the_last_edge(log, train))
    recipe = BayesianNetwork.fit(log, structure="paper").edges
    return {
        "rerun": published,
        "fitted_last": published.refit(train),
        "found_exclusion": BayesianNetwork.fit(train, structure=recipe),
        "learned": BayesianNetwork.fit(train),
    }


def query_table(models: dict[str, BayesianNetwork], test: EventLog) -> pl.DataFrame:
    rows = [
        (number, f"A_{given}", f"A_{target}", *map(float, cell))
        for number, (given, cells) in enumerate(TABLES_2_TO_8.items(), start=2)
        for target, cell in cells.items()
    ]
    table = pl.DataFrame(rows, ["table", "given", "target", "paper_test", "paper_network"], orient="row")
    for name, network in models.items():
        answers = network.validate(test).queries.select("given", "target", "test", pl.col("network").alias(name))
        table = table.join(answers.drop(table.columns[3:], strict=False), ["given", "target"], maintain_order="left")
    return table


def trace_table(log: EventLog, train: EventLog) -> pl.DataFrame:
    network, learned, chain = before_the_last_edge(log, train), BayesianNetwork.fit(train), MarkovChain.fit(train)
    rows = []
    for row, (cases, paper_network, paper_chain) in TABLE_10.items():
        as_fitted, as_learned = (model.probability_of_set(trace_of(row)) for model in (network, learned))
        rows.append((row, cases, paper_network, as_fitted, paper_chain, chain.probability(trace_of(row)), as_learned))
    columns = ["trace", "test_cases", "paper_network", "network", "paper_chain", "chain", "learned"]
    table = pl.DataFrame(rows, columns, orient="row").with_columns(test=pl.col("test_cases") / pl.sum("test_cases"))
    total = table.select(
        pl.lit("Total").alias("trace"), pl.sum("test_cases"), pl.exclude("trace", "test_cases").dot("test")
    )
    return pl.concat([table, total])


def sprinkler() -> BayesianNetwork:
    tables = {
        "Rain": [0.8, 0.2],
        "Sprinkler": [[0.6, 0.4], [0.99, 0.01]],
        "Wet": [[1, 0], [0.2, 0.8], [0.1, 0.9], [0.01, 0.99]],
    }
    return BayesianNetwork(tables, parents={"Sprinkler": ["Rain"], "Wet": ["Sprinkler", "Rain"]})


def error_chart(queries: pl.DataFrame) -> bytes:
    figure, axes = new_figure(5.5, 5)
    axes.plot([0, 1], [0, 1], color="grey", linewidth=1)
    for column, label, marker in (("rerun", "As published", "o"), ("learned", "Learned structure", "+")):
        axes.scatter(queries["test"], queries[column], label=label, marker=marker)
    axes.set(xlabel="Frequency in the test cases", ylabel="The network's answer")
    axes.legend()
    return figure_bytes(figure, ".svg")


def reproduce(logs_folder: Path, out_folder: Path) -> None:
    """Write the paper's tables as CSV and its figures as SVG. `logs_folder` holds bpic2012.xes or .xes.gz."""
    whole = read_log(min(logs_folder.glob("bpic2012.xes*")))
    log = applications(whole)
    train, test = recovered_split(log)
    models = networks(log, train)
    queries = query_table(models, test)
    errors = [(name, (gaps := (queries[name] - queries["test"]).abs()).mean(), gaps.max()) for name in models]
    chain = MarkovChain([[0.9, 0.075, 0.025], [0.15, 0.8, 0.05], [0.25, 0.25, 0.5]], ["A", "B", "C"])
    examples = [
        ("Eq. 2: from B to A", 0.15, chain.distribution(1, "B")["A"]),
        ("Eq. 3: A, B, B, C", 0.003, chain.probability(["A", "B", "B", "C"])),
        ("Eq. 14: rain given wet grass", 0.3577, sprinkler().probability("Rain", given="Wet")),
    ]
    tables = {
        "equations": pl.DataFrame(examples, ["equation", "paper", "rerun"], orient="row"),
        "table-1": whole.activity_statistics().select("activity", "events"),
        "tables-2-to-8": queries,
        "errors": pl.DataFrame(errors, ["network", "mean_error", "max_error"], orient="row"),
        "table-10": trace_table(log, train),
    }
    published = models["rerun"]
    figures = {
        "figure-1": chain.render(),
        "figure-5": sprinkler().render(given="Wet"),
        "figure-31": published.render(),
        "figure-35": MarkovChain.fit(train).render(min_probability=0),
        "errors": error_chart(queries),
    }
    for number, name in enumerate(["DECLINED", "CANCELLED", "SUBMITTED", "PREACCEPTED"], start=36):
        figures[f"figure-{number}"] = published.render(given=f"A_{name}")
    for name, table in tables.items():
        table.write_csv(out_folder / f"{name}.csv", float_precision=6)
    for name, picture in figures.items():
        (out_folder / f"{name}.svg").write_bytes(picture)
    published.save(out_folder / "network.net")
    published.save_cases(train, out_folder / "training.dat")
