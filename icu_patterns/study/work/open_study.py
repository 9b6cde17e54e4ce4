"""A study while it is open: its states so far, its jobs, and what it has to tell the user."""

import secrets
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from icu_patterns.errors import InputError, Notice, Severity, gravest_first, warning
from icu_patterns.study.execution.jobs import Job
from icu_patterns.study.settings.section import explain
from icu_patterns.study.units import listed

from .state import Action, Change, Loaded, Question, StudyState, Unread

MAX_UNDO = 100


@dataclass(frozen=True)
class Revision:
    label: str  # of the action between this state and the current one
    state: StudyState


class OpenStudy:
    """Only `do`, `undo` and `redo` change `state`. Widgets show it, and hold nothing themselves."""

    def __init__(self, check_room: Callable[[StudyState], None] = lambda _: None) -> None:
        self.state = StudyState()
        self.past: list[Revision] = []
        self.future: list[Revision] = []
        self.notices: list[Notice] = []  # about the last action
        self.pending: Question | Unread | None = None
        self.reading: Job[Action] | None = None
        self._queued: list[Callable[[], Action]] = []  # to be read after that
        self._told: list[Notice] = []  # about those that were read before it
        self.jobs: dict[str, tuple[Hashable, Job[Any]]] = {}  # each with its inputs
        self.memory: dict[str, Any] = {}  # what pages remember, such as the opened pattern
        self.secret = secrets.token_hex(16)  # marks its downloads
        self.used = time.monotonic()
        self._check_room, self._lock = check_room, threading.RLock()

    def do(self, action: Action) -> bool:
        """Whether it was accepted. If it is refused, nothing changes and `notices` says why."""
        with self._lock:
            try:
                reply = action(self.state)
                if isinstance(reply, Change) and _cohorts(reply.state) != _cohorts(self.state):
                    self._check_room(reply.state)
            except (InputError, ValidationError) as error:
                why = explain(error) if isinstance(error, ValidationError) else error.notice.words()
                self.notices = [Notice(f"{why} Nothing was changed.", (), Severity.ERROR)]
                return False
            if not isinstance(reply, Change):
                self.notices, self.pending = [], reply
                return True
            if reply.state != self.state:
                self.past = [*self.past[1 - MAX_UNDO :], Revision(reply.label, self.state)]
                self.future = []
                self._move_to(reply.state)
            self.notices = gravest_first(reply.notices)
            return True

    def answer(self, text: str) -> None:
        with self._lock:
            question = self.pending
            if isinstance(question, Question) and text in question.answers and not self.reading:
                self._settle(question.answers[text])

    def undo(self) -> None:
        self._travel(self.past, self.future, "Undid")

    def redo(self) -> None:
        self._travel(self.future, self.past, "Redid")

    def _travel(self, source: list[Revision], target: list[Revision], verb: str) -> None:
        with self._lock:
            if source:
                revision = source.pop()
                target.append(Revision(revision.label, self.state))
                pending, reading = self.pending, self.reading
                self._move_to(revision.state)
                stopped = "The reading of files was stopped." * (reading is not self.reading)
                self.notices = gravest_first(
                    [f"{verb} {revision.label}.", stopped, *self._unused(pending)]
                )

    def _move_to(self, state: StudyState) -> None:
        old, self.state = self.state, state
        if _cohorts(old) != _cohorts(state):
            self.cancel()  # they were about other files
            for loaded in _cohorts(old) - _cohorts(state):
                loaded.data.forget()
            self._forget_what_pages_hold()
        elif old.settings != state.settings:
            self.stop_jobs()

    def begin(self, work: Callable[[], Action]) -> None:
        """Read files on another thread. It goes on through reloads, until `finish` or `cancel`.

        It waits for any earlier reading, so `work` should look at the study only when it starts.
        """
        with self._lock:
            if self.reading:
                self._queued.append(work)
            else:
                self.notices, self._told, self.reading = [], [], Job(work)

    def finish(self, seconds: float = 0) -> bool:
        """Act on what was read, if that ends in time. False while it still runs."""
        while job := self.reading:
            if not job.finishes_within(seconds):
                return False
            with self._lock:
                if job is self.reading:
                    pending = self.pending
                    self._settle(partial(_as_read, job))
                    self._told = gravest_first([*self._told, *self.notices, *self._unused(pending)])
                    self.notices = self._told
        return True

    def _settle(self, action: Action) -> None:
        """It takes the place of what was pending, unless it is refused. Then the queue goes on."""
        pending, queued = self.pending, self._queued
        self.pending, self.reading, self._queued = None, None, []
        if not self.do(action):
            self.pending = pending
        self.reading, self._queued = Job(queued.pop(0)) if queued else None, queued

    def _unused(self, pending: Question | Unread | None) -> list[Notice]:
        """A notice that names its files, if they were put aside."""
        held = (self.pending, *(own.files for own in _cohorts(self.state)))
        kept = {name for own in held if own for name in own.names}
        gone = [name for name in pending.names if name not in kept] if pending else []
        return [warning(f"Put aside, and not used: {listed(gone)}.")] if gone else []

    def cancel(self) -> None:
        """Drop the files that are being read or asked about."""
        with self._lock:
            if self.reading:
                self.reading.control.cancel()
            self.reading, self.pending, self._queued = None, None, []

    def stop_jobs(self) -> None:
        """A page that still wants a result asks again, and finds what was finished in the cache."""
        for key, (_, job) in list(self.jobs.items()):
            if not job.finishes_within(0):
                job.control.cancel()
                self.jobs.pop(key, None)

    def forget_results(self) -> None:
        for loaded in self.cohorts():
            loaded.data.forget()
        self._forget_what_pages_hold()

    def _forget_what_pages_hold(self) -> None:
        self.stop_jobs()
        self.jobs = {}
        self.memory = {key: own for key, own in self.memory.copy().items() if _is_choice(own)}

    def forget_other_cohorts(self) -> None:
        """Undo and Redo then reach only as far as the cohorts that are loaded now."""
        with self._lock:
            for revisions in (self.past, self.future):
                while any(_cohorts(own.state) - _cohorts(self.state) for own in revisions):
                    del revisions[0]

    def close(self) -> None:
        with self._lock:
            self.cancel()
            self.forget_results()
            self.state, self.past, self.future, self.memory = StudyState(), [], [], {}

    def cohorts(self) -> Iterator[Loaded]:
        """All that it keeps in memory, some more than once."""
        for state in (self.state, *(own.state for own in (*self.past, *self.future))):
            yield from _cohorts(state)
        if isinstance(pending := self.pending, Question):
            yield from pending.holds


def _as_read(job: Job[Action], state: StudyState) -> Change | Question | Unread:
    return job.result()(state)


def _cohorts(state: StudyState) -> set[Loaded]:
    return {state.first, state.second or state.first}


def _is_choice(value: Any) -> bool:
    """Plain values, unlike results, still mean something with other data."""
    if isinstance(value, list | tuple):
        return all(map(_is_choice, value))
    return isinstance(value, str | int | float | BaseModel | None)
