import os

import numpy as np
import polars as pl
import pytest

from procmine import LogError, NoEventsError, read_log
from procmine.logs import cluster, streaming
from procmine.logs.formats import columnar, parquet, unpacking
from procmine.logs.remarks import OVERLAPPING_ROWS
from tests.logs.helpers import counts, event, trace, xes


@pytest.fixture(scope="module")
def spread(loans, tmp_path_factory):
    """A folder whose files each hold some rows of most cases, with ties, start events and day-first dates."""
    folder = tmp_path_factory.mktemp("spread")
    events = loans.events.with_columns(
        lifecycle=pl.Series(np.resize(["complete", "complete", "start"], loans.event_count))
    )
    events = events.sample(fraction=1, shuffle=True, seed=0).sort(
        pl.col("timestamp").dt.day() > 12, maintain_order=True
    )
    events = events.with_columns(pl.col("timestamp").dt.to_string("%d/%m/%Y"))
    for number, rows in enumerate(events.iter_slices(300)):
        (rows.write_csv if number % 2 else rows.write_parquet)(
            folder / f"{number}.{'csv' if number % 2 else 'parquet'}"
        )
    return folder


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(streaming, "HELD_ROWS", 400)
    monkeypatch.setattr(streaming, "BUCKETS", 7)
    monkeypatch.setattr(streaming, "_SPOOLED_BYTES", 100)
    monkeypatch.setattr(columnar, "BATCH_ROWS", 170)
    monkeypatch.setattr(parquet, "BATCH_ROWS", 2)
    monkeypatch.setattr(unpacking, "BLOCK_BYTES", 9000)


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("lifecycle", ["complete", "all"])
def test_streaming_gives_the_variants_of_the_whole_log(spread, lifecycle):
    whole, streamed = (read_log(spread, lifecycle=lifecycle, stream=stream) for stream in (False, True))
    assert counts(streamed) == counts(whole)
    assert whole.account.remarks[OVERLAPPING_ROWS] == 5  # events of one day
    assert streamed.account == whole.account
    with pytest.raises(NoEventsError):
        _ = streamed.cases


@pytest.mark.usefixtures("small_batches")
def test_no_case_is_cut_between_batches(read, tmp_path):
    log = read(
        xes(*(trace("same", *map(event, "abcde"[: number % 6])) for number in range(12)), trace("", event("a") * 500))
    )
    log.filter(not_containing="a").save(tmp_path / "empty.parquet")
    log.filter(top_variants=3).save(tmp_path / "log.parquet")
    assert counts(read_log(tmp_path / "log", stream=True)) == counts(log)
    assert counts(read_log(tmp_path / "log.parquet", stream=True)) == counts(log.filter(top_variants=3))
    assert counts(read_log(tmp_path / "empty.parquet", stream=True)) == {(): 2}


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 60,
    }
    with distributed.LocalCluster(processes=True, **options) as local, distributed.Client(local) as connected:
        yield connected


def test_dask_brings_cases_together_from_many_files(spread, client, monkeypatch, loans, tmp_path):
    monkeypatch.setattr(cluster, "PIECE_ROWS", 200)
    loans.save(tmp_path / "more.xes.gz")
    local, remote = read_log([spread, tmp_path]), read_log([spread, tmp_path], client=client)
    assert counts(remote) == counts(local)
    assert remote.account.left_out == local.account.left_out


def test_a_dask_frame(loans, client):
    frame = pytest.importorskip("dask.dataframe").from_pandas(loans.events.reverse().to_pandas(), npartitions=3)
    assert counts(read_log(frame)) == counts(loans)


def test_a_bad_row_on_a_worker_is_one_line(client, cli, tmp_path):
    (tmp_path / "log.csv").write_text("case,activity\n1,a\n1,\n")
    with pytest.raises(LogError, match=r"log\.csv: row 3 has no activity"):
        read_log(tmp_path, client=client)
    assert cli("info", tmp_path, "--scheduler", client.scheduler.address, "--skip-bad-rows").returncode == 0


def test_a_worker_that_dies_midway_changes_nothing(spread, client, tmp_path):
    from distributed import WorkerPlugin

    class DiesOnce(WorkerPlugin):
        """Ends its own process as it starts to count a bucket, by when it holds rows that others need."""

        def transition(self, key, start, finish, **_):
            if finish == "executing" and str(key).startswith("_count"):
                try:
                    (tmp_path / "died").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.register_plugin(DiesOnce())
    assert counts(read_log(spread, client=client)) == counts(read_log(spread))
    assert (tmp_path / "died").exists()
    client.wait_for_workers(2)
