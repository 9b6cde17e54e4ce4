import pickle
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Series, Trait, Variable
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.base_auroc import base_auroc
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.outcome_patterns.analysis.confirmation import confirmation
from icu_patterns.features.outcome_patterns.analysis.contrast import contrast
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import length_notices, training_data
from icu_patterns.features.outcome_patterns.analysis.validation import (
    LAST_VALUES,
    PATTERNS,
    validation,
)
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.study.banding import Recipe
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from mining.control import Control
from tests.features.outcome_patterns.cohorts import asked, cohort_of, noise, planted, texts

ENTROPY = Banding(method="entropy")


def auroc_of(study, settings, *base):
    spec = comparison_spec(study, settings.changed("comparison", supports=base[-1:]))
    return base_auroc(study, spec, *base)


@pytest.mark.parametrize(
    "chosen", [{}, {"raw_readings": True}, {"trends": True}, {"abnormal_only": True}]
)
def test_a_planted_pattern_is_confirmed_and_predicts(chosen):
    values, died = planted()
    study, spec = asked(cohort_of(values, died), prediction=Prediction(**chosen))
    found = outcome_patterns(study, spec)
    index = texts(found).index(("A high", 1))
    ill = values["a"][:, -1] > 1
    assert (found.rate(index).events, found.rate(index).patients) == ((ill & died).sum(), ill.sum())
    assert found.single_rates(index) == [found.rate(index)]
    assert found.rate(index, dropped=1).share == died.mean()
    assert (found.matches(index, True).groups.shown == ill).all()
    assert confirmation(study, spec).confirmed[index]
    assert contrast(study, spec).holds[index]
    assert validation(study, spec).auroc > 0.85
    assert any("normal" in text for text, _ in texts(found)) != bool(chosen.get("abnormal_only"))


@pytest.mark.parametrize("banding", [Banding(), ENTROPY])
def test_noise_gives_patterns_but_none_is_confirmed_and_none_predicts(banding):
    study, spec = asked(cohort_of(*noise(300, names="abcdef")), banding=banding)
    assert len(outcome_patterns(study, spec)) > 0
    assert not confirmation(study, spec).confirmed.any()
    model = validation(study, spec).models[PATTERNS]
    assert model.low < 0.5 < model.high


def test_cuts_are_learnt_again_in_every_shuffle_and_from_the_training_part_only(monkeypatch):
    seen, learn = [], Recipe.learn

    def spy(recipe, values, outcome, order):
        seen.append(outcome.tobytes())
        return learn(recipe, values, outcome, order)

    monkeypatch.setattr(Recipe, "learn", spy)
    study, spec = asked(cohort_of(*noise(100, names="a")), banding=ENTROPY)
    confirmation(study, spec)
    assert len(set(seen)) == 100
    seen.clear()
    validation(study, spec)
    auroc_of(study, Settings(), ENTROPY, 0.5)
    assert [len(labels) for labels in seen] == [80] * 10


def test_repeated_stays_of_one_person_neither_confirm_nor_predict():
    values, died = noise(80, names="abcd")
    values, died = {n: np.tile(v, (5, 1)) for n, v in values.items()}, np.tile(died, 5)
    as_strangers = asked(cohort_of(values, died))
    assert confirmation(*as_strangers).confirmed.any()
    assert validation(*as_strangers).auroc > 0.9
    as_people = asked(cohort_of(values, died, person=np.tile(np.arange(80), 5)))
    assert not confirmation(*as_people).confirmed.any()
    assert validation(*as_people).auroc < 0.65


def test_early_deaths_do_not_make_a_late_pattern_look_protective():
    values, died = noise(500, names="ab")
    values["a"][:, :8], values["a"][:, 8:] = 0, np.where(np.arange(500) % 2, 2, 0)[:, None]
    died[:150] = True
    for column in values.values():
        column[:150, 4:] = np.nan
    naive = asked(cohort_of(values, died))
    assert confirmation(*naive).confirmed[texts(outcome_patterns(*naive)).index(("A high", 0))]
    fair = asked(cohort_of(values, died, complete=False))
    assert outcome_patterns(*fair).outcomes.left_early == (150, 150)
    assert ("A high", 0) not in texts(outcome_patterns(*fair))
    assert not confirmation(*fair).confirmed.any()


def test_normal_does_not_look_harmful_where_only_the_sick_are_measured():
    values, _ = noise(600, names="ab")
    sick, low = np.arange(600) < 200, np.arange(600) < 60
    died = np.arange(600) % 10 < np.select([low, sick], [8, 4], 1)
    values["a"][:] = np.select([low, sick], [-2, 0], np.nan)[:, None]
    study, spec = asked(cohort_of(values, died))
    found, checked = outcome_patterns(study, spec), contrast(study, spec)
    normal = texts(found).index(("A normal", 1))
    assert (found.rate(normal).share, checked.without(normal).share) == (0.4, 0.8)
    assert not checked.holds[normal]
    assert checked.holds[texts(found).index(("A low", 1))]


def test_a_missing_outcome_is_not_survival():
    values, died = planted()
    codes = np.where(np.arange(300) < 100, -1, died)
    with_unknown = asked(cohort_of(values, codes))
    without = asked(cohort_of({name: one[100:] for name, one in values.items()}, died[100:]))
    assert outcome_patterns(*with_unknown).findings == outcome_patterns(*without).findings
    for index in range(len(outcome_patterns(*without))):
        assert contrast(*with_unknown).without(index) == contrast(*without).without(index)
    assert validation(*with_unknown).auroc == validation(*without).auroc


def test_every_class_of_three_gets_its_patterns():
    values, _ = noise(300)
    codes = np.arange(300) % 3
    values["a"][:, -4:] = 2 * (codes[:, None] - 1)
    found = outcome_patterns(*asked(cohort_of(values, codes, ("home", "died", "ward"))))
    assert set(texts(found)[:3]) == {("A low", 0), ("A normal", 1), ("A high", 2)}
    assert [found.rate(index).share for index in range(3)] == [1, 1, 1]


def test_no_outcome_one_class_and_a_handful_of_deaths_are_explained():
    values, _ = noise(60)
    with pytest.raises(InputError, match=r"have no outcome.*work without one"):
        outcome_patterns(*asked(cohort_of(values, np.zeros(60), outcomes=())))
    with pytest.raises(
        InputError, match=r"only the value “survived” in the 50 .*10 patients with no"
    ):
        outcome_patterns(*asked(cohort_of(values, -1 * (np.arange(60) < 10))))
    handful = asked(cohort_of(values, np.arange(60) < 3))
    assert not confirmation(*handful).confirmed.any()
    assert validation(*handful).auroc is None
    assert "3 patients with the outcome “died” and 57 without" in validation(*handful).notices[0]


def test_results_do_not_depend_on_threads_and_problems_travel_without_ids():
    results = []
    for threads in 1, 3:
        study, spec = asked(cohort_of(*planted(), prefix="secret"), banding=ENTROPY)
        with Control(threads=threads).active():
            flags = confirmation(study, spec).confirmed.tolist()
            results.append((flags, validation(study, spec).auroc))
    assert results[0] == results[1]
    assert b"secret" not in pickle.dumps(training_data(study, spec))


def test_raw_readings_prefer_the_line_and_take_one_value_per_moment():
    cohort = cohort_of(*noise(2, names="a"))
    hours, value = np.array([1, 1, 2, 5, 49.0]), np.array([1, 2, 9, 7, 3.0])
    cuff = np.array([False, False, True, True, False])
    series = Series(cohort.series["a"].variable, np.zeros(5, np.int32), hours, value, cuff)
    cohort = replace(cohort_of({}, [0, 1]), series={"a": series})
    raw = asked(cohort, scope=Scope(slot_hours=4), prediction=Prediction(raw_readings=True))
    (track,) = training_data(*raw).stays.tracks
    assert (track.time.tolist(), track.value.tolist()) == ([3600, 18000], [1.5, 7])


def test_a_second_cohort_is_measured_beside_its_own_severity_score():
    study, spec = asked(cohort_of(*planted()))
    values, died = planted(200, seed=5)
    score = np.where(np.arange(200) < 20, np.nan, died)
    traits = {"saps": Trait("saps", "SAPS", score, severity_score=True)}
    second = cohort_of({"c": values["c"], "a": values["a"]}, died, traits=traits)
    result = validation(study, spec, StudyData(second))
    assert list(result.models) == [PATTERNS, LAST_VALUES, "SAPS"]
    assert result.auroc > 0.85
    assert [model.patients for model in result.models.values()] == [200, 200, 180]
    assert "lacks B" in result.notices[0]
    flipped = validation(study, spec, StudyData(cohort_of(values, ~died)))
    assert flipped.auroc < 0.15


def test_a_second_cohort_loses_the_patients_of_the_first():
    values, died = planted(400)
    study, spec = asked(cohort_of({n: one[:300] for n, one in values.items()}, died[:300]))
    result = validation(study, spec, StudyData(cohort_of(values, died)))
    assert result.models[PATTERNS].patients == 100
    assert "300 patients also in the first cohort" in result.notices[0]
    with pytest.raises(InputError, match="same patients"):
        validation(study, spec, StudyData(study.cohort))


def test_a_second_cohort_is_matched_by_category_names_and_refused_in_other_units():
    def with_rhythm(seed, categories):
        _, died = noise(200, seed)
        codes = np.where(died, categories.index("AF"), categories.index("sinus"))
        cohort = cohort_of({"a": np.tile(codes[:, None], 12) * 1.0}, died, prefix=str(seed))
        variable = Variable("a", "Rhythm", kind="category", categories=categories)
        return replace(cohort, series={"a": replace(cohort.series["a"], variable=variable)})

    study, spec = asked(with_rhythm(0, ("AF", "sinus")))
    assert validation(study, spec, StudyData(with_rhythm(1, ("sinus", "paced", "AF")))).auroc == 1
    with pytest.raises(InputError, match="in categories in the first cohort, but in u in"):
        validation(study, spec, StudyData(cohort_of(*noise(100))))
    with pytest.raises(InputError, match="none of the variables"):
        validation(study, spec, StudyData(cohort_of(*noise(100, names="z"))))


def test_a_crisp_base_predicts_only_where_there_is_a_link():
    settings = Settings(search=Search(kind="anchored")).changed("comparison", abnormal_only=True)
    linked = auroc_of(StudyData(cohort_of(*planted())), settings, Banding(), 0.1)
    unlinked = auroc_of(StudyData(cohort_of(*noise(300))), settings, ENTROPY, 0.1)
    assert linked.auroc > 0.85
    assert unlinked.low < 0.5 < unlinked.high
    with pytest.raises(InputError, match="at least 10"):
        auroc_of(StudyData(cohort_of(*noise(15))), settings, Banding(), 0.1)


@pytest.mark.parametrize(("variables", "expected"), [(60, 3), (61, 2), (200, 2), (201, 1)])
def test_the_default_length_falls_as_patients_have_more_variables(variables, expected):
    cohort = cohort_of(*noise(20, names=[f"v{number}" for number in range(variables)]))
    assert training_data(*asked(cohort)).rules.max_states == expected
    notices = length_notices(*asked(cohort))
    assert [f"at most {expected} state" in own for own in notices] == [True] * (expected < 3)
    chosen = asked(cohort, prediction=Prediction(max_states=3))
    assert (training_data(*chosen).rules.max_states, length_notices(*chosen)) == (3, [])


def test_variables_that_few_patients_have_do_not_shorten_the_patterns():
    values, died = noise(20, names=[f"v{number}" for number in range(100)])
    for number, column in enumerate(values.values()):
        column[number % 2 :: 2] = np.nan
    assert training_data(*asked(cohort_of(values, died))).rules.max_states == 3
