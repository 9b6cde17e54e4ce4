"""Work on a thread of its own, which the caller can follow and stop."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from mining.control import Control

T = TypeVar("T")


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.control = Control()
        self._future: Future[T] = Future()
        # The thread holds no reference to the job, so that dropping the job can stop it.
        threading.Thread(target=_run, args=(work, self.control, self._future), daemon=True).start()

    def finishes_within(self, seconds: float) -> bool:
        return bool(wait([self._future], seconds).done)

    def result(self) -> T:
        return self._future.result()

    def __del__(self) -> None:
        self.control.cancel()


def _run(work: Callable[[], T], control: Control, future: Future[T]) -> None:
    try:
        with control.active():
            future.set_result(work())
    except BaseException as error:
        # The frames hold large arrays and the future, which would wait for the cycle collector.
        traceback.clear_frames(error.__traceback__)
        future.set_exception(error)
        del work, future
