"""Which bases are compared, and how they are told apart on the scatter."""

from itertools import pairwise

import numpy as np
import pytest

from evaluation.evidence import Evidence
from icu_patterns.features.compare.analysis.comparison import BaseProfile, RankedBase
from icu_patterns.features.compare.analysis.spec import (
    comparison_notices,
    comparison_spec,
    methods_of,
)
from icu_patterns.features.compare.presentation.evidence_plane import (
    evidence_plane,
    method_style,
    q_against_support,
)
from icu_patterns.features.compare.presentation.point_layout import crowd
from icu_patterns.features.compare.presentation.ranking import compared_sentence
from icu_patterns.study.banding import bands_of
from icu_patterns.study.settings import Banding, Settings
from icu_patterns.study.settings.crisp import CUSTOM, EditedCuts
from icu_patterns.study.slotting import slot_table
from mining.discretization import METHODS
from tests.making import study_of

STUDY = study_of([[("ph", 1, 7 + n / 50), ("lactate", 1, n / 5)] for n in range(30)])


def bases_at(points):
    """Three supports for each method in turn, each support a different one."""
    methods = [*METHODS, CUSTOM]
    return [
        RankedBase(
            Banding(method=methods[at // 3]),
            methods[at // 3],
            (at + 1) / 100,
            BaseProfile(Evidence(9, E=e, J=j)),
            1.0,
            at + 1,
            1,
        )
        for at, (e, j) in enumerate(points)
    ]


def test_every_discretization_has_its_own_colour_and_shape():
    colours, symbols = zip(*map(method_style, [*METHODS, CUSTOM]), strict=True)
    assert len(set(colours)) == len(set(symbols)) == len(METHODS) + 1


def test_a_click_among_near_or_coinciding_points_may_mean_any_of_them():
    bases = bases_at([(0.2, 0.8), (0.6, 0.7), (1.0, 0.6), (0.205, 0.798), (0.6, 0.7), (0.9, 0.9)])
    figure = evidence_plane(bases)
    assert [crowd(figure, at) for at in range(6)] == [[0, 3], [1, 4], [2], [0, 3], [1, 4], [5]]
    assert crowd(q_against_support(bases), 2) == [2]


@pytest.mark.parametrize("seed", range(3))
def test_each_label_is_tied_to_its_own_point(seed):
    bases = bases_at(np.random.default_rng(seed).uniform(0.3, 0.9, (33, 2)))
    points = {f"{base.support:.0%}": (base.evidence.E, base.evidence.J) for base in bases}
    traces, labels = evidence_plane(bases).data, 0
    for lines, words in pairwise(traces):
        for at, text in enumerate(words.text if words.mode == "text" else ()):
            assert (lines.x[3 * at], lines.y[3 * at]) == pytest.approx(points[text])
            assert (lines.x[3 * at + 1], lines.y[3 * at + 1]) == (words.x[at], words.y[at])
            labels += 1
    assert labels > 10


def test_edited_cuts_that_change_nothing_are_no_rival_to_their_method():
    def edited(cuts):
        banding = Banding().with_edit(EditedCuts(variable="lactate", cuts=cuts))
        return chosen.but(banding=banding).changed("scope", variables=("lactate",))

    chosen = Settings().changed("comparison", methods=("clinical", "mean-sd", CUSTOM))
    settings, unedited = edited((1, 3)), ("clinical", "mean-sd")
    assert methods_of(STUDY, settings) == (*unedited, CUSTOM)
    reset = settings.but(banding=settings.banding.without_edits("lactate"))
    assert methods_of(STUDY, reset) == unedited
    assert methods_of(STUDY, reset.changed("comparison", methods=(CUSTOM,))) == ("clinical",)
    (usual,) = bands_of(STUDY, settings.scope, Banding())
    for idle in edited(usual.cuts), settings.changed("scope", variables=("ph",)):
        assert methods_of(STUDY, idle) == unedited
        assert "change no band" in comparison_notices(STUDY, idle)[-1]


def test_a_limit_in_force_is_stated():
    settings = Settings().changed("search", max_length=3)
    text = compared_sentence(comparison_spec(STUDY, settings), slot_table(STUDY, settings.scope))
    assert text.startswith("6 bases of 30 patients") and text.endswith("limited to 3 events.")
