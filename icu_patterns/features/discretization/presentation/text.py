"""A variable's bands in sentences and table rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, citations
from icu_patterns.cohort.demo import PRESET_NOTE
from icu_patterns.cohort.model import Variable
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import rate, share
from icu_patterns.study.settings.crisp import CUSTOM, Banding
from icu_patterns.study.units import counted, in_full, listed
from mining.discretization import METHODS

from ..analysis.summaries import Banded, outcome_groups, recoveries

BAND_TERMS = (
    "A slot is a stretch of the stay with one value per variable. Cuts divide those values into "
    "bands, and patterns are made of bands."
)
EVER = "A patient counts once in every band that they were ever in."
EVERY_SLOT = "Every patient counts in every slot; those without a value in it are hatched."
_UNREVIEWED = "Clinical cuts were compiled by a language model and not reviewed by a clinician."
_FEW = 10  # patients; a band with fewer does not make the headline


def bands_finding(one: Banded) -> tuple[str, str]:
    """The headline, and the counts behind it.

    It is about the unusual band with the highest outcome rate or, without an outcome, the fullest.
    """
    label, measured, outcomes = capitalised(one.variable.label), one.measured, one.context.outcomes
    if not measured.any():
        return f"{label} was not measured in these patients within the window.", ""
    if len(one.bands) == 1:
        return f"{label} has only one band here, so it is left out of the patterns.", ""
    ever = one.ever()
    unusual = [band for band, state in enumerate(one.states) if state.level and ever[band].any()]
    if not unusual:
        return f"{label} was always {one.states[int(one.slot_shares().argmax())].name}.", ""

    def name(band: int) -> str:
        return f"“{one.states[band].name}”" if one.bands.categories else one.states[band].name

    def how_many(band: int) -> str:
        among = counted(int(measured.sum()), "measured patient")
        return f"{label} was {name(band)} in at least one slot in {ever[band].sum():,} of {among}."

    if outcomes:
        inside, rest = one.rates(ever), one.rates(one.groups().without)
        if enough := [b for b in unusual if min(inside.patients[b], rest.patients[b]) >= _FEW]:
            band = max(enough, key=lambda band: inside.share[band])
            worse = " or worse" * (len(one.bands.or_worse(band)) > 1)
            event = "died" if outcomes.event == "died" else f"had the outcome “{outcomes.event}”"
            counts = how_many(band)
            if inside.patients[band] < ever[band].sum():
                counts += f" The outcome counts for {inside.patients[band]:,} of them."
            return (
                f"Of the patients with {one.variable.label} {name(band)} at some time, "
                f"{share(inside.share[band])} {event}, against {share(rest.share[band])} of those "
                f"never {name(band)}{worse}.",
                counts,
            )
    return how_many(max(unusual, key=lambda band: ever[band].sum())), ""


def method_notes(one: Banded, banding: Banding) -> list[str]:
    clinical = banding.learnt_by == "clinical"
    notes = [_UNREVIEWED if clinical else METHODS[banding.learnt_by].description]
    if one.context.in_sample:
        notes.insert(0, "Cuts learnt from these same outcomes make differences look too good.")
    if one.bands.method == CUSTOM:
        notes.append("You have edited this variable's cuts.")
    elif one.bands.note:
        notes.append(f"For {one.variable.label}: {one.bands.note}.")
    return notes


def methods_key(methods: Mapping[str, Banded]) -> list[str]:
    outcomes = next(iter(methods.values())).context.outcomes
    return [
        "Grey is the normal or typical band; arrows count the bands below or above it.",
        f"Figures are the outcome rate ({outcomes.event}) of patients ever in the band."
        if outcomes
        else "",
        "* Learnt from these same outcomes, so the differences look too good."
        * any(other.context.in_sample for other in methods.values()),
    ]


def phase_caveat(one: Banded) -> str:
    differ = len({part.cuts for part in one.parts}) > 1
    return "Cuts differ by phase, so a shift at a phase's edge may be due to them alone." * differ


def flow_finding(one: Banded) -> str:
    if one.bands.usual is None:
        return ""
    steps = {name: recoveries(one, rows) for name, rows in outcome_groups(one.context).items()}
    shares = [f"{rate(*count)} of the time ({name})" for name, count in steps.items() if count[1]]
    usual = one.states[one.bands.usual].name
    return f"From any other band, the next slot was {usual} {listed(shares)}." if shares else ""


def cut_rows(variables: Sequence[Banded]) -> list[dict[str, str]]:
    """One row per variable, and per phase where the cuts differ."""
    rows = []
    for one in variables:
        names, measured = [state.name for state in one.states], one.codes >= 0
        for part in one.parts:
            usual = (one.codes == one.bands.usual) & part.slots
            cuts = "" if one.bands.categories else ", ".join(in_full(part.cuts))
            edited = "edited" if one.bands.method == CUSTOM else ""
            rows.append(
                {
                    "Variable": capitalised(one.variable.label),
                    "When": part.name,
                    "Cuts": f"{cuts} {one.variable.unit}" if cuts else "",
                    "Bands": ", ".join(names) if len(names) > 1 else "one only: left out",
                    "Normal or typical": rate(usual.sum(), np.sum(measured & part.slots)),
                    "Note": one.bands.note or edited,
                }
            )
    return rows


def clinical_sources(variable: Variable) -> list[str]:
    """Paragraphs that say where a variable's clinical cuts come from."""
    entry = ENTRIES.get(variable.name)
    if entry is None or variable.clinical is None:
        return [f"The catalogue has no clinical cuts for {variable.label}."]
    paragraphs = [entry.note.replace("_", " ")]
    if variable.clinical.note == PRESET_NOTE:
        paragraphs.insert(
            0,
            "The synthetic cohort has a burn preset in mL/kg/h. During resuscitation, normal urine "
            "is the target of 0.5 to 1, and intake is high above the Parkland rate for a 36% burn. "
            "The other cuts are judgement, or the catalogue's for a 70 kg adult.",
        )
    if entry.checked != "yes":
        paragraphs.append(f"Not from a checked source ({entry.checked.replace('_', ' ')}).")
    known = citations()
    return [*filter(None, paragraphs), *(known[key] for key in entry.sources if key != "judgement")]
