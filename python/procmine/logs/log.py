"""The event log."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._core.variants import Variants, count_variants


class EventLog:
    """Cases, each a sequence of events."""

    _variants: Variants
    _variant_of_case: NDArray[np.uint32]
    _offsets: NDArray[np.int64]
    events: pl.DataFrame
    cases: pl.DataFrame
    has_events: bool

    @classmethod
    def from_variants(cls, variants: Mapping[Sequence[str], int]) -> Self:
        names = sorted({name for trace in variants for name in trace})
        code = {name: index for index, name in enumerate(names)}
        codes = np.array([code[name] for trace in variants for name in trace], np.uint32)
        offsets = np.cumsum([0, *map(len, variants)], dtype=np.uint64)
        log = cls()
        log._variants = Variants(names, codes, offsets, np.array(list(variants.values()), np.uint64))
        log.has_events = False
        return log

    @classmethod
    def _from_events(cls, events: pl.DataFrame, cases: pl.DataFrame, offsets: NDArray[np.int64]) -> Self:
        names = events["activity"].unique().sort().to_list()
        codes = events["activity"].cast(pl.Enum(names)).to_physical().cast(pl.UInt32).to_numpy()
        log = cls()
        log._variants, log._variant_of_case = count_variants(names, codes, offsets.astype(np.uint64))
        log.events, log.cases, log._offsets, log.has_events = events, cases, offsets, True
        return log

    @property
    def _case_of_event(self) -> NDArray[np.uint32]:
        return np.repeat(np.arange(len(self), dtype=np.uint32), np.diff(self._offsets))

    def __len__(self) -> int:
        return self._variants.cases

    @property
    def activities(self) -> list[str]:
        return self._variants.activities
