"""The outcome over time in a pattern, a course or a group, where the data give times."""

from collections.abc import Mapping

import numpy as np

from icu_patterns.dashboard import state
from icu_patterns.dashboard.widgets import chart, note
from icu_patterns.display.incidence import incidence_figure, incidence_notes
from icu_patterns.study.context import Context
from icu_patterns.study.patterns.incidence import incidence
from icu_patterns.study.patterns.pattern_set import Matches


def incidence_view(context: Context, groups: Mapping[str, np.ndarray], key: str) -> None:
    """`groups` are bool per row, by their names."""
    if found := incidence(state.study().cohort, context, groups):
        alt = "The cumulative incidence of the outcome in each group, with numbers at risk"
        chart(incidence_figure(found, context), alt, f"{key}.incidence")
        note(*incidence_notes(found, context))
    else:
        note(
            "There are no curves of the outcome over time. They need its time, and for the other "
            "patients the time of discharge or the end of follow-up."
        )


def pattern_incidence(matches: Matches, key: str) -> None:
    groups = matches.groups
    named = {"with the pattern": groups.shown, "without": groups.without, "worse": groups.worse}
    incidence_view(matches.context, named, key)
