"""Sentences that pages and the report share."""

from types import SimpleNamespace

import pytest

from evaluation.evidence import Evidence
from icu_patterns.display.sentences import FEW, q_note
from icu_patterns.display.text import markdown
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.compare.presentation import ranking
from icu_patterns.features.outcome_patterns.analysis.validation import LAST_VALUES, PATTERNS
from icu_patterns.features.outcome_patterns.presentation.text import prediction_finding
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Search, Settings
from icu_patterns.study.slotting import slot_table
from tests.making import study_of


@pytest.mark.parametrize("label", ["Burned area (%), at least", "At (mL/kg/h)"])
def test_a_plain_label_has_no_escapes_for_a_screen_reader_to_read_out(label):
    assert markdown(label) == label


def test_brackets_make_no_link_or_list():
    assert markdown("1) [a](b)") == r"1\) \[a\](b)"


def test_the_prediction_is_set_against_every_baseline():
    aurocs = {PATTERNS: 0.81, LAST_VALUES: 0.71, "SOFA": 0.85}
    models = {name: SimpleNamespace(auroc=auroc, low=0.6) for name, auroc in aurocs.items()}
    finding = prediction_finding(SimpleNamespace(models=models, tested_on=None))
    assert finding.endswith("0.81; each variable's last state alone 0.71 and SOFA 0.85.")


def test_the_q_of_a_tiny_base_comes_with_its_caveat():
    assert FEW in q_note(Evidence(1))
    assert FEW not in q_note(Evidence(50))


def test_a_clinical_base_says_where_it_is_not_clinical():
    study = study_of([[("ph", 1, 7 + n / 50), ("own score", 1, n)] for n in range(30)])
    settings = Settings()
    variables = slot_table(study, settings.scope).variables
    bases = compare(study, comparison_spec(study, settings))
    assert "no clinical cuts for own score, so" in ranking.fallback_note(variables, bases)
    others = [base for base in bases if base.banding.method != "clinical"]
    assert not ranking.fallback_note(variables, others)


def test_a_discretized_file_gets_no_note_on_shuffles_or_normal_states():
    sequences = "".join(f"{1 + n % 2} -1 {3 + n // 2 % 3} -1 -2\n" for n in range(12))
    study = StudyData(load([Source.from_bytes("made.spmf", sequences.encode())]))
    settings = Settings(search=Search(abnormal_only=True)).changed("comparison", supports=(0.1,))
    bases = compare(study, comparison_spec(study, settings))
    assert bases[0].rank == 1
    assert "shuffled" not in ranking.shuffle_note(bases)
    assert ranking.settings_notes(settings, bases) == []
