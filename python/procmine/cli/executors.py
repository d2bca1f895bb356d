"""The options that spread many searches over processes or a cluster."""

import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

import click


def executor_options(command: Callable[..., Any]) -> Callable[..., Any]:
    workers = click.option("--workers", type=click.IntRange(1, 1024), metavar="N", help="Run N searches at a time.")
    cluster = click.option(
        "--cluster", metavar="ADDRESS", help="Run the searches on the Dask scheduler at this address."
    )
    return workers(cluster(command))


@contextmanager
def executor_for(workers: int | None, cluster: str | None) -> Iterator[Executor | None]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from procmine.rivals.conversion import require_installed

    if workers and cluster:
        raise click.UsageError("give --workers or --cluster, not both")
    if cluster:
        require_installed("distributed")
        import distributed

        try:
            client: Any = distributed.Client(cluster, timeout=10)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise click.ClickException(f"cannot reach the Dask scheduler at {cluster}: {error}") from error
        with client:
            yield client.get_executor()
    elif workers:
        ignore_ctrl_c = (signal.SIGINT, signal.SIG_IGN)
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), signal.signal, ignore_ctrl_c)
        with pool:
            try:
                yield pool
            except BaseException:
                # The pool would wait for the searches that have begun.
                for process in multiprocessing.active_children():
                    process.terminate()
                raise
    else:
        yield None
