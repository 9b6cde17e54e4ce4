"""Results as files for other programs: tables, the patient × pattern matrix, and SPMF."""

from collections.abc import Callable
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np

from icu_patterns.display.pattern_tables import summary_records
from icu_patterns.display.sentences import sentence
from icu_patterns.display.spreadsheets import Rows, csv_file, lines_of, zip_file
from icu_patterns.errors import InputError
from icu_patterns.features.compare.presentation.ranking import base_record
from icu_patterns.features.data.analysis.inventory import inventory
from icu_patterns.features.data.analysis.table_one import table_one
from icu_patterns.features.data.presentation.cohort_tables import flow_of, flow_rows, table_one_rows
from icu_patterns.features.data.presentation.inventory import left_out_rows, variable_rows
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.fuzzy.presentation.text import rule_record
from icu_patterns.features.outcome_patterns.analysis.confirmed import confirmed_patterns
from icu_patterns.features.outcome_patterns.presentation import text as prediction
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure, check_size, disclosure_of
from icu_patterns.study.patterns.browsing import ABNORMAL_FIRST, HEAVIEST
from icu_patterns.study.patterns.crisp import coded, mined
from icu_patterns.study.patterns.sequences import SequencePatterns
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import grid_of, variables_of

from .document import report_of
from .sections import resampled, unnamed
from .selection import (
    check_outcome_groups,
    cuts_of,
    described_variables,
    listed_patterns,
    listed_rules,
    ranked,
)

MAX_ROWS = 200_000  # of a table
MAX_COLUMNS = 2_000  # patterns in the matrix
_MAX_CELLS = 20_000_000  # of the matrix


def tables_of(study: StudyData, settings: Settings, thorough: bool = True) -> dict[str, Rows]:
    """The report's tables in full, after one that says what they are. None names a patient."""
    scope, report = settings.scope, report_of(study, settings, thorough)
    grid, disclosure = grid_of(study, scope), disclosure_of(study, settings)
    described = described_variables(study, settings)
    makers: dict[str, Callable[[], Rows]] = {
        "Flow": lambda: flow_rows(flow_of(study, scope, disclosure), disclosure),
        "Table 1": lambda: table_one_rows(
            table_one(study, scope, settings.min_group), grid, disclosure
        ),
        "Variables": lambda: variable_rows(
            described, len(study.cohort), variables_of(study, scope), disclosure
        ),
        "Left out": lambda: left_out_rows(inventory(study, grid), described.names),
        "Cuts": lambda: cuts_of(study, settings),
        "Ranking": lambda: _ranking(study, settings, thorough),
        "Patterns": lambda: _patterns(study, settings),
        "Fuzzy patterns": lambda: _fuzzy_patterns(study, settings),
        "Fuzzy rules": lambda: _fuzzy_rules(study, settings),
        "Confirmed outcome patterns": lambda: _confirmed(study, settings) if thorough else [],
    }
    if grid.preslotted:
        del makers["Cuts"], makers["Fuzzy patterns"], makers["Fuzzy rules"]
    about = {
        "Program": f"icu-patterns {version('icu-patterns')}",
        "Data": f"{'Synthetic: no real patients. ' * report.synthetic}Digest {report.digest}",
        "Methods": report.methods,
    }
    tables = {}
    for name, make in makers.items():
        try:
            check_size(study, settings)
            rows = make()
        except InputError as refusal:
            rows, about[name] = [], unnamed(study, refusal)
        if len(rows) > MAX_ROWS:
            about[name] = f"Only the first {MAX_ROWS:,} rows are listed."
        if rows:
            tables[name] = rows[:MAX_ROWS]
    return {"About": [{"Item": item, "Text": text} for item, text in about.items()], **tables}


def _ranking(study: StudyData, settings: Settings, thorough: bool) -> Rows:
    sure = resampled(study, settings) if thorough else None
    return [base_record(base, sure) for base in ranked(study, settings)]


def _patterns(study: StudyData, settings: Settings) -> Rows:
    records = _records(
        mined(study, settings).findings, ABNORMAL_FIRST, disclosure_of(study, settings)
    )
    return [{"number": at} | record for at, record in enumerate(records, 1)]


def _records(findings: SequencePatterns, by: str, disclosure: Disclosure) -> list[dict[str, Any]]:
    listed = listed_patterns(findings, by, disclosure, MAX_ROWS + 1)
    return summary_records(findings, listed, disclosure)


def _fuzzy_patterns(study: StudyData, settings: Settings) -> Rows:
    return [
        {"level": own.level.number} | record
        for own in fuzzy_result(study, settings).levels
        for record in _records(own.maximal, HEAVIEST, disclosure_of(study, settings))
    ]


def _fuzzy_rules(study: StudyData, settings: Settings) -> Rows:
    return [
        {"level": own.level.number} | rule_record(own, rule)
        for own in fuzzy_result(study, settings).levels
        for rule in listed_rules(own, disclosure_of(study, settings), MAX_ROWS + 1)
    ]


def _confirmed(study: StudyData, settings: Settings) -> Rows:
    check_outcome_groups(study, settings)
    result = confirmed_patterns(study, settings.changed("prediction", confirm=True))
    return prediction.summary_records(result, disclosure_of(study, settings))


def matrix_columns(patients: int) -> int:
    """How many patterns the matrix can hold."""
    return max(1, min(MAX_COLUMNS, _MAX_CELLS // patients))


def pattern_matrix(study: StudyData, settings: Settings) -> bytes:
    """A CSV row per patient: 1 with a pattern, 0 without, and empty in neither group."""
    findings = mined(study, settings).findings
    table, outcomes = findings.context.table, findings.context.outcomes
    # In the order of the Patterns table, with those that it may not list at the end.
    indices = listed_patterns(findings, ABNORMAL_FIRST, EXACT, len(findings.base))
    indices.sort(key=(~disclosure_of(study, settings).listable(findings)).__getitem__)
    indices = indices[: matrix_columns(len(table))]
    groups = findings.groups(np.array(indices, int))
    codes = (2 * groups.shown.astype(np.int8) + groups.without).T
    columns: dict[str, list[object]] = {"patient": [study.cohort.ids[p] for p in table.patients]}
    if outcomes:
        columns["outcome"] = [(*outcomes.classes, "")[code] for code in outcomes.recorded]
        columns["in_outcome_figures"] = outcomes.counted.astype(int).tolist()
    names = [f"{at}: {sentence(findings, index)}" for at, index in enumerate(indices, 1)]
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
