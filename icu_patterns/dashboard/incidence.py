"""The outcome over time in a pattern, a course or a group, where the data give times."""

from collections.abc import Mapping

import numpy as np

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import chart, note
from icu_patterns.display.charts import Figure
from icu_patterns.display.incidence import (
    INCIDENCE_ALT,
    incidence_figure,
    incidence_notes,
    pattern_groups,
)
from icu_patterns.study.context import Context
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.patterns.incidence import incidence, pooled
from icu_patterns.study.patterns.pattern_set import Matches


def incidence_view(context: Context, groups: Mapping[str, np.ndarray], key: str) -> None:
    """`groups` are bool per row, by their names."""
    if found := incidence(state.study().cohort, context, groups):

        def draw(disclosure: Disclosure) -> Figure:
            if not (shown := found if disclosure is EXACT else pooled(found, disclosure.min_group)):
                raise disclosure.refusal()
            return incidence_figure(shown, context)

        chart(draw, INCIDENCE_ALT, f"{key}.incidence")
        note(*incidence_notes(found, context))
    else:
        note(
            "There are no curves of the outcome over time. They need its time, and for the other "
            "patients the time of discharge or the end of follow-up."
        )


def pattern_incidence(matches: Matches, key: str) -> None:
    incidence_view(matches.context, pattern_groups(matches), key)
