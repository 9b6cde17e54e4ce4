"""Findings as the rows of a forest plot or a table."""

import math
from collections.abc import Sequence

from icu_patterns.display.pattern_tables import similar_words
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.text import WITHHELD, p_value, rate, share
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.adjusted import ChosenPattern, RiskEstimate, in_one_model
from icu_patterns.study.patterns.pattern_set import PatternSet, Rate

from ..analysis.replication import RatiosByGroup, Replication, Verdict, own_estimate, own_estimates
from .forest import ForestRows
from .text import in_report_order, slot_values

_MARKS = {Verdict.REPLICATED: "✓", Verdict.NOT_REPLICATED: "✗"}
_NOBODY = RiskEstimate(Rate(0, 0), Rate(0, 0), *[math.nan] * (len(RiskEstimate._fields) - 2))


def ratio_heading(patterns: PatternSet) -> str:
    return "Adjusted risk ratio" if patterns.context.adjusters else "Risk ratio"


def verdict_words(verdict: Verdict) -> str:
    return f"{_MARKS.get(verdict, '?')} {verdict}"


def sentences(patterns: PatternSet) -> list[str]:
    return [capitalised(patterns.sentence(index)) for index in range(len(patterns))]


def disclosed(own: RiskEstimate | None, disclosure: Disclosure) -> RiskEstimate | None:
    small = own and (disclosure.splits(*own.shown) or disclosure.splits(*own.other))
    return None if small else own


def finding_rows(
    findings: PatternSet, disclosure: Disclosure = EXACT, *, rates: bool = False
) -> ForestRows:
    assert findings.context.outcomes is not None
    exact = own_estimates(findings)
    estimates = [disclosed(own, disclosure) for own in exact]
    columns = {
        "Risk difference": [_difference(own) if own else WITHHELD for own in estimates],
        "Patients": [f"{own.shown.patients:,}" for own in exact],
    }
    if rates:
        columns[f"{capitalised(findings.context.outcomes.event)}: with, without"] = [
            f"{rate(*own.shown)}, {rate(*own.other)}" if own else WITHHELD for own in estimates
        ]
    columns["Family"] = [similar_words(findings, index) for index in range(len(findings))]
    rows = ForestRows(sentences(findings), {ratio_heading(findings): estimates}, columns)
    return _listable(rows, findings, disclosure)


def replication_rows(
    findings: PatternSet, result: Replication, disclosure: Disclosure = EXACT
) -> ForestRows:
    first, everyone = own_estimates(findings), int(result.second.outcomes.counted.sum())
    second = [own.estimate for own in result.retests]
    series = {
        "This cohort": [disclosed(own, disclosure) for own in first],
        "Second cohort": [disclosed(own or _NOBODY, disclosure) for own in second],
    }
    columns = {
        "Share there": [
            share(disclosure.share(own.shown.patients, everyone)) if own else "–" for own in second
        ],
        "Verdict": [verdict_words(own.verdict) for own in result.retests],
    }
    return _listable(ForestRows(sentences(findings), series, columns), findings, disclosure)


def group_rows(
    findings: PatternSet,
    result: RatiosByGroup,
    names: Sequence[str],
    disclosure: Disclosure = EXACT,
) -> ForestRows:
    shown = [[disclosed(own, disclosure) for own in group] for group in result.estimates]
    shares = [
        [rate(own.shown.patients, everyone) if own else WITHHELD for own in estimates]
        for estimates, everyone in zip(shown, result.patients, strict=True)
    ]
    columns = {
        "Shares": [", ".join(pair) for pair in zip(*shares, strict=True)],
        "Corrected p": [p_value(p).removeprefix("= ") for p in result.corrected_p],
    }
    series = dict(zip(map(capitalised, names), shown, strict=True))
    return _listable(ForestRows(sentences(findings), series, columns), findings, disclosure)


def joint_rows(
    chosen: Sequence[ChosenPattern], names: Sequence[str], disclosure: Disclosure = EXACT
) -> ForestRows:
    alone = [own_estimate(*own) for own in chosen]
    series = {"By itself": alone, "In one model": in_one_model(chosen)}
    shown = {name: [disclosed(e, disclosure) for e in own] for name, own in series.items()}
    return ForestRows(names, shown, {})


def _difference(own: RiskEstimate) -> str:
    if math.isnan(own.difference):
        return "–"
    return f"{100 * own.difference:+.{int(abs(own.difference) < 0.01)}f} per 100".replace("-", "−")


def _listable(rows: ForestRows, findings: PatternSet, disclosure: Disclosure) -> ForestRows:
    kept = in_report_order(findings, disclosure).tolist()
    return ForestRows(
        [rows.sentences[at] for at in kept],
        {name: [own[at] for at in kept] for name, own in rows.series.items()},
        {name: [own[at] for at in kept] for name, own in rows.columns.items()},
        slot_values(findings),
    )
