"""Actions that bring data and settings together, and so need every feature's word on the fit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from icu_patterns.errors import InputError, Notice, warning
from icu_patterns.features.fit import fitted
from icu_patterns.features.settings_file import data_notice, digest_of
from icu_patterns.features.study_file import SUFFIX, is_saved_file, read_saved
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions, definitions_behind
from icu_patterns.study.settings.scope import Definition, Scope
from icu_patterns.study.units import counted, listed
from icu_patterns.study.work.edits import with_findings
from icu_patterns.study.work.files import CohortPlace, add_dropped, load_files, read, remove_file
from icu_patterns.study.work.saved import SavedStudy
from icu_patterns.study.work.state import (
    Action,
    Change,
    FileSet,
    Loaded,
    Question,
    StudyState,
    Unread,
)

_NO_SECOND = " It has no second cohort, so opening it removes yours."


def with_cohort(state: StudyState, loaded: Loaded, label: str) -> Change:
    if (saved := state.awaiting) and not loaded.is_demo:
        change = _with_saved_settings(state, loaded, saved, label)
        # Its data may come in parts, and the outcomes last.
        is_whole = loaded.cohort.outcomes or not data_notice(loaded.cohort, saved.digest)
        return replace(change, state=replace(change.state, awaiting=None if is_whole else saved))
    reading = loaded.files.options if loaded.files else ReadOptions()
    settings, dropped = fitted(loaded.data, state.settings.but(reading=reading))
    return Change(replace(state, first=loaded, settings=settings), label, tuple(dropped))


FIRST = CohortPlace(with_cohort)


def use_demo(state: StudyState) -> Change:
    return with_cohort(state, Loaded.demo(), "going to the synthetic demo")


def define(definition: Definition, state: StudyState) -> Change:
    change = _with_scope(state, state.settings.scope.with_definition(definition))
    saved = f"Saved {definition.name}. It is now a variable like any other."
    return replace(change, label=f"defining {definition.name}", notices=(saved, *change.notices))


def undefine(name: str, state: StudyState) -> Change:
    """A shipped one comes back as it was."""
    scope, cohort = state.settings.scope, state.study.cohort
    kept = tuple(own for own in scope.definitions if own.name != name)
    if name not in state.first.data.defining(kept).cohort.series:
        behind = {own.name: definitions_behind(cohort, [own.name]) for own in kept}
        if users := [user for user, used in behind.items() if any(o.name == name for o in used)]:
            raise InputError(f"{name} is used to define {listed(users)}. Change that first.")
    return replace(_with_scope(state, scope.but(definitions=kept)), label=f"removing {name}")


def _with_scope(state: StudyState, scope: Scope) -> Change:
    """A filter, outcome or cut that a changed definition no longer suits is dropped, and named."""
    check_definitions(state.first.cohort, scope.definitions)
    settings, dropped = fitted(state.first.data, state.settings.but(scope=scope))
    return Change(replace(state, settings=settings), "", tuple(dropped))


def revise(
    shown: FileSet, changed: Callable[[FileSet], FileSet], state: StudyState, pending: object
) -> Action:
    """Correct or remove some of the files on the Data page, as they are by now."""
    files = pending.files if isinstance(pending, Unread) else state.first.files
    if not (files and set(files.sources) & set(shown.sources)):
        raise InputError("Other files have been loaded in the meantime.")
    new = changed(files)
    if not new.sources:
        raise InputError(f"{listed(files.names)} is the only file that is left.")
    if isinstance(pending, Unread):
        return pending.retry(new)
    if removed := [own for own in files.sources if own not in new.sources]:
        return remove_file(FIRST, files, removed[0])
    return load_files(FIRST, "correcting how the files are read", new)


def open_file(state: StudyState, source: Source) -> Action:
    if not is_saved_file(source.name):
        raise InputError(
            f"{source.name} is not a saved study ({SUFFIX}) or saved settings (.toml). Drop data "
            "in on the Data page."
        )
    return _opening(state, read_saved(source))


def take(state: StudyState, pending: object, files: FileSet) -> Action:
    """Whatever the user dropped in: data, a settings or study file, or data with such a file.

    Like the functions of `study.work.files`, it reads and then returns the action.
    """
    kept = [source for source in files.sources if is_saved_file(source.name)]
    if len(kept) > 1:
        raise InputError(f"Open one of {listed([own.name for own in kept])} at a time.")
    data = replace(files, sources=tuple(own for own in files.sources if own not in kept))
    saved = read_saved(kept[0]) if kept else None
    if saved and not data.sources:
        return _opening(state, saved)
    if saved and saved.cohort:
        raise InputError(f"{saved.name} holds its own data. Open it without other files.")
    if guide := saved or state.awaiting:
        data = replace(data, options=guide.settings.reading)

    def put(state: StudyState, loaded: Loaded, label: str) -> Change:
        awaiting = replace(_with_its_findings(state, saved), awaiting=saved) if saved else state
        return with_cohort(awaiting, loaded, label)

    return add_dropped(CohortPlace(put), state.first, pending, data)


def _opening(state: StudyState, saved: SavedStudy) -> Action:
    if saved.cohort:
        return partial(_ask_to_open, saved)
    loaded, notices = state.first, list[Notice]()
    if loaded.files and loaded.files.options != saved.settings.reading:
        found = read(replace(loaded.files, options=saved.settings.reading))
        if isinstance(found, Loaded):
            loaded = found
        elif found.problem:
            cause = f"Could not read your files as it says: {found.problem.cause}"
            notices.append(warning(cause))

    def action(state: StudyState) -> Change:
        state, label = _with_its_findings(state, saved), f"opening {saved.name}"
        change = _with_saved_settings(replace(state, awaiting=None), loaded, saved, label)
        if not loaded.is_demo or saved.digest == digest_of(loaded.cohort):
            return replace(change, notices=(*notices, *change.notices))
        # Its data may be still to come. The demo takes its settings only if all of them fit.
        fits = change.state.settings == saved.settings_for(loaded.data)
        is_done = fits and saved.digest is None and saved.settings.reading == ReadOptions()
        state = replace(change.state if fits else state, awaiting=None if is_done else saved)
        return Change(state, label, (f"Opened {saved.name}.",))

    return action


def _ask_to_open(saved: SavedStudy, state: StudyState) -> Change | Question:
    assert saved.cohort
    first = Loaded(StudyData(saved.cohort))
    second = Loaded(StudyData(saved.second)) if saved.second else None

    def replacing(state: StudyState) -> Change:
        state = replace(_with_its_findings(state, saved), second=second, awaiting=None)
        return _with_saved_settings(state, first, saved, f"opening {saved.name}")

    if state.first.is_demo and not state.second:
        return replacing(state)
    sizes = (counted(len(own.cohort), "patient") for own in (first, state.first))
    text = "{} holds {} of its own, and your cohort has {}.".format(saved.name, *sizes)
    if state.second:
        text += " Opening it also replaces your second cohort." if second else _NO_SECOND
    holds = (first, second or first)
    return Question(text, {"Replace the cohort and the settings": replacing}, [saved.name], holds)


def _with_saved_settings(
    state: StudyState, loaded: Loaded, saved: SavedStudy, label: str
) -> Change:
    wanted = saved.settings_for(loaded.data)
    settings, dropped = fitted(
        loaded.data, wanted.but(reading=loaded.files.options) if loaded.files else wanted
    )
    opened = f"Opened {saved.name}. {data_notice(loaded.cohort, saved.digest)}".strip()
    return Change(replace(state, first=loaded, settings=settings), label, (opened, *dropped))


def _with_its_findings(state: StudyState, saved: SavedStudy) -> StudyState:
    """The study's own findings stay, and so do their notes where the file has others."""
    merged = {own.subject: own for own in saved.findings}
    for own in state.findings:
        theirs = merged.setdefault(own.subject, own)
        if own.note not in theirs.note:
            merged[own.subject] = theirs.but(note=f"{theirs.note}\n\n{own.note}".strip())
    return with_findings(state, tuple(merged.values()))
