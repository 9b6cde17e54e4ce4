"""Key findings for the Overview's command and its section of the report."""

from typing import Any

import numpy as np

from evaluation.selection import DRAWS, LEVEL
from icu_patterns.display.blocks import Block, Description, FigureBlock, TableBlock, Text, note
from icu_patterns.display.pattern_tables import summary_records
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import Cure, Notice, warning
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.study.adjusters import adjuster_names
from icu_patterns.study.cache import StudyData
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.patterns.adjusted import RiskEstimate
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import counted, listed, percent

from .analysis.candidates import smallest_group
from .analysis.patterns import KeyFindings
from .analysis.replication import Retest, own_estimates, replication
from .analysis.search import HANDICAP, MAX_FINDINGS, key_findings, obstacle
from .presentation import text
from .presentation.forest import PAPER_WIDTH, forest_plot
from .presentation.rows import finding_rows, replication_rows

_ZOU = (
    "Zou G. A modified Poisson regression approach to prospective studies with binary data. "
    "Am J Epidemiol 2004;159:702-6."
)


def _found(study: StudyData, settings: Settings) -> KeyFindings | None:
    return None if obstacle(study, settings) else key_findings(study, settings)


def findings_summary(study: StudyData, settings: Settings) -> dict[str, Any]:
    found, names = _found(study, settings), adjuster_names(study.cohort, settings)
    return {"adjusters": list(names), "candidates": None if found is None else found.searched}


def findings_rows(study: StudyData, settings: Settings, second: StudyData | None = None) -> Rows:
    """As JSON and CSV hold them."""
    if not (found := _found(study, settings)):
        return []
    retests = replication(second, study, found).retests if second else [None] * len(found)
    everyone = int(replication(second, study, found).second.outcomes.counted.sum()) if second else 0
    return [
        {
            "pattern": found.sentence(index),
            "variables": found.variables(index),
            "timing": found.patterns[index].timing,
        }
        | {"patients": own.shown.patients}
        | _figures(own)
        | {"similar": len(found.family(index)[1]), "replicated": None}
        | (_second_figures(retest, everyone) if retest else {})
        for index, (own, retest) in enumerate(zip(own_estimates(found), retests, strict=True))
    ]


def second_cohort_notices(
    study: StudyData, settings: Settings, second: StudyData
) -> list[Notice | str]:
    """For a command. It offers to learn again where the second cohort lacks something."""
    if not (found := _found(study, settings)):
        return ["There are no key findings to check in the second cohort."]
    result = replication(second, study, found)
    if not result.is_incomplete:
        return list(result.second.notices)
    shared = ",".join(result.second.scope.variables or ())
    lacking = {trait.name for trait in result.unadjusted}
    traits = [name for name in adjuster_names(study.cohort, settings) if name not in lacking]
    cures = [Cure("Learn again on the variables that both have", "variables", shared)]
    cures *= bool(result.second.missing)
    cures += [Cure("Adjust for what both have", "adjust", ",".join(traits) or "none")] * bool(
        lacking
    )
    return [
        *result.second.notices,
        warning("The second cohort cannot test every finding in full.", *cures),
    ]


def _figures(own: RiskEstimate) -> dict[str, float]:
    return {
        "events": own.shown.events,
        "patients_without": own.other.patients,
        "events_without": own.other.events,
        "adjusted_risk_ratio": own.ratio,
        "low": own.low,
        "high": own.high,
        "risk_difference": own.difference,
        "risk_difference_low": own.difference_low,
        "risk_difference_high": own.difference_high,
    }


def _second_figures(retest: Retest, everyone: int) -> dict[str, Any]:
    own = retest.estimate
    return {
        "replicated": retest.verdict.replicated,
        "verdict": retest.verdict.value,
        "test_share": own and own.shown.patients / everyone,
        "test_risk_ratio": own and own.ratio,
        "test_low": own and own.low,
        "test_high": own and own.high,
    }


def describe_findings(request: Request, second: StudyData | None = None) -> Description:
    study, settings, disclosure = request.study, request.settings, request.disclosure
    if reason := obstacle(study, settings, disclosure):
        headline, _, rest = reason.partition(". ")
        return Description(f"{headline}.", [note(rest)])
    found = key_findings(study, settings)
    suspects = giveaways(study, found.context.table.scope)
    blocks: list[Block] = [Text(giveaway_notice(own), aside=True) for own in suspects]
    if (rows := finding_rows(found, disclosure, rates=True)).sentences:
        alt = "Each key finding's risk ratio with its 95% interval"
        plotted = rows._replace(columns={})
        blocks.append(FigureBlock("key-findings", alt, lambda: forest_plot(plotted, PAPER_WIDTH)))
        blocks.append(TableBlock("Key findings", rows.table()))
    blocks.append(note(*text.terms(found), *text.search_notes(found, disclosure)))
    if second and rows.sentences:
        result = replication(second, study, found)
        again = replication_rows(found, result, disclosure)
        alt, both = "Each key finding's risk ratio in both cohorts", again._replace(columns={})
        blocks += [
            Text(text.replication_headline(result)),
            FigureBlock("replication", alt, lambda: forest_plot(both, PAPER_WIDTH)),
            TableBlock("Key findings in the second cohort", again.table()),
            note(*text.replication_notes(result, disclosure)),
        ]
    return Description(text.headline(found, disclosure), blocks)


def findings_methods(request: Request, cite: Cite) -> str:
    if (found := _found(request.study, request.settings)) is None:
        return ""
    context, least = found.context, smallest_group(int(found.counted.sum()))
    adjusters = listed(context.adjusters.labels) if context.adjusters else ""
    unknown = context.adjusters and context.adjusters.incomplete[found.counted].any()
    return (
        f"For the key findings we tried {counted(found.searched, 'pattern')} of one or two "
        f"abnormal states over {counted(len(context.table.variables), 'variable')}, each shown by "
        f"at least {least:,} patients. Up to {MAX_FINDINGS} were added one at a time to a logistic "
        f"model{f' of {adjusters}' * bool(adjusters)}, by their score test, with the "
        f"chi-square divided by {HANDICAP:g} for a pair, and again for a definition. "
        "A pattern was accepted if it beat the best of "
        f"the same search in {percent(1 - LEVEL)} of {DRAWS} outcomes drawn from the model so far, "
        "and held among the patients who were measured for it. Risk ratios and risk differences "
        f"are from Poisson regression with robust errors{cite(_ZOU)}"
        f"{f', adjusted for {adjusters}' * bool(adjusters)}"
        f"{', with an indicator for an adjuster that was not recorded' * bool(unknown)}. Their "
        "intervals do not allow for the selection."
    )


def _records(request: Request) -> Rows:
    if not (found := _found(request.study, request.settings)):
        return []
    indices = np.flatnonzero(request.disclosure.listable(found))
    return summary_records(found, indices, request.disclosure)


FINDINGS_TABLES = {"Key findings": _records}
CHAPTERS: tuple[Chapter, ...] = ()  # the Overview makes one of these parts
