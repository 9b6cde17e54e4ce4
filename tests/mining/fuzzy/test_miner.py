import random
from itertools import pairwise

import numpy as np
import pytest

from mining.bands import Bands, PhaseCuts
from mining.control import Cancelled, Control
from mining.crisp import search as crisp
from mining.crisp.matching import patients_of
from mining.events import EventDatabase
from mining.fuzzy.concepts import grade
from mining.fuzzy.hierarchy import Hierarchy
from mining.fuzzy.levels import LevelTooLarge, Options, mine_levels
from mining.fuzzy.partition import around, triangles, usual_top
from mining.fuzzy.search import Thresholds
from tests.twins import fuzzy as twin

_ = np.nan
BANDS = Bands((2, 5), 1, "normal", "clinical")
UNEVEN = Hierarchy(
    {"top": None, "sum": "top", "a": "sum", "b": "sum", "c": "top", "pair": None, "d": "pair"},
    frozenset({"sum"}),
)


def sequence(level, pattern):
    steps = range(pattern[-1][0] + 1)
    return tuple(frozenset(level.items[i] for at, i in pattern if at == step) for step in steps)


def sequences(level, base):
    return {sequence(level, base[row]): int(base.weights[row]) for row in range(len(base))}


def random_values(seed, patients, slots, names="abcd"):
    rng = np.random.default_rng(seed)
    shape = len(names), patients, slots
    values = np.where(rng.random(shape) < 0.3, np.nan, rng.integers(0, 15, shape) / 2)
    return dict(zip(names, values, strict=True))


def graded(values, fuzziness, hierarchy=UNEVEN):
    return grade(
        hierarchy,
        values,
        lambda name, own: triangles(10) if name == "sum" else around(BANDS, own, fuzziness),
    )


def test_worked_example():
    values = {
        "saline": np.array([[0, _, 10], [4, 10, 9], [5, 8, 0], [9, 9, 3]]),
        "blood": np.array([[_, _, 10], [_, 10, 2], [_, 10, 10], [_, 2, _]]),
        "drain": np.array([[_, _, 4], [_, 4, _], [_, _, _], [_, _, _]]),
    }
    tops = {"saline": 10, "blood": 10, "drain": 4, "Loss": 4, "Fluid": 20}
    hierarchy = Hierarchy(
        {"Fluid": None, "Loss": None, "saline": "Fluid", "blood": "Fluid", "drain": "Loss"},
        frozenset({"Fluid", "Loss"}),
    )
    concepts = grade(hierarchy, values, lambda name, _: triangles(tops[name]))
    thresholds = [Thresholds(0.4, 0.75, 0.75), Thresholds(0.4, 0.5, 0.75)]
    options = Options(epsilon=0.3, abnormal_only=False, max_length=None)
    levels = mine_levels(hierarchy, concepts, thresholds, options).levels

    def text(level, pattern):
        return " → ".join(
            ", ".join(sorted(f"{name}.{concepts[name].labels[label]}" for name, label in step))
            for step in sequence(level, pattern)
        )

    large, rules = {}, {}
    for level in levels:
        maximal = [level.maximal[row] for row in range(len(level.maximal))]
        for row, weight in enumerate(level.large.weights):
            pattern = level.large[row]
            patients = np.count_nonzero(level.database.memberships(pattern))
            large[text(level, pattern)] = level.number, pattern in maximal, patients, weight / 400
        for rule in level.rules.listed():
            rules[text(level, rule.antecedent), text(level, rule.consequent)] = rule.confidence
    assert large == {
        "Fluid.small": (1, False, 4, 0.7),
        "Fluid.middle": (1, False, 3, 0.7),
        "Fluid.large": (1, False, 3, 0.7),
        "Fluid.small → Fluid.large": (1, True, 3, 0.525),
        "Fluid.middle → Fluid.middle": (1, True, 3, 0.45),
        "saline.small": (2, True, 3, 0.6),
        "saline.middle": (2, False, 3, 0.6),
        "saline.large": (2, False, 4, 0.85),
        "blood.large": (2, False, 3, 0.75),
        "blood.large, saline.large": (2, True, 3, 0.65),
        "saline.middle → blood.large": (2, True, 2, 0.45),
        "saline.large → saline.large": (2, True, 2, 0.4),
    }
    assert rules == {("Fluid.small", "Fluid.large"): 0.75, ("saline.middle", "blood.large"): 0.75}
    assert [level.mined for level in levels] == [("Fluid",), ("saline", "blood")]
    assert levels[0].patients["Loss"] == 2


def twin_records(values, fuzziness):
    widths = {
        name: twin.half_widths(BANDS.cuts, own[~np.isnan(own)].tolist(), fuzziness)
        for name, own in values.items()
    }

    def grades_of(name, value):
        if name == "sum":
            return twin.label_grades(value, (2.5, 7.5), [twin.exact(2.5)] * 2, 1)
        return twin.label_grades(value, BANDS.cuts, widths[name], 1)

    def slot_of(patient, slot):
        readings = {name: own[patient, slot] for name, own in values.items()}
        measured = {name: value for name, value in readings.items() if not np.isnan(value)}
        return twin.slot_grades(measured, UNEVEN.parents, {"sum"}, grades_of, lambda _: 1)

    patients, slots = values["a"].shape
    return [[slot_of(patient, slot) for slot in range(slots)] for patient in range(patients)]


@pytest.mark.parametrize(
    "seed",
    [seed if seed % 20 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(60)],
)
def test_equals_the_twin(seed):
    """Few patients and round thresholds, so that many patterns and rules tie with one."""
    rng = random.Random(seed)
    patients = 140 if seed % 20 == 0 else rng.choice([4, 5, 10])
    values = random_values(seed, patients, rng.choice([1, 3, 3, 4]))
    fuzziness = rng.choice([0, 0.5, 1])
    options = Options(
        epsilon=rng.choice([0, 0.1, 0.3, 0.5]),
        abnormal_only=rng.random() < 0.5,
        max_length=rng.choice([1, 2, 3, None, None]),
    )
    thresholds = [
        Thresholds(
            rng.choice([0.3, 0.4, 0.5]),
            rng.choice([0.2, 0.5, 0.6, 0.8]),
            rng.choice([0, 0.5, 0.75]),
        )
        for _ in range(3)
    ]
    mined = mine_levels(UNEVEN, graded(values, fuzziness), thresholds, options)

    records = twin_records(values, fuzziness)
    kept = dict.fromkeys(["sum", *"abcd"], (0, 2) if options.abnormal_only else (0, 1, 2))
    kept |= dict.fromkeys(["top", "pair"], (1,) if options.abnormal_only else (0, 1))
    min_supports = [own.support for own in thresholds]
    concepts = twin.mined_concepts(records, UNEVEN.parents, kept, options.epsilon, min_supports)
    for level, names, own in zip(mined.levels, concepts, thresholds, strict=True):
        assert set(level.mined) == names
        items = [(name, label) for name in names for label in kept[name]]
        large = twin.large_sequences(
            records, items, options.epsilon, own.support, own.fuzzy_support, options.max_length
        )
        weights = {found: fuzzy * 100 * patients for found, (_, fuzzy) in large.items()}
        assert sequences(level, level.large) == weights
        assert set(sequences(level, level.maximal)) == twin.maximal(large)

        matched = patients_of(level.database.events, level.large)
        for row in range(len(level.large)):
            pattern = level.large[row]
            grades = [
                twin.membership(r, sequence(level, pattern), options.epsilon) for r in records
            ]
            assert level.database.memberships(pattern).tolist() == grades
            assert matched[row].tolist() == [bool(own) for own in grades]

        def line_of(names, level=level):
            return level.pairing.line(map(level.mined.index, names))

        expected = twin.strong_rules(records, large, options.epsilon, own, line_of)
        rules = level.rules.listed()
        assert len(rules) == len(expected)
        for rule in rules:
            figures = rule.fuzzy_support, rule.confidence, rule.lift, rule.reverse_support
            *wanted, repeats = expected[
                sequence(level, rule.antecedent), sequence(level, rule.consequent)
            ]
            assert figures == pytest.approx([float(figure) for figure in wanted])
            assert rule.repeats == repeats
        assert all((a.repeats, -a.lift) <= (b.repeats, -b.lift) for a, b in pairwise(rules))


@pytest.mark.parametrize(("seed", "threads"), [(0, 1), (1, 2), (2, 5)])
def test_without_fuzziness_the_variable_level_is_the_crisp_order_miner(seed, threads):
    values = random_values(seed, 300, 5)
    options = Options(abnormal_only=False, filtered=False, max_length=None)
    with Control(threads=threads).active():
        mined = mine_levels(UNEVEN, graded(values, 0), [Thresholds(0.05, 0.05)] * 3, options)
    level = mined.levels[-1]
    flags = [BANDS.apply(values[name]) == label for name, label in level.items]
    tree = crisp.search(EventDatabase.from_flags(flags, 300, 5), 0.05, crisp.Rules(kind="order"))
    assert len(level.maximal) > 500
    for own, other in (level.maximal, tree.base()), (level.large, tree.base(maximal=False)):
        assert sequences(level, own) == {s: 100 * n for s, n in sequences(level, other).items()}


@pytest.mark.parametrize("fuzziness", [0, 0.25, 0.5, 1])
def test_ramps_round_decimals_half_up(fuzziness):
    bands = Bands((7.25, 7.33, 7.49, 7.59), 2, "normal", "clinical")
    values = np.arange(72000, 76500, 2).reshape(-1, 1) / 10000
    widths = twin.half_widths(bands.cuts, values.ravel().tolist(), fuzziness)
    grades = around(bands, values, fuzziness).grades(values)[:, :, 0].T
    assert grades.tolist() == [twin.label_grades(v, bands.cuts, widths, 2) for v in values.ravel()]


def test_ramps_follow_the_cuts_of_a_phase():
    bands = Bands((10,), 0, "normal", "clinical", stretches=(PhaseCuts("early", 0, 1, (20,)),))
    values = np.array([[20, 20], [10, 10], [_, _]])
    assert around(bands, values, 1).grades(values)[1].tolist() == [[50, 100], [0, 50], [0, 0]]


def test_categories_and_a_lone_cut_on_constant_values_stay_crisp():
    codes = np.array([[0.0, 1, 0, 1]])
    flag = around(Bands.of_categories(("no", "yes"), 0), codes, 1)
    assert flag.grades(codes)[1].tolist() == [[0, 100, 0, 100]]
    same = np.full((1, 3), 2.0)
    assert around(Bands((2,), 0, "normal", "clinical"), same, 1).grades(same)[0].min() == 100


@pytest.mark.parametrize(
    "labels",
    [
        ("small", "large"),
        ("small", "middle", "large"),
        ("very small", "small", "middle", "large", "very large"),
    ],
)
def test_triangles_peak_evenly(labels):
    partition = triangles(12, len(labels))
    peaks = np.linspace(0, 12, len(labels)).reshape(-1, 1)
    assert tuple(map(partition.bands.name, range(len(labels)))) == labels
    assert (partition.grades(peaks)[:, :, 0] == 100 * np.eye(len(labels))).all()
    assert (partition.grades((peaks[:-1] + peaks[1:]) / 2).max(axis=0) == 50).all()


def test_the_usual_top_ignores_an_outlier_but_not_a_rare_amount():
    assert usual_top(np.array([*[10.0] * 99, 5000, _])) == 10
    assert usual_top(np.array([*[0.0] * 99, 300])) == 300


def test_refinements_are_the_large_patterns_that_lift_to_the_pattern():
    options = Options(abnormal_only=False, max_length=3)
    mined = mine_levels(
        UNEVEN, graded(random_values(3, 40, 3), 0.5), [Thresholds(0.15, 0.15)] * 3, options
    )

    def lifted(item, depth):
        name, label = item
        ancestor = twin.ancestry(UNEVEN.parents, name)[:depth][-1]
        return ancestor, int(label != 1) if ancestor in ("top", "pair") else label

    for upper, lower in (0, 1), (0, 2), (1, 2):
        upper, lower = mined.levels[upper], mined.levels[lower]
        general = [
            tuple({lifted(item, upper.number) for item in step} for step in own)
            for own in sequences(lower, lower.large)
        ]
        found = 0
        for row, own in enumerate(sequences(upper, upper.large)):
            rows = mined.refining(upper.large[row], upper, lower).tolist()
            assert rows == [number for number, other in enumerate(general) if other == own]
            found += len(rows)
        assert found > 20


def test_a_wide_parent_keeps_every_child():
    names = [f"v{number}" for number in range(25)]
    hierarchy = Hierarchy({"all": None} | dict.fromkeys(names, "all"))
    concepts = graded(random_values(0, 30, 2, names), 0.5, hierarchy)
    mined = mine_levels(hierarchy, concepts, [Thresholds(0.1, 0.1)] * 2, Options(max_length=1))
    level = mined.levels[1]
    assert {level.items[item][0] for item in level.large.items} == set(names)


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="do not lead to the top"):
        Hierarchy({"a": "b", "b": "a"})


def test_a_search_past_the_limit_names_a_threshold_that_fits():
    concepts = graded(random_values(0, 100, 5), 0.5)
    options = Options(max_length=None, limit=400)

    def mine(fuzzy_support):
        thresholds = [Thresholds(0.5, 0.01), Thresholds(fuzzy_support, 0.01), Thresholds(0.5, 0.01)]
        return mine_levels(UNEVEN, concepts, thresholds, options)

    with pytest.raises(LevelTooLarge) as caught:
        mine(0.01)
    assert caught.value.level == 2
    assert 0 < len(mine(caught.value.fits).levels[1].large) <= 400


def test_a_search_can_be_cancelled():
    control = Control()
    control.cancel()
    with control.active(), pytest.raises(Cancelled):
        mine_levels(
            UNEVEN, graded(random_values(0, 9, 3), 1), [Thresholds(0.2, 0.2)] * 3, Options()
        )
