"""Working on the variables of a large cohort side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mining import control

T = TypeVar("T")

_MANY_READINGS = 5_000_000  # with fewer, threads mostly wait for each other
_MAX_THREADS = 2  # each needs room for several copies of a variable


def side_by_side(work: Callable[..., T], *arguments: Iterable[object], readings: int) -> list[T]:
    """As `map`, for work on that many readings in all."""
    if readings <= _MANY_READINGS:
        return list(map(work, *arguments))
    with ThreadPoolExecutor(min(control.current().threads, _MAX_THREADS)) as pool:
        return list(pool.map(work, *arguments))
