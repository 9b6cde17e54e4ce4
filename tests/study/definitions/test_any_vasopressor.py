"""`vasopressors`, where a user's own tables name only the drugs."""

import pytest

from icu_patterns.cohort.catalogue import is_vasopressor
from icu_patterns.readers.loading import Loader
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings.scope import Definition
from tests.readers.reading import read, readings, sources, table

VITALS = [(p, at, 70 + at * at % 31) for p in (1, 2, 3) for at in range(24)]
DRUGS = [(1, "Noradrenaline", 2, 6), (1, "vasopressin", 4, 9), (2, "Dopamine", 20, 22)]
DRUGS += [(3, "propofol", 1, 20), (3, "dobutamine", 1, 20)]
LOG = {
    "vitals.csv": table("id,hours,HR", VITALS),
    "drugs.csv": table("id,drug,start_hour,end_hour", DRUGS),
}
DOSES = table(
    "id,hours,HR,Norepinephrine (mcg/kg/min),vasopressin_rate,dopamine",
    [
        (p, at, x, *(0.2 * (p == who and start <= at < end) for who, _, start, end in DRUGS[:3]))
        for p, at, x in VITALS
    ],
)


def hours_on(cohort):
    study = StudyData(cohort).defining((Definition(name="shock", formula="on vasopressors"),))
    assert study.cohort.series["vasopressors"].variable.treatment
    return [(who, int(at)) for who, at, yes in readings(study.cohort, "shock") if yes]


@pytest.mark.parametrize("files", [LOG, DOSES])
def test_it_holds_while_any_of_them_runs(files):
    expected = [*(("1", at) for at in range(2, 9)), ("2", 20), ("2", 21)]
    assert hours_on(read(files)) == expected
    limited = Loader(sources(files), None, ReadOptions()).cohort(["vasopressors"], must_exist=True)
    assert hours_on(limited) == expected


def test_the_datas_own_column_prevails():
    cohort = read(
        table("id,hours,Vasopressor,dopamine", [(1, 0, 1, 0), (1, 1, 0, 0), (1, 2, 0, 5)])
    )
    assert "vasopressors" not in StudyData(cohort).defining(()).cohort.series


def test_names():
    assert all(map(is_vasopressor, ("drug: NORepinephrine 4 mg", "Noradrénaline", "vasopresina")))
    others = (
        "dobutamine",
        "Adrenaline nebuliser",
        "lidocaine with epinephrine",
        "dopamine stopped",
    )
    assert not any(map(is_vasopressor, others))
