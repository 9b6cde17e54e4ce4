import csv
import io
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.spreadsheets import csv_archive, workbook
from icu_patterns.features.report import exports
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import evidence_of, mined
from icu_patterns.study.settings import Settings
from tests.features.report.studies import FORMULA, QUICK, awkward_study, tables_of

DEMO = StudyData(demo_cohort())
ABNORMAL = QUICK.changed("search", support=0.1, abnormal_only=True)


def members(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def lines(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.slow
def test_the_workbook_and_the_csv_files_hold_every_pattern():
    tables = tables_of(DEMO, ABNORMAL)
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook(tables)))
    assert book.sheet_names == list(tables) and len(tables) > 20
    sheet = book.get_sheet_by_name("Patterns", load_merged_cells=False).to_python()
    file = lines(members(csv_archive(tables))["patterns.csv"])
    weights = sorted(mined(DEMO, ABNORMAL).patterns.base.weights)
    assert sheet[0] == file[0] and sheet[0][1] == "patients"
    assert sorted(row[1] for row in sheet[1:]) == sorted(int(row[1]) for row in file[1:]) == weights
    assert "Synthetic" in tables["About"][1]["Text"]
    assert all(row["confirmed"] for row in tables["Confirmed outcome patterns"])


def test_a_table_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr("icu_patterns.display.spreadsheets.MAX_ROWS", 30)
    tables = tables_of(DEMO, ABNORMAL, thorough=False)
    assert len(tables["Patterns"]) == 30
    assert {"Item": "Patterns", "Text": "Only the first 30 rows are listed."} in tables["About"]


def test_names_never_become_formulas_and_tables_name_no_patient():
    study = awkward_study()
    tables = tables_of(study, QUICK)
    parts = members(workbook(tables))
    assert FORMULA.encode() in parts["xl/sharedStrings.xml"]
    assert not any(b"<f>" in part or b"<f " in part or b"MRN77" in part for part in parts.values())
    files = [*members(csv_archive(tables)).values(), exports.pattern_matrix(study, QUICK)]
    files.append(members(exports.spmf_archive(study, QUICK))["legend.csv"])
    cells = {cell for file in files for line in lines(file) for cell in line}
    assert f"'{FORMULA}" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_matrix_agrees_with_the_table_of_patterns():
    settings = ABNORMAL.changed("scope", filters=[{"trait": "age", "minimum": 40}])
    settings = settings.but(min_group=1)
    heading, *rows = lines(exports.pattern_matrix(DEMO, settings))
    patterns = tables_of(DEMO, settings, thorough=False)["Patterns"]
    ages = DEMO.cohort.traits["age"].values
    assert [row[0] for row in rows] == [
        i for i, age in zip(DEMO.cohort.ids, ages, strict=True) if age >= 40
    ]
    assert heading[3:] == [f"{own['number']}: {own['pattern']}" for own in patterns]
    assert any("" in row for row in rows)
    for at, pattern in enumerate(patterns, 3):
        marks = [(row[at], row[1]) for row in rows]
        assert marks.count(("1", "died")) == pattern["events_with"]
        assert marks.count(("0", "died")) == pattern["events_without"]
        assert [mark for mark, _ in marks].count("0") == pattern["patients_without"]
        assert [mark for mark, _ in marks].count("1") == pattern["patients"]


def test_a_base_without_patterns_still_exports():
    settings = ABNORMAL.changed("search", support=1)
    assert lines(exports.pattern_matrix(DEMO, settings))[0][-1] == "in_outcome_figures"
    assert "Patterns" not in tables_of(DEMO, settings, thorough=False)


@pytest.mark.parametrize("abnormal_only", [False, True])
@pytest.mark.parametrize(
    ("file", "kind"),
    [("cohort.spmf", "order"), *(("cohort.timed.spmf", k) for k in ("timed", "order", "anchored"))],
)
def test_mining_the_spmf_export_gives_the_same_patterns(file, kind, abnormal_only):
    rules = {"kind": kind, "support": 0.05 if abnormal_only else 0.3}
    settings = Settings(search=rules | {"abnormal_only": abnormal_only})
    files = members(exports.spmf_archive(DEMO, settings))
    legend = {item: (name, state) for item, name, state, _ in lines(files["legend.csv"])}
    again = StudyData(load([Source.from_bytes(file, files[file])]))

    def patterns(study, own, meaning):
        found = mined(study, own).patterns
        counts = {
            frozenset((at, meaning(found.states[item])) for at, item in found.base[index]): weight
            for index, weight in enumerate(found.base.weights)
        }
        quality = evidence_of(study, own.scope, own.banding, own.search).Q
        return len(study.cohort), found.base.frequent, counts, round(quality, 12)

    assert patterns(
        again, Settings(search=rules), lambda state: legend[state.variable]
    ) == patterns(DEMO, settings, lambda state: (state.variable, state.name))
    assert (b"\n-2\n" in files[file]) == abnormal_only
