"""Splitting the cases of a log in two."""

import numpy as np

from procmine.errors import LogError, OptionError
from procmine.logs.content import Content

# numpy draws without replacement from fewer than this.
_MOST_DRAWN_FROM = 10**9


def split(log: Content, fraction: float, seed: int, by: str) -> tuple[Content, Content]:
    are_numbers = isinstance(fraction, float | np.floating) and isinstance(seed, int | np.integer)
    if not are_numbers or not 0 < fraction < 1 or by not in ("random", "time") or seed < 0:
        raise OptionError(
            f'split takes a fraction between 0 and 1, a seed of 0 or more, and by="random" or "time", '
            f"not {fraction!r}, {seed!r} and {by!r}"
        )
    cases = log.variants.cases
    if cases < 2:
        raise LogError("a log of one case cannot be split")
    size = min(max(round(fraction * cases), 1), cases - 1)
    if by == "time":
        starts = log.statistic("case_durations", timed=True)["start"]
        if not starts.count():
            raise LogError("the log has no times to split by")
        order = starts.to_frame().with_row_index().sort("start", nulls_last=True, maintain_order=True)[:, 0].to_numpy()
    elif log.has_events:
        order = np.random.default_rng(seed).permutation(cases)
    else:
        random, counts = np.random.default_rng(seed), log.variants.counts().view(np.int64)
        is_few = cases < _MOST_DRAWN_FROM
        drawn = random.multivariate_hypergeometric(counts, size) if is_few else random.binomial(counts, fraction)
        one, other = (Content(log.variants.recounted(part.astype(np.uint64))[0]) for part in (drawn, counts - drawn))
        return one, other
    first = np.zeros(cases, bool)
    first[order[:size]] = True
    return log.with_cases(first), log.with_cases(~first)
