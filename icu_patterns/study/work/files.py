"""Reading the files that the user adds, corrects or removes, and asking what they are for.

Each function does the slow reading, and returns an action for the state as it is by then.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError, Notice, warning
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.units import counted, listed

from .state import Action, Change, FileSet, Loaded, Question, StudyState, Unread

if TYPE_CHECKING:
    from icu_patterns.readers.survey import Survey

_ABOUT_READING = ("name", "notices", "left_out", "readings_read", "ledger", "found_units")


@dataclass(frozen=True)
class CohortPlace:
    """Where in a study a cohort goes."""

    put: Callable[[StudyState, Loaded, str], Change]  # given what Undo will call it
    second: bool = False

    def putting(self, loaded: Loaded, label: str, *notices: Notice | str) -> Action:
        unused = loaded.survey.unused if loaded.survey else ()
        skipped = (warning(_not_used([source.name])) for source in unused)

        def action(state: StudyState, told: tuple[Any, ...] = (*skipped, *notices)) -> Change:
            change = self.put(state, loaded, label)
            return replace(change, notices=(*told, *change.notices))

        return action


SECOND = CohortPlace(lambda state, new, label: Change(replace(state, second=new), label), True)


def read(files: FileSet) -> "Loaded | Survey":
    """A `Survey` says what is wrong."""
    from icu_patterns.readers.survey import survey  # here, so that the demo opens without them

    found = survey(files.sources, files.options, files.variables, files.window_hours)
    if found.cohort is None:
        return found
    used = tuple(own for own in dict.fromkeys(files.sources) if own not in found.unused)
    return Loaded(StudyData(found.cohort), replace(files, sources=used), found)


def load_files(place: CohortPlace, label: str, files: FileSet) -> Action:
    """Read just these, with no question. It also serves to correct how the loaded ones are read."""
    if isinstance(found := read(files), Loaded):
        return place.putting(found, label)
    return Unread(files, found, partial(load_files, place, label), place.second)


def add_files(place: CohortPlace, loaded: Loaded | None, new: FileSet) -> Action:
    """What only tells more about the loaded patients is added. Anything else is asked about."""
    names = listed(new.names) if len(new.names) < 4 else counted(len(new.names), "file")
    if loaded is None or loaded.is_demo:
        return load_files(place, f"loading {names}", new)
    old, reading = loaded.files, cache(read)
    answers: dict[str, tuple[Loaded, str]] = {}
    together: Loaded | Survey | None = None
    if old:
        same_part = (new.variables, new.window_hours) == (old.variables, old.window_hours)
        if same_part and set(new.sources) <= set(old.sources):
            raise InputError(f"The study holds {names} already.")
        kept = replace(old, options=old.options.with_corrections(new.options))
        others = tuple(own for own in old.sources if own.name not in new.names)
        if any(own not in (*others, *new.sources) for own in old.sources):
            updated = reading(replace(kept, sources=others + new.sources))
            if isinstance(updated, Loaded):
                answers["Use the new version"] = updated, f"updating {names}"
        together = reading(replace(kept, sources=old.sources + new.sources))
        if isinstance(together, Loaded) and not _is_same(together.cohort, loaded.cohort):
            if together.cohort.ids == loaded.cohort.ids and not answers:
                return place.putting(together, f"adding {names}", f"Added {names}.")
            answers["Add to the cohort"] = together, f"adding {names}"
    if isinstance(alone := reading(new), Loaded):
        if all(alone is not own for own, _ in answers.values()):
            answers["Replace the cohort"] = alone, f"replacing the cohort by {names}"
    elif not answers:
        # A table of outcomes has no readings, so its real problem shows only beside the others.
        if isinstance(shown := alone if alone.variables else together or alone, Loaded):
            raise InputError(_not_used(new.names))
        return Unread(new, shown, partial(add_files, place, loaded), place.second)
    return _asking(place, loaded, new, names, answers)


def _asking(
    place: CohortPlace,
    loaded: Loaded,
    files: FileSet,
    names: str,
    answers: dict[str, tuple[Loaded, str]],
) -> Action:
    which = "second cohort" if place.second else "cohort"
    text = f"Your {which} has {counted(len(loaded.cohort), 'patient')}. What is to be done with"
    actions = {
        f"{answer} ({counted(len(new.cohort), 'patient')})": place.putting(
            new, label, _lost_corrections(loaded, new)
        )
        for answer, (new, label) in answers.items()
    }
    holds = tuple(new for new, _ in answers.values())
    return Question(f"{text} {names}?", actions, files.names, holds, files, place.second)


def _lost_corrections(old: Loaded, new: Loaded) -> str:
    """A unit that was right for one export would silently be wrong for another."""
    made = old.files and old.files.options != ReadOptions()
    if not (made and new.files and new.files.options == ReadOptions()):
        return ""
    return "Your corrections to how the earlier files were read were not applied to the new ones."


def add_dropped(place: CohortPlace, loaded: Loaded | None, pending: object, new: FileSet) -> Action:
    """Some tables can be read only together, and may be dropped in one at a time."""
    if isinstance(pending, Question) and pending.files and pending.second == place.second:
        both = replace(pending.files, sources=pending.files.sources + new.sources)
        return add_files(place, loaded, both if _tells_more(pending, both) else new)
    if not (isinstance(pending, Unread) and pending.second == place.second):
        return add_files(place, loaded, new)
    held = loaded.files.sources if loaded and loaded.files else ()
    unread = (own for own in pending.files.sources if own not in held and own.name not in new.names)
    if not (earlier := tuple(unread)):
        return add_files(place, loaded, new)
    together = add_files(place, loaded, replace(pending.files, sources=earlier + new.sources))
    if isinstance(together, Unread) and not isinstance(
        alone := add_files(place, loaded, new), Unread
    ):
        return alone
    return together


def _tells_more(asked: Question, both: FileSet) -> bool:
    """Whether later files are about the new patients who are being asked about."""
    if len(set(both.names)) < len(both.names) or not isinstance(found := read(both), Loaded):
        return False
    alone = (own.cohort for own in asked.holds if own.files == asked.files)
    return any(own.ids == found.cohort.ids and not _is_same(own, found.cohort) for own in alone)


def add_second(state: StudyState, pending: object, sources: tuple[Source, ...]) -> Action:
    """Like a command's, it is read as the first cohort was, if it has the same columns."""
    options = state.settings.reading
    action = add_dropped(SECOND, state.second, pending, FileSet(sources, options))
    if not isinstance(action, Unread) or options == ReadOptions():
        return action
    return add_dropped(SECOND, state.second, pending, FileSet(sources))


def remove_file(place: CohortPlace, files: FileSet, source: Source) -> Action:
    found = read(replace(files, sources=tuple(own for own in files.sources if own != source)))
    if isinstance(found, Loaded):
        return place.putting(found, f"removing {source.name}")
    assert found.problem
    raise InputError(f"The other files cannot be read without {source.name}. {found.problem.cause}")


def _not_used(names: list[str]) -> str:
    return (
        f"{listed(names)} was not used: it has no readings, outcomes or traits of these patients."
    )


def _is_same(one: Cohort, other: Cohort) -> bool:
    names = (field.name for field in fields(Cohort) if field.name not in _ABOUT_READING)
    return all(equal(getattr(one, name), getattr(other, name)) for name in names)


def equal(one: Any, other: Any) -> bool:
    """For values that hold arrays."""
    if type(one) is not type(other):
        return bool(np.isscalar(one) and one == other)
    if is_dataclass(one):
        names = (field.name for field in fields(one) if field.compare)
        return all(equal(getattr(one, name), getattr(other, name)) for name in names)
    if isinstance(one, dict):
        return list(one) == list(other) and all(map(equal, one.values(), other.values()))
    if isinstance(one, tuple) and one and is_dataclass(one[0]):
        return len(one) == len(other) and all(map(equal, one, other))
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=True)
    return bool(one == other)
