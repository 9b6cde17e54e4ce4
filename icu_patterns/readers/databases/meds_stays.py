"""MEDS has no table of stays, so one is made from its admission and discharge events."""

import pyarrow as pa

from ..formats.table import Table, in_memory
from ..parsing.cells import rows_matching

_COLUMNS = ("subject_id", "time", "code")
_MILESTONES = "^(ICU_ADMISSION|ICU_DISCHARGE|HOSPITAL_DISCHARGE|GENDER|MEDS_BIRTH)"


def stays_of(events: Table) -> Table | None:
    """One row per ICU admission; None if there is none."""
    import pandas as pd

    found = []
    for batch in events.batches(_COLUMNS):
        rows = rows_matching(batch["code"], _MILESTONES)
        found.append(pa.table({name: batch[name].filter(rows) for name in _COLUMNS}).to_pandas())
    frame = pd.concat(found).astype({"code": str}) if found else pd.DataFrame(columns=_COLUMNS)

    def starting(prefix: str, time: str) -> pd.DataFrame:
        rows = frame[frame["code"].str.startswith(prefix)].drop_duplicates()
        rows = rows.assign(time=pd.to_datetime(rows["time"], errors="coerce"))
        return rows.sort_values(["time", "code"]).rename(columns={"time": time})

    stays = starting("ICU_ADMISSION", "admitted").drop(columns="code").dropna().drop_duplicates()
    if stays.empty:
        return None
    for prefix, time in (("ICU_DISCHARGE", "discharged"), ("HOSPITAL_DISCHARGE", "left hospital")):
        stays = pd.merge_asof(
            stays.drop(columns="code", errors="ignore"),
            starting(prefix, time).dropna(),
            left_on="admitted",
            right_on=time,
            by="subject_id",
            direction="forward",
        )
    stays["hospital death"] = (
        stays["code"].str.endswith("//DIED").astype(float).where(stays["code"].notna())
    )
    people = stays["subject_id"]
    born = starting("MEDS_BIRTH", "born").groupby("subject_id")["born"].first()
    stays["born"] = born.reindex(people).to_numpy()
    sex = starting("GENDER", "time").groupby("subject_id")["code"].first()
    stays["sex"] = sex.str.removeprefix("GENDER//").reindex(people).to_numpy()
    stays["stay"] = people.astype(str)
    return in_memory(events.name, "stays", pa.Table.from_pandas(stays, preserve_index=False))
