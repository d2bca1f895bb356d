"""The nodes of a network, and how what users observe becomes the numbers of their states."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from math import isnan
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._lists import as_list
from procmine.errors import ModelError, OptionError

from .inputs import numbered, unknown

Codes: TypeAlias = NDArray[np.uint16]
Observations: TypeAlias = str | Iterable[str] | Mapping[str, Any]
"""The states of some nodes. A bare name, or True, means present, and None means unobserved."""

UNOBSERVED = 65535
ACTIVITY_STATES = ("absent", "present")
OTHER = "(other)"
_TRUTHS = {True: ("present", "true", "yes", "t", "1"), False: ("absent", "false", "no", "f", "0")}


@dataclass(frozen=True)
class Variable:
    """A node with its states. With `cuts`, a number falls in the state of the first cut that it does not exceed."""

    name: str
    states: tuple[str, ...] = ACTIVITY_STATES
    cuts: tuple[float, ...] = ()

    def checked(self) -> Self:
        """The variable itself, if what a user or a file has made of it is sound."""
        if not all(isinstance(text, str) for text in (self.name, *self.states)):
            raise ModelError(f"the name and the states of {self.name!r} must be text")
        if len(self._codes) < len(self.states):
            raise ModelError(f"{self.name!r} has the same state twice")
        if self.cuts and (len(self.cuts) + 1 != len(self.states) or not (np.diff(self.cuts) > 0).all()):
            raise ModelError(f"the cuts of {self.name!r} do not lie between its states")
        return self

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """The variable whose fields were saved as JSON."""
        return cls(fields["name"], tuple(fields["states"]), tuple(map(float, fields["cuts"]))).checked()

    @property
    def is_activity(self) -> bool:
        return self.states == ACTIVITY_STATES

    @cached_property
    def _codes(self) -> dict[str, int]:
        return numbered(self.states)

    @cached_property
    def dtype(self) -> pl.Enum:
        return pl.Enum(self.states)

    @cached_property
    def truths(self) -> list[int]:
        """The states for False and for True."""
        return [UNOBSERVED if (code := self.find(truth)) is None else code for truth in (False, True)]

    def find(self, value: object) -> int | None:
        """The state that a value stands for, if any."""
        if isinstance(value, bool | np.bool_):
            meanings = (code for code, state in enumerate(self.states) if state.lower() in _TRUTHS[bool(value)])
            return next(meanings, None)
        if (code := self._codes.get(text := text_of(value))) is not None:
            return code
        if self.cuts:
            try:
                number = float(text)
            except ValueError:
                return None
            return None if isnan(number) else int(np.searchsorted(self.cuts, number))
        if len(self.states) == 2:
            for truth, words in _TRUTHS.items():
                if text.lower() in words:
                    return self.find(truth)
        return None

    def code(self, value: object) -> int:
        if (code := self.find(value)) is not None:
            return code
        if value is True:
            raise OptionError(f"{self.name!r} is not present or absent; name one of its states {list(self.states)}")
        raise unknown(f"state of {self.name!r} called", value, self.states)

    def encode(self, column: pl.Series) -> Codes:
        """The state of each value. A null is unobserved, and so is a value that stands for no state."""
        if column.dtype in (pl.String, self.dtype):
            named = column.alias("value").cast(self.dtype, strict=False)
            if named.null_count() == column.null_count():
                return named.to_physical().cast(pl.UInt16).fill_null(UNOBSERVED).to_numpy()
        column = plain(column)
        if self.cuts and column.dtype.is_numeric():
            numbers = column.cast(pl.Float64).to_numpy()
            return np.where(np.isnan(numbers), UNOBSERVED, np.searchsorted(self.cuts, numbers)).astype(np.uint16)
        values = column.unique().drop_nulls()
        rest = self._codes.get(OTHER, UNOBSERVED)
        codes = pl.Series([rest if (code := self.find(value)) is None else code for value in values], dtype=pl.UInt16)
        return column.replace_strict(values, codes, default=UNOBSERVED, return_dtype=pl.UInt16).to_numpy()

    def decode(self, codes: NDArray[Any]) -> pl.Series:
        return pl.Series(self.states, dtype=self.dtype).gather(codes).alias(self.name)


class Variables:
    """The nodes of one network. `aliases` are other names that they answer to, such as their ids in a file."""

    def __init__(self, variables: Iterable[Variable], aliases: Sequence[str] = ()) -> None:
        self._all, self.aliases = tuple(variables), tuple(aliases)
        self.names = tuple([variable.name for variable in self._all])
        self.sizes = [len(variable.states) for variable in self._all]
        self._numbers = numbered(self.names)
        if len(self._numbers) < len(self.names):
            twice = next(name for number, name in enumerate(self.names) if self._numbers[name] != number)
            raise ModelError(f"two nodes are called {twice!r}; rename one")
        if aliases:
            self._numbers = numbered(aliases) | self._numbers

    def __contains__(self, name: str) -> bool:
        return name in self._numbers

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, index: int) -> Variable:
        return self._all[index]

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._all)

    def number(self, name: str) -> int:
        if not isinstance(name, str) or name not in self._numbers:
            raise unknown("node", name, self.names)
        return self._numbers[name]

    def numbers(self, names: str | Iterable[str] | None) -> list[int]:
        return list(range(len(self))) if names is None else [self.number(name) for name in as_list(names)]

    def observed(self, observations: Observations | None) -> list[tuple[int, int]]:
        if observations is None:
            return []
        if hasattr(type(observations), "columns"):
            raise OptionError("only marginals takes a frame; give one query as a dict from nodes to states")
        if not isinstance(observations, Mapping):
            return [(node, self._all[node].code(True)) for node in dict.fromkeys(self.numbers(observations))]
        nodes = ((self.number(name), value) for name, value in observations.items())
        return [(node, self._all[node].code(value)) for node, value in nodes if value is not None]

    def cells(self, rows: Sequence[Iterable[tuple[int, int]]]) -> Codes:
        cells = np.full((len(rows), len(self)), UNOBSERVED, np.uint16)
        for row, observed in zip(cells, rows, strict=True):
            for node, state in observed:
                row[node] = state
        return cells


def text_of(value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else str(value)


def plain(column: pl.Series) -> pl.Series:
    """The column as truth values, numbers or text, with null for whatever is missing."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise OptionError(f"{column.name!r} holds values of type {column.dtype}; use text, numbers or truth values")
    # polars would take a name such as "^a$" for a pattern.
    column = column.alias("value")
    if column.dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if column.dtype.is_float() or column.dtype == pl.Decimal:
        return column.cast(pl.Float64).fill_nan(None)
    return column if column.dtype.is_integer() or column.dtype == pl.Boolean else column.cast(pl.String)
