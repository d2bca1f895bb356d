"""Counted variants: building and merging them, and reading them from a table."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from procmine._core.variants import Variants
from procmine.errors import LogError
from procmine.logs.frames import as_text
from procmine.logs.options import ReadOptions
from procmine.logs.parts import Part, bad_row
from procmine.logs.roles import usual

# Precision adds up the activities that each event could be followed by, and that sum must fit 64 bits.
MAX_CASES_AND_EVENTS = 10**14
_SEPARATORS = ("->", "→", ",", ";", "|", ">")


def from_traces(traces: Sequence[Sequence[str]], counts: Sequence[int]) -> Variants:
    if sum(int(cases) * (len(trace) + 1) for trace, cases in zip(traces, counts, strict=True)) > MAX_CASES_AND_EVENTS:
        raise LogError(f"the counts add up to more than the limit of {MAX_CASES_AND_EVENTS:,} cases and events")
    code: dict[str, int] = {}
    codes = np.array([code.setdefault(name, len(code)) for trace in traces for name in trace], np.uint32)
    offsets = np.cumsum([0, *map(len, traces)], dtype=np.uint64)
    return Variants(list(code), codes, offsets, np.array(counts, np.uint64))


def merged(several: Iterable[Variants]) -> Variants:
    code: dict[str, int] = {}
    codes, sizes, counts = [np.zeros(0, np.uint32)], [np.zeros(1, np.uint64)], [np.zeros(0, np.uint64)]
    for variants in several:
        recode = np.array([code.setdefault(name, len(code)) for name in variants.activities], np.uint32)
        codes.append(recode[variants.codes()])
        sizes.append(np.diff(variants.offsets()))
        counts.append(variants.counts())
    offsets = np.cumsum(np.concatenate(sizes))
    return Variants(list(code), np.concatenate(codes), offsets, np.concatenate(counts))


def from_table(part: Part, options: ReadOptions) -> Variants:
    """The variants of a table whose rows are a list, a JSON array or names between separators, and a count."""
    written, number = (part.rows[usual(role, part.rows.columns)[0]] for role in ("variant", "count"))
    part.account.columns |= {"variant": written.name, "cases": number.name}
    if written.dtype == pl.List:
        traces = written.cast(pl.List(pl.String)).to_list()
    else:
        text = as_text(written)
        separator = next((mark for mark in _SEPARATORS if text.str.contains(mark, literal=True).any()), ",")
        traces = [_split(value, separator) for value in text]
    counts = as_text(number).str.strip_chars().cast(pl.Int64, strict=False).to_list()
    kept = []
    for row, (trace, count) in enumerate(zip(traces, counts, strict=True)):
        if trace is not None and all(trace) and count is not None and count >= 0:
            kept += [row] * (count > 0)
        elif options.skip_bad_rows:
            part.account.left_out["rows that are no variant with a count"] += 1
        elif written[row] is not None or number[row] is not None:
            place, text_of_row = f"{part.source}: {part.place(row)}", f"{as_text(written)[row]}, {number[row]}"
            raise bad_row(place, "is not a variant with a whole number of cases", text_of_row)
    return from_traces([traces[row] for row in kept], [counts[row] for row in kept])


def _split(text: str | None, separator: str) -> list[str] | None:
    if text is None:
        return None
    if text.startswith('["') and text.endswith('"]'):
        try:
            return [str(name).encode().decode() for name in json.loads(text)]
        except (ValueError, RecursionError):
            return None
    if text[:1] + text[-1:] not in ("[]", "()", "<>", "⟨⟩"):
        return [name.strip() for name in text.split(separator)]
    # As Python prints a tuple, or a textbook a trace.
    inner = text[1:-1].strip().removesuffix(",")
    return [name.strip().strip("'") for name in inner.split(separator)] if inner else []
