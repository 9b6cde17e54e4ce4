"""The bands, as a section of the report."""

from icu_patterns.display.blocks import Description, TableBlock, note, without_columns
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.context import context_of
from icu_patterns.study.patterns.crisp import band_notices
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import slot_table, variables_of
from icu_patterns.study.units import listed, phase_hours
from mining.discretization import METHODS

from .analysis.summaries import banded
from .presentation.text import cut_rows


def _describe(request: Request) -> Description:
    banding = request.settings.banding
    terms = note(
        "Each slot's value falls in a band, and patterns are made of bands.",
        METHODS[banding.learnt_by].description,
        *band_notices(context_of(request.study, request.settings.scope, banding)),
    )
    cuts = TableBlock("The cuts between the bands", without_columns(cut_table(request), "Note"))
    return Description(f"Discretization: {banding.label}.", [terms, cuts])


def cut_table(request: Request) -> Rows:
    study, scope, is_small = request.study, request.settings.scope, request.disclosure.is_small
    variables = (
        banded(study, scope, request.settings.banding, n) for n in variables_of(study, scope)
    )
    # Learnt cuts are the patients' own values, and a category's name is a cell of the file.
    return cut_rows(
        [
            one
            for one in variables
            if not is_small(one.measured.sum())
            and not (one.variable.categories and is_small(*one.ever().sum(axis=1)))
        ]
    )


def _methods(request: Request, cite: Cite) -> str:
    study, settings = request.study, request.settings
    table = slot_table(study, settings.scope)
    banding = settings.banding
    method, context = (METHODS[banding.learnt_by], context_of(study, settings.scope, banding))
    text = (
        f"Values were put into bands by the method “{method.label}”{cite(method.citation)}"
        f". {method.description}"
    )
    pairs = list(zip(table.variables, context.bands, strict=True))
    if banding.learnt_by == "clinical":
        text += " They were compiled by a language model and not reviewed by a clinician."
        if lacking := [v.label for v, bands in pairs if bands.method == "mean-sd"]:
            text += f" For want of clinical cuts, mean ± SD was used for {listed(lacking)}."
    if edited := [variable.label for variable, bands in pairs if bands.method == CUSTOM]:
        text += f" We set the cuts of {listed(edited)} ourselves."
    if phased := [variable.label for variable, bands in pairs if bands.stretches]:
        phases = [f"{p.name}, {phase_hours(table.grid, p)}" for p in table.phases]
        text += f" The cuts of {listed(phased)} differed by phase ({'; '.join(phases)})."
    return text


CHAPTERS = (
    Chapter(
        "Bands", 7, _describe, _methods, {"Cuts": cut_table}, 1.5, needs_bands=True, on_slides=False
    ),
)
