"""A few made-up rows in the shapes of the public databases."""

import pandas as pd

from tests.readers.reading import table

ADMITTED = pd.Timestamp("2150-01-01 08:00")


def at(hours):
    return str(ADMITTED + pd.Timedelta(hours=hours))


def mimic(stay="stay_id", stays=1, **tables):
    """Each table is its header and rows. Stay n, from 1, lasts 72 hours."""
    header = f"subject_id,hadm_id,{stay},first_careunit,intime,outtime"
    rows = [(n, n, n, "MICU", at(0), at(72)) for n in range(1, stays + 1)]
    return _files(icustays=(header, rows), **tables)


def eicu(**tables):
    """Each table is its header and rows, without the id of the only stay."""
    header = (
        "uniquepid,unitdischargeoffset,hospitaldischargeoffset,hospitaldischargestatus,age,gender,"
        "admissionweight,admissionheight,unittype"
    )
    tables["patient"] = header, [("a", 3000, 5000, "Expired", 70, "Male", 80, 180, "MICU")]
    return _files(
        **{
            name: (f"patientunitstayid,{header}", [(1, *row) for row in rows])
            for name, (header, rows) in tables.items()
        }
    )


def meds(events, stays=1):
    """From (subject, hours, code, value)."""
    edges = (0, "ICU_ADMISSION//MICU"), (72, "ICU_DISCHARGE//MICU")
    rows = [*events, *((n, *edge, None) for n in range(1, stays + 1) for edge in edges)]
    frame = pd.DataFrame(rows, columns=["subject_id", "time", "code", "numeric_value"])
    frame["time"] = pd.to_datetime(frame["time"].map(at))
    return {"events.parquet": frame.astype({"numeric_value": "float32"}).to_parquet()}


def _files(**tables):
    return {f"{name}.csv": table(*content) for name, content in tables.items()}
