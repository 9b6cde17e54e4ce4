"""A frozen pattern is the same pattern, whatever the settings and after a trip through JSON."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.key_findings.analysis.candidates import candidates as short_candidates
from icu_patterns.features.key_findings.analysis.patterns import ShortPatterns
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.outcome_patterns.analysis.confirmed import candidates
from icu_patterns.features.outcome_patterns.analysis.spec import prediction_spec
from icu_patterns.features.registry import parts
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.adjusted import with_adjusters
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.meaning import AnyMeaning, meaning_of
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.scope import Filter
from tests.making import study_of

parts("meaning")
STORED = TypeAdapter(AnyMeaning)
STUDY = StudyData(demo_cohort(patients=150))
OTHER_SCOPE = Scope(
    slot_hours=6, window_hours=24, variables=("ph",), summary="greatest", per_kg=True
)


def crisp(settings):
    return [mined(STUDY, settings).patterns]


def fuzzy(settings):
    return [level.large for level in fuzzy_result(STUDY, settings).levels]


def recent(settings):
    return [candidates(STUDY, prediction_spec(STUDY, settings))]


def short(settings):
    found = key_findings(STUDY, settings)
    pool = short_candidates(found.bits, found.context)
    return [ShortPatterns(found.context, found.states, found.bits, pool.patterns, 1)]


@pytest.mark.parametrize(
    ("search", "settings"),
    [
        (crisp, {}),
        (crisp, {"search": {"or_worse": True, "abnormal_only": True, "kind": "order"}}),
        (crisp, {"search": {"kind": "anchored"}, "banding": {"method": "mean-sd"}}),
        (crisp, {"scope": {"per_kg": True, "summary": "least"}, "banding": {"method": "entropy"}}),
        (fuzzy, {}),
        (fuzzy, {"fuzzy": {"partition": "triangles", "epsilon": 0.3, "max_length": 2}}),
        (fuzzy, {"fuzzy": {"fuzziness": 1, "max_length": 2}, "banding": {"method": "percentiles"}}),
        (short, {}),
        (short, {"scope": {"slot_hours": 36}, "banding": {"method": "percentiles"}}),
        (recent, {}),
        (recent, {"prediction": {"trends": True, "raw_readings": True, "max_states": 2}}),
    ],
)
def test_a_frozen_pattern_keeps_its_words_patients_and_figures(search, settings):
    random = np.random.default_rng(0)
    for patterns in search(Settings(**settings)):
        assert len(patterns)
        for index in random.choice(len(patterns), 6).tolist():
            meaning = meaning_of(patterns, index)
            stored = STORED.validate_json(STORED.dump_json(meaning))
            again = with_adjusters(STUDY, Settings(), stored.measured(STUDY, OTHER_SCOPE))
            assert stored == meaning == meaning_of(again, 0)
            (before,), (after,) = patterns.records([index]), again.records([0])
            same = before.keys() - {"adjusted_p", "score", "log_odds"}
            np.testing.assert_equal(
                *({name: own[name] for name in same} for own in (before, after))
            )
            np.testing.assert_equal(
                *(vars(own.groups) for own in (patterns.matches(index), again.matches(0)))
            )


def test_learnt_cuts_are_not_learnt_again_in_other_patients():
    patterns = mined(STUDY, Settings(banding={"method": "percentiles"})).patterns
    older = Scope(filters=(Filter(trait="age", minimum=50),))
    again = meaning_of(patterns, 0).measured(STUDY, older)
    kept = STUDY.cohort.traits["age"].values >= 50
    assert again.sentence(0) == patterns.sentence(0)
    assert again.matches(0).groups.shown.tolist() == patterns.matches(0).groups.shown[kept].tolist()


def test_cuts_learnt_from_the_outcome_are_tested_only_in_unseen_patients():
    meaning = meaning_of(mined(STUDY, Settings(banding={"method": "entropy"})).patterns, 0)
    assert np.isnan(meaning.measured(STUDY, Scope()).risks.p[0])
    assert meaning.measured(STUDY, Scope(), unseen=True).risks.p[0] >= 0


def test_data_that_cannot_measure_a_pattern_say_why():
    study = study_of([[("lactate", hour, hour / 6) for hour in range(0, 48, 6)]] * 3)
    meaning = meaning_of(mined(study, Settings()).patterns, 0)
    with pytest.raises(InputError, match="These data lack lactate"):
        meaning.measured(STUDY, Scope())
    series = study.cohort.series["lactate"]
    series = {"lactate": replace(series, variable=replace(series.variable, unit="mg/dL"))}
    with pytest.raises(InputError, match="needs lactate in mmol/L, and these data have mg/dL"):
        meaning.measured(StudyData(replace(study.cohort, series=series)), Scope())
