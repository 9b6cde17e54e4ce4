"""Key findings for the Overview's command and its section of the report."""

from typing import Any

from evaluation.selection import DRAWS, LEVEL
from icu_patterns.display.blocks import (
    Block,
    Description,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.pattern_tables import adjusters_note, summary_records
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import Cure, InputError, Notice, warning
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
from .presentation.forest import forest_blocks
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


def findings_caution(study: StudyData, settings: Settings) -> str:
    return found.caution() if (found := _found(study, settings)) else ""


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


def describe_findings(request: Request) -> Description:
    study, settings, disclosure = request.study, request.settings, request.disclosure
    if reason := obstacle(study, settings, disclosure):
        headline, _, rest = reason.partition(". ")
        return Description(f"{headline}.", [note(rest)])
    found = key_findings(study, settings)
    suspects = giveaways(study, found.context.table.scope)
    blocks: list[Block] = [Text(giveaway_notice(own), aside=True) for own in suspects]
    headline, rows = text.headline(found, disclosure), finding_rows(found, disclosure, rates=True)
    if withheld := rows.withheld_note(disclosure.min_group):
        withheld += " Such findings come last, whenever they were picked."
    if rows.sentences:
        alt = "Each key finding's risk ratio with its 95% interval"
        plot, wide = forest_blocks(rows, "key-findings", alt, *list(rows.columns)[1:3])
        caption = " ".join(
            [adjusters_note(found.context, disclosure), text.OPTIMISM, withheld, found.caution()]
        )
        blocks += [plot, TableBlock("Key findings", rows.table()), Slide(headline, [wide], caption)]
    else:
        blocks.append(Slide(headline, [Text("\n".join(text.search_notes(found, disclosure)))]))
    blocks.append(note(withheld, *text.terms(found), *text.search_notes(found, disclosure)))
    if request.second and rows.sentences:
        blocks += _in_second_cohort(request.second, request, found)
    return Description(headline, blocks)


def _in_second_cohort(second: StudyData, request: Request, found: KeyFindings) -> list[Block]:
    disclosure = request.disclosure
    try:
        result = replication(second, request.study, found)
    except InputError as refusal:
        return [Text(f"They could not be tested. {refusal.notice.words()}")]
    rows, headline = replication_rows(found, result, disclosure), text.replication_headline(result)
    alt = "Each key finding's risk ratio in both cohorts"
    plot, wide = forest_blocks(rows, "replication", alt, "Verdict")
    notes = note(
        *text.replication_notes(result, disclosure), rows.withheld_note(disclosure.min_group)
    )
    return [
        Text(headline, "heading"),
        plot,
        TableBlock("Key findings in the second cohort", rows.table()),
        notes,
        Slide(headline, [wide], notes.text.replace(text.VERDICTS, text.REPLICATED), [notes.text]),
    ]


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
    ) + _replication_methods(request, found)


def _replication_methods(request: Request, found: KeyFindings) -> str:
    if not (request.second and len(found)):
        return ""
    try:
        result = replication(request.second, request.study, found)
    except InputError:
        return ""
    return (
        " Each finding was then estimated in the second cohort, with its cuts unchanged, and "
        "counted as replicated if its 95% interval there excluded 1 in the same direction. "
        f"{text.unadjusted_note(result)}"
    ).rstrip()


def _records(request: Request) -> Rows:
    if not (found := _found(request.study, request.settings)):
        return []
    return summary_records(
        found, text.in_report_order(found, request.disclosure), request.disclosure
    )


FINDINGS_TABLES = {"Key findings": _records}
CHAPTERS: tuple[Chapter, ...] = ()  # the Overview makes one of these parts
