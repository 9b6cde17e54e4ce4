"""Definitions in words: on the Data page, and in the report's methods."""

import math
import re

import numpy as np

from icu_patterns.cohort.model import Cohort, Variable
from icu_patterns.display.text import share
from icu_patterns.features.chapters import Cite
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import with_definitions
from icu_patterns.study.definitions.binding import definitions_behind
from icu_patterns.study.definitions.events import event_named
from icu_patterns.study.definitions.hourly import OTHER_HOURS, VITAL_HOURS
from icu_patterns.study.definitions.parsing import walk
from icu_patterns.study.definitions.shipped import SHIPPED, shipped_as
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.settings import Scope
from icu_patterns.study.settings.scope import CourseFilter, Definition, DefinitionFilter
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.units import capitalised, counted, duration, figures, listed

from ..analysis.definitions import DefinitionPreview

HOLDING = (
    f"A vital sign is held for {VITAL_HOURS} h and any other value for {OTHER_HOURS} h. After that "
    "it is unknown, which never counts as “no”."
)
SYNTAX = (
    "Use + - * /, the comparisons < <= > >= = !=, and the words and, or, not. “MAP < 65 for 3h” "
    "asks that something lasts. lowest(x, 48h), highest(x, 48h), mean(x, 6h) and first(x) look "
    "back, and count(a, b, c) counts conditions. Put a name that has spaces in quotes."
)


def preview_sentence(found: DefinitionPreview) -> str:
    variable, everyone = found.series.variable, counted(found.patients, "patient")
    if not found.known:
        return f"It is never known in any of the {everyone}."
    if variable.kind != "flag":
        quartiles = np.percentile(found.values, [25, 50, 75])
        low, median, high = (f"{float(f'{own:.3g}'):g}" for own in quartiles)
        text = f"{found.known:,} of {everyone} have a value. The median is {median} {variable.unit}"
        return f"{text.strip()}, and half of the values lie between {low} and {high}."
    met = len(found.onsets)
    return f"{met:,} of {everyone} ({share(met / found.patients)}) meet{'s' * (met == 1)} it."


def preview_notes(found: DefinitionPreview) -> list[str]:
    notes = []
    is_timed = len(found.onsets) and found.series.variable.inputs
    if is_timed and (event := found.cohort.countdown_hours) is not None:
        lead = duration(max(1, math.ceil(event - np.median(found.onsets))))
        notes.append(f"Half of them first meet it within {lead} of the event.")
    elif is_timed:
        later, half = int((found.onsets > found.window_hours).sum()), np.median(found.onsets)
        window = f"the window of {duration(found.window_hours)}"
        notes.append(f"Half of them meet it by hour {math.ceil(half)}.")
        notes.append(
            f"For {later:,}, it begins after {window}."
            if later
            else f"All do within {window}, so as an outcome it needs a shorter one."
        )
    if found.known and (unknown := found.patients - found.known):
        notes.append(f"It is never known in {counted(unknown, 'patient')}.")
    return notes


def sample_note(found: DefinitionPreview, patient: int) -> str:
    names = dict.fromkeys(own.text for own in walk(found.series.term) if own.op == "trait")
    values = []
    for trait in (found.cohort.traits[name] for name in names):
        if not np.isnan(value := trait.values[patient]):
            text = trait.categories[int(value)] if trait.categories else figures([value])[0]
            values.append(f"{trait.label} {text} {trait.unit}".strip())
    traits = f", with {listed(values)}" * bool(values)
    shaded = " The definition holds where the chart is shaded." * bool(len(found.onsets))
    return f"This is patient {found.cohort.ids[patient]}{traits}.{shaded}"


def provenance(variable: Variable) -> str:
    if shipped := shipped_as(variable.name, variable.formula):
        cited = f"Source, not opened in full: {shipped.citation}"
        source = cited if shipped.citation else "It has no cited source."
        return f"{shipped.words} {source} It is model-compiled, and no clinician has reviewed it."
    return "You changed it, so the source no longer applies." * (variable.name in SHIPPED)


def definitions_used(study: StudyData, scope: Scope) -> list[Definition]:
    """The user's own, and those that variables, filters and the outcome rest on."""
    names = [*variables_of(study, scope), *(own.name for own in scope.definitions)]
    if scope.variables is None and has_outcome(study.cohort, scope):
        names += variables_of(study, scope.but(variables=with_definitions(study, scope)))
    rules = (rule.definition for rule in scope.filters if isinstance(rule, DefinitionFilter))
    events = (event_named(study.cohort, name) for name in (scope.outcome, *rules))
    names += [own.name for own in events if own]
    frozen = (rule.definitions for rule in scope.filters if isinstance(rule, CourseFilter))
    return list(dict.fromkeys(sum(frozen, definitions_behind(study.cohort, names))))


def _in_words(cohort: Cohort, own: Definition, cite: Cite) -> str:
    """For a paper: a shipped one's words where they say all, or else the formula with labels."""
    labels = {name: series.variable.label for name, series in cohort.series.items()}
    # A quoted name is left as it is.
    text = re.sub(r'"[^"]*"|\w+', lambda word: labels.get(word[0], word[0]), own.formula)
    text = text.replace(">=", "≥").replace("<=", "≤").replace(" * ", " × ")
    if not (shipped := shipped_as(own.name, own.formula)):
        return f"{capitalised(labels.get(own.name, own.name))}: {text}."
    if sum(map(len, shipped.criteria)) == 1:
        text = re.sub(r"^[A-Z][a-z]+\b", lambda word: word[0].lower(), shipped.words)
    source = cite(shipped.citation) if shipped.citation else ""
    return f"{capitalised(shipped.label_as(own.formula))}{source}: {text.rstrip('.')}."


def definition_methods(study: StudyData, scope: Scope, cite: Cite) -> str:
    if not (used := definitions_used(study, scope)):
        return ""
    sentences = [_in_words(study.cohort, own, cite) for own in used]
    text = (
        f"Clinical definitions were computed for each {'day' if _is_daily(study) else 'hour'} from "
        f"the readings up to then, with vital signs held for {VITAL_HOURS} h and other values for "
        f"{OTHER_HOURS} h. {' '.join(sentences)}"
    )
    if event := event_named(study.cohort, scope.outcome):
        text += f" The outcome was the first onset of {event.label} after the window."
        inputs = listed([study.cohort.series[name].variable.label for name in event.inputs])
        text += f" We did not predict it from its own inputs ({inputs})." * bool(inputs)
    return text


def _is_daily(study: StudyData) -> bool:
    return (study.cohort.period_hours or 1) > 1
