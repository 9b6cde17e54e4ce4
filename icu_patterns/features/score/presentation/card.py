"""The card as HTML: on the page, and as a file to print."""

from importlib.resources import files

from icu_patterns.display.html import TEMPLATES
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.outcomes import Outcomes

from ..analysis.learning import LearntScore
from ..analysis.testing import ScoreTest
from .items import card_lines, how_to_score, risk_rows
from .text import FOR_RESEARCH, accuracy_sentence

_TEMPLATE = TEMPLATES.from_string((files(__package__) / "card.html").read_text("utf-8"))
_ONE_COLUMN = 10  # items


def card_html(score: LearntScore, outcomes: Outcomes, **page: object) -> str:
    lines = card_lines(score)
    names, half = [line.item.measure.name for line in lines], len(lines)
    if len(lines) > _ONE_COLUMN:  # the second column starts with a new variable
        half = min(map(names.index, names), key=lambda start: abs(2 * start - len(lines) - 0.5))
    return _TEMPLATE.render(
        columns=[own for own in (lines[:half], lines[half:]) if own],
        risks=risk_rows(score, outcomes.risk_of),
        how=how_to_score(score),
        for_research=FOR_RESEARCH,
        page=page,
    )


def card_notes(score: LearntScore, outcomes: Outcomes) -> list[str]:
    """All that the card says besides its items."""
    risks = (row.values() for row in risk_rows(score, outcomes.risk_of))
    totals = [f"Total {total}: the risk of {outcomes.risk_of} is {risk}." for total, risk in risks]
    return [FOR_RESEARCH, how_to_score(score), *totals]


def printable_card(
    score: LearntScore, test: ScoreTest, outcomes: Outcomes, disclosure: Disclosure, synthetic: bool
) -> str:
    """A page that needs nothing else. It names no file and describes no group."""
    learnt_from = disclosure.total(len(score.data.event), "patient")
    return card_html(
        score,
        outcomes,
        title=f"Points score for the risk of {outcomes.risk_of}",
        synthetic=synthetic,
        accuracy=f"Learnt from {learnt_from} who had not had the outcome or left by that time. "
        f"{accuracy_sentence(test, disclosure)}",
    )
