"""A loaded cohort together with what has been computed from it."""

import functools
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.study.definitions.binding import as_read, extended
from icu_patterns.study.settings.scope import Definition

P = ParamSpec("P")
T = TypeVar("T")
_Sizes = list[tuple[int, int]]  # the id and bytes of each array

MAX_BYTES = 512 * 2**20
MAX_RESULTS = 4096
_SAMPLED = 100  # the size of a longer list is judged from this many of its parts


class Unavailable(InputError):
    """A refusal that may not hold next time, so it is not remembered."""


class _ResultCache:
    """Results often share arrays, and each array counts once towards the limit."""

    def __init__(self) -> None:
        self._results: OrderedDict[Hashable, tuple[Any, _Sizes]] = OrderedDict()
        self._holders: Counter[tuple[int, int]] = Counter()
        self.result_bytes = 0
        self._lock = threading.Lock()

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once per key, keeping the most recently used results, and refusals too."""
        with self._lock:
            known = self._results.get(key)
        if known is None:
            try:
                result: Any = compute()
            except Unavailable:
                raise
            except InputError as refusal:
                result = InputError(*refusal.args)  # without the frames, which hold large arrays
            known = result, _sizes(result, set())
        self._keep(key, known)
        if isinstance(known[0], InputError):
            raise InputError(*known[0].args)
        return known[0]

    def forget(self) -> None:
        with self._lock:
            self._results.clear()
            self._holders.clear()
            self.result_bytes = 0

    def _keep(self, key: Hashable, sized: tuple[Any, _Sizes]) -> None:
        with self._lock:
            if key not in self._results:
                self._results[key] = sized
                self.result_bytes += sum(own[1] for own in sized[1] if own not in self._holders)
                self._holders.update(sized[1])
            self._results.move_to_end(key)
            while len(self._results) > 1 and (
                self.result_bytes > MAX_BYTES or len(self._results) > MAX_RESULTS
            ):
                self._release(self._results.popitem(last=False)[1][1])

    def _release(self, sizes: _Sizes) -> None:
        for own in sizes:
            self._holders[own] -= 1
            if not self._holders[own]:
                del self._holders[own]
                self.result_bytes -= own[1]


class StudyData:
    """Each study and each command has its own, so no result outlives or leaves its cohort.

    `source` is the cohort as it was read, and `cohort` also has the definitions as variables.
    """

    def __init__(
        self,
        cohort: Cohort,
        definitions: tuple[Definition, ...] = (),
        shared: _ResultCache | None = None,
    ) -> None:
        self.source, self.definitions = as_read(cohort), definitions
        self._cache = shared or _ResultCache()
        self.cohort = extended(self.source, definitions, self._cache.remember)

    def defining(self, definitions: tuple[Definition, ...]) -> "StudyData":
        """The same patients under other definitions. Both keep their results in one place."""
        if definitions == self.definitions:
            return self
        make = functools.partial(StudyData, self.source, definitions, self._cache)
        return self._cache.remember((StudyData, definitions), make)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._cache.remember((self.definitions, key), compute)

    def forget(self) -> None:
        """Free the results, which are computed again if they are needed."""
        self._cache.forget()

    @property
    def result_bytes(self) -> int:
        return self._cache.result_bytes

    @functools.cached_property
    def cohort_bytes(self) -> int:
        arrays = sum(size for _, size in _sizes(vars(self.source), set()))
        return arrays + sum(map(sys.getsizeof, self.source.ids))


def step(
    function: Callable[Concatenate[StudyData, P], T],
) -> Callable[Concatenate[StudyData, P], T]:
    """Remember a function's results in its study, keyed on all its other arguments."""

    @functools.wraps(function)
    def remembered(study: StudyData, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = function, args, tuple(kwargs.items())
        return study.remember(key, lambda: function(study, *args, **kwargs))

    return remembered


def _sizes(value: Any, seen: set[int], weight: int = 1) -> _Sizes:
    """The arrays that a result holds. One from a sample weighs as much as those it stands for."""
    if id(value) in seen or isinstance(value, Cohort):
        return []
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return [(id(value), weight * value.nbytes)]
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return [own for part in value.values() for own in _sizes(part, seen, weight)]
    if isinstance(value, list | tuple):
        every = len(value) // _SAMPLED + 1
        return [own for part in value[::every] for own in _sizes(part, seen, weight * every)]
    return []
