"""Two runs, or two subgroups, saved for the report."""

import numpy as np

from icu_patterns.display.blocks import (
    Block,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.pattern_tables import adjusters_note
from icu_patterns.display.sentences import MEASURES
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Request
from icu_patterns.features.key_findings.analysis.replication import ratios_by_group
from icu_patterns.features.key_findings.analysis.search import key_findings, obstacle
from icu_patterns.features.key_findings.presentation import text as findings_words
from icu_patterns.features.key_findings.presentation.rows import group_rows
from icu_patterns.features.key_findings.summary import forest_summary
from icu_patterns.features.summaries import (
    SummaryKind,
    TooFewToName,
    incidence_blocks,
    under_settings,
    withheld,
)
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedSummary

from .analysis.runs import CHANGED, Difference, Fates, difference
from .analysis.subgroups import Subgroups, course_subgroups, subgroups, trait_split
from .presentation import text as words
from .presentation.run_changes import changes

_LISTED = 6
RUNS_METHODS = (
    "As a sensitivity analysis, the search for patterns was repeated under other settings, and "
    "patterns were matched by the names of their bands."
)


def describe_runs(request: Request, pinned: Settings) -> Description:
    """The request has the settings of the second run."""
    found = difference(request.study, pinned, request.settings)
    changed = changes(request.study, found.pinned.run, found.now.run)
    plane = FigureBlock(
        "what-if", "The two runs on the E–J plane", lambda: words.move_on_plane(found)
    )
    table = TableBlock("The two runs side by side", words.side_by_side(found))
    blocks: list[Block] = [plane, table, note(MEASURES, *words.difference_notes(found))]
    for verb, fates, reasons in (
        ("lost", found.pinned, words.LOST),
        ("gained", found.now, words.GAINED),
    ):
        order = fates.most_changed(*CHANGED)
        listed = listable_fates(request, found, fates, order)[:_LISTED]
        rows = [words.fate_row(found, fates, index) for index in listed.tolist()]
        blocks += [
            Text(words.fates_note(verb, len(order), fates, reasons)),
            TableBlock(f"The {verb} patterns that changed most", rows),
        ]
    said = " ".join(
        [*(f"{own}." for own in changed), words.difference_finding(found, bool(changed))]
    )
    return Description(said, [*blocks, note(words.MATCHING), Slide("", [table, plane])])


def listable_fates(
    request: Request, found: Difference, fates: Fates, order: np.ndarray
) -> np.ndarray:
    """Of some patterns of one run. One that a few patients gain or lose would describe them."""
    other = found.now if fates is found.pinned else found.pinned
    disclosure = under_settings(request, fates.run.settings, other.run.settings).disclosure
    there = other.run.patterns.database.patients
    counts = np.rint(np.nan_to_num(fates.share_there) * there)
    small = disclosure.splits(counts, there)
    small |= disclosure.is_small(abs(counts - fates.run.patterns.patients))
    return order[(disclosure.listable(fates.run.patterns) & ~small)[order]]


def listable_by_p(split: Subgroups, disclosure: Disclosure) -> np.ndarray:
    rates = split.rates
    small = disclosure.splits(rates.events_with, rates.patients_with)
    small |= disclosure.splits(rates.events_without, rates.patients_without)
    small |= disclosure.is_small(split.patterns.patients - rates.events_with - rates.events_without)
    order = np.argsort(rates.p, kind="stable")
    return order[~small[order]]


def _split(request: Request, saved: SavedSummary) -> Subgroups:
    """By `courses`, or else by the trait in `names`, at `number` or by the category named next."""
    study, settings, disclosure = request.study, request.settings, request.disclosure
    if saved.courses:
        first, *others = saved.courses
        split = course_subgroups(study, settings, first, next(iter(others), None))
    else:
        at = trait_split(study.cohort, *saved.names) if saved.names[1:] else saved.number
        split = subgroups(study, settings, saved.names[0], at)
    firsts = split.rows & (True if disclosure.first_stays is None else disclosure.first_stays)
    if disclosure.is_small(*split.patients, *firsts.sum(axis=1)):
        raise TooFewToName(f"One subgroup has fewer than {disclosure.min_group} people.")
    return split


def _patterns(request: Request, saved: SavedSummary) -> Description:
    split, disclosure = _split(request, saved), request.disclosure
    order = listable_by_p(split, disclosure)
    rows = [words.subgroup_row(split, index) for index in order[:_LISTED].tolist()]
    hidden = f"Patterns with a count under {disclosure.min_group} are not listed."
    hidden *= len(order) < len(split.rates.p)
    notes = note(
        *words.subgroups_notes(split, disclosure), *words.subgroup_patterns_notes(split), hidden
    )
    return Description(
        words.subgroups_finding(split),
        [TableBlock("Patterns by subgroup, smallest p first", rows), notes],
    )


def _key_findings(request: Request, saved: SavedSummary) -> Description:
    split, study, settings = _split(request, saved), request.study, request.settings
    if reason := obstacle(study, settings, request.disclosure):
        raise InputError(reason)
    if not len(found := key_findings(study, settings)):
        return Description(findings_words.headline(found))
    result = ratios_by_group(found, *split.rows)
    rows = group_rows(found, result, split.labels, request.disclosure)
    notes = (
        findings_words.groups_note(result, request.disclosure),
        adjusters_note(found.context, request.disclosure),
        found.caution(),
    )
    blocks = forest_summary(request, rows, "subgroups", findings_words.GROUPS_ALT, *notes)
    # The headline could quote a ratio that is withheld.
    is_whole = len(rows.sentences) == len(found) and not rows.withheld_note(1)
    return Description(
        findings_words.groups_headline(found, result, split.names) * is_whole, blocks
    )


def _outcome(request: Request, saved: SavedSummary) -> Description:
    split, disclosure = _split(request, saved), request.disclosure
    if (outcomes := split.patterns.context.outcomes) is None:
        raise InputError("These data have no outcome.")
    counts = [
        ((outcomes.had_event & own).sum(), (outcomes.counted & own).sum()) for own in split.rows
    ]
    if any(disclosure.splits(*own) for own in counts):
        return Description("", [withheld(request, "The outcome in each subgroup")])
    curves = incidence_blocks(
        request, split.patterns.context, dict(zip(split.labels, split.rows, strict=True))
    )
    notes = note(*words.subgroups_notes(split, disclosure))
    return Description(words.subgroup_outcomes_finding(split), [*curves, notes])


SUMMARIES = {
    "subgroups: patterns": SummaryKind(
        _patterns,
        "Between subgroups, the shares with each pattern were compared by Fisher's exact test, "
        "corrected for the false discovery rate.",
    ),
    "subgroups: key findings": SummaryKind(
        _key_findings,
        "Interaction with a subgroup was tested by a z test of the difference between the two log "
        "risk ratios, corrected for the false discovery rate.",
    ),
    "subgroups: outcome over time": SummaryKind(_outcome),
}
