"""Treatments that are unknown, and not absent, because a hospital sent no table of them."""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Notice

from ..scanning.raw_readings import RawCohort
from ..timeline import Timeline


def with_unrecorded(cohort: Cohort, scanned: RawCohort, timeline: Timeline) -> Cohort:
    """Any row of any of its stays shows that a hospital sent a table."""
    hospital_of = {own.stay: own.value for facts in scanned.hospitals.values() for own in facts}
    unrecorded, notices = {}, []
    for name in sorted(scanned.in_tables_of.keys() & cohort.series.keys()):
        senders = {None, *map(hospital_of.get, scanned.in_tables_of[name])}
        silent = np.array([hospital_of.get(stay) not in senders for stay in timeline.stays])
        if silent.any():
            unrecorded[name] = silent
            notices.append(
                Notice(
                    f"For {silent.sum():,} of {len(cohort):,} stays, the hospital sent no table "
                    f"that records {cohort.series[name].variable.label}, so it is unknown in them."
                )
            )
    return replace(cohort, unrecorded=unrecorded, notices=(*cohort.notices, *notices))
