"""Actions on a study's settings and saved findings."""

from collections.abc import Callable
from dataclasses import replace

from icu_patterns.errors import InputError
from icu_patterns.study.banding import learning_outcome, recipes_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.section import title_of
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.units import duration, listed

from .saved import MAX_FINDINGS, MAX_NAME, SavedFinding, Subject
from .state import Change, StudyState


def change_settings(changed: Callable[[Settings], Settings], state: StudyState) -> Change:
    old = state.settings
    new = changed(old).but(reading=old.reading)  # which changes only when files are read
    study = state.first.data.defining(new.scope.definitions)
    if (new.scope, new.banding) != (old.scope, old.banding):
        check_definitions(study.source, study.definitions)
        recipes_of(study, new.scope, new.banding)
        learning_outcome(study, new.scope, new.banding)
    titles = [title_of(type(new.section(name)), field) for name, field in new.differences(old)]
    # Once the user works on their own data, a file that waited for other data has had its turn.
    awaiting = state.awaiting if state.first.is_demo or new == old else None
    return Change(
        replace(state, settings=new, awaiting=awaiting),
        f"changing {listed(list(dict.fromkeys(titles)))}",
        _what_followed(study, old.scope, new.scope),
    )


def _what_followed(study: StudyData, old: Scope, new: Scope) -> tuple[str, ...]:
    """The slot and the variables follow the window until they are chosen, but never unannounced."""
    if old.definitions != new.definitions:
        return ()
    try:
        was, before = grid_of(study, old), variables_of(study, old)
    except InputError:
        return ()
    now, after, notices = grid_of(study, new), variables_of(study, new), []
    if old.slot_hours == new.slot_hours and was.slot_hours != now.slot_hours:
        notices.append(
            f"To suit this window, the slot is now {duration(now.slot_hours)} instead of "
            f"{duration(was.slot_hours)}."
        )
    is_own = (old.variables, old.excluded, old.outcome) != (
        new.variables,
        new.excluded,
        new.outcome,
    )
    if before != after and not is_own:
        gone, come = (
            listed(
                [study.cohort.series[name].variable.label for name in these if name not in those]
            )
            for these, those in ((before, after), (after, before))
        )
        moves = listed([f"drops {gone}"] * bool(gone) + [f"adds {come}"] * bool(come))
        notices.append(
            "Until you choose the variables, they are ones that half of the patients have within "
            f"the window. This window {moves}."
        )
    return tuple(notices)


def stop_awaiting(state: StudyState) -> Change:
    return Change(replace(state, awaiting=None), "putting the opened file aside")


def remove_second(state: StudyState) -> Change:
    return Change(replace(state, second=None), "removing the second cohort")


def star(subject: Subject, name: str, state: StudyState) -> Change:
    findings = state.findings
    if all(own.subject != subject for own in findings):
        short = name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 1]}…"
        findings = (*findings, SavedFinding(name=short, subject=subject))
    return Change(with_findings(state, findings), "saving a finding")


def unstar(subject: Subject, state: StudyState) -> Change:
    kept = tuple(own for own in state.findings if own.subject != subject)
    noted = any(own.note for own in state.findings if own.subject == subject)
    notice = "The finding was removed, with its note. Undo brings both back." * noted
    return Change(replace(state, findings=kept), "removing a saved finding", (notice,))


def annotate(subject: Subject, field: str, text: str, state: StudyState) -> Change:
    """`field` is "name" or "note"."""
    if field == "name" and not text.strip():
        raise InputError("A saved finding needs a name.")
    findings = tuple(
        own.but(**{field: text}) if own.subject == subject else own for own in state.findings
    )
    return Change(replace(state, findings=findings), f"changing a finding’s {field}")


def with_findings(state: StudyState, findings: tuple[SavedFinding, ...]) -> StudyState:
    if len(findings) > MAX_FINDINGS:
        raise InputError(f"A study holds at most {MAX_FINDINGS} saved findings. Remove some first.")
    return replace(state, findings=findings)
