"""The chance that a running case comes to an outcome."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from html import escape
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine import _documents
from procmine._core import probability as core
from procmine._drawing import normal_suffix
from procmine._files import StrPath, as_path, write_bytes
from procmine._lists import as_list
from procmine._progress import Progress
from procmine._text import listing
from procmine.errors import LogError, OptionError
from procmine.logs import EventLog
from procmine.logs.frames import lists

from . import deciding
from .evaluation import Evaluation
from .features import Features, Recipe
from .inputs import look_up, numbered, require_amount, require_progress, require_whole, variants_of
from .log_columns import OpenCases, attribute, marked_cases, presence
from .reasons import described, strongest
from .variables import Variable

_FORMAT = _documents.Format("predictor", version=1)
_RARE = 1 / 3


class OutcomePredictor:
    """Gives a running case its chance of an outcome, from boosted trees trained on the prefixes of settled cases.

    `decided_by` holds the activities that settle the outcome either way, and `attributes` those that it looks at.
    """

    outcome: str
    attributes: tuple[str, ...]
    training_cases: int
    base_rate: float
    """The share of the training cases that came to the outcome."""

    def __init__(self) -> None:
        raise OptionError("make a predictor with OutcomePredictor.fit(log, outcome=...)")

    @classmethod
    def fit(
        cls,
        log: EventLog,
        outcome: str,
        *,
        decided_by: str | Iterable[str] | None = None,
        attributes: str | Iterable[str] = (),
        open_cases: OpenCases = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from each prefix of `log` whose outcome was still undecided, and is known by now.

        `decided_by` defaults to the outcome and the activities that almost always, or almost never, come with it.
        A case with none of them is open, and is left out. If `open_cases` lists the ids, every other case is finished.

        The trees see the activities so far, their times, and the `attributes`: for one of events, its latest value.
        Name only case attributes that are known from the start. A log cannot tell which are, so none is the default.
        """
        activities = numbered(variants_of(log).activities)
        named = [outcome, *as_list(() if decided_by is None else decided_by)]
        for name in named:
            look_up("activity", name, activities)
        deciders = None if decided_by is None else list(dict.fromkeys(named))
        chosen = as_list(attributes)
        for name in chosen:
            if attribute(log, name).dtype in (pl.Datetime, pl.Date):
                raise OptionError(f"{name!r} holds dates, which say nothing of later cases; leave it out")
        return cls._trained(
            log, outcome, deciders, chosen, _marked(log, open_cases), require_whole("seed", seed), progress
        )

    @classmethod
    def _trained(
        cls,
        log: EventLog,
        outcome: str,
        decided_by: list[str] | None,
        attributes: list[str],
        is_open: NDArray[np.bool_] | None,
        seed: int,
        progress: Progress | None,
    ) -> Self:
        deciders = decided_by or deciding.default_deciders(log, outcome)
        labels = deciding.labels(log, outcome, deciders, is_open)
        usable = labels.closed & (labels.undecided > 0)
        is_guess = decided_by is None and is_open is None
        if not deciding.has_both(labels.outcomes[usable]) or (is_guess and deciding.leaves_too_many_open(log, labels)):
            raise LogError(
                f"too few cases are known to end with and without {outcome!r}: of {len(log):,} cases, "
                f"{np.sum(usable & labels.outcomes):,} come to it, {np.sum(usable & ~labels.outcomes):,} do not and "
                f"{np.sum(~labels.closed):,} are open; name the activities that settle it (decided_by, --decided-by), "
                "or the cases that still run (open_cases, or --all-finished for none)"
            )
        usable = deciding.training_cases(log, labels)
        ends = labels.prefix_ends(log, usable)
        predictor, cases = cls.__new__(cls), log._case_of_event[ends]
        predictor._features, rows = Features.fit(Recipe.choose(log, ends, attributes), log, ends)
        unordered = predictor._features.unordered
        predictor._forest = core.Forest.fit(
            rows, unordered, labels.outcomes[cases], cases, seed, require_progress(progress)
        )
        predictor._settled_shares = deciding.outcome_shares(log, outcome, deciders)
        predictor._are_deciders_named, predictor._seed = decided_by is not None, seed
        predictor.outcome, predictor.attributes = outcome, tuple(attributes)
        predictor.training_cases, predictor.base_rate = int(usable.sum()), float(labels.outcomes[usable].mean())
        return predictor

    @property
    def decided_by(self) -> tuple[str, ...]:
        return tuple(self._settled_shares)

    @property
    def _is_rare(self) -> bool:
        """Where the outcome is the exception, the cases to look at first are those that head for it."""
        return self.base_rate < _RARE

    def predict(self, log: EventLog) -> pl.DataFrame:
        """One row a case, as it stood at its latest event.

        The columns are `case`, `probability`, `decided`, `events`, the `reasons` that weigh most with their effect on
        the log-odds, and `unknown_values`: how many values were never seen in training, and count as missing.
        A decided case has 1 if it holds the outcome, and else the share that training saw after what decided it.
        """
        running, columns, rows, chances, effects = self._running(log)
        probabilities, unknown = np.full(len(log), self.base_rate), np.zeros(len(log), np.uint32)
        probabilities[running], unknown[running] = chances, self._features.unknown_values(columns, rows)
        occurs = presence(log, self.decided_by)[log._variant_of_case]
        decided, shares = occurs.any(axis=1), np.array(list(self._settled_shares.values()))
        surest = np.where(occurs[decided], np.abs(shares - 0.5), -1).argmax(axis=1)
        probabilities[decided] = shares[surest]
        places, reasons = strongest(columns, effects)
        happened = pl.Series([f"{name} has occurred" for name in self.decided_by]).gather(surest)
        # From one flat column, because polars would make a series of each list.
        owners = np.concatenate([running[places], np.flatnonzero(decided)])
        texts = pl.concat([pl.Series(reasons, dtype=pl.String), happened]).gather(np.argsort(owners, kind="stable"))
        counts = np.bincount(owners, minlength=len(log))
        answers = {"probability": probabilities, "decided": decided, "events": np.diff(log._offsets)}
        more = {"reasons": lists(texts, np.cumsum(counts) - counts, counts), "unknown_values": unknown}
        return pl.DataFrame({"case": log.cases["case"]} | answers | more)

    def explain(self, log: EventLog) -> pl.DataFrame:
        """What moves each undecided case: `case`, `observation`, `value` and its `effect` on the log-odds."""
        running, columns, _, _, effects = self._running(log)
        rows, features = effects.nonzero()
        order = np.lexsort((-np.abs(effects[rows, features]), rows))
        rows, features = rows[order], features[order]
        return pl.DataFrame(
            {
                "case": log.cases["case"].gather(running[rows]),
                "observation": pl.Series([column.name for column in columns]).gather(features),
                "value": pl.Series(described(columns, rows, features), dtype=pl.String),
                "effect": effects[rows, features],
            }
        )

    def evaluate(self, log: EventLog, *, open_cases: OpenCases = None) -> Evaluation:
        """Score every undecided prefix of the settled cases of `log`, which it should not have learnt from."""
        variants_of(log)
        return self._evaluated(log, np.ones(len(log), bool), _marked(log, open_cases))

    def backtest(
        self, log: EventLog, *, train_share: float = 0.7, open_cases: OpenCases = None, progress: Progress | None = None
    ) -> Evaluation:
        """How a predictor with these settings would have done.

        The cutoff is the time by which `train_share` of the cases had started. A new predictor sees only the events
        before it, even to choose `decided_by`, and is scored on the cases that start from then on.
        """
        if not 0 < require_amount("train_share", train_share) < 1:
            raise OptionError(f"train_share must be between 0 and 1, not {train_share!r}")
        variants_of(log)
        first, is_open = deciding.starts(log), _marked(log, open_cases)
        if not log.has_times:
            raise LogError("a back-test splits by time and the log has no timestamps; use split and evaluate instead")
        cutoff = float(np.nanquantile(first, train_share, method="higher"))
        past, lengths = deciding.before(log, cutoff)
        when = datetime.fromtimestamp(cutoff, UTC)
        if self.outcome not in past.activities:
            raise LogError(f"no case came to {self.outcome!r} before {when:%Y-%m-%d}, so there is no back-test")
        was_open = None if is_open is None else (is_open | (lengths < np.diff(log._offsets)))[lengths > 0]
        named = list(self.decided_by) if self._are_deciders_named else None
        try:
            earlier = self._trained(past, self.outcome, named, list(self.attributes), was_open, self._seed, progress)
        except LogError as error:
            raise LogError(f"before the cutoff of the back-test, {when:%Y-%m-%d}, {error}") from error
        return replace(earlier._evaluated(log, first >= cutoff, is_open), cutoff=when)

    def render(self, suffix: str = ".json") -> bytes:
        """The bytes that `save` writes."""
        normal_suffix(suffix, (".json",))
        return _documents.write(_FORMAT, self.__getstate__())

    def save(self, path: StrPath) -> None:
        """Write the predictor as .json, which `read_predictor` reads."""
        write_bytes(path, self.render(as_path(path).suffix))

    def _running(
        self, log: EventLog
    ) -> tuple[NDArray[np.intp], list[pl.Series], NDArray[np.uint8], NDArray[np.float64], NDArray[np.float64]]:
        """The undecided cases that have an event, with their features, bins, probabilities and effects."""
        variants_of(log)
        labels = deciding.labels(log, self.outcome, self.decided_by, None)
        running = np.flatnonzero(~labels.closed & (labels.undecided > 0))
        columns = list(self._features.recipe.columns(log, log._offsets[running + 1] - 1))
        rows = self._features.rows(columns)
        chances, effects = self._forest.predict(rows, True)
        return running, columns, rows, chances, effects.reshape(rows.shape)

    def _evaluated(self, log: EventLog, tested: NDArray[np.bool_], is_open: NDArray[np.bool_] | None) -> Evaluation:
        labels = deciding.labels(log, self.outcome, self.decided_by, is_open)
        scored = tested & labels.closed & (labels.undecided > 0)
        if not scored.any():
            raise LogError(
                f"no test case has settled {self.outcome!r} after an undecided prefix, so none can be scored"
            )
        ends = labels.prefix_ends(log, scored)
        cases = log._case_of_event[ends]
        rows = self._features.rows(self._features.recipe.columns(log, ends))
        predictions = {
            "case": log.cases["case"].gather(cases),
            "events": ends - log._offsets[cases] + 1,
            "probability": self._forest.predict(rows, False)[0],
            "outcome": labels.outcomes[cases],
        }
        counts = self.training_cases, int(scored.sum()), int(np.sum(tested & ~labels.closed))
        return Evaluation(pl.DataFrame(predictions), self.decided_by, *counts)

    def __getstate__(self) -> dict[str, Any]:
        base, trees = self._forest.__getnewargs__()
        return {
            "outcome": self.outcome,
            "decided_by": self._settled_shares,
            "deciders_named": self._are_deciders_named,
            "seed": self._seed,
            "training_cases": self.training_cases,
            "base_rate": self.base_rate,
            "recipe": asdict(self._features.recipe),
            "features": [asdict(variable) for variable in self._features.variables],
            "base": base,
            "trees": trees,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        variables = [Variable.from_fields(fields) for fields in state["features"]]
        self._features = Features(Recipe(**state["recipe"]), variables)
        self._forest = core.Forest(state["base"], list(map(tuple, state["trees"])))
        self._settled_shares = {name: float(share) for name, share in dict(state["decided_by"]).items()}
        self._are_deciders_named, self._seed = bool(state["deciders_named"]), require_whole("seed", state["seed"])
        self.outcome, self.attributes = str(state["outcome"]), tuple(self._features.recipe.attributes)
        self.training_cases, self.base_rate = int(state["training_cases"]), float(state["base_rate"])

    def __repr__(self) -> str:
        learnt = f"{self.base_rate:.1%} of {self.training_cases:,} cases"
        return f"<OutcomePredictor: {self.outcome!r} in {learnt}, decided by {listing(self.decided_by, 8)}>"

    def _repr_html_(self) -> str:
        shares = pl.DataFrame({"decided_by": self.decided_by, "share_with_outcome": self._settled_shares.values()})
        return f"<p>{escape(repr(self)[1:-1])}</p>{shares._repr_html_()}"


def read_predictor(path: StrPath) -> OutcomePredictor:
    """The predictor that `OutcomePredictor.save` wrote."""
    return _documents.restore(OutcomePredictor, _FORMAT, path)


def _marked(log: EventLog, open_cases: OpenCases) -> NDArray[np.bool_] | None:
    return None if open_cases is None else marked_cases(log, open_cases)
