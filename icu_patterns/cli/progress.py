"""A line on the terminal that says how far a command is, and how long its stage will take."""

import math
import shutil
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from icu_patterns.study.execution.jobs import Job
from mining.control import Control

T = TypeVar("T")

_PATIENCE = 0.5  # seconds before progress is worth showing, or a pace worth trusting
_POLL = 0.1


class ProgressLine:
    """Words for the progress that the pages show as a bar. It is asked again and again."""

    def __init__(self, control: Control) -> None:
        self._control, self._stage = control, control.done
        self._first = self._latest = 0.0, control.fraction  # when it stood where

    def at(self, seconds: float) -> str:
        control, fraction = self._control, self._control.fraction
        if control.done is not self._stage:  # each stage has a new counter
            self._stage = control.done
            self._first = self._latest = seconds, fraction
        elif fraction > self._latest[1]:
            self._latest = seconds, fraction
        if not control.stage or fraction == 1:
            return f"[{seconds:.0f} s] Working"
        line = f"[{seconds:.0f} s] {control.stage} {fraction:.0%}"
        taken, gained = self._latest[0] - self._first[0], fraction - self._first[1]
        if taken < _PATIENCE:
            return line
        left = math.ceil(taken / gained * (1 - fraction))
        return f"{line}, about {f'{left} s' if left < 100 else f'{left / 60:.0f} min'} left"


def with_progress(work: Callable[[], T], shown: bool = True) -> T:
    """The result of `work`. Its progress is shown only where standard error is a terminal."""
    job, start, drawn = Job(work), time.monotonic(), ""
    line = ProgressLine(job.control)
    try:
        while not job.finishes_within(_POLL):
            text = line.at(seconds := time.monotonic() - start)
            if shown and seconds > _PATIENCE and sys.stderr.isatty():
                drawn = _redraw(drawn, text[: shutil.get_terminal_size().columns - 1])
        return job.result()
    finally:
        job.control.cancel()
        _redraw(drawn, "")


def _redraw(old: str, new: str) -> str:
    if new != old:
        print(new.ljust(len(old)), end="\r", file=sys.stderr, flush=True)
    return new
