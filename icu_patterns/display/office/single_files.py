"""One of a page's figures or tables as a file, under the report's rule on small groups."""

import textwrap
from collections.abc import Callable, Iterable
from typing import Literal

from icu_patterns.display.charts import Figure, figure, smallest_group
from icu_patterns.display.spreadsheets import Rows, cut_short, sheet_name, workbook
from icu_patterns.display.text import WITHHELD, chart_text
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure, check_size, disclosure_of
from icu_patterns.study.settings import Settings

# A page calls these with EXACT, and a download with the study's disclosure.
Drawer = Callable[[Disclosure], Figure]
Lister = Callable[[Disclosure], Rows]
Explainer = Callable[[Disclosure], Iterable[str]]

_WHY_WITHHELD = (
    f"A figure is “{WITHHELD}” if it rests on such a group, or if subtracting it from a total "
    "would give one."
)


def figure_file(
    study: StudyData, settings: Settings, draw: Drawer, form: Literal["svg", "png"], width: int
) -> bytes:
    """One that cannot leave is a picture of the reason."""
    from icu_patterns.display.drawing.picture import picture  # Matplotlib is slow to import

    try:
        disclosure = _disclosure(study, settings)
        drawn = draw(disclosure)
        if disclosure.is_small(smallest_group(drawn) or 0):
            raise disclosure.refusal()
        foot = _rule(settings) * bool(disclosure.is_small(smallest_group(draw(EXACT)) or 0))
    except InputError as refusal:
        drawn, foot = _in_words(refusal.notice.cause), ""
    return picture(drawn, form, width, study.cohort.synthetic, foot)


def table_file(
    study: StudyData, settings: Settings, rows: Lister, name: str, about: Explainer | None = None
) -> bytes:
    """A workbook, whose second sheet explains the first, and says what is missing from it."""
    said = [name, *["Synthetic data: no real patients."] * study.cohort.synthetic]
    try:
        disclosure = _disclosure(study, settings)
        table, more = cut_short(rows(disclosure))
        withheld = any(WITHHELD in row.values() for row in table)
        said += [*(about(disclosure) if about else ()), _rule(settings) * (settings.min_group > 1)]
        said += [_WHY_WITHHELD * withheld, more]
    except InputError as refusal:
        table, said = [], [*said, refusal.notice.cause]
    filled = {sheet_name(name, ["About"]): table} if table else {}
    return workbook(filled | {"About": [{"About": own} for own in said if own]})


def _rule(settings: Settings) -> str:
    return f"Groups of fewer than {settings.min_group} people are pooled or left out."


def _disclosure(study: StudyData, settings: Settings) -> Disclosure:
    check_size(study, settings)
    return disclosure_of(study, settings)


def _in_words(text: str) -> Figure:
    label = {"text": "<br>".join(map(chart_text, textwrap.wrap(text, 80))), "showarrow": False}
    label |= {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    hidden = {"visible": False, "range": [0, 1]}
    return figure([], height=120, annotations=[label], xaxis=hidden, yaxis=hidden)
