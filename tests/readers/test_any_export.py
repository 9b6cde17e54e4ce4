"""However a cohort is exported, the result is that cohort or a question, and never another."""

import os
import random

import pytest

from icu_patterns.errors import InputError
from icu_patterns.readers.options import ReadOptions
from tests.readers.random_exports import Export, KnownPatient, known_cohort
from tests.readers.reading import read

EXPORTS = int(os.environ.get("EXPORTS", "40"))


def patients_of(cohort):
    age, sex = cohort.traits["age"], cohort.traits["sex"]
    readings = [[] for _ in cohort.ids]
    for name, series in cohort.series.items():
        for patient, at, value in zip(series.patient, series.hours, series.value, strict=True):
            readings[patient].append((name, round(float(at), 6), round(float(value), 6)))
    return sorted(
        KnownPatient(float(years), sex.categories[int(code)], int(died), tuple(sorted(own)))
        for years, code, died, own in zip(
            age.values, sex.values, cohort.outcomes[0].events, readings, strict=True
        )
    )


def outcomes_of_answers(files, options, depth, *, is_first=True):
    """The cohort, or else those that the answers to its questions lead to."""
    try:
        yield read(files, **dict(options))
    except InputError as error:
        assert not is_first or (depth and error.notice.answers), f"No question was due: {error}"
        for cure, answer in error.notice.answers if depth else ():
            chosen = options.with_answer(cure, answer)
            yield from outcomes_of_answers(files, chosen, depth - 1, is_first=False)


@pytest.mark.parametrize("seed", range(EXPORTS))
def test_the_known_cohort_or_a_question(seed):
    rng = random.Random(seed)
    export = Export.drawn(rng)
    known = known_cohort(rng, daily=export.time == "day")
    tables = export.tables(known, rng)
    # Without a question there is one cohort. After one, the true answers must give it.
    is_plain = export.ids in ("numbers", "codes") and (
        export.time != "when" or "/" not in export.dates
    )
    cohorts = outcomes_of_answers(export.files(tables), ReadOptions(), 0 if is_plain else 3)
    cohort = next((own for own in cohorts if patients_of(own) == sorted(known)), None)
    assert cohort, export
    ledger, readings = cohort.ledger, sum(len(patient.readings) for patient in known)
    cells = [cell for _, *rows in tables.values() for row in rows for cell in row]
    assert ledger.filled == sum(cell is not None for cell in cells), export
    assert ledger.cells_of_readings == cohort.readings_read == readings, export
    absent = "people" in tables and "unmeasured" in export.extras
    assert sum(own.count for own in ledger.patients) == absent, export
    unused = (
        cells.count("n/a")
        + cells.count("seen by Dr X")
        + absent * len(tables.get("people", [[]])[0])
    )
    assert ledger.filled - ledger.used == unused, export
