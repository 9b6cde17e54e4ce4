from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.features.outcome_patterns.analysis.overlap import seen_before
from icu_patterns.features.outcome_patterns.analysis.second_cohort import second_cohort
from icu_patterns.study.cache import StudyData
from tests.features.outcome_patterns.cohorts import asked, cohort_of, noise


def second_of(first, second):
    return second_cohort(StudyData(second), *asked(first))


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
    assert second.patients.tolist() == list(range(40))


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
    assert second_of(first, second).patients.tolist() == list(range(5, 40))


def test_numbers_that_are_only_0_and_1_in_the_second_cohort_stay_numbers():
    values, died = noise(40, names="a")
    flags = (values["a"] > 0) * 1.0
    second = as_variable(cohort_of({"a": flags}, died), kind="flag", categories=("no", "yes"))
    (track,) = second_of(as_variable(cohort_of(values, died)), second).stays.tracks
    assert track.value.tolist() == flags.ravel().tolist()


def test_another_bad_outcome_is_refused_or_named():
    first = cohort_of(noise(60)[0], np.arange(60) % 3, ("home", "died", "ward"))
    with pytest.raises(InputError, match="“died” in the first cohort, but “ward” in the second"):
        second_of(first, cohort_of(*noise(60, seed=1), ("home", "ward")))
    (notice,) = second_of(first, cohort_of(*noise(60, seed=1), ("alive", "dead"))).notices
    assert "“dead” in death stands for “died”" in notice
