"""What leaves the hospital describes no group of fewer than five people."""

import re
from dataclasses import replace

import numpy as np
import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Trait
from icu_patterns.features.data.analysis.table_one import table_one
from icu_patterns.features.data.presentation.measured_map import measured_map
from icu_patterns.features.report.files import report_html
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.settings import Scope, Search, Settings
from tests.features.report.studies import QUICK, report_of, tables_of
from tests.making import study_of


def text_of(study, settings=QUICK):
    html = report_html(report_of(study, settings, True))
    html = re.sub(r"<(script|style).*?</\1>", "", html[: html.index("<script>")], flags=re.S)
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def one_death():
    stays = [[("lactate", at, 9.47) for at in (0, 12, 24, 36)] + [("troponin_t", 1, 6.83)]]
    stays += [[("lactate", at, 1 + n / 7) for at in (0, 12, 24, 36)] for n in range(11)]
    diagnosis = np.array([0.0] + [1] * 6 + [2] * 5)
    traits = {
        "age": Trait("age", "age", np.array([93.0, *range(40, 51)])),
        "dx": Trait("dx", "diagnosis", diagnosis, categories=("HIV", "sepsis", "trauma")),
    }
    return study_of(stays, [1] + [0] * 11, traits=traits)


def test_the_one_patient_who_died_is_not_described():
    study, settings = one_death(), QUICK.changed("scope", variables=("lactate", "troponin_t"))
    for text in (text_of(study, settings), str(tables_of(study, settings))):
        for secret in (r"\b93\b", "HIV", r"9\.47", r"6\.83", r"n = 11?\b", r"died: 1\b", "Only 1"):
            assert not re.search(secret, text)
        assert "died: fewer than 5" in text
        assert "sepsis" in text and "trauma or other" in text
    assert "Died (n = 1)" in text_of(study, settings.but(min_group=1))


def test_a_cohort_of_four_is_not_described_at_all():
    study = study_of([[("lactate", 1, 7.77)]] * 4, [0, 0, 1, 1])
    assert "7.77" not in text_of(study) and "fewer than 5 people" in text_of(study)
    assert list(tables_of(study, QUICK)) == ["About"]


def test_many_stays_of_one_person_are_one_person():
    person = np.array([0] * 8 + list(range(1, 21)), np.int32)
    stays = [[("lactate", 47, 9 if who == 0 else 1)] for who in person]
    study = study_of(stays, person == 0, person=person)
    assert table_one(study, Scope(), 5).groups == ("All",)
    assert not any("high" in row["pattern"] for row in tables_of(study, QUICK)["Patterns"])


@pytest.mark.slow
def test_a_filter_that_leaves_out_two_patients_cannot_be_undone_by_subtraction():
    study = StudyData(demo_cohort())
    study.cohort.traits["age"].values[:2] = 101
    settings = QUICK.changed("scope", filters=[{"trait": "age", "maximum": 100}])
    assert disclosure_of(study, settings).rounded
    text = text_of(study, settings)
    assert "363" not in text and "about 360 patients loaded" in text


@pytest.mark.parametrize("seed", range(25))
def test_table_one_has_no_small_cell_even_by_subtraction(seed):
    random = np.random.default_rng(seed)
    size = random.integers(6, 150)
    shares = random.dirichlet([4, 1, 0.2])
    died = random.choice([0, 1, -1], size, p=shares)
    traits = {
        str(n): Trait(
            str(n),
            str(n),
            random.choice([*range(n), np.nan], size, p=random.dirichlet(np.ones(n + 1))),
            categories=("no", "yes") if n == 2 else tuple("abcdef"[:n]),
        )
        for n in (2, 3, 6)
    }
    table = table_one(study_of([[("ph", 1, 7.4)]] * size, died, traits=traits), Scope(), 5)
    for cells in (table.sizes, *(own for line in table.lines for own in (line.known, line.counts))):
        derived = [cells[0] - sum(cells[1:])] if cells else []
        assert not any(0 < count < 5 for count in (*cells, *derived))
    for label in traits:
        lines = [line for line in table.lines if line.label == label and line.counts]
        if lines:
            rest = np.array(lines[0].known) - np.sum([line.counts for line in lines], axis=0)
            assert not ((rest > 0) & (rest < 5)).any()


@pytest.mark.parametrize("patients", [40, 363])
@pytest.mark.slow
def test_the_tables_of_patterns_have_no_small_cell_even_by_subtraction(patients):
    cohort = demo_cohort(patients)
    study = StudyData(replace(cohort, stay_hours=np.where(np.arange(patients) < 7, 100.0, 200)))
    settings = Settings(
        search=Search(support=0.05, abnormal_only=True), comparison=QUICK.comparison
    )
    tables, died = tables_of(study, settings), cohort.outcomes[0].codes
    lists = "Patterns", "Fuzzy patterns", "Confirmed outcome patterns"
    rows = [row for name in lists for row in tables.get(name, ())]
    given = [row for row in rows if row["events_with"] != "withheld"]
    assert len(given) < len(rows) and (given or patients == 40)
    assert all(row.get("patients", 5) >= 5 for row in rows)
    for row in given:
        a, c = row["events_with"], row["events_without"]
        b, d = row["patients_with"] - a, row["patients_without"] - c
        cells = [a, b, c, d, row.get("patients", a + b) - a - b]
        for own in (died, died[7:]):
            cells += [own.sum() - a - c, len(own) - own.sum() - b - d]
        assert not any(0 < count < 5 for count in cells)


def test_no_share_gives_away_the_one_patient_who_differs():
    stays = [[("ph", at, 7.3 + n / 200) for at in (1, 13, 25, 47)] for n in range(40)]
    stays[0] = [*stays[0][:2], ("mechanical_ventilation", 1, 1)]
    stays[1] = [("lactate", 47, 2)]
    study = study_of(stays, [-1] + [0] * 20 + [1] * 19)
    settings = QUICK.changed("scope", variables=("ph", "mechanical_ventilation"))
    tables = tables_of(study, settings, thorough=False)
    assert [row["Variable"] for row in tables["Cuts"]] == ["pH"]
    assert [row["Patients"] for row in tables["Variables"]] == ["nearly all"]
    assert "Survived or unknown (n = 21)" in tables["Table 1"][0]
    heat = measured_map(study, settings.scope, ["ph"], disclosure_of(study, settings)).data[0]
    assert set(heat.text[0]) == {"nearly all"} and (heat.z == 1).all()


@pytest.mark.slow
def test_the_place_of_a_withheld_card_says_nothing_of_its_outcome():
    study = StudyData(demo_cohort(120))
    blocks = [b for own in report_of(study, QUICK, True).sections for b in own.description.blocks]
    by_p = blocks[
        [getattr(b, "text", "") for b in blocks].index("With the smallest corrected p") + 1
    ]
    assert not any("withheld" in row["Outcome"] for row in by_p.on_paper())
    rows = tables_of(study, QUICK)["Confirmed outcome patterns"]
    places = [
        (row["class"] != "died", row["log_odds"] == row["score"] == "withheld") for row in rows
    ]
    assert places == sorted(places) and len(set(places)) > 2
