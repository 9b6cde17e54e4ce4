"""What was changed between two runs, in words."""

from collections.abc import Iterator

from icu_patterns.cohort.model import Variable
from icu_patterns.display.sentences import KINDS
from icu_patterns.features.discretization.analysis.cut_edits import cuts_by_phase
from icu_patterns.study.cache import StudyData
from icu_patterns.study.selection import select
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.units import duration, figures, gap_name, listed, percent, phase_hours
from mining.bands import Bands
from mining.discretization import METHODS

from ..analysis.runs import Run


def changes(study: StudyData, pinned: Run, now: Run) -> list[str]:
    """A phrase for each difference in the settings that the two runs rest on."""
    before, after = _described(study, pinned), _described(study, now)
    found = [f"{name}: {old} → {after[name]}" for name, old in before.items() if old != after[name]]
    was, stands = (run.patterns.context.table.cohort.series for run in (pinned, now))
    for name in (name for name in was if name in stands):
        if (formula := was[name].variable.formula) != (other := stands[name].variable.formula):
            found.append(f"Definition of {stands[name].variable.label}: {formula} → {other}")
    old, new = _bands(pinned), _bands(now)
    for verb, these, those in (("Dropped", old, new), ("Added", new, old)):
        if labels := [variable.label for name, (variable, _) in these.items() if name not in those]:
            found.append(f"{verb} {listed(labels)}")
    for name, (variable, bands) in new.items():
        if name in old and _may_be_edited(old[name][1], bands):
            found += _cut_changes(variable, old[name][1], bands)
    return found


def _described(study: StudyData, run: Run) -> dict[str, str]:
    scope, banding, search = run.settings.scope, run.settings.banding, run.settings.search
    context, span = run.patterns.context, run.patterns.base.maxspan
    grid, study = context.table.grid, study.defining(scope.definitions)
    conditions = [exclusion.condition for exclusion in select(study, scope.filters).exclusions]
    phases = [f"{p.name} {phase_hours(grid, p)}" for p in context.table.phases]
    return {
        "Patients": listed(conditions) or "all",
        "Discretization": METHODS[banding.learnt_by].label + " on half" * context.held_out,
        "Slot": duration(grid.slot_hours),
        "Window": duration(grid.window_hours),
        "Value of a slot": scope.summary,
        "Fluids": "mL/kg/h" if scope.per_kg else "mL/h",
        "Phases": listed(phases) or "none",
        "Outcome": context.outcomes.name if context.outcomes else "none",
        "Support": percent(run.support),
        "Timing": KINDS[search.kind].lower(),
        "Longest span": "no limit" if span is None else gap_name(grid, span),
        "Most events": str(search.max_length or "no limit"),
        "Normal states": "hidden" if search.abnormal_only else "shown",
        "States": "or worse" if search.or_worse else "exact bands",
    }


def _bands(run: Run) -> dict[str, tuple[Variable, Bands]]:
    context = run.patterns.context
    return {v.name: (v, own) for v, own in zip(context.table.variables, context.bands, strict=True)}


def _may_be_edited(old: Bands, new: Bands) -> bool:
    """Cuts that only follow from another method or other patients are no change of their own."""
    by_phase = old.method == new.method and old.stretches != new.stretches
    return by_phase or CUSTOM in (old.method, new.method)


def _cut_changes(variable: Variable, old: Bands, new: Bands) -> Iterator[str]:
    before, after = cuts_by_phase(old), cuts_by_phase(new)
    for phase in before | after:
        was, now = before.get(phase, old.cuts), after.get(phase, new.cuts)
        if len(was) == len(now):
            moved = [(one, other) for one, other in zip(was, now, strict=True) if one != other]
            was, now = tuple(one for one, _ in moved), tuple(other for _, other in moved)
        if was != now:
            texts = figures([*was, *now])
            sides = (", ".join(side) or "none" for side in (texts[: len(was)], texts[len(was) :]))
            what = "Cut" if len(was) == len(now) == 1 else "Cuts"
            where = f" in {phase}" if phase else ""
            yield f"{what} of {variable.label}{where}: {' → '.join(sides)} {variable.unit}".strip()
