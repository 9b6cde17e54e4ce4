"""A list's spreadsheet has the cards' words, and figures that can be worked out by hand."""

from icu_patterns.display.office.pattern_sheets import sheet_rows
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.crisp import mined
from tests.display.test_headlines import SETTINGS, ward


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
    assert 0 < row["Corrected p"] < 0.001


def test_two_deaths_leave_no_outcome_figure():
    (row,) = rows_of((7.3, 60, 2, 50), (7.4, 60, 30, 150))
    assert row["Patients"] == 50 and set(list(row.values())[4:]) == {"withheld"}


def test_a_pattern_of_three_patients_is_not_listed():
    assert rows_of((7.3, 60, 1, 3), (7.4, 60, 10, 20)) == []
