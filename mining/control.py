"""Progress, cancelling and threads for long computations."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cancelled(Exception):
    """The computation was stopped on request."""


class Control:
    """Lets another thread follow and stop whatever runs inside `with control.active():`.

    Kernels poll `stop` and count finished parts in `done`, since Python cannot interrupt them.

    Parameters
    ----------
    threads : int, default all cores
        How many threads a computation may use.
    stop : int64[1], optional
        Another control's `stop`, to be cancelled with it.

    Examples
    --------
    >>> control = Control(threads=1)
    >>> control.begin("Resampling", parts=4)
    >>> control.advance()
    >>> control.stage, control.fraction
    ('Resampling', 0.25)
    >>> control.with_at_most(8).threads
    1
    >>> control.cancel()
    >>> control.check()
    Traceback (most recent call last):
    mining.control.Cancelled
    """

    def __init__(self, *, threads: int = CORES, stop: np.ndarray | None = None) -> None:
        self.threads = threads
        self.stop = np.zeros(1, np.int64) if stop is None else stop
        self.begin("", 1)

    def begin(self, stage: str, parts: int) -> None:
        """Start counting the progress of a stage.

        Parameters
        ----------
        stage : str
            What to tell whoever is waiting.
        parts : int
            How many calls of `advance` complete it.
        """
        self.check()
        self.stage, self.parts, self.done = stage, max(parts, 1), np.zeros(1, np.int64)

    def advance(self) -> None:
        self.done[0] += 1
        self.check()

    @property
    def fraction(self) -> float:
        return min(int(self.done[0]) / self.parts, 1.0)

    def cancel(self) -> None:
        self.stop[0] = 1

    def check(self) -> None:
        if self.stop[0]:
            raise Cancelled

    def for_one_of_many(self) -> "Control":
        """A control for one run of a batch: one thread, its own progress, stopped with this one."""
        return self.with_at_most(1)

    def with_at_most(self, threads: int) -> "Control":
        """A control for work that cannot use every thread. It is stopped with this one.

        Parameters
        ----------
        threads : int
            How many the work can use.

        Returns
        -------
        Control
        """
        return Control(threads=min(self.threads, threads), stop=self.stop)

    @contextmanager
    def active(self) -> Iterator["Control"]:
        token = _active.set(self)
        try:
            yield self
        finally:
            _active.reset(token)


_active: ContextVar[Control] = ContextVar("control")


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One per process, since a forked one inherits no threads."""
    # More threads than cores, so that one user's long search cannot hold up another's short one.
    return ThreadPoolExecutor(16 * CORES, thread_name_prefix="kernel")


def current() -> Control:
    """Find the control that the calling code runs under.

    Returns
    -------
    Control
        The active one, or a fresh one that nobody watches.

    Examples
    --------
    >>> with Control(threads=3).active():
    ...     current().threads
    3
    """
    return _active.get(None) or Control()


def on_all_threads(control: Control, work: Callable[[int], T]) -> list[T]:
    """Call a function once on each of a control's threads.

    Parameters
    ----------
    control : Control
        Gives the number of threads. If it was cancelled, `Cancelled` is raised.
    work : callable
        Takes the thread's number, from 0. It should release the GIL.

    Returns
    -------
    list
        Each thread's result, in order.

    Examples
    --------
    >>> rows = np.arange(10)
    >>> on_all_threads(Control(threads=2), lambda thread: int(rows[thread::2].sum()))
    [20, 25]
    """
    others = [_pool(os.getpid()).submit(work, thread) for thread in range(1, control.threads)]
    try:
        results = [work(0), *(future.result() for future in others)]
    except KeyboardInterrupt:
        control.cancel()
        raise
    control.check()
    return results
