"""Curves of cumulative incidence, and the times that they rest on."""

from dataclasses import replace

import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from icu_patterns.cohort.model import FollowUp, Outcome
from icu_patterns.display.incidence import incidence_figure
from icu_patterns.study.context import context_of
from icu_patterns.study.patterns.incidence import incidence
from icu_patterns.study.settings import Banding, Scope
from tests.making import study_of
from tests.readers.reading import read, table
from tests.twins.courses import cumulative_incidence

WINDOW = 24


def curves(ends, event, competing, groups=None):
    ends, event = np.array(ends, float), np.array(event, np.int8)
    death = Outcome("died", ("survived", "died"), event, 1, np.where(event, ends, np.nan))
    death = replace(death, follow_up=FollowUp(ends, competing))
    study = study_of([[("lactate", 23, 1)]] * len(ends), outcomes=(death,))
    context = context_of(study, Scope(window_hours=WINDOW, slot_hours=12), Banding())
    return incidence(study.cohort, context, groups or {"all": np.ones(len(ends), bool)}), context


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")  # once nobody is at risk
@pytest.mark.parametrize("competing", ["", "leaving the hospital"])
@pytest.mark.parametrize("seed", range(10))
def test_the_curve_is_the_definitions_and_statsmodels(seed, competing):
    random = np.random.default_rng(seed)
    after, event = random.integers(1, 15, 60) * 12.0, random.random(60) < 0.4
    (curve,) = curves(WINDOW + after, event, competing)[0].curves
    expected = [cumulative_incidence(after, event, bool(competing), by) for by in curve.hours]
    assert curve.share == pytest.approx(expected)
    if competing:
        peer = CumIncidenceRight(after, 2 - event)
        error = peer.cinc_se[0][np.isin(peer.times, curve.hours)]
        assert curve.share[-1] == pytest.approx(event.mean())
    else:
        peer = SurvfuncRight(after, event)
        error = peer.surv_prob_se
        assert curve.share[1:] == pytest.approx(1 - peer.surv_prob)
        assert curve.at_risk(curve.hours[1:]).tolist() == peer.n_risk.tolist()
    assert curve.error[1:-1] == pytest.approx(error[:-1], rel=1e-6)


def test_time_starts_at_the_windows_end_among_those_who_lasted():
    found, _ = curves([10, 48, 72, 96, 120], [1, 1, 0, 1, 0], "leaving the hospital")
    (curve,) = found.curves
    assert (curve.hours.tolist(), curve.share.tolist()) == ([0, 24, 72], [0, 0.25, 0.5])


def test_too_many_unknown_times_give_no_curve():
    event = [1] * 10 + [0] * 20
    assert curves([50] * 28 + [np.nan] * 2, event, "")[0].untimed == 2
    assert curves([np.nan] * 2 + [50] * 28, event, "")[0] is None


def test_the_figure_has_numbers_at_risk_and_a_flat_curve_without_events():
    first = np.arange(6) < 3
    groups = {"<b>a": first, "b": ~first, "nobody": first & ~first}
    figure = incidence_figure(*curves([48, 72, 96] * 2, [1, 1, 0, 0, 0, 0], "x", groups))
    lines = {trace.name: max(trace.y) for trace in figure.data if trace.name}
    assert lines == {"&lt;b&gt;a": pytest.approx(2 / 3), "b": 0}
    cells = [own.text for own in figure.layout.annotations]
    assert cells[:9] == ["<b>At risk</b>", "&lt;b&gt;a", "3", "3", "3", "2", "2", "1", "1"]
    assert figure.layout.meta["smallest_group"] == 1  # a step is one patient


@pytest.mark.parametrize(
    ("outcome", "hours", "competing"),
    [
        ("Hospital death", [216, 480], "leaving the hospital"),
        ("Died in ICU", [72, 96], "leaving the unit"),
    ],
)
def test_what_competes_is_the_end_of_the_time_at_risk(outcome, hours, competing):
    stays = enumerate([(1, 3, 9), (0, 4, 20)])
    rows = [(patient, at, 80, *own) for patient, own in stays for at in range(0, 41, 4)]
    cohort = read(table(f"patient,hours,HR,{outcome},Days in ICU,Hospital LOS", rows))
    follow_up = cohort.outcomes[0].follow_up
    assert (follow_up.hours.tolist(), follow_up.competing) == (hours, competing)


def test_leaving_the_unit_gives_no_time_for_death_in_hospital():
    rows = [(patient, at, 80, patient, 3) for patient in (0, 1) for at in range(0, 41, 4)]
    cohort = read(table("patient,hours,HR,Hospital death,Days in ICU", rows))
    assert cohort.outcomes[0].follow_up is None


def test_the_end_of_follow_up_does_not_compete():
    rows = [(patient, at, 80, patient, 90 - 80 * patient) for patient in (0, 1) for at in (0, 12)]
    cohort = read(table("patient,hours,HR,90-day mortality,Survival days", rows))
    follow_up = cohort.outcomes[0].follow_up
    assert (follow_up.hours.tolist(), follow_up.competing) == ([2160, 240], "")
