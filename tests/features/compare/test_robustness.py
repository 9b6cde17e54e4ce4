import math
from dataclasses import replace

import numpy as np
import pytest

from evaluation.resampling import resample, spreads
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import by_rank, compare, leaders
from icu_patterns.features.compare.analysis.robustness import (
    across_supports,
    aurocs,
    bootstrap,
    omissions,
)
from icu_patterns.features.compare.analysis.spec import (
    MAX_FREQUENT,
    PAPER_SUPPORTS,
    comparison_data,
    comparison_notices,
    comparison_spec,
)
from icu_patterns.features.compare.presentation import ranking, ranking_checks
from icu_patterns.features.compare.presentation.evidence_plane import (
    evidence_plane,
    q_against_support,
)
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope, Settings
from mining.control import Control
from mining.crisp.search import frequent_counts
from mining.events import encode
from tests.cli.running import run, run_json
from tests.making import study_of

SETTINGS = Settings(scope=Scope(slot_hours=24, window_hours=72, variables=("a", "b", "c")))


def random_stays(patients):
    random = np.random.default_rng(1)
    stays = [
        [(name, 24 * day + 1, random.normal()) for name in "abc" for day in range(3)]
        for _ in range(patients)
    ]
    return stays, random.integers(2, size=patients)


def contest_on(study, settings=SETTINGS):
    spec = comparison_spec(study, settings)
    return spec, compare(study, spec)


def test_the_bootstrap_equals_comparing_resampled_cohorts_from_scratch():
    stays, died = random_stays(40)
    people = np.arange(40, dtype=np.int32) // 2
    study = study_of(stays, died, person=people)
    spec, bases = contest_on(study)
    afresh = []
    for number in range(6):
        rows = resample(people, SETTINGS.seed, number)
        _, own = contest_on(study_of([stays[row] for row in rows], died[rows]))
        afresh.append([base.evidence for base in own])
    sure = bootstrap(study, spec, 6)
    assert repr([sure.of(base) for base in bases]) == repr(spreads(afresh))
    assert sum(sure.of(base).wins for base in bases) == pytest.approx(1)


def test_the_bootstrap_does_not_depend_on_the_threads():
    results = []
    for threads in (1, 3):
        study = study_of(*random_stays(30))
        with Control(threads=threads).active():
            results.append(repr(bootstrap(study, contest_on(study)[0], 8)))
    assert results[0] == results[1]


def test_bases_that_are_too_large_or_too_small_are_explained_and_never_win():
    study = study_of(*random_stays(40))
    settings = SETTINGS.changed("comparison", methods=("mean-sd",), supports=(0.05, 0.4, 0.5, 1))
    spec, bases = contest_on(study, settings.changed("search", max_patterns=500))
    sure = bootstrap(study, spec, 10)
    large, *_, small = bases
    assert (sure.of(large).unranked, sure.of(large).wins, sure.of(small).wins) == (10, 0, 0)
    assert math.isnan(sure.of(large).Q[0])
    assert "Mean ± SD at 5% in 10" in ranking.resampling_notes(bases, sure)[-1]
    too_large, too_small = ranking.unranked_notes(bases)
    assert "more than 500 frequent patterns" in too_large
    assert too_small.startswith("Not ranked: Mean ± SD at 100%")
    assert evidence_plane(bases, sure=sure, published=True).to_json()


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [(0.95, "and clearly so: it wins 95% of"), (0.9495, "too close to call: it wins 94.9% of")],
)
def test_a_lead_is_clear_only_from_95_per_cent_of_wins(wins, verdict):
    study = study_of(*random_stays(30))
    spec, bases = contest_on(study, SETTINGS.changed("comparison", methods=("mean-sd",)))
    sure = bootstrap(study, spec, 2)
    sure = replace(sure, spreads={key: replace(s, wins=wins) for key, s in sure.spreads.items()})
    assert verdict in ranking.ranking_finding(bases, sure)


def test_a_resample_with_one_outcome_value_is_survived():
    stays, _ = random_stays(30)
    study = study_of(stays, [1] + [0] * 29)
    assert any(0 not in resample(np.arange(30), 0, number) for number in range(10))
    spec, bases = contest_on(study)
    sure = bootstrap(study, spec, 10)
    assert sum(sure.of(base).wins for base in bases) == pytest.approx(1)


def test_dropping_a_variable_equals_not_choosing_it():
    study = study_of(*random_stays(40))
    spec, bases = contest_on(study)
    found = omissions(study, spec)
    for omission in found:
        others = tuple(name for name in "abc" if name != omission.variable)
        _, own = contest_on(study, SETTINGS.changed("scope", variables=others))
        assert omission.ranks == tuple(base.rank for base in own)
        assert repr(omission.evidence) == repr(tuple(base.evidence for base in own))
    assert ranking.base_name(leaders(bases)[0]) in ranking_checks.omissions_finding(bases, found)
    with pytest.raises(InputError, match="Only one variable"):
        omissions(study, contest_on(study, SETTINGS.changed("scope", variables=("a",)))[0])


def test_the_curves_pass_through_the_compared_bases_and_points_name_their_base():
    study = study_of(*random_stays(40))
    spec, bases = contest_on(study)
    curves = across_supports(study, spec)
    assert {(b.key, b.evidence.Q) for b in bases} <= {(b.key, b.evidence.Q) for b in curves}
    for trace in q_against_support(curves).data:
        assert list(trace.y) == [curves[place].evidence.Q for place in trace.customdata]
    drawn = [trace for trace in evidence_plane(bases).data if trace.customdata]
    assert len(drawn) == 3
    for trace in drawn:
        assert list(trace.x) == [bases[place].evidence.E for place in trace.customdata]


def test_each_base_with_patterns_gets_an_auroc_beside_its_q():
    study = StudyData(demo_cohort())
    settings = Settings().changed("comparison", methods=("clinical",), supports=(0.5, 1))
    _, bases = contest_on(study, settings)
    found = aurocs(study, comparison_spec(study, settings))
    assert set(found) == {base.key for base in bases if base.evidence.patterns}
    first = ranking_checks.auroc_rows(bases, found)[0]
    assert first["AUROC (95% interval)"].startswith(f"{found[by_rank(bases)[0].key].auroc:.2f}")


def test_the_command_gives_intervals_and_wins_only_when_asked():
    command = "compare", "demo", "--support", "50%"
    assert "wins" not in run_json(*command)["bases"][0]
    result = run_json(*command, "--resamples", 20)
    assert result["resamples"] == 20
    assert sum(base["wins"] for base in result["bases"]) == pytest.approx(1)
    assert all(base["Q_low"] < base["Q_high"] for base in result["bases"])
    assert "of 20 resamples" in run(*command, "--resamples", 20)[1]
    assert run(*command, "--resamples", 3)[0] == 2


def test_the_default_supports_rise_only_until_no_discretization_has_too_many_patterns():
    assert comparison_spec(StudyData(demo_cohort()), Settings()).supports == PAPER_SUPPORTS
    random, names = np.random.default_rng(0), tuple("abcdef")
    stays = [
        [(name, 24 * day + 1, random.normal()) for name in names for day in range(8)]
        for _ in range(30)
    ]
    study = study_of(stays, np.arange(30) % 2)
    settings = Settings(scope=Scope(slot_hours=24, window_hours=192, variables=names))
    spec = comparison_spec(study, settings)
    data, rules = comparison_data(study, spec), replace(spec.rules, limit=MAX_FREQUENT)
    databases = (encode(data.values, data.bands(at))[0] for at in range(len(spec.bandings)))
    lowest = max(min(dict(frequent_counts(database, rules))) for database in databases)
    assert PAPER_SUPPORTS[0] < lowest <= spec.supports[0] < lowest + 0.09
    assert all(base.profile.evidence for base in compare(study, spec))
    assert any("too many patterns" in own for own in comparison_notices(study, settings))
    roomy = settings.changed("search", max_patterns=30 * MAX_FREQUENT)
    assert comparison_spec(study, roomy).supports[0] < spec.supports[0]
    chosen = settings.changed("comparison", supports=PAPER_SUPPORTS)
    assert comparison_spec(study, chosen).supports == PAPER_SUPPORTS
    assert not any("too many patterns" in own for own in comparison_notices(study, chosen))
