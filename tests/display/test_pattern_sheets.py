"""A list's spreadsheet has the cards' words, and figures that can be worked out by hand."""

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.office.pattern_sheets import sheet_notes, sheet_rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.sequences import HIGHEST_RATIO, LOWEST_RATIO
from icu_patterns.study.settings import Settings
from tests.display.test_headlines import SETTINGS, ward
from tests.making import study_of


def rows_of(*groups):
    study = ward(*groups)
    patterns = mined(study, SETTINGS).patterns
    return sheet_rows(patterns, patterns.ordered(), disclosure_of(study, SETTINGS))


def test_a_row_starts_with_its_sentence_and_holds_numbers():
    (row,) = rows_of((7.3, 60, 24, 50), (7.4, 60, 30, 150))
    assert next(iter(row.values())).startswith("pH low")
    assert list(row.items())[1:-1] == [
        ("Patients", 50),
        ("Support (%)", 25),
        ("Outcome", "died"),
        ("With it: patients", 50),
        ("With it: had the outcome", 24),
        ("With it: rate (%)", 48),
        ("Without it: patients", 150),
        ("Without it: had the outcome", 30),
        ("Without it: rate (%)", 20),
        ("Risk ratio", 2.4),
        ("Risk ratio: 95% CI from", 1.56),
        ("Risk ratio: 95% CI to", 3.69),
    ]
    assert 0 < row["Risk ratio: corrected p"] < 0.001


def test_two_deaths_leave_no_outcome_figure():
    (row,) = rows_of((7.3, 60, 2, 50), (7.4, 60, 30, 150))
    assert row["Patients"] == 50 and set(list(row.values())[4:]) == {"withheld"}


def test_a_pattern_of_three_patients_is_not_listed_but_counted():
    study = ward((7.3, 60, 1, 3), (7.4, 60, 10, 20))
    patterns = mined(study, SETTINGS).patterns
    listed = patterns, patterns.ordered(), disclosure_of(study, SETTINGS)
    assert sheet_rows(*listed) == [] and "lack them: 1 pattern." in " ".join(sheet_notes(*listed))


def test_counts_do_not_add_up_to_a_total_that_is_rounded():
    stays = [[("ph", 1, ph), ("ph", 23, ph)] for ph in [7.3] * 30 + [7.4] * 30]
    study = study_of(stays, [0, 1] * 29 + [0, -1], window_hours=24, complete=True)
    patterns, disclosure = mined(study, SETTINGS).patterns, disclosure_of(study, SETTINGS)
    (row,) = sheet_rows(patterns, patterns.ordered(), disclosure)
    assert disclosure.rounded and row["With it: rate (%)"] == 50
    assert {row[name] for name in row if name.endswith(("patients", "the outcome"))} == {"withheld"}


def test_the_place_of_a_withheld_row_says_nothing_of_its_outcome():
    study, settings = StudyData(demo_cohort(120)), Settings()
    patterns, disclosure = mined(study, settings).patterns, disclosure_of(study, settings)
    rising, falling = (
        sheet_rows(patterns, patterns.ordered(by), disclosure)
        for by in (LOWEST_RATIO, HIGHEST_RATIO)
    )
    given = sum(row["Risk ratio"] != "withheld" for row in rising)
    assert 1 < given < len(rising) - 1 and rising[0] != falling[0]
    assert rising[given:] == falling[given:]
    assert {row["Risk ratio"] for row in rising[given:]} == {"withheld"}
