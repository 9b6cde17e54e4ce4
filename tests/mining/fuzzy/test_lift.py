"""Lift is 1 for unrelated variables, however they were measured, and above 1 for related ones."""

import numpy as np
import pytest

from mining.bands import Bands
from mining.control import Cancelled, Control
from mining.fuzzy._pairing import Pairing
from mining.fuzzy.concepts import grade
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.levels import Options, mine_levels
from mining.fuzzy.partition import around
from mining.fuzzy.search import Thresholds

BANDS = Bands((-0.3, 0.3), 1, "normal", "clinical")
NAMES = "abcdef"
SYSTEMS = Hierarchy(dict.fromkeys("xyz") | dict(zip(NAMES, "xxyyzz", strict=True)))
GAPS = "none", "at random", "short stays", "sparse patients", "short and sparse", "a panel"


def unrelated(seed, patients, slots, persistence=0.0, gaps="none"):
    """float[variable, patient, slot]. Only the gaps are shared between variables."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(len(NAMES), patients, slots))
    for slot in range(1, slots):
        values[..., slot] *= np.sqrt(1 - persistence**2)
        values[..., slot] += persistence * values[..., slot - 1]
    if gaps == "at random":
        values[rng.random(values.shape) < 0.3] = np.nan
    if "short" in gaps:
        values[:, np.arange(slots) >= rng.integers(2, slots + 1, (patients, 1))] = np.nan
    if "sparse" in gaps:
        values[rng.random(values.shape) > rng.uniform(0.2, 1, (patients, 1))] = np.nan
    if gaps == "a panel":
        values[1::2, rng.random(patients) < 0.5] = np.nan
    return values


def levels(values, bands=BANDS):
    named = dict(zip(NAMES, values, strict=True))
    concepts = grade(SYSTEMS, named, lambda _, own: around(bands, own, 0.5))
    thresholds = [Thresholds(0.1, 0.1), Thresholds(0.05, 0.05)]
    return mine_levels(SYSTEMS, concepts, thresholds, Options(filtered=False)).levels


def new_lifts(level):
    return level.rules.lift[~level.rules.repeats]


@pytest.mark.parametrize("gaps", GAPS)
@pytest.mark.parametrize("persistence", [0, 0.9])
@pytest.mark.parametrize(
    ("patients", "slots"),
    [(30, 4), (100, 6), (363, 5), (1500, 6), pytest.param(363, 12, marks=pytest.mark.slow)],
)
def test_unrelated_variables_have_a_median_lift_of_1(patients, slots, persistence, gaps):
    cohorts = [levels(unrelated(seed, patients, slots, persistence, gaps)) for seed in range(5)]
    for level in zip(*cohorts, strict=True):
        lifts = np.concatenate([new_lifts(own) for own in level])
        assert len(lifts) >= 10
        assert 0.95 <= np.median(lifts) <= 1.05


def test_a_variable_that_stays_high_follows_itself():
    rules = levels(unrelated(0, 1000, 6, persistence=0.9))[1].rules
    assert np.median(rules.lift[rules.repeats]) > 1.5


@pytest.mark.parametrize("gaps", ["none", "at random", "short stays"])
@pytest.mark.parametrize("patients", [100, 2000])
def test_a_planted_dependence_leads_the_rules(patients, gaps):
    values = unrelated(1, patients, 4, gaps=gaps) / 8
    values[0, ::3, 0] += 2
    values[2, ::3, 1:] += 2
    level = levels(values)[1]
    rule = next(rule for rule in level.rules.listed() if len(rule.consequent) == 1)
    assert [level.items[item] for _, item in rule.antecedent + rule.consequent] == [
        ("a", 2),
        ("c", 2),
    ]
    assert 2 < rule.lift < 4


def test_events_that_are_recorded_only_when_they_happen_keep_their_lift():
    values = np.full((len(NAMES), 600, 3), np.nan)
    values[0, ::3, 0] = values[2, ::3, 1] = values[4, :, 2] = 0
    level = levels(values, Bands.of_categories(("given",)))[1]
    lifts = {
        tuple(level.items[item][0] for _, item in rule.antecedent + rule.consequent): rule.lift
        for rule in level.rules.listed()
    }
    assert lifts["a", "c"] == pytest.approx(3, rel=0.1)
    assert lifts["a", "e"] == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("patients", [1, 2, 10])
def test_a_rule_that_one_patient_shows_has_a_lift_of_1(patients):
    values = np.zeros((len(NAMES), patients, 2))
    values[0, 0, 0] = values[2, 0, 1] = 2
    assert levels(values)[1].rules.lift.tolist() == [1]


def test_neighbours_were_measured_alike_but_stand_in_no_order_of_their_own():
    measured = np.random.default_rng(0).random((2, 1000, 3)) < 0.7
    pairing = Pairing.of(measured, 1000, 3)
    line = pairing.line([1])
    assert sorted(line) == list(range(1000))
    assert np.diff(measured[1, line], axis=0).any(axis=1).sum() == 2**3 - 1
    assert (np.diff(line) > 0).mean() == pytest.approx(0.5, abs=0.05)
    assert (pairing.line([0, 1]) == pairing.line([1, 0])).all()


@pytest.mark.slow
def test_lift_depends_neither_on_the_threads_nor_on_how_the_rules_are_shared_out(monkeypatch):
    def lifts(threads):
        with Control(threads=threads).active():
            return levels(unrelated(0, 300, 8, 0.5, "at random"))[1].rules.lift.tolist()

    alone = lifts(1)
    monkeypatch.setattr("mining.fuzzy._paired._RULES_PER_TASK", 3)
    assert len(alone) > 100
    assert lifts(2) == lifts(5) == alone


def test_weighing_the_rules_can_be_cancelled():
    level, control = levels(unrelated(0, 100, 4))[1], Control()
    assert len(level.large)
    control.cancel()
    with control.active(), pytest.raises(Cancelled):
        _ = level.rules
