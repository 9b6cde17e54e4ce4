import pytest

from icu_patterns.features.outcome_patterns.analysis.validation import validation
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from tests.features.outcome_patterns.cohorts import asked
from tests.shared_data import shared

pytestmark = pytest.mark.slow


def physionet(letter):
    names = f"physionet2012/set-{letter}.tar.gz", f"physionet2012/Outcomes-{letter}.txt"
    return load([Source.from_path(shared(name)) for name in names])


def test_patterns_from_set_a_predict_set_b_with_default_settings():
    result = validation(*asked(physionet("a")), StudyData(physionet("b")))
    assert result.auroc >= 0.8
    assert result.auroc > max(result.models[score].high for score in ("SAPS-I", "SOFA"))
