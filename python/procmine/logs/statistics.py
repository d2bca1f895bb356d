"""Statistics of a log, as polars frames. Counts come from the variants, and times from the events."""

import numpy as np
import polars as pl

from procmine._core.variants import Variants
from procmine.logs.cases import Cases
from procmine.logs.counted import variant_of_step
from procmine.logs.forking import require_threads
from procmine.logs.frames import UTC_MICROS

_TIME_SUMMARIES = ("total", "mean", "median", "max")


def _steps(variants: Variants) -> pl.DataFrame:
    """One row for each step of each variant, with the activities before and after it."""
    require_threads()
    variant = variant_of_step(variants)
    steps = pl.DataFrame(
        {"variant": variant, "code": variants.codes(), "weight": variants.counts().view(np.int64)[variant]}
    )
    return steps.with_columns(before=_neighbour("code", "variant", 1), after=_neighbour("code", "variant", -1))


def _neighbour(column: str, group: str, shift: int) -> pl.Expr:
    return pl.when(pl.col(group) == pl.col(group).shift(shift)).then(pl.col(column).shift(shift))


def _name(column: str, variants: Variants) -> pl.Expr:
    return pl.lit(pl.Series(variants.activities, dtype=pl.String)).gather(pl.col(column))


def _times(log: Cases) -> pl.DataFrame:
    """The case, activity, start and end of each event. The start is null unless the log gives one."""
    require_threads()
    start = pl.col("start_timestamp") if "start_timestamp" in log.events.columns else pl.lit(None)
    times = log.events.select("activity", start=start.cast(UTC_MICROS), end=pl.col("timestamp").cast(UTC_MICROS))
    return times.with_columns(number=log.case_of_event)


def _with_times(counts: pl.DataFrame, times: pl.DataFrame | None, keys: list[str], name: str) -> pl.DataFrame:
    """The counts with the total, mean, median and greatest of the times `name`, which are null if there are none."""
    if times is None:
        times = counts.select(*keys, pl.lit(None, pl.Duration("us")).alias(name)).clear()
    time = pl.col(name)
    # Summed exactly, and kept in milliseconds because the microseconds of a large log overflow.
    micros = time.to_physical().cast(pl.Int128).sum()
    total, mean = (micros // 1000).cast(pl.Int64), (micros // time.count()).cast(pl.Int64)
    summaries = (total.cast(pl.Duration("ms")), mean.cast(pl.Duration("us")), time.median(), time.max())
    named = {f"{kind}_{name}": summary for kind, summary in zip(_TIME_SUMMARIES, summaries, strict=True)}
    return counts.join(times.drop_nulls(name).group_by(keys).agg(**named), keys, "left", maintain_order="left")


def activities(variants: Variants, log: Cases | None) -> pl.DataFrame:
    weight = pl.col("weight")
    counts = (
        _steps(variants)
        .group_by("code")
        .agg(
            events=weight.sum(),
            starts=weight.filter(pl.col("before").is_null()).sum(),
            ends=weight.filter(pl.col("after").is_null()).sum(),
        )
        .sort("code")
        .with_columns(activity=_name("code", variants), cases=pl.Series(variants.cases_with_activity(), dtype=pl.Int64))
        .select("activity", "events", "cases", "starts", "ends")
        .sort("events", descending=True, maintain_order=True)
    )
    times = None if log is None else _times(log).with_columns(duration=pl.col("end") - pl.col("start"))
    return _with_times(counts, times, ["activity"], "duration")


def case_durations(log: Cases) -> pl.DataFrame:
    spans = (
        _times(log)
        .group_by("number")
        .agg(start=pl.min_horizontal("start", "end").min(), end=pl.max_horizontal("start", "end").max())
    )
    return (
        pl.DataFrame({"case": log.cases["case"], "events": np.diff(log.offsets)})
        .with_row_index("number")
        .join(spans, "number", "left", maintain_order="left")
        .select("case", "events", "start", "end", duration=pl.col("end") - pl.col("start"))
    )


def rework(variants: Variants) -> pl.DataFrame:
    weight = pl.col("weight")
    return (
        _steps(variants)
        .group_by("code", "variant")
        .agg(weight.first(), repeats=pl.len().cast(pl.Int64) - 1, immediate=(pl.col("code") == pl.col("before")).sum())
        .group_by("code")
        .agg(
            cases=weight.filter(pl.col("repeats") > 0).sum(),
            holding=weight.sum(),
            repeats=(weight * pl.col("repeats")).sum(),
            immediate_repeats=(weight * pl.col("immediate")).sum(),
        )
        .filter(pl.col("cases") > 0)
        .with_columns(activity=_name("code", variants), share=pl.col("cases") / pl.col("holding"))
        .sort("repeats", "code", descending=[True, False])
        .select("activity", "cases", "share", "repeats", "immediate_repeats")
    )


def directly_follows(variants: Variants, log: Cases | None) -> pl.DataFrame:
    weight = pl.col("weight")
    counts = (
        _steps(variants)
        .drop_nulls("before")
        .group_by("before", "code", "variant")
        .agg(count=weight.sum(), cases=weight.first())
        .group_by("before", "code")
        .agg(pl.col("count", "cases").sum())
        .sort("count", "before", "code", descending=[True, False, False])
        .with_columns(pair=_pair(pl.col("before"), pl.col("code")))
        .select("pair", source=_name("before", variants), target=_name("code", variants), count="count", cases="cases")
    )
    times = None
    if log is not None:
        wait = (pl.coalesce("start", "end") - _neighbour("end", "number", 1)).clip(lower_bound=pl.duration(days=0))
        coded = _times(log).with_columns(pl.col("activity").cast(pl.Enum(variants.activities)).to_physical())
        times = coded.select(pair=_pair(_neighbour("activity", "number", 1), pl.col("activity")), wait=wait)
    return _with_times(counts, times, ["pair"], "wait").drop("pair")


def _pair(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """One number for the codes of two activities, which groups far faster than their names."""
    return first.cast(pl.UInt32) * (1 << 16) + second.cast(pl.UInt32)


def bottlenecks(variants: Variants, log: Cases) -> pl.DataFrame:
    total = pl.col("total_wait").to_physical().cast(pl.Float64)
    return (
        directly_follows(variants, log)
        .drop_nulls("total_wait")
        .sort("total_wait", descending=True, maintain_order=True)
        .with_columns(share=(total / total.sum()).fill_nan(0.0))
    )
