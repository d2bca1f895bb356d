"""Times whose zone is a fixed offset such as +05:30. Arrow allows those, and polars takes them only if told to."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import polars as pl

_SWITCH = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_OFFSET = r"[+-]\d\d:\d\d"

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


@contextmanager
def allowing_offsets(schema: str) -> Iterator[None]:
    """Tell polars to for the time of the block, if an offset appears in this form of an Arrow schema."""
    if _SWITCH in os.environ or not re.search(_OFFSET, schema):
        yield
        return
    os.environ[_SWITCH] = "1"
    pl.Config.reload_env_vars()
    try:
        yield
    finally:
        os.environ.pop(_SWITCH, None)
        pl.Config.reload_env_vars()


def without_offsets(frame: Frame) -> Frame:
    """The frame with such times in UTC."""
    in_utc = [
        pl.nth(position).to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
        for position, dtype in enumerate(frame.collect_schema().dtypes())
        if isinstance(dtype, pl.Datetime) and re.fullmatch(_OFFSET, dtype.time_zone or "")
    ]
    return frame.with_columns(in_utc) if in_utc else frame
