from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Trait, Variable
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.validation import second_stays
from icu_patterns.study.cache import StudyData
from icu_patterns.study.validation.overlap import seen_before
from icu_patterns.study.validation.second_cohort import second_cohort
from tests.features.outcome_patterns.cohorts import asked, cohort_of, noise


def second_of(first, second):
    study, spec = asked(first)
    return second_cohort(StudyData(second), study, spec.scope)


def counted(second):
    return second.table.patients[second.outcomes.counted].tolist()


def as_variable(cohort, **fields):
    return replace(
        cohort, series={"a": replace(cohort.series["a"], variable=Variable("a", "A", **fields))}
    )


def test_stays_exported_again_under_new_ids_are_no_test():
    values, died = noise(100)
    values = {name: column.round(2) for name, column in values.items()}
    first = cohort_of({name: column[:60] for name, column in values.items()}, died[:60])
    again = {name: column[::-1].astype(np.float32).astype(float) for name, column in values.items()}
    again["c"] += 0.1
    second = second_of(first, cohort_of(again, died[::-1], prefix="new"))
    assert counted(second) == list(range(40))


@pytest.mark.parametrize(
    ("variables", "slots", "rare"), [(1, 4, 0.5), (40, 12, 0.01), (3, 12, 0.5)]
)
def test_strangers_with_coarse_values_are_kept(variables, slots, rare):
    values = (np.random.default_rng(0).random((variables, 2, 2000, slots)) < rare) * 1.0
    assert not seen_before(list(map(tuple, values)), np.full(2000, -1)).any()


def test_an_id_that_recurs_with_other_categories_is_another_patient():
    codes, died = np.random.default_rng(0).integers(0, 2, (2, 40, 12)) * 1.0, np.arange(40) % 2
    codes[1, :5] = 1 - codes[0, :5]
    first, second = (
        as_variable(cohort_of({"a": own}, died), kind="category", categories=names)
        for own, names in zip(codes, [("AF", "sinus"), ("sinus", "AF")], strict=True)
    )
    assert counted(second_of(first, second)) == list(range(5, 40))


def test_numbers_that_are_only_0_and_1_in_the_second_cohort_stay_numbers():
    values, died = noise(40, names="a")
    flags = (values["a"] > 0) * 1.0
    second = as_variable(cohort_of({"a": flags}, died), kind="flag", categories=("no", "yes"))
    aligned = second_of(as_variable(cohort_of(values, died)), second)
    (track,) = second_stays(StudyData(second), aligned, raw=False).tracks
    assert track.value.tolist() == flags.ravel().tolist()


def test_a_trait_has_the_first_cohorts_codes_and_unit():
    sex = Trait("sex", "sex", np.arange(60) % 3 * 1.0, categories=("male", "other", "female"))
    traits = {"sex": sex, "height": Trait("height", "height", np.full(60, 70.0), "in")}
    second = second_of(cohort_of(*noise(60)), cohort_of(*noise(60, seed=1), traits=traits))
    codes = second.trait(replace(sex, categories=("female", "male")))
    np.testing.assert_array_equal(codes[:3], [1, np.nan, 0])
    assert second.trait(replace(traits["height"], unit="cm")) is None
    assert second.trait(replace(sex, name="ward")) is None


def test_another_bad_outcome_is_refused_or_named():
    first = cohort_of(noise(60)[0], np.arange(60) % 3, ("home", "died", "ward"))
    with pytest.raises(InputError, match="“died” in the first cohort, but “ward” in the second"):
        second_of(first, cohort_of(*noise(60, seed=1), ("home", "ward")))
    (notice,) = second_of(first, cohort_of(*noise(60, seed=1), ("alive", "dead"))).notices
    assert "“dead” in death stands for “died”" in notice
