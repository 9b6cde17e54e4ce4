"""Runs on a Dask cluster. Both ends of it are here: what sends the runs, and what a worker does.

Runs and results travel as pickles, so Dask neither looks inside them nor quotes them in its logs.
"""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from distributed import Client, Future, KilledWorker, get_worker

from icu_patterns.errors import Cure
from icu_patterns.study.cache import Unavailable
from icu_patterns.study.execution.jobs import Job
from mining.control import Control, current

CONNECT_SECONDS = 3
WORKER_SECONDS = 10  # to wait for a worker when there is none
_POLL_SECONDS = 0.05
_VERSION = version("icu-patterns")


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A connection of its own. Closing it stops its runs and clears its data from the cluster."""
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Unavailable(
            f"No Dask scheduler answers at {address}. Start one with “dask scheduler” and give "
            "the address that it prints.",
            Cure("Or give none", "scheduler"),
        ) from None
    with client:
        yield client


def map_on_cluster(
    address: str, run: Callable[[Any], Any], tasks: Sequence[Any], control: Control
) -> list[Any]:
    """`run(task)` for each task. `run` holds the shared data, and goes to each worker once."""
    with connected(address) as client:
        try:
            with warnings.catch_warnings(action="ignore"):  # that the data are large
                # As a task and not scattered, so that it can be made again if a worker is lost.
                sent = client.submit(pickle.loads, pickle.dumps(run), pure=False)
            futures = client.map(
                _on_worker, [pickle.dumps(task) for task in tasks], run=sent, pure=False
            )
            return _gather(client, futures, control)
        except (CancelledError, OSError):
            raise Unavailable(
                f"The Dask scheduler at {address} stopped answering. Start it, and try again."
            ) from None
        except KilledWorker:
            raise Unavailable(
                "A run stopped every Dask worker that tried it. Give the workers more memory."
            ) from None


def _gather(client: Client, futures: list[Future], control: Control) -> list[Any]:
    results: dict[Future, Any] = {}
    staffed = time.monotonic()
    while len(results) < len(futures):
        time.sleep(_POLL_SECONDS)
        control.check()
        if client.status != "running":
            raise ConnectionError
        if client.nthreads():
            staffed = time.monotonic()
        elif time.monotonic() - staffed > WORKER_SECONDS:
            raise Unavailable("The Dask scheduler has no workers. Start some with “dask worker”.")
        for future in futures:
            if future not in results and future.done():
                results[future] = _received(future.result())
                control.advance()
    return [results[future] for future in futures]


def _received(reply: bytes) -> Any:
    their_version, result, error = pickle.loads(reply)
    if their_version != _VERSION:
        raise Unavailable(
            f"A Dask worker has icu-patterns {their_version}, and this is {_VERSION}. "
            "Install the same version everywhere."
        )
    if error:
        raise error
    return result


def _on_worker(task: bytes, run: Callable[[Any], Any]) -> bytes:
    def work() -> Any:
        with current().for_one_of_many().active():
            return run(pickle.loads(task))

    worker, job = get_worker(), Job(work)
    state = worker.state.tasks[worker.get_current_task()]
    while not job.finishes_within(_POLL_SECONDS):
        # Dask marks a running task that nobody wants any more, but cannot interrupt it.
        if state.state == "cancelled":
            job.control.cancel()
    try:
        return pickle.dumps((_VERSION, job.result(), None))
    except Exception as error:
        return pickle.dumps((_VERSION, None, error))
