"""Small databases and cohorts for tests."""

import numpy as np

from icu_patterns.cohort.catalogue import lookup
from icu_patterns.cohort.model import Cohort, Outcome, Series, Variable
from icu_patterns.cohort.volumes import charted_spans
from icu_patterns.study.cache import StudyData
from mining.events import EventDatabase

KINDS = ("timed", "order", "anchored")


def random_flags(random):
    """bool[item, patient, slot], with few enough events per patient for brute force."""
    items, patients, slots = random.integers(1, (5, 10, 7))
    flags = random.random((items, patients, slots)) < random.uniform(0.2, 0.9)
    for patient in range(patients):
        events = random.permutation(np.argwhere(flags[:, patient]))
        for item, slot in events[8:]:
            flags[item, patient, slot] = False
    return flags


def database_of(flags):
    return EventDatabase.from_flags(flags, *flags.shape[1:])


def stays_of(flags):
    """Each patient's set of (slot, item)."""
    return [set(map(tuple, np.argwhere(stay).tolist())) for stay in flags.transpose(1, 2, 0)]


def as_dict(base):
    patterns = {base[index]: int(base.weights[index]) for index in range(len(base))}
    assert len(patterns) == len(base)
    return patterns


def study_of(patients, died=None, **fields):
    """`patients` holds a list of (variable, hours, value) for each."""
    series = {}
    for name in sorted({name for readings in patients for name, _, _ in readings}):
        rows = [(p, h, v) for p, own in enumerate(patients) for n, h, v in own if n == name]
        patient, hours, value = np.array(sorted(rows), float).T.copy()
        variable = lookup(name).variable if lookup(name) else Variable(name, name)
        patient = patient.astype(np.int32)
        spans = charted_spans(patient, hours, fields.get("period_hours") or 0)
        spans = spans if variable.kind == "amount" else None
        series[name] = Series(variable, patient, hours, value, spans=spans)
    if died is not None:
        fields["outcomes"] = (Outcome("died", ("survived", "died"), np.array(died, np.int8), 1),)
    return StudyData(Cohort("test", tuple(map(str, range(len(patients)))), series, **fields))
