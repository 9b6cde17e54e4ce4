"""The ids in the files that gave no reading."""

import numpy as np
import pyarrow as pa

from icu_patterns.cohort.ledger import CountedReason, Example
from icu_patterns.cohort.model import Cohort

from ...parsing.words import natural_order
from ..scanning.raw_readings import RawCohort
from ..scanning.tally import MAX_EXAMPLES
from ..timeline import Timeline

NO_READINGS = "no reading with a time, so not in the cohort"
NONE_KEPT = "in the cohort, but without a usable reading"


def patients_lost(
    scanned: RawCohort, timeline: Timeline, cohort: Cohort, *, all_measured: bool
) -> tuple[CountedReason, ...]:
    """`all_measured` says that each patient of the cohort should have a reading."""
    stays, absent = scanned.stays, dict[str, str]()
    for tally in scanned.tallies:
        layout = tally.reader.layout
        ids = sorted(tally.strays - {""})
        rows, _ = stays.every(layout.link, np.arange(len(ids)), pa.array(ids, pa.string()))
        # One that is listed is either in the cohort after all, or counted below as a stay.
        for row in np.setdiff1d(np.arange(len(ids)), rows).tolist():
            absent.setdefault(ids[row], tally.reader.table.place(layout.id))
    if len(listed := np.flatnonzero(timeline.patient_of < 0)):
        names, readers = stays.names(), (tally.reader for tally in scanned.tallies)
        lists = (own for own in readers if own.layout.admission or own.layout.other_ids)
        place = " or ".join(own.table.place(own.layout.id) for own in lists)
        absent |= {names[stay]: place for stay in listed}
    measured = np.full(len(cohort), not all_measured)
    for series in cohort.series.values():
        if not measured.all():
            measured[series.patient] = True
    unmeasured = {cohort.ids[patient]: "" for patient in np.flatnonzero(~measured)}
    return tuple(
        CountedReason(reason, len(places), _examples(places))
        for reason, places in ((NO_READINGS, absent), (NONE_KEPT, unmeasured))
        if places
    )


def _examples(places: dict[str, str]) -> tuple[Example, ...]:
    first = sorted(places, key=natural_order)[:MAX_EXAMPLES]
    return tuple(Example(id_, places[id_]) for id_ in first)
