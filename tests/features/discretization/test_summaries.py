from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import binomtest

from icu_patterns.cohort.catalogue import ENTRIES, citations
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.discretization.analysis import cut_edits
from icu_patterns.features.discretization.analysis.summaries import (
    banded,
    histogram,
    recoveries,
    under_each_method,
)
from icu_patterns.features.discretization.presentation import figures as band_figures
from icu_patterns.features.discretization.presentation import flows as band_flows
from icu_patterns.features.discretization.presentation.text import (
    bands_finding,
    clinical_sources,
    cut_rows,
)
from icu_patterns.study.banding import bands_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Banding, Scope
from mining.discretization import METHODS
from tests.making import study_of

DEMO = StudyData(demo_cohort())
TWO_SLOTS = Scope(slot_hours=12, window_hours=24)


def urine(banding=None):
    return banded(DEMO, Scope(), banding or Banding(), "urine_output")


def twice_measured(name, pairs, died=None):
    return study_of([[(name, 1, a), (name, 13, b)] for a, b in pairs], died)


@pytest.mark.parametrize("method", METHODS)
def test_counts_equal_a_count_by_hand_and_the_bands_are_the_miners(method):
    one, died = urine(Banding(method=method)), DEMO.cohort.outcomes[0].events
    assert one.bands == bands_of(DEMO, Scope(), Banding(method=method))[1]
    rows, rates = one.codes.tolist(), one.rates(one.ever())
    for band in range(len(one.bands)):
        inside = [patient for patient, row in enumerate(rows) if band in row]
        assert (rates.patients[band], rates.events[band]) == (len(inside), died[inside].sum())
    moves = Counter(
        (slot, *move)
        for row, dead in zip(rows, died, strict=True)
        for slot, move in enumerate(pairwise(row))
        if dead
    )
    counted = one.moves(died == 1)
    assert {move: counted[move] for move in moves} == moves
    assert counted.sum() == moves.total()
    assert np.array_equal(counted.sum(axis=2), one.counts_by_slot(died == 1)[:-1])
    away = Counter()
    for (_, before, after), count in moves.items():
        if before not in (-1, one.bands.usual) and after != -1:
            away[after == one.bands.usual] += count
    assert recoveries(one, died == 1) == (away[True], away.total())
    bars = histogram(one).counts.sum(axis=(0, 2))
    assert bars.tolist() == [(one.codes == band).sum() for band in range(len(one.bands))]


def test_intervals_are_wilsons_and_absent_where_the_cuts_saw_the_outcome():
    rates = urine().rates(urine().ever())
    for band, (events, patients) in enumerate(zip(rates.events, rates.patients, strict=True)):
        expected = binomtest(events, patients).proportion_ci(method="wilson")
        assert (rates.low[band], rates.high[band]) == pytest.approx(expected)
    seen = urine(Banding(method="entropy"))
    assert np.isnan(seen.rates(seen.ever()).low).all()
    unseen = urine(Banding(method="entropy", hold_out=True))
    assert unseen.rates(unseen.measured[None]).patients[0] < 190
    assert not np.isnan(unseen.rates(unseen.ever()).low).any()


def test_patients_who_left_early_or_were_never_measured_are_not_compared():
    acid, usual = [("ph", 1, 7.3), ("ph", 13, 7.4)], [("ph", 1, 7.4), ("ph", 13, 7.4)]
    patients = [acid] * 10 + [usual] * 10 + [acid[:1]] * 5 + [[("lactate", 13, 1)]] * 5
    study = study_of(patients, [1] * 5 + [0] * 14 + [1] * 11)
    assert bands_finding(banded(study, TWO_SLOTS, Banding(), "ph")) == (
        "Of the patients with pH low at some time, 50% died, against 10% of those never low or "
        "worse.",
        "pH was low in at least one slot in 15 of 25 measured patients. The outcome counts for 10 "
        "of them.",
    )


@pytest.mark.parametrize("died", [None, [0, 0, 0], [0, 1, -1]])
@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("ph", [(7.4, 7.4)] * 3),
        ("ph", [(7.4, 7.41)] * 3),
        ("<b>x</b> $a$", [(0, 0), (0, 0), (0, 1e12)]),
        ("tiny", [(1e-7, 2e-7), (-1e-7, 0), (0, 0)]),
    ],
)
def test_odd_variables_still_draw_and_their_names_stay_text(name, pairs, died):
    methods = under_each_method(twice_measured(name, pairs, died), TWO_SLOTS, Banding(), name)
    assert ("Entropy" in methods) == (died == [0, 1, -1])
    one = methods["Clinical ranges"]
    assert histogram(one).counts.sum() == 6
    assert bands_finding(one)[0] and cut_rows([one]) and clinical_sources(one.variable)
    for figure in (
        band_figures.value_histogram(one, histogram(one)),
        band_figures.patients_by_band(one),
        band_figures.methods_side_by_side(methods, "Clinical ranges"),
        band_flows.shares_over_time(one),
        band_flows.flow(one, np.ones(3, bool), range(2)),
    ):
        assert "<b>x" not in str(figure.to_dict())


def edited_urine(edit):
    cuts = edit(cut_edits.cuts_by_phase(urine().bands))
    return urine(cut_edits.with_cuts(Banding(), urine().variable, cuts))


def test_moving_a_cut_in_one_phase_leaves_the_other_alone():
    one = edited_urine(lambda cuts: cut_edits.moved(cuts, "", 2, 2.0))
    assert [(part.name, part.cuts) for part in one.parts] == [
        ("resuscitation", (0.3, 0.5, 1.0, 2.0)),
        ("stabilisation", (0.3, 0.5, 2.0, 4.1)),
    ]


@pytest.mark.parametrize(
    ("value", "resuscitation", "usual"),
    [
        (0.1, (0.1, 0.3, 0.5, 1.0, 2.0), 3),
        (3.0, (0.3, 0.5, 1.0, 1.5, 2.0), 2),
        (5.0, (0.3, 0.5, 1.0, 2.0, 5.0), 2),
    ],
)
def test_a_new_cut_splits_the_same_band_in_every_phase(value, resuscitation, usual):
    bands = edited_urine(lambda cuts: cut_edits.added(cuts, value)).bands
    assert value in bands.cuts
    assert (bands.stretches[0].cuts, bands.usual) == (resuscitation, usual)


def test_a_removed_cut_goes_in_every_phase():
    one = edited_urine(lambda cuts: cut_edits.removed(cuts, 0))
    assert [part.cuts for part in one.parts] == [(0.5, 1.0, 2.0), (0.5, 2.4, 4.1)]
    assert [state.name for state in one.states] == ["low", "normal", "high", "very high"]


def test_cuts_out_of_order_or_repeated_are_refused():
    with pytest.raises(InputError, match="must rise"):
        edited_urine(lambda cuts: cut_edits.moved(cuts, "resuscitation", 1, 1.5))
    with pytest.raises(InputError, match="already"):
        edited_urine(lambda cuts: cut_edits.added(cuts, 0.5))


def test_every_source_of_the_catalogue_says_what_was_opened():
    cited = {key for entry in ENTRIES.values() for key in entry.sources} - {"judgement"}
    assert [key for key in cited if " opened" not in citations()[key]] == []
    lactate = clinical_sources(ENTRIES["lactate"].variable)
    assert any("Sepsis-3" in own and "Not opened" in own for own in lactate)
