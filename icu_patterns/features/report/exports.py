"""Results as files for other programs: tables, the patient × pattern matrix, and SPMF."""

from importlib.metadata import version
from itertools import chain

import numpy as np

from icu_patterns.display.blocks import References, Text
from icu_patterns.display.office.package import sealed
from icu_patterns.display.spreadsheets import (
    Rows,
    csv_file,
    cut_short,
    lines_of,
    sheet_name,
    workbook,
    zip_file,
)
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.crisp import as_reported, coded, mined
from icu_patterns.study.settings import Settings

from .document import ReportSubject

MAX_COLUMNS = 2_000  # patterns in the matrix
_MAX_CELLS = 20_000_000  # of the matrix


def report_xlsx(subject: ReportSubject) -> bytes:
    return sealed(workbook(all_tables(subject)))


def all_tables(subject: ReportSubject) -> dict[str, Rows]:
    """A table that says what they are, the lists in full, and then the report's own tables."""
    report = subject.report()
    about = {
        "Program": f"icu-patterns {version('icu-patterns')}",
        "Data": f"{'Synthetic: no real patients. ' * report.synthetic}Digest {report.digest}",
    }
    tables: dict[str, Rows] = {}
    for name, make in chain(*(own.tables.items() for own in subject.chapters)):
        try:
            rows, missing = cut_short(make(subject.request))
        except InputError as refusal:
            rows, missing = [], refusal.notice.words()
        if missing:
            about[name] = missing
        if rows:
            tables[name] = rows
    for heading, table in report.tables:
        if table.rows not in tables.values():
            name = sheet_name(table.caption or heading, [*tables, *about, "About", "Methods"])
            tables[name], about[name] = (
                table.rows,
                f"{table.caption or 'The list'}, as shown under “{heading}”",
            )
    methods = report.sections[-1].description.blocks
    lines = [*about.items(), *(("Methods", own.text) for own in methods if isinstance(own, Text))]
    works = (work for own in methods if isinstance(own, References) for work in own.citations)
    lines += [(f"[{number}]", work) for number, work in enumerate(works, 1)]
    return {"About": [{"Item": item, "Text": text} for item, text in lines], **tables}


def matrix_columns(patients: int) -> int:
    """How many patterns the matrix can hold."""
    return max(1, min(MAX_COLUMNS, _MAX_CELLS // patients))


def pattern_matrix(study: StudyData, settings: Settings) -> bytes:
    """A CSV row per patient: 1 with a pattern, 0 without, and empty in neither group."""
    patterns = mined(study, as_reported(settings)).patterns
    table, outcomes = patterns.context.table, patterns.context.outcomes
    # In the order of the Patterns table, with those that it may not list at the end.
    indices = patterns.ordered().tolist()
    indices.sort(key=(~disclosure_of(study, settings).listable(patterns)).__getitem__)
    indices = indices[: matrix_columns(len(table))]
    groups = patterns.groups(np.array(indices, int))
    codes = (2 * groups.shown.astype(np.int8) + groups.without).T
    columns: dict[str, list[object]] = {"patient": [study.cohort.ids[p] for p in table.patients]}
    if outcomes:
        columns["outcome"] = [(*outcomes.classes, "")[code] for code in outcomes.recorded]
        columns["in_outcome_figures"] = outcomes.counted.astype(int).tolist()
    names = [f"{at}: {own}" for at, own in enumerate(patterns.spelt_out(np.array(indices, int)), 1)]
    marks = np.array([None, 0, 1])
    rows = ([*own, *marks[row]] for *own, row in zip(*columns.values(), codes, strict=True))
    return csv_file(chain([[*columns, *names]], rows))


def spmf_archive(study: StudyData, settings: Settings) -> bytes:
    """The mined events in their exact bands, plain and timed, with a legend."""
    events = coded(study, settings.scope, settings.banding, settings.search.but(or_worse=False))
    database = events.database
    stays: list[dict[int, list[str]]] = [{} for _ in range(database.patients)]
    for item in range(database.items):
        for patient, slot in np.argwhere(database.flags(item)).tolist():
            stays[patient].setdefault(slot, []).append(str(item + 1))

    def sequences(timed: bool) -> bytes:
        # A patient without events keeps a line, and so still counts in the support.
        return "".join(
            "".join(f"{f'<{slot}> ' * timed}{' '.join(stay[slot])} -1 " for slot in sorted(stay))
            + "-2\n"
            for stay in stays
        ).encode()

    legend = [
        {"item": item, "variable": state.variable, "state": state.name, "range": state.range}
        for item, state in enumerate(events.states, 1)
    ]
    return zip_file(
        {
            "cohort.spmf": sequences(timed=False),
            "cohort.timed.spmf": sequences(timed=True),
            "legend.csv": csv_file(lines_of(legend)),
        }
    )
