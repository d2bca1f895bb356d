"""What a network learns from: a log or a table, as rows of states with weights."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
import polars as pl
from numpy.typing import NDArray

from procmine._files import StrPath
from procmine._lists import as_list
from procmine.errors import LogError, OptionError
from procmine.logs import EventLog

from .encoding import encode, variable_for
from .formats.cases import read_cases, with_real_names
from .inputs import shown, variants_of
from .log_columns import OpenCases, attribute, check_size, marked_cases, presence
from .variables import ACTIVITY_STATES, UNOBSERVED, Codes, Variable, Variables

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = Union[pl.DataFrame, "pd.DataFrame"]
Data: TypeAlias = Union[EventLog, Table, StrPath]  # noqa: UP007 (a forward reference cannot take `|`)

DURATION = "duration"
_SPEEDS = ("fast", "slow")
_ATTRIBUTE_MARK = " (attribute)"  # tells an attribute from the activity of the same name
_BINS = 4
_MOST_ATTRIBUTE_STATES = 12
_MOST_COLUMN_STATES = 64


@dataclass(frozen=True)
class Cases:
    """A row of `cells` stands for as many cases as its weight."""

    cells: Codes
    weights: NDArray[np.float64]


def as_frame(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame):
        return table
    if isinstance(table, pl.LazyFrame):
        return table.collect()
    if type(table).__module__.partition(".")[0] == "pandas":
        return pl.DataFrame(table)
    raise LogError(f"expected an EventLog, a data frame or the path of a .dat file, not a {type(table).__name__}")


def loaded(data: Data, variables: Variables | None = None) -> EventLog | pl.DataFrame:
    if isinstance(data, EventLog):
        return data
    if isinstance(data, str | os.PathLike):
        return read_cases(data) if variables is None else with_real_names(read_cases(data), variables)
    return as_frame(data)


def _of_cases(log: EventLog, name: str) -> pl.Series:
    """An attribute of events stands for its case with its first value."""
    column = attribute(log, name)
    if name in log.cases.columns:
        return column
    filled = np.append(np.flatnonzero(column.is_not_null().to_numpy()), len(column))
    first = filled[np.searchsorted(filled, log._offsets[:-1])]
    return column.gather(pl.Series(first).set(pl.Series(first >= log._offsets[1:]), None))


def log_variables(
    log: EventLog, attributes: str | Iterable[str], duration: bool | timedelta, open_cases: OpenCases
) -> Variables:
    """The activities, then the attributes, then the duration."""
    variables = [Variable(name) for name in variants_of(log).activities]
    for name in as_list(attributes):
        column = _of_cases(log, name)
        column = column.alias(name + _ATTRIBUTE_MARK) if name in log.activities else column
        found = _filled(variable_for(column, most_states=_MOST_ATTRIBUTE_STATES, bins=_BINS))
        # With the states of an activity in their order, it would be taken for one.
        variables.append(Variable(found.name, found.states[::-1]) if found.is_activity else found)
    if isinstance(duration, timedelta):
        variables.append(Variable(DURATION, _SPEEDS, (duration.total_seconds(),)))
    elif duration is True:
        finished = _durations(log).filter(~marked_cases(log, () if open_cases is None else open_cases)).drop_nulls()
        if finished.is_empty():
            raise LogError("no finished case has timestamps, so the duration cannot be a node")
        variables.append(Variable(DURATION, _SPEEDS, (float(np.median(finished.to_numpy())),)))
    elif duration is not False:
        raise OptionError(f"duration must be True, False or a timedelta, not {shown(duration)}")
    return Variables(variables)


def table_variables(table: pl.DataFrame, states: Mapping[str, Sequence[str]]) -> Variables:
    """A node for each column but the case id, and for each other name in `states`, which is then never observed."""
    if {"case", "activity"} <= set(table.columns) and table["case"].is_duplicated().any():
        raise LogError("the table has a row for each event, not for each case; pass it to read_log first")
    variables = {}
    for column in (column for column in table if column.name != "case" and column.name not in states):
        found = variable_for(column, most_states=_MOST_COLUMN_STATES, bins=_BINS)
        is_activity = column.dtype == pl.Boolean or {s.lower() for s in _filled(found).states} <= set(ACTIVITY_STATES)
        variables[column.name] = Variable(column.name) if is_activity else found
    variables |= {name: Variable(name, tuple(as_list(names))).checked() for name, names in states.items()}
    hidden = [name for name in states if name not in table.columns]
    return Variables(variables[name] for name in [*hidden, *table.columns] if name in variables)


def encoded(data: EventLog | pl.DataFrame, variables: Variables, open_cases: OpenCases = None) -> Cases:
    if isinstance(data, EventLog):
        return _log_cases(data, variables, open_cases)
    if open_cases is not None:
        raise OptionError("open_cases needs an event log; in a table, leave what is unobserved null")
    if data.is_empty():
        raise LogError("the table has no cases")
    check_size(data.height, len(variables))
    cells, strangers = encode(variables, data)
    if strangers.any():
        # Learning from the rest would hide a misspelt state, so let the first one raise its error.
        variables.observed(data.drop("case", strict=False).row(int(strangers.nonzero()[0][0]), named=True))
    return Cases(cells, np.ones(len(cells)))


def _log_cases(log: EventLog, variables: Variables, open_cases: OpenCases) -> Cases:
    variants = variants_of(log)
    activities = [variable.name if variable.is_activity else None for variable in variables]
    cells = presence(log, activities).astype(np.uint16)
    others = [node for node, variable in enumerate(variables) if not variable.is_activity]
    if open_cases is None and not others:
        return Cases(cells, variants.counts().astype(np.float64))
    is_open = marked_cases(log, () if open_cases is None else open_cases)
    check_size(len(log), len(variables))
    cells = cells[log._variant_of_case]
    cells[is_open] = np.where(cells[is_open], 1, UNOBSERVED)
    for node in others:
        variable = variables[node]
        if (variable.name, variable.states) == (DURATION, _SPEEDS):
            cells[:, node] = variable.encode(_durations(log))
            cells[is_open & (cells[:, node] == 0), node] = UNOBSERVED
        else:
            stem = variable.name.removesuffix(_ATTRIBUTE_MARK)
            cells[:, node] = variable.encode(_of_cases(log, stem if stem in variables.names else variable.name))
    return Cases(cells, np.ones(len(cells)))


def _durations(log: EventLog) -> pl.Series:
    return log.case_durations()["duration"].dt.total_seconds(fractional=True)


def _filled(variable: Variable) -> Variable:
    if not variable.states:
        raise OptionError(f"{variable.name!r} has no value in any case; leave it out, or name its states")
    return variable
