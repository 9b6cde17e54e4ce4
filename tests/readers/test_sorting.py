"""Readings are sorted by one packed key, which must order them as sorting on each field does."""

import numpy as np
import pytest

from icu_patterns.readers.assembly.readings import Readings


@pytest.mark.parametrize("patients", [1, 7, 2**31 - 1])
@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_by_patient_time_and_value(patients, count):
    random = np.random.default_rng(count)
    patient = random.choice([0, patients // 2, patients - 1], count).astype(np.int32)
    hours = random.choice([0, 1, 1 + 1e-12, 1.5, 87_600], count)
    value = random.integers(-3, 3, count).astype(float)
    expected = sorted(zip(patient, hours, value, strict=True))
    found = Readings.of(patient, hours, value).sorted()
    assert list(zip(found.patient, found.hours, found.value, strict=True)) == expected
