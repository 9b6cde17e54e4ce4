"""Ramps on whole-number scales, and at the ends of a scale."""

import random
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.catalogue import ENTRIES
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort, Outcome, Series
from icu_patterns.features.fuzzy.analysis.memberships import graded, numeric_concepts
from icu_patterns.features.fuzzy.presentation.figures import membership_curves
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from mining.bands import Bands, PhaseCuts
from mining.fuzzy.partition import Scale, around
from tests.shared_data import shared
from tests.twins import fuzzy as twin

METHODS = "clinical", "mean-sd", "entropy", "percentiles"


def study_of(name, readings):
    """`readings` is float[patient, hour]."""
    patient, hour = np.indices(readings.shape).reshape(2, -1)
    series = Series(ENTRIES[name].variable, patient.astype(np.int32), hour + 0.5, readings.ravel())
    died = (readings.mean(axis=1) < np.median(readings.mean(axis=1))).astype(np.int8)
    outcomes = (Outcome("death", ("survived", "died"), died, 1),)
    ids = tuple(f"{number:04}" for number in range(len(readings)))
    return StudyData(Cohort("made up", ids, {name: series}, outcomes))


def settings_of(name, fuzziness, method="clinical"):
    settings = Settings().changed("scope", variables=(name,), slot_hours=2, window_hours=4)
    return settings.changed("banding", method=method).changed("fuzzy", fuzziness=fuzziness)


def drawn(choices):
    """Half the patients keep one value, so that slots hold both the ends and medians of two."""
    readings = np.random.default_rng(0).choice(np.array(choices, float), (400, 4))
    readings[::2] = readings[::2, :1]
    return readings


def memberships(concept, value):
    (grades,) = np.unique(concept.grades[:, concept.values == value].T, axis=0).tolist()
    return {label: own for label, own in zip(concept.labels, grades, strict=True) if own}


def assert_wholly_in_its_band(concept, value):
    at = concept.values == value
    assert at.any()
    assert (concept.grades[:, at].max(axis=0) == 100).all()
    assert (concept.grades.argmax(axis=0) == concept.partition.bands.apply(concept.values))[
        at
    ].all()


@pytest.mark.parametrize("seed", range(40))
def test_ramps_equal_the_twin(seed):
    """Cuts may be equal, share a centre, or lie on or past an end."""
    rng = random.Random(seed)
    cuts = tuple(sorted(rng.choices([2.6, 3, 3.2, 5, 9, 9.3, 9.7, 14, 15, 15.4], k=4)))
    normal, whole, fuzziness = rng.randrange(5), seed % 2 == 0, rng.choice([0, 0.3, 0.5, 1])
    values = np.arange(12, 61).reshape(-1, 1) / 4
    bands = Bands(cuts, normal, "normal", "custom")
    grades = around(bands, values, fuzziness, Scale((3, 15), whole)).grades(values)[:, :, 0].T
    widths = twin.half_widths(twin.centres(cuts, normal, whole), values.ravel(), fuzziness, (3, 15))
    assert grades.tolist() == [
        twin.label_grades(value, cuts, widths, normal, whole) for value in values.ravel()
    ]
    assert (grades.sum(axis=1) == 100).all()
    sharp = slice(None) if fuzziness == 0 else [0, -1]
    assert (grades[sharp] == 100 * np.eye(5)[bands.apply(values)[sharp, 0]]).all()


def test_the_ramp_below_a_normal_gcs_is_centred_between_13_and_14():
    study = study_of("gcs", drawn(range(3, 16)))
    gcs = graded(study, settings_of("gcs", 1)).concepts["gcs"]
    assert [memberships(gcs, value) for value in (12, 13, 13.5, 14, 15)] == [
        {"low": 100},
        {"low": 67, "normal": 33},
        {"low": 50, "normal": 50},
        {"low": 33, "normal": 67},
        {"normal": 100},
    ]
    assert gcs.partition.bands.cuts == (9, 14)
    sharp = graded(study, settings_of("gcs", 0)).concepts["gcs"]
    assert memberships(sharp, 13.5) == {"low": 100}


@pytest.mark.parametrize(("odd", "whole"), [(slice(1), True), (slice(-40, None), False)])
def test_a_stray_fraction_leaves_a_scale_whole_but_many_do_not(odd, whole):
    readings = drawn(range(3, 16))
    readings[odd, 0] = 13.5
    gcs = graded(study_of("gcs", readings), settings_of("gcs", 1)).concepts["gcs"]
    assert memberships(gcs, 13.5 if whole else 14) == {"low": 50, "normal": 50}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fuzziness", [0.5, 1])
@pytest.mark.parametrize(
    ("name", "choices", "ends"),
    [
        ("gcs", [*range(3, 16), 15, 15, 15, 14], (3, 15)),
        ("spo2", [80, 85, 90, 94, 97, 98, 99, 100, 100], (100,)),
        ("fio2", [0.21, 0.21, 0.24, 0.3, 0.4, 0.6, 0.9, 1], (0.21, 1)),
        ("troponin_i", [0, 0, 0, 0.1, 0.4, 3, 12], (0,)),
    ],
)
def test_the_ends_of_a_scale_are_wholly_in_their_bands(name, choices, ends, fuzziness, method):
    study = study_of(name, drawn(choices))
    concept = graded(study, settings_of(name, fuzziness, method)).concepts[name]
    assert ((concept.grades > 0) & (concept.grades < 100)).any()
    for end in ends:
        assert_wholly_in_its_band(concept, end)


def test_a_phase_has_its_own_centres_and_room():
    bands = Bands((9,), 1, "normal", "custom", stretches=(PhaseCuts("early", 0, 1, (15,)),))
    values = np.repeat([[3.0], [3], [8], [9], [14], [15], [15]], 2, axis=1)
    normal = around(bands, values, 1, Scale((3, 15), whole=True)).grades(values)[1]
    assert normal[1:-1].T.tolist() == [[0, 0, 0, 0, 100], [0, 45, 55, 100, 100]]


@pytest.mark.parametrize("method", METHODS)
def test_no_fluid_is_wholly_in_its_band_for_each_part_and_their_sum(method):
    cohort = demo_cohort()
    dry = {
        name: replace(own, value=own.value * (own.patient % 4 > 0))
        for name, own in cohort.series.items()
        if name in ("crystalloid", "colloid", "blood", "fluid_intake")
    }
    settings = Settings().changed("banding", method=method).changed("fuzzy", fuzziness=1)
    concepts = graded(StudyData(replace(cohort, series=cohort.series | dry)), settings).concepts
    for name in "crystalloid", "colloid", "blood", "fluid intake":
        assert_wholly_in_its_band(concepts[name], 0)


def test_no_blood_is_not_high_in_the_demo():
    concepts = graded(StudyData(demo_cohort()), Settings().changed("fuzzy", fuzziness=1)).concepts
    blood = concepts["blood"]
    assert memberships(blood, 0) == {blood.labels[blood.normal]: 100}


def test_a_sum_may_be_as_low_as_its_lowest_part():
    assert Scale.of_sum([Scale((1, 4), True), Scale((2, 6), True)]) == Scale((1, 10), True)
    assert Scale.of_sum([Scale((-1, 4), True), Scale((-2, np.inf))]) == Scale((-3, np.inf))


def test_the_curves_are_the_memberships_that_are_mined():
    study, settings = study_of("gcs", drawn(range(3, 16))), settings_of("gcs", 1)
    own = graded(study, settings)
    gcs, one = own.concepts["gcs"], numeric_concepts(study, own, settings.banding)["gcs"]
    _, *curves = membership_curves(one, gcs.partition).data
    assert (curves[0].x[0], curves[-1].x[-1]) == (3, 15)
    for curve, grades in zip(curves, gcs.grades, strict=True):
        np.testing.assert_allclose(np.interp(gcs.values, curve.x, curve.y), grades, atol=1)


@pytest.mark.slow
def test_a_gcs_of_15_is_normal_in_set_a():
    study = StudyData(load([Source.from_path(shared("physionet2012/set-a.tar.gz"))]))
    gcs = graded(study, Settings().changed("scope", variables=("gcs",))).concepts["gcs"]
    assert memberships(gcs, 15) == {"normal": 100}
    assert memberships(gcs, 13.5) == {"low": 50, "normal": 50}


def test_parts_of_an_ordinary_intake_sum_to_a_normal_one_where_the_data_lack_the_whole():
    parts = {"crystalloid": range(120, 160), "colloid": (0, 10), "blood": (0, 0, 20)}
    cohorts = [study_of(name, drawn(choices)).cohort for name, choices in parts.items()]
    series = {
        name: replace(own, variable=replace(own.variable, kind="rate"))
        for cohort in cohorts
        for name, own in cohort.series.items()
    }
    settings = Settings().changed("scope", slot_hours=2, window_hours=4)
    intake = graded(StudyData(replace(cohorts[0], series=series)), settings).concepts[
        "fluid intake"
    ]
    assert intake.partition.bands == ENTRIES["fluid_intake"].variable.clinical
    assert (intake.grades[intake.normal] == 100).all()
