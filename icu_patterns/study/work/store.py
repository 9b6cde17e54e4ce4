"""Every open study of a server: whose it is, how long it stays, and the bound on their memory."""

import logging
import secrets
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError, warning

from .open_study import OpenStudy
from .state import Loaded, StudyState, Unread

KEPT_HOURS = 12
GRACE_SECONDS = 120  # after its last tab closed
DEFAULT_GIGABYTES = 4.0
_OVERHEAD = 2**20  # of any study, so that their number is bounded too
_WASTE = 4 / 3  # the process grows by about this much more than its arrays and files
_MAX_ENDED = 10_000

CLOSED = "It was closed."
EXPIRED = f"It was not used for {KEPT_HOURS} hours."
LEFT = "On this server, a study ends two minutes after its tab is closed."
CROWDED_OUT = "The server needed its memory for other studies while this one was not open."
RESTARTED = "The server was restarted, and it keeps studies only in its memory."
UNKNOWN = "It belongs to another browser or user, or it ended long ago."


class Viewer(Protocol):
    """A browser's tab."""

    closed: float | None  # when, on the monotonic clock


@dataclass(eq=False)
class KeptStudy:
    id: str
    owner: str
    lasting: bool  # False where the server cannot tell who will use the browser next
    study: OpenStudy
    viewers: set[Viewer] = field(default_factory=set)

    @property
    def is_on_screen(self) -> bool:
        return any(viewer.closed is None for viewer in self.viewers.copy())

    @property
    def has_work(self) -> bool:
        study = self.study
        return bool(study.past or study.future or study.pending or study.reading) or (
            not study.state.first.is_demo
        )


class StudyStore:
    def __init__(self, gigabytes: float = DEFAULT_GIGABYTES) -> None:
        self.gigabytes = gigabytes
        self._kept: dict[str, KeptStudy] = {}
        self._ended: OrderedDict[str, tuple[str, str]] = OrderedDict()  # its owner, and why
        self._untold: dict[str, str] = {}  # by owner: a study that ended without their wish
        self._run, self._lock = secrets.token_hex(3), threading.RLock()

    def new(self, owner: str, *, lasting: bool = True) -> KeptStudy:
        id = self._run + secrets.token_hex(6)
        kept = KeptStudy(id, owner, lasting, OpenStudy(partial(self._check, id)))
        with self._lock:
            self._kept[kept.id] = kept
        return kept

    def get(self, id: str, owner: str) -> KeptStudy | None:
        kept = self._kept.get(id)
        return kept if kept and kept.owner == owner else None

    def of(self, owner: str) -> list[KeptStudy]:
        """The one that was used last comes first."""
        own = [kept for kept in self._kept.copy().values() if kept.owner == owner]
        return sorted(own, key=lambda kept: -kept.study.used)

    def last_left(self, owner: str) -> str | None:
        """The id of the study that a new tab goes on with, which may have ended meanwhile."""
        left = (kept.id for kept in self.of(owner) if kept.has_work and not kept.is_on_screen)
        return self._untold.get(owner) or next(left, None)

    def why_gone(self, id: str, owner: str) -> str:
        if self._untold.get(owner) == id:
            self._untold.pop(owner, None)
        own, why = self._ended.get(id, ("", ""))
        return why if own == owner else UNKNOWN if id.startswith(self._run) else RESTARTED

    def end(self, kept: KeptStudy, why: str = CLOSED) -> None:
        with self._lock:
            self._kept.pop(kept.id, None)
            self._ended[kept.id] = kept.owner, why
            if why in (EXPIRED, CROWDED_OUT) and kept.has_work:
                self._untold[kept.owner] = kept.id
            if len(self._ended) > _MAX_ENDED:
                self._untold.pop(self._ended.popitem(last=False)[1][0], None)
        kept.study.close()

    def sweep(self, now: float | None = None) -> None:
        """End what has had its time, and get back within the bound. Call it every second."""
        now = time.monotonic() if now is None else now
        for kept in self._kept.copy().values():
            if not kept.is_on_screen:
                _take_in(kept.study)
            closings = [viewer.closed for viewer in kept.viewers.copy()]
            last = max([kept.study.used, *filter(None, closings)])
            is_left = not kept.is_on_screen and now - last > GRACE_SECONDS
            if now - kept.study.used > KEPT_HOURS * 3600:
                self.end(kept, EXPIRED)
            elif is_left and not kept.lasting:
                self.end(kept, LEFT)
            elif is_left:
                kept.study.stop_jobs()
                kept.viewers -= {own for own in kept.viewers.copy() if own.closed is not None}
        self._make_room()

    def cohorts(self) -> set[Cohort]:
        return {own.cohort for kept in self._kept.copy().values() for own in kept.study.cohorts()}

    def bytes_held(self) -> int:
        return sum(_bytes(kept.study) for kept in self._kept.copy().values())

    def _make_room(self) -> None:
        """What can be computed again goes first, and a study that is on a screen never does."""
        every = sorted(self._kept.copy().values(), key=lambda kept: kept.study.used)
        sizes = {kept: _bytes(kept.study) for kept in every}
        left = [kept for kept in every if not kept.is_on_screen]
        by_owner: Counter[str] = Counter()
        for kept, size in sizes.items():
            by_owner[kept.owner] += size
        steps = (
            *((kept, self._end_crowded) for kept in left if not kept.has_work),
            *((kept, _forget_results) for kept in left),
            *((kept, _forget_results) for kept in every),
            *((kept, _forget_other_cohorts) for kept in (*left, *every)),
            *((kept, self._end_crowded) for kept in sorted(left, key=lambda k: -by_owner[k.owner])),
        )
        held = sum(sizes.values())
        for kept, free in steps:
            if held <= self.gigabytes * 2**30:
                break
            if kept.id in self._kept:
                free(kept)
                before, sizes[kept] = sizes[kept], _bytes(kept.study) * (kept.id in self._kept)
                held -= before - sizes[kept]

    def _end_crowded(self, kept: KeptStudy) -> None:
        self.end(kept, CROWDED_OUT)

    def _check(self, id: str, state: StudyState) -> None:
        """Refuse data that would fit only at the cost of a study that is on somebody's screen."""
        others = (kept for kept in self._kept.copy().values() if kept.id != id)
        states = [kept.study.state for kept in others if kept.is_on_screen]
        cohorts = (own for one in (state, *states) for own in (one.first, one.second) if own)
        if _WASTE * _data_bytes(cohorts) > self.gigabytes * 2**30:
            raise InputError(
                f"With these data, the studies that are open would pass this server's limit of "
                f"{self.gigabytes:g} GB. Close another study, load fewer variables or hours, or "
                "ask whoever runs the server to raise the limit."
            )


def _take_in(study: OpenStudy) -> None:
    """Files that were read after their tab closed would otherwise count as no memory."""
    try:
        study.finish()
    except Exception:  # a fault in one reader must not stop the sweep
        logging.getLogger("icu_patterns").exception("Reading files met a fault")
        study.notices = [warning("Reading the files met a fault in the program.")]


def _forget_results(kept: KeptStudy) -> None:
    kept.study.forget_results()


def _forget_other_cohorts(kept: KeptStudy) -> None:
    kept.study.forget_other_cohorts()


def _bytes(study: OpenStudy) -> int:
    cohorts, pending = set(study.cohorts()), study.pending
    unread = (
        sum(len(own.data) for own in pending.files.sources) if isinstance(pending, Unread) else 0
    )
    results = sum(loaded.data.result_bytes for loaded in cohorts)
    return _OVERHEAD + round(_WASTE * (_data_bytes(cohorts) + results + unread))


def _data_bytes(cohorts: Iterable[Loaded]) -> int:
    own = {loaded for loaded in cohorts if not loaded.is_demo}
    files = {id(s): len(s.data) for loaded in own if loaded.files for s in loaded.files.sources}
    return sum(loaded.data.cohort_bytes for loaded in own) + sum(files.values())
