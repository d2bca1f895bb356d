"""Playing a model out into a log."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from procmine._core.conformance import play_out
from procmine._forking import require_threads
from procmine._inputs import require_count, require_share
from procmine.errors import LimitError
from procmine.logs import EventLog

from .subject import Model, net_of

MAX_CASES = 10_000_000
_FIRST_EVENT = datetime(2025, 1, 1, tzinfo=UTC)


def simulate(model: Model, cases: int = 1000, *, noise: float = 0.0, seed: int = 0, max_length: int = 1000) -> EventLog:
    """A log of random complete runs of `model`, in which each enabled transition is as likely to fire as any other.

    The cases are named "1", "2" and so on. Their times only keep the order: each event is a minute after the last.

    Args:
        noise: The chance that a case gets one fault: an event removed, one inserted, or two neighbours swapped.
        max_length: A run that grows longer than this many events is drawn again, as is one that gets stuck.
    """
    require_threads()
    net = net_of(model)
    require_count("cases", cases)
    require_count("max_length", max_length)
    require_count("seed", seed, 0)
    require_share("noise", noise)
    if cases > MAX_CASES:
        raise LimitError(f"the limit is {MAX_CASES:,} cases, not {cases:,}; simulate several logs with different seeds")
    codes, offsets = play_out(net._net, cases, noise, min(max_length, 2**31), seed % 2**64)
    names = pl.int_range(1, cases + 1, eager=True).cast(pl.String).alias("case")
    events = pl.DataFrame(
        {
            "case": names.gather(np.repeat(np.arange(cases, dtype=np.uint32), np.diff(offsets))),
            "activity": pl.Series(net.activities, dtype=pl.String).gather(codes),
        }
    )
    events = events.with_columns(timestamp=pl.lit(_FIRST_EVENT) + pl.duration(minutes=pl.int_range(pl.len())))
    return EventLog._from_events(events, names.to_frame(), offsets)
