"""The published answers for the three SPMF files made from PhysioNet 2012."""

import csv

import pytest

from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import evidence_of, mined
from icu_patterns.study.settings import Search, Settings
from tests.shared_data import shared


@pytest.mark.parametrize("name", ["six-12h-clinical", "six-8h-sd", "twelve-12h-clinical"])
def test_counts_are_exact_and_measures_agree_to_nine_places(name):
    study = StudyData(load([Source.from_path(shared(f"sequences/{name}.timed.spmf"))]))
    rows = csv.DictReader(shared("sequences/expected.csv").read_text().splitlines())
    rows = [row for row in rows if row["input"] == name]
    assert len(rows) == 15
    for row in rows:
        search = Search(
            kind=row["kind"], maxspan_hours=row["maxspan"] or None, support=float(row["support"])
        )
        settings = Settings(search=search)
        base = mined(study, settings).patterns.base
        evidence = evidence_of(study, settings.scope, settings.banding, search)
        counts = len(study.cohort), base.frequent, len(base)
        assert counts == tuple(int(row[key]) for key in ("patients", "frequent", "maximal"))
        for measure in "EJQ":
            assert getattr(evidence, measure) == pytest.approx(float(row[measure]), abs=1e-9)
