"""The moves of all alignments, and the tables that sum them up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .alignment import KINDS, Move
from .subject import Subject

EXAMPLES = 5
_MATCHED = KINDS.index("matched")
_KEY = ["kind", "activity", "after"]


@dataclass(frozen=True)
class Moves:
    """The alignment of row i is the moves `offsets[i]:offsets[i + 1]`."""

    subject: Subject
    kinds: NDArray[np.uint8]
    activities: NDArray[np.uint16]
    offsets: NDArray[np.int64]

    def of_row(self, row: int) -> tuple[Move, ...]:
        names, span = self.subject.core.activities, slice(self.offsets[row], self.offsets[row + 1])
        return tuple(Move(KINDS[k], names[a]) for k, a in zip(self.kinds[span], self.activities[span], strict=True))

    @cached_property
    def _row_of_move(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def per_row(self, kind: str) -> NDArray[np.int64]:
        """How many moves of this kind each row has."""
        return np.bincount(self._row_of_move[self.kinds == KINDS.index(kind)], minlength=len(self.offsets) - 1)

    def ends_in_skip(self) -> NDArray[np.bool_]:
        """For each row, whether the model goes on after the last event."""
        ends: NDArray[np.bool_] = np.diff(self.offsets) > 0
        ends[ends] = self.kinds[self.offsets[1:][ends] - 1] == KINDS.index("skipped")
        return ends

    def per_activity(self) -> pl.DataFrame:
        names = self.subject.core.activities
        totals = np.zeros(len(KINDS) * len(names), np.int64)
        np.add.at(
            totals, self.kinds.astype(np.int64) * len(names) + self.activities, self.subject.cases[self._row_of_move]
        )
        columns = map(pl.Series, KINDS, totals.reshape(len(KINDS), -1))
        return pl.DataFrame([pl.Series("activity", names, pl.String), *columns])

    @cached_property
    def _deviating(self) -> pl.DataFrame:
        """A line for each move that deviates: its row and the cases of that, kind, activity and after, all as codes."""
        matched = self.kinds == _MATCHED
        moves = np.flatnonzero(~matched)
        rows = self._row_of_move[moves]
        last_match = np.maximum.accumulate(np.where(matched, np.arange(len(matched)), -1))[moves]
        after = np.where(last_match >= self.offsets[rows], self.activities[last_match].astype(np.int32), -1)
        columns = {"kind": self.kinds[moves], "activity": self.activities[moves], "after": after}
        return pl.DataFrame({"row": rows, "cases": self.subject.cases[rows], **columns})

    def _in_words(self, table: pl.DataFrame) -> pl.DataFrame:
        names = pl.Series([*self.subject.core.activities, None], dtype=pl.String)
        table = table.with_columns(
            kind=pl.Series(KINDS).gather(table["kind"]),
            activity=names.gather(table["activity"]),
            after=names.gather(table["after"]),
        )
        place = pl.format('after "{}"', "after").fill_null("at the start")
        return table.with_columns(description=pl.format('"{}" was {} {}', "activity", "kind", place))

    def descriptions(self) -> pl.Series:
        """For each row, its distinct deviations in words, in order."""
        distinct = self._in_words(self._deviating.unique(["row", *_KEY], maintain_order=True))
        listed = distinct.group_by("row").agg(deviations="description")
        rows = pl.DataFrame({"row": np.arange(len(self.offsets) - 1)}).join(
            listed, "row", "left", maintain_order="left"
        )
        return rows["deviations"].fill_null([])

    def ranked(self) -> pl.DataFrame:
        subject = self.subject
        in_rows = self._deviating.group_by("row", *_KEY).agg(pl.first("cases"), occurrences=pl.sum("cases"))
        table = in_rows.group_by(_KEY).agg(pl.sum("cases", "occurrences"))
        if subject.log.has_events:
            cases = pl.DataFrame({"row": subject.row_of_case}).with_row_index().group_by("row").head(EXAMPLES)
            first = in_rows.join(cases, "row").group_by(_KEY).agg(pl.col("index").sort().head(EXAMPLES))
            first = first.explode("index", empty_as_null=False)
            named = first.with_columns(examples=subject.case_ids.gather(first["index"]))
            table = table.join(named.group_by(_KEY).agg("examples"), _KEY)
        else:
            table = table.with_columns(examples=pl.lit([], pl.List(pl.String)))
        table = table.sort("cases", "occurrences", *_KEY, descending=[True, True, False, False, False])
        share = (pl.col("cases") / len(subject.log)).alias("share")
        return self._in_words(table).select("description", "cases", share, "occurrences", *_KEY, "examples")
