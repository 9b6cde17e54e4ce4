"""The views of one variable's bands, saved for the report. `names` holds the variable."""

from icu_patterns.display.blocks import (
    PAGE_PIXELS,
    Description,
    FigureBlock,
    note,
)
from icu_patterns.display.sentences import who_counts
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
    TooFewToName,
    disclosed_figure,
)
from icu_patterns.study.slotting import variables_of
from icu_patterns.study.work.saved import SavedSummary

from .analysis.summaries import Banded, banded, histogram, outcome_groups, under_each_method
from .presentation import figures, flows
from .presentation import text as words


def _variable(request: Request, saved: SavedSummary) -> Banded:
    study, settings, is_small = request.study, request.settings, request.disclosure.is_small
    if saved.names[0] not in variables_of(study, settings.scope):
        raise InputError("Its variable is not among those of these data.")
    one = banded(study, settings.scope, settings.banding, saved.names[0])
    if not one.measured.any():
        raise InputError(f"No patient has {one.variable.label} within the window.")
    if is_small(one.measured.sum()) or (
        one.variable.categories and is_small(*one.ever().sum(axis=1))
    ):
        raise TooFewToName("Too few people have its variable, or one of its categories.")
    return one


def _bands(request: Request, saved: SavedSummary) -> Description:
    one = _variable(request, saved)
    alt = f"The patients who were ever in each band of {one.variable.label}"
    blocks = [rates := disclosed_figure(request, "bands", alt, figures.patients_by_band(one))]
    if not one.bands.categories:
        alt = f"Histogram of {one.variable.label}, coloured by band"
        values = figures.value_histogram(
            one, histogram(one, fewest := request.disclosure.min_group)
        )
        blocks[:0] = [
            disclosed_figure(request, "histogram", alt, values),
            note(figures.thin_bars_note(fewest)),
        ]
    said = words.bands_finding(one)[0] if isinstance(rates, FigureBlock) else ""
    return Description(
        said, [*blocks, note(words.EVER, who_counts(one.context, request.disclosure))]
    )


def _other_methods(request: Request, saved: SavedSummary) -> Description:
    one, settings = _variable(request, saved), request.settings
    if one.bands.categories:
        return Description("Each category is its own state under every discretization.")
    methods = under_each_method(request.study, settings.scope, settings.banding, one.variable.name)
    fewest = request.disclosure.min_group
    figure = figures.methods_side_by_side(methods, settings.banding.label, fewest)
    alt = f"The bands of {one.variable.label} under each discretization, below its histogram"
    return Description(
        "",
        [
            disclosed_figure(request, "methods", alt, figure, PAGE_PIXELS),
            note(*words.methods_key(methods), figures.thin_bars_note(fewest)),
        ],
    )


def _over_time(request: Request, saved: SavedSummary) -> Description:
    one = _variable(request, saved)
    fewest = request.disclosure.min_group
    alt = f"The share of patients in each band of {one.variable.label}, slot by slot"
    figure = disclosed_figure(
        request, "bands-over-time", alt, flows.shares_over_time(one, fewest), PAGE_PIXELS
    )
    return Description(
        "",
        [figure, note(words.EVERY_SLOT, flows.small_cells_note(fewest), words.phase_caveat(one))],
    )


def _slot_to_slot(request: Request, saved: SavedSummary) -> Description:
    """`number` is the first slot."""
    one = _variable(request, saved)
    fewest = request.disclosure.min_group
    slots = range(one.context.table.grid.slots)
    slots = slots[int(saved.number) :][: flows.FLOW_SLOTS] or slots[: flows.FLOW_SLOTS]
    alt = f"Moves between the bands of {one.variable.label} from slot to slot"
    blocks = [
        disclosed_figure(request, "flow", f"{alt}: {name}", flows.flow(one, rows, slots, fewest))
        for name, rows in outcome_groups(one.context).items()
    ]
    is_whole = all(isinstance(own, FigureBlock) for own in blocks)
    return Description(
        words.flow_finding(one) * is_whole,
        [*blocks, note(flows.FLOW_KEY, flows.small_cells_note(fewest), words.phase_caveat(one))],
    )


SUMMARIES = {
    "Bands and cuts": SummaryKind(_bands),
    "Other methods": SummaryKind(_other_methods),
    "Over time": SummaryKind(_over_time),
    "Slot to slot": SummaryKind(_slot_to_slot),
}
