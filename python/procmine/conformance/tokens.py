"""Token replay."""

from functools import cached_property
from html import escape

import numpy as np
import polars as pl

from procmine._defaults import MAX_MEMORY, MAX_STATES
from procmine._forking import require_threads
from procmine._progress import Progress
from procmine.logs import EventLog

from .subject import Finals, Model, Running, Subject

_COUNTS = ["missing", "remaining", "consumed", "produced"]


class TokenReplay:
    """The tokens that were missing and that remained when each case was forced through a net."""

    missing: int
    remaining: int
    consumed: int
    produced: int

    def __init__(self, subject: Subject, progress: Progress | None = None) -> None:
        self._subject = subject
        self._counts = subject.core.replay_tokens(progress).view(np.int64).reshape(-1, len(_COUNTS))
        totals = subject.cases.astype(object) @ self._counts.astype(object)
        self.missing, self.remaining, self.consumed, self.produced = totals

    @property
    def fitness(self) -> float:
        """The mean of 1 - missing / consumed and 1 - remaining / produced, with the tokens of all cases added up."""
        return 1 - (self.missing / max(self.consumed, 1) + self.remaining / max(self.produced, 1)) / 2

    @cached_property
    def _rows(self) -> pl.DataFrame:
        require_threads()
        missing, remaining, consumed, produced = map(pl.col, _COUNTS)
        return pl.DataFrame(self._counts, _COUNTS, orient="row").select(
            (missing + remaining == 0).alias("fits"),
            (1 - (missing / consumed.clip(1) + remaining / produced.clip(1)) / 2).alias("fitness"),
            *_COUNTS,
        )

    @property
    def cases(self) -> pl.DataFrame:
        """A row for each case: case, fits, fitness, missing, remaining, consumed, produced."""
        return self._subject.by_case(self._rows)

    @property
    def variants(self) -> pl.DataFrame:
        """The same for each variant, the most frequent first, with the columns variant and cases in place of case."""
        return self._subject.by_variant(self._rows)

    def __repr__(self) -> str:
        return f"<TokenReplay: fitness {self.fitness:.4f}, {self.missing:,} missing, {self.remaining:,} remaining>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(repr(self).strip('<>'))}</p>{self.variants._repr_html_()}"


def token_replay(
    log: EventLog,
    model: Model,
    *,
    running: Running = False,
    running_until: Finals = None,
    max_states: int = MAX_STATES,
    max_memory: int = MAX_MEMORY,
    progress: Progress | None = None,
) -> TokenReplay:
    """Replay `log` on `model` with tokens, and align nothing. That works even if the model has no complete run.

    The arguments are those of `check`, whose result offers the same as `token_replay`.
    """
    return TokenReplay(Subject.of(log, model, running, running_until, max_states, max_memory), progress)
