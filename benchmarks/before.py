"""Before an event: sepsis in PhysioNet 2019, ten times its patients, and cohorts with no signal."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.timing import COMMAND, SHARED, process, report
from icu_patterns.readers.inputs import read_cohort
from icu_patterns.readers.options import ReadOptions
from tests.features.before_event.cohorts import on_null_cohorts

NULL_SEEDS = range(1000, 1400)


def repeated(cohort, times, folder):
    """The records as one Parquet file with a row per hour. Good for timing only."""
    onset, cells = cohort.outcomes[0].hours, 1000
    keys = {
        name: own.patient * cells + own.hours.astype(int) for name, own in cohort.series.items()
    }
    rows = np.unique(np.concatenate(list(keys.values())))
    patient, hour = np.divmod(rows, cells)
    columns = {"hour": hour + 1, "outcome": (hour + 1 >= onset[patient]).astype(int)}
    columns["age"] = cohort.traits["age"].values[patient]
    for name, own in cohort.series.items():
        columns[name] = np.full(len(rows), np.nan)
        columns[name][np.searchsorted(rows, keys[name])] = own.value
    copies = (pa.table({"patient": patient + len(cohort) * n} | columns) for n in range(times))
    parquet.write_table(pa.concat_tables(copies), path := Path(folder) / f"{times}-times.parquet")
    return path


def sepsis():
    files = sorted((SHARED / "physionet2019").glob("*.tar.gz"))
    arguments = "--replay", "1", "--format", "json"
    found = json.loads(
        subprocess.check_output([COMMAND, "before", *files, *arguments], stderr=subprocess.DEVNULL)
    )
    report(f"AUROC within the sets of {found['cases']} cases", found["auroc"], "", at_least=0.62)
    report("The same for SIRS", found["sirs_auroc"], "", at_most=round(found["auroc"], 3))
    for own in (found["finding_alarms"][0], *found["alarms"]):
        print(
            f"{own['alarm']}: warns of {own['warned']:.0%}, {own['lead_hours']:g} h ahead; "
            f"{own['predictive_value']:.1%} true; "
            f"{own['false_alarms_per_100_days']:.0f} false per 100 patient-days"
        )
    took, megabytes, status = process(COMMAND, "before", *files, *arguments)
    assert status == 0
    report("`before` on 6,000 records, with the replay", took, "s", at_most=10)
    report("Its peak memory", megabytes, "MB", at_most=1500)
    with tempfile.TemporaryDirectory() as folder:
        larger = repeated(read_cohort(files, None, ReadOptions()), 10, folder)
        longer, more, status = process(COMMAND, "before", larger, *arguments)
    assert status == 0
    report("Ten times the patients, from Parquet: times as long", longer / took, "×", at_most=12)
    report("Times the memory", more / megabytes, "×", at_most=12)


def null():
    auroc, shares = on_null_cohorts(NULL_SEEDS)
    what = f"{len(NULL_SEEDS)} synthetic cohorts with drift and no signal"
    report(f"Mean AUROC in {what}", auroc, "", at_least=0.45)
    report("The same", auroc, "", at_most=0.55)
    for name, share in shares.items():
        report(f"Of those, with {name}", 100 * share, "%", at_most=8)


def run():
    sepsis()
    null()
