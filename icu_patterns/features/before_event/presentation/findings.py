"""Findings as the rows of a forest plot, and as data."""

from collections.abc import Sequence
from typing import Any

from icu_patterns.display.text import WITHHELD, rate
from icu_patterns.features.key_findings.analysis.replication import Retest
from icu_patterns.features.key_findings.presentation.forest import ForestRows
from icu_patterns.features.key_findings.presentation.rows import verdict_words
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.units import capitalised

from ..analysis.findings import Precursor

Retests = Sequence[tuple[Retest, Precursor]]
COLUMNS = ("pattern", "variables", "odds_ratio", "low", "high")


def listable(found: Sequence[Precursor], disclosure: Disclosure) -> list[int]:
    """Those that rest on no small group of cases or controls."""
    return [at for at, own in enumerate(found) if not disclosure.is_small(*own.people)]


def finding_rows(
    found: Sequence[Precursor], again: Retests = (), disclosure: Disclosure = EXACT
) -> ForestRows:
    kept = listable(found, disclosure)
    sentences, odds = (
        [capitalised(found[at].sentence) for at in kept],
        [found[at].odds for at in kept],
    )
    if not again:
        # Beside the totals, the number who were measured could give away the few who were not.
        exact = disclosure.min_group == 1
        columns = {
            f"{side} with it": [
                rate(*own) + f" of {own.patients:,}" * exact
                for own in (getattr(found[at], side.lower()) for at in kept)
            ]
            for side in ("Cases", "Controls")
        }
        return ForestRows(sentences, {"Odds ratio": odds}, columns)
    shown = listable([own for _, own in again], disclosure)
    there = [again[at][0].estimate or again[at][1].odds if at in shown else None for at in kept]
    verdicts = [verdict_words(again[at][0].verdict) if at in shown else WITHHELD for at in kept]
    return ForestRows(
        sentences, {"Odds ratio here": odds, "In the second cohort": there}, {"Verdict": verdicts}
    )


def finding_records(found: Sequence[Precursor], again: Retests = ()) -> list[dict[str, Any]]:
    records = []
    for at, own in enumerate(found):
        cases, controls = own.cases, own.controls
        record = {
            "pattern": own.sentence,
            "variables": [variable.name for variable in own.variables],
            "odds_ratio": own.odds.ratio,
            "low": own.odds.low,
            "high": own.odds.high,
            "cases_with": cases.events,
            "cases_measured": cases.patients,
            "controls_with": controls.events,
            "controls_measured": controls.patients,
            "replicated": None,
        }
        if again:
            verdict, there = again[at][0].verdict, again[at][0].estimate
            record |= {"replicated": verdict.replicated, "verdict": verdict.value}
            record["test_odds_ratio"] = there and there.ratio
            record |= {"test_low": there and there.low, "test_high": there and there.high}
        records.append(record)
    return records
