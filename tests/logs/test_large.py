"""Large logs go through the core and in steps, where small ones take one call of polars."""

import os
import pickle
import signal
import time
from threading import Timer

import numpy as np
import polars as pl
import pytest

from procmine import read_log
from procmine.logs import cases, content, frames, writing
from procmine.logs.formats import xes_writer


@pytest.fixture(scope="module")
def table(loans):
    """Shuffled rows in several chunks, with attributes of every kind and gaps in each."""
    row = pl.int_range(pl.len())
    values = {
        "number": row,
        "share": row / 7,
        "flag": row % 2 == 0,
        "small": row.cast(pl.Int16),
        "note": pl.format("a text that is too long to be inlined, {}", row),
        "tags": pl.concat_list("activity", "resource"),
        "case:size": pl.len().over("case"),
    }
    events = loans.events.with_columns(
        **{name: pl.when(row % 5 > 0).then(value) for name, value in values.items()},
        lifecycle=pl.Series(np.resize(["start", "complete", "complete"], loans.event_count)),
    )
    return pl.concat(events.sample(fraction=1, shuffle=True, seed=0).iter_slices(400))


def everything(table, folder):
    log = read_log(table)
    fewer = log.filter(without_activities="Check credit", attributes={"flag": True}, where=pl.col("size") > 4)
    for name in ("log.xes", "log.csv.gz", "log.parquet"):
        fewer.filter(min_duration="1d").save(folder / name)
    tables = [
        log.events,
        log.cases,
        fewer.events,
        fewer.cases,
        fewer.bottlenecks(),
        *(read_log(folder / name).events for name in ("log.csv.gz", "log.parquet")),
    ]
    return [each.rows() for each in tables], (folder / "log.xes").read_bytes()


@pytest.mark.filterwarnings("ignore::procmine.LossWarning")
def test_steps_change_nothing(table, tmp_path, monkeypatch):
    expected = everything(table, tmp_path)
    for module, name in [
        (frames, "STEP_ROWS"),
        (frames, "_FEW_ROWS"),
        (cases, "STEP_ROWS"),
        (content, "STEP_ROWS"),
        (writing, "_BLOCK_CELLS"),
        (writing, "_FEW_EVENTS"),
        (xes_writer, "_BLOCK_CELLS"),
    ]:
        monkeypatch.setattr(module, name, 97)
    assert everything(table, tmp_path) == expected


def test_a_filtered_log_is_pickled_without_what_it_left_out(loans):
    fewer = loans.filter(top_variants=1)
    assert len(pickle.dumps(fewer)) < len(pickle.dumps(loans)) / 2
    assert pickle.loads(pickle.dumps(fewer)).events.equals(fewer.events)


@pytest.mark.skipif(os.name != "posix", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize("name", ["log.xes.gz", "log.csv"])
def test_ctrl_c_keeps_the_file_that_was_there(loans, tmp_path, monkeypatch, name):
    def interrupted(*arguments, **keywords):
        yield next(text(*arguments, **keywords))
        Timer(0, os.kill, [os.getpid(), signal.SIGINT]).start()
        time.sleep(10)

    text = writing._text
    monkeypatch.setattr(writing, "_text", interrupted)
    (tmp_path / name).write_text("before")
    with pytest.raises(KeyboardInterrupt):
        loans.save(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


@pytest.mark.skipif(os.name != "posix", reason="Ctrl-C cannot be sent to one process")
def test_the_next_reading_waits_for_an_encoder_that_ctrl_c_left_behind(loans, tmp_path, monkeypatch):
    def slowly(*_, **__):
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.3)
        ended.append(True)

    ended = []
    loans.save(tmp_path / "log.parquet")
    monkeypatch.setattr(writing, "_FEW_EVENTS", 0)
    monkeypatch.setattr(pl.DataFrame, "write_parquet", slowly)
    with pytest.raises(KeyboardInterrupt):
        loans.save(tmp_path / "log.parquet")
    assert len(read_log(tmp_path / "log.parquet")) == len(loans)
    assert ended
