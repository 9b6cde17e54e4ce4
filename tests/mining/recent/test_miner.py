import gc
import math
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from mining.control import Cancelled, Control
from mining.recent import _graph, chains, search
from mining.recent.assessable import Schedule
from mining.recent.intervals import Track, abstract, trend
from mining.recent.patterns import Step, distinct_findings, matches, occurrences, relations
from mining.recent.rules import Rules
from mining.recent.score import bayesian_score, log_factorials, log_odds, probability
from mining.recent.search import mine, scores
from tests.twins import recent as twin

BANDS = 3


def records_of(values):
    """From float[variable, record, slot]."""
    tracks = [Track.of_slots(one) for one in values]
    return abstract(tracks, [BANDS] * len(values), count=values.shape[1], now=values.shape[2] - 1)


def readings(row):
    return [(slot, value) for slot, value in enumerate(row.tolist()) if not math.isnan(value)]


def twin_records(values):
    return [
        twin.intervals({variable: readings(row) for variable, row in enumerate(record)})
        for record in values.swapaxes(0, 1)
    ]


def plain(pattern):
    return tuple(divmod(step.state, BANDS) for step in pattern), tuple(relations(pattern).values())


def random_case(seed, records=24):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 4), records, random.integers(1, 7)
    labels = random.integers(0, random.integers(2, 4), records)
    values = random.choice(BANDS, shape, p=[0.7, 0.2, 0.1]).astype(float)
    values[:2, labels == 1, -2:] = np.where(random.random((2, 1, 1)) < 0.7, 1, 0)
    values[random.random(shape) < 0.35] = np.nan
    rules = Rules(
        gap=int(random.integers(0, 4)),
        support=float(random.choice([0.1, 0.28, 0.5])),
        delta=float(random.choice([0.67, 0.75, 0.95])),
        max_states=int(random.choice([1, 2, 3, 3, 3, 4])),
    )
    return values, labels, rules


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0, 0), 1 / 3),
        ((7, 3, 0, 0), 4 / 9),
        ((3, 0, 0, 3), 69 / 74),
        ((8, 2, 2, 8), 0.965065610198),
        ((40, 60, 100, 300), 0.946536094200),
    ],
)
def test_check_values_of_the_score(counts, expected):
    assert bayesian_score(*counts) == pytest.approx(expected, abs=1e-11)


def test_log_odds_stay_exact_where_the_score_rounds_to_0_or_1():
    large = [(900, 10, 10, 900), (10, 900, 900, 10), (0, 700, 3, 0), (300, 900, 250, 900)]
    for counts in [*product(range(5), repeat=4), *large]:
        equal, higher, lower = twin.likelihoods(*counts)
        odds = higher / (equal + lower)
        expected = math.log(odds.numerator) - math.log(odds.denominator)
        assert log_odds(log_factorials(sum(counts)), *counts) == pytest.approx(expected, abs=1e-9)


def test_no_extension_passes_where_the_ideal_one_fails():
    for inside, outside in product(range(1, 30), range(30)):
        table, best = log_factorials(60), -math.inf
        for a in range(1, inside + 1):
            odds = [log_odds(table, a, b, inside - a, outside - b) for b in range(outside + 1)]
            best = max(best, *odds)
            assert best < math.log(2) or odds[0] >= best - 1e-12


def test_worked_example():
    written = [
        "A1 0 0, A0 2 2, A1 5 6, B1 8 10",
        "A0 0 1, A1 4 5, B1 7 10",
        "B0 0 2, A1 6 9, B1 9 10",
        "A1 0 1, B0 6 10",
        "B1 0 1, A0 4 10, B0 4 10",
        "A0 2 8, B0 2 8, A1 10 10",
    ]
    values = np.full((2, 6, 11), np.nan)
    for record, text in enumerate(written):
        for (letter, band), start, end in map(str.split, text.split(", ")):
            values["AB".index(letter), record, [int(start), int(end)]] = int(band)
    records, labels = records_of(values), np.array([1, 1, 1, 0, 0, 0])
    rules = Rules(gap=3, support=2 / 3, lossless=False)
    found = mine(records, labels, rules, keep_all=True).findings

    def text(finding):
        states, pairs = plain(finding.pattern)
        return " ".join([*(f"{'AB'[variable]}{band}" for variable, band in states), *pairs])

    died = {text(one): one.counts[0] for one in found if one.label == 1}
    survived = {text(one): one.counts[0][::-1] for one in found if one.label == 0}
    assert died == {
        "A1": (3, 2),
        "B1": (3, 0),
        "A0 A1 b": (2, 1),
        "A1 B1 b": (2, 0),
        "A0 A1 B1 b b b": (2, 0),
    }
    assert survived == {
        "A0": (0, 2),
        "A1": (3, 2),
        "B0": (0, 3),
        "A0 B0 c": (0, 2),
        "B0 A0 c": (0, 2),
    }
    assert mine(records, labels, rules).findings == []
    kept = distinct_findings(records, found, 3)
    assert [text(one) for row, one in enumerate(found) if row not in kept] == ["B0 A0 c"]


@pytest.mark.parametrize("seed", range(40))
def test_equals_the_twin(seed):
    values, labels, rules = random_case(seed)
    rules = replace(rules, lossless=False, lossy=seed % 4 == 0)
    records = records_of(values)
    expected = twin.frequent(
        twin_records(values),
        labels.tolist(),
        now=records.now,
        gap=rules.gap,
        support=rules.support,
        max_states=rules.max_states,
        lossy=rules.lossy,
    )
    everything = mine(records, labels, rules, keep_all=True).findings
    assert {(plain(one.pattern), one.label): one.counts[0] for one in everything} == {
        key: value[:2] for key, value in expected.items()
    }
    delta = Fraction(str(rules.delta))
    minimal = {key: float(min(odds)) for key, (*_, odds) in expected.items() if min(odds) >= delta}
    mined = mine(records, labels, rules)
    assert {
        (plain(one.pattern), one.label): probability(one.log_odds) for one in mined.findings
    } == pytest.approx(minimal)
    assert mined.frequent == len(expected)
    assert mined.spurious == sum(odds[-1] >= delta > min(odds) for *_, odds in expected.values())

    held = [
        twin.shown(one, records.now, rules.gap, rules.max_states) for one in twin_records(values)
    ]
    patterns = [one.pattern for one in everything]
    assert matches(records, patterns, rules.gap).tolist() == [
        [key in record for record in held] for key in map(plain, patterns)
    ]


def test_lossless_pruning_saves_work_and_changes_nothing():
    saved = found = 0
    for seed in range(60):
        values, labels, rules = random_case(seed, records=60)
        pruned = mine(records_of(values), labels, rules)
        whole = mine(records_of(values), labels, replace(rules, lossless=False))
        assert pruned.findings == whole.findings
        saved += whole.frequent - pruned.frequent
        found += sum(len(one.pattern) > 1 for one in whole.findings)
    assert saved > 100
    assert found > 100


@pytest.mark.parametrize("seed", range(8))
def test_order_of_variables_and_records_and_threads_change_nothing(seed):
    values, labels, rules = random_case(seed, records=1100)
    order = np.random.default_rng(seed).permutation(len(labels))
    with Control(threads=1).active():
        first = mine(records_of(values), labels, rules).findings
    with Control(threads=3).active():
        second = mine(records_of(values[::-1, order]), labels[order], rules).findings

    def renamed(pattern):
        states, pairs = plain(pattern)
        return tuple((len(values) - 1 - variable, band) for variable, band in states), pairs

    assert first
    assert {(plain(one.pattern), *one[1:]) for one in first} == {
        (renamed(one.pattern), *one[1:]) for one in second
    }
    flags = matches(records_of(values), [one.pattern for one in first], rules.gap)
    assert flags.sum(axis=1).tolist() == [sum(one.counts[0]) for one in first]


@pytest.mark.parametrize("seed", range(8))
def test_one_search_for_many_labellings_equals_a_search_for_each(seed):
    values, labels, rules = random_case(seed, records=80)
    rules, records = replace(rules, lossy=seed % 2 == 0), records_of(values)
    random = np.random.default_rng(seed)
    labellings = np.array([labels, *(random.permutation(labels) for _ in range(60))])
    for labelling, together in zip(labellings, scores(records, labellings, rules), strict=True):
        alone = [
            (len(one.pattern), one.log_odds) for one in mine(records, labelling, rules).findings
        ]
        assert list(zip(*together, strict=True)) == sorted(alone)


@pytest.mark.parametrize("records", [17, 1024, 1025, 2600])
def test_the_counts_are_those_of_the_matches_across_blocks_and_words_of_targets(records):
    values, labels, _ = random_case(3, records)
    intervals, rules = records_of(values), Rules(support=0.02, delta=0.67)
    found = mine(intervals, labels, rules, keep_all=True).findings
    shown = matches(intervals, [one.pattern for one in found], rules.gap)
    for one, own in zip(found, shown, strict=True):
        inside = labels == one.label
        assert one.counts[0] == ((own & inside).sum(), (own & ~inside).sum())
    last = scores(intervals, np.array([labels[::-1]] * 70 + [labels]), rules)[-1]
    assert sorted(last.log_odds) == sorted(mine(intervals, labels, rules).scores.log_odds) != []


def frequent_patterns(seed, gap):
    values = np.random.default_rng(seed).integers(0, BANDS, (2, 30, 5)).astype(float)
    rules = Rules(gap=gap, support=0.01, lossless=False)
    found = mine(records_of(values), np.zeros(30, int), rules, keep_all=True).findings
    return values, [one.pattern for one in found]


def test_an_occurrence_is_made_of_the_records_own_intervals_and_shows_the_pattern():
    values, patterns = frequent_patterns(0, gap=1)
    records, written = records_of(values), twin_records(values)
    for pattern, flags in zip(patterns[::9], matches(records, patterns[::9], 1), strict=True):
        times = occurrences(records, pattern, 1)
        assert ((times >= 0).all(axis=(1, 2)) == flags).all()
        for record in np.flatnonzero(flags):
            own = [(*s, *t) for s, t in zip(plain(pattern)[0], times[record], strict=True)]
            assert set(own) <= set(written[record])
            assert plain(pattern) in twin.shown(own, records.now, 1, 3)


@pytest.mark.parametrize("gap", [0, 1, 2])
def test_assessable_means_that_some_values_at_the_measured_times_would_match(gap):
    _, patterns = frequent_patterns(gap, gap)
    random = np.random.default_rng(gap)
    values = np.full((12, 10), np.nan)
    for record in values:
        record[random.choice(10, random.integers(0, 7), replace=False)] = 0
    values = values.reshape(12, 2, 5).swapaxes(0, 1)
    possible = [
        twin.possible([[time for time, _ in readings(row)] for row in record], BANDS, 4, gap, 3)
        for record in values.swapaxes(0, 1)
    ]
    schedule = Schedule.of([Track.of_slots(one) for one in values], [BANDS, BANDS], 12)
    for pattern in patterns:
        expected = [plain(pattern) in record for record in possible]
        assert schedule.assessable(pattern, gap).tolist() == expected


def test_trends_equal_the_twin():
    random = np.random.default_rng(0)
    values = random.integers(0, 4, (30, 8)).astype(float)
    values[random.random(values.shape) < 0.5] = np.nan
    assert list(zip(*trend(Track.of_slots(values), 8), strict=True)) == [
        (record, *change)
        for record, row in enumerate(values)
        for change in twin.trend(readings(row), 8)
    ]


def test_records_without_intervals_give_nothing():
    for records in records_of(np.full((2, 4, 3), np.nan)), abstract([], [], count=4, now=2):
        assert mine(records, np.array([0, 1, 0, 1]), Rules()).findings == []
        assert matches(records, [], 2).shape == (0, 4)


def test_unknown_labels_and_lax_rules_are_refused():
    with pytest.raises(ValueError, match="every record a class"):
        mine(records_of(np.zeros((1, 3, 2))), np.array([0, 1, -1]), Rules())
    with pytest.raises(ValueError, match="at least 2/3"):
        Rules(delta=0.6)


@pytest.mark.parametrize(
    "limit",
    [
        (search, "MAX_FINDINGS"),
        (chains, "MAX_CHAINS"),
        (_graph, "MAX_BYTES"),
        (_graph, "MAX_PAIRS"),
    ],
)
def test_stops_at_its_limits(monkeypatch, limit):
    values, labels, _ = random_case(0, records=300)
    monkeypatch.setattr(*limit, 1)
    with pytest.raises(chains.RecentSearchTooLarge):
        mine(records_of(values), labels, Rules())


@pytest.mark.parametrize("max_states", [4, 5])
def test_the_limit_is_exact_though_shorter_patterns_are_counted_first(monkeypatch, max_states):
    values = np.random.default_rng(0).integers(0, BANDS, (6, 600, 3)) * 1.0
    records, labels = records_of(values), (values.sum(axis=(0, 2)) > 18) * 1
    rules = Rules(support=0.02, delta=0.67, max_states=max_states)
    whole = mine(records, labels, rules)
    monkeypatch.setattr(search, "MAX_FINDINGS", len(whole.findings))
    assert mine(records, labels, rules) == whole
    monkeypatch.setattr(search, "MAX_FINDINGS", len(whole.findings) - 1)
    with pytest.raises(chains.RecentSearchTooLarge):
        mine(records, labels, rules)

    lengths, follow, shorter = [], search.follow, max_states - 2
    monkeypatch.setattr(
        search, "follow", lambda *a: lengths.append(a[1].chains.shape[1] + 1) or follow(*a)
    )
    monkeypatch.setattr(search, "MAX_FINDINGS", (whole.scores.lengths <= shorter).sum() - 1)
    with pytest.raises(chains.RecentSearchTooLarge):
        mine(records, labels, rules)
    assert max(lengths) == shorter


def test_can_be_cancelled():
    values, labels, rules = random_case(0)
    with Control().active() as control, pytest.raises(Cancelled):
        control.cancel()
        mine(records_of(values), labels, rules)


@pytest.mark.parametrize("gap", [0, 2, 9])
def test_matches_equal_the_twin_across_words_of_states_and_blocks_of_records(gap):
    random = np.random.default_rng(gap)
    few = random.choice(BANDS, (30, 8, 9)).astype(float)
    few[random.random(few.shape) < 0.2] = np.nan
    for record in range(8):  # each has two variables, one early and one late in the numbering
        few[np.setdiff1d(range(30), [record % 2, 29 - record % 3]), record] = np.nan
    shown = [twin.shown(record, 8, gap, 4) for record in twin_records(few)]
    rules = Rules(gap=gap, support=0.01, max_states=4, lossless=False)
    found = mine(records_of(few), np.zeros(8, int), rules, keep_all=True).findings
    patterns = [finding.pattern for finding in found]
    assert {plain(pattern) for pattern in patterns} == set().union(*shown) - {((), ())}
    patterns += [(Step(state),) for state in range(30 * BANDS)]  # so that all states are numbered
    copies = random.integers(8, size=1100)
    expected = np.array([[plain(pattern) in own for own in shown] for pattern in patterns])
    assert (matches(records_of(few[:, copies]), patterns, gap) == expected[:, copies]).all()


def test_a_search_frees_its_graph_without_the_cycle_collector():
    values, labels, rules = random_case(0)
    mine(records_of(values), labels, rules)  # compiling leaves cycles of its own
    gc.collect()
    gc.disable()
    before = sum(type(own) is _graph.Graph for own in gc.get_objects())
    try:
        with Control(threads=1).active():
            mine(records_of(values), labels, rules)
        assert sum(type(own) is _graph.Graph for own in gc.get_objects()) <= before
    finally:
        gc.enable()
