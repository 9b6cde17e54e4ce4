"""The command `overview` puts the courses and the key findings together."""

import numpy as np
import pandas as pd
import pytest

import icu_patterns


def cohort(seed, patients=300):
    """Synthetic. A third have a high lactate throughout, and die four times as often."""
    random = np.random.default_rng(seed)
    sick = random.random(patients) < 1 / 3
    ids = [f"{seed}-{number}" for number in range(patients)]
    readings = pd.DataFrame({"patient": np.repeat(ids, 4), "hours": [6, 18, 30, 42] * patients})
    readings["lactate"] = np.repeat(1 + 2 * sick, 4) + random.uniform(0, 0.8, 4 * patients)
    died = random.random(patients) < np.where(sick, 0.6, 0.15)
    age = random.integers(20, 90, patients)
    return readings, pd.DataFrame({"patient": ids, "died": died, "age": age})


@pytest.fixture(scope="module")
def study():
    return icu_patterns.load(*cohort(0))


def test_findings_are_adjusted_as_asked_and_replicated_in_a_second_cohort(study):
    alone = study.overview().to_dict()
    assert (alone["adjusters"], alone["findings"][0]["replicated"]) == (["age"], None)
    test, test_outcomes = cohort(1)
    both = study.overview(adjust="none", test=test, test_outcomes=test_outcomes).to_dict()
    (finding,), (normal, high) = both["findings"], both["courses"]
    assert both["adjusters"] == [] and finding["replicated"] is True
    crude = high["outcome_rate"] / normal["outcome_rate"]
    assert finding["adjusted_risk_ratio"] == pytest.approx(crude)


def test_the_table_has_a_row_for_each_course_and_each_finding(study):
    frame = study.overview().to_frame()
    assert frame.kind.tolist() == ["course", "course", "finding"]
    assert frame.name[1] == "High lactate throughout" and frame.variables[2] == "lactate"


def test_without_an_outcome_there_are_courses_and_no_findings():
    found = icu_patterns.load(cohort(0)[0]).overview().to_dict()
    assert [own["events"] for own in found["courses"]] == [None, None] and found["findings"] == []
