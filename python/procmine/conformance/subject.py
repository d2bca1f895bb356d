"""What is checked: a net, and the cases of a log grouped into rows that behave alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.conformance import Check
from procmine._defaults import MAX_MEMORY, MAX_STATES
from procmine._inputs import require_count, variants_of
from procmine._lists import as_list
from procmine._text import listing
from procmine.errors import ModelError, OptionError
from procmine.logs import EventLog, filters
from procmine.logs.filters import Names
from procmine.models import PetriNet, ProcessModel

Model: TypeAlias = ProcessModel | PetriNet
Running: TypeAlias = bool | str | Iterable[str] | EventLog | pl.DataFrame
Finals: TypeAlias = Names | Literal[True] | None

_UNLIMITED = 2**31


def net_of(model: Model) -> PetriNet:
    if not isinstance(model, ProcessModel | PetriNet):
        remedy = "pick one with .best()" if hasattr(model, "best") else "load a file with read_model first"
        raise ModelError(f"expected a ProcessModel or a PetriNet, not a {type(model).__name__}; {remedy}")
    return model.petri_net if isinstance(model, ProcessModel) else model


@dataclass(frozen=True, eq=False)
class Subject:
    """The rows are the variants that have finished cases, and then those that have running ones."""

    log: EventLog
    net: PetriNet
    running: NDArray[np.uint64]  # for each variant, its running cases
    is_running: NDArray[np.bool_] | None  # for each case, if the running ones were named
    budget: tuple[int, int]

    @classmethod
    def of(
        cls,
        log: EventLog,
        model: Model,
        running: Running,
        running_until: Finals,
        max_states: int = MAX_STATES,
        max_memory: int = MAX_MEMORY,
    ) -> Self:
        variants, net = variants_of(log), net_of(model)
        require_count("max_states", max_states)
        require_count("max_memory", max_memory)
        is_running, counts = None, variants.counts()
        if running_until is not None:
            if running is not False:
                raise OptionError("give either running or running_until, not both")
            names = log.final_activities() if running_until is True else running_until
            if running_until is True and not names:
                raise OptionError("no activity seems to finish a case; name those that do with running_until=")
            finals = filters.marked(variants, names, sorted({*log.activities, *net.activities}))
            counts = counts * ~variants.containing(finals)
        elif isinstance(running, bool):
            counts = counts * running
        else:
            is_running = _case_mask(log, running)
            counts = np.bincount(log._variant_of_case[is_running], minlength=len(variants)).astype(np.uint64)
        return cls(log, net, counts, is_running, (min(max_states, _UNLIMITED), min(max_memory, _UNLIMITED)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "core"}

    @cached_property
    def core(self) -> Check:
        # A copy, as some unpicklers leave an array unaligned.
        return Check(self.log._variants, self.running.copy(), self.net._net, *self.budget)

    @cached_property
    def _counts(self) -> NDArray[np.int64]:
        """The finished cases of each variant, followed by the running cases of each."""
        return np.concatenate([self.log._variants.counts() - self.running, self.running]).view(np.int64)

    @cached_property
    def cases(self) -> NDArray[np.int64]:
        """The cases of each row."""
        return self._counts[self._counts > 0]

    @cached_property
    def row_is_running(self) -> NDArray[np.bool_]:
        return np.flatnonzero(self._counts) >= len(self.running)

    @cached_property
    def case_ids(self) -> pl.Series:
        return self.log._cases.cases["case"]

    @cached_property
    def row_of_case(self) -> NDArray[np.int64]:
        variant = self.log._variant_of_case
        is_running = self.running[variant] > 0 if self.is_running is None else self.is_running
        return (np.cumsum(self._counts > 0) - 1)[variant + len(self.running) * is_running]

    @cached_property
    def _traces(self) -> pl.Series:
        """The activities of each row."""
        variants = self.log._variants
        in_order = self.log.variants()["variant"].gather(np.argsort(variants.by_frequency()))
        return in_order.gather(np.flatnonzero(self._counts) % len(variants))

    def row_of_id(self, case: str) -> int:
        position = _case_mask(self.log, case).argmax()
        return int(self.row_of_case[position])

    def row_of_variant(self, activities: Sequence[str]) -> int:
        rows = (self._traces == pl.Series([list(map(str, activities))], dtype=pl.List(pl.String))).arg_true()
        if not len(rows):
            raise OptionError(f"the log has no variant [{listing(activities, 10)}]; see log.variants()")
        return int(rows[0])

    def by_case(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A table of the rows as one of the cases, in the order of the log."""
        return pl.DataFrame([self.case_ids, *rows[self.row_of_case]])

    def by_variant(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A table of the rows with their activities and cases, the most frequent first."""
        table = pl.DataFrame([self._traces, pl.Series("cases", self.cases), *rows])
        return table.sort("cases", descending=True, maintain_order=True)


def _case_mask(log: EventLog, names: str | Iterable[str] | EventLog | pl.DataFrame) -> NDArray[np.bool_]:
    """For each case of the log, whether it is named. An unknown name is an error."""
    ids = log._cases.cases["case"]
    if isinstance(names, EventLog):
        names = names.cases
    if isinstance(names, pl.DataFrame):
        if "case" not in names.columns:
            raise OptionError(f"a table of cases needs a column 'case'; it has {listing(names.columns)}")
        names = names["case"].to_list()
    wanted = pl.Series(list(map(str, as_list(names))), dtype=pl.String)
    if len(unknown := wanted.filter(~wanted.is_in(ids.implode()))):
        raise OptionError(f"the log has no case {listing(unknown, 3)}; its first are {listing(ids.head(3))}")
    return ids.is_in(wanted.implode()).to_numpy()
