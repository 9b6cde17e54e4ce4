"""MIMIC as events in the Medical Event Data Standard."""

from dataclasses import replace

from ..layout.plan import Conventions, Layout, SpecimenRows
from .description import Database, DatabaseTable, date, same
from .meds_stays import stays_of
from .mimic_items import GCS_PARTS, ITEMS

_GASES = SpecimenRows("LAB//(52033|50800)//.*", "text_value", ("subject_id", "time"))
_ITEMS = {rf"(?:LAB|SUBJECT_FLUID_OUTPUT)//{item}//.*": entry for item, entry in ITEMS.items()}
_EVENTS = Layout("subject_id", "person", time=date("time"), variable="code", items=_ITEMS)

MEDS = Database(
    Conventions("MEDS", roster=True, sums=GCS_PARTS),
    [
        DatabaseTable(
            Layout(
                "stay",
                other_ids={"person": "subject_id"},
                admission=date("admitted"),
                discharge=date("discharged"),
                hospital_discharge=date("left hospital"),
                event_time=date("left hospital"),
                birth=date("born"),
                outcomes=("hospital death",),
                traits=same("sex"),
            ),
            also=("subject_id", "time", "code"),
            required=True,
            derive=stays_of,
        ),
        *(
            DatabaseTable(replace(_EVENTS, value=value, specimen_rows=gases))
            for value in ("numeric_value", "value")
            for gases in (_GASES, None)
        ),
    ],
)
