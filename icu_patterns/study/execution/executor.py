"""Runs many independent computations: grids, resamples, folds and shuffles."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from typing import TypeVar

from threadpoolctl import threadpool_limits

from icu_patterns.errors import InputError
from mining.control import current

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Output = TypeVar("Output")

_scheduler: str | None = None


def use_scheduler(address: str) -> None:
    """Send this process's runs to a Dask cluster from now on, in place of threads."""
    global _scheduler
    if not find_spec("distributed"):
        raise InputError("A scheduler needs Dask. Install icu-patterns with its extra, [dask].")
    from icu_patterns.study.execution.cluster import connected

    with connected(address):
        _scheduler = address


def map_runs(
    function: Callable[[Shared, Task], Output], shared: Shared, tasks: Sequence[Task], stage: str
) -> list[Output]:
    """`function(shared, task)` for each task, in order, with progress and cancel.

    `function` is a module-level function, and `shared` is picklable and holds no patient ids. A
    run takes its randomness from its task, so that the results do not depend on where it ran.
    """
    control = current()
    control.begin(stage, len(tasks))
    if _scheduler:
        from icu_patterns.study.execution.cluster import map_on_cluster

        return map_on_cluster(_scheduler, partial(function, shared), tasks, control)

    # The runs of a last round that does not fill the cores share those among them.
    last = len(tasks) % control.threads
    threads = [1] * (len(tasks) - last) + [control.threads // max(last, 1)] * last

    def run(task: Task, own: int) -> Output:
        with control.with_at_most(own).active():
            return function(shared, task)

    results = []
    # The runs fill the cores already. BLAS threads on top of them only wait for each other.
    with threadpool_limits(1), ThreadPoolExecutor(control.threads, "run") as pool:
        for result in pool.map(run, tasks, threads):
            results.append(result)
            control.advance()
    return results
