"""MIMIC as events in the Medical Event Data Standard."""

from ..layout.plan import Conventions, Layout, SpecimenRows
from . import mimic_items as items
from .description import Database, DatabaseTable, date, same
from .meds_stays import stays_of
from .steps import Negate, OnOrOff, ResultsInText


def _code(ids: str) -> str:
    """Later versions put RESULT into a laboratory's codes."""
    return rf"(?:LAB(?://RESULT)?|SUBJECT_FLUID_OUTPUT)//(?:{ids})(?://.*)?"


_GASES = SpecimenRows(_code("52033|50800"), "text_value", ("subject_id", "time"))
_TREATMENTS = {
    f"{prefix}{edge.upper()}//(?:{ids})(?://.*)?": item.replace("@", f":{edge}@")
    for prefix, courses in (("INFUSION_", items.INFUSIONS), ("PROCEDURE//", items.PROCEDURES))
    for ids, item in courses.items()
    for edge in ("start", "end")
} | {_code(items.DIALYSIS_SETTINGS): "dialysis@chart"}
_ITEMS = {_code(ids): entry for entry, ids in items.IDS.items()} | _TREATMENTS


def _events(value: str, gases: SpecimenRows | None) -> DatabaseTable:
    layout = Layout(
        "subject_id",
        "person",
        time=date("time"),
        variable="code",
        value=value,
        items=_ITEMS,
        specimen_rows=gases,
        steps=(
            ResultsInText(value, ("text_value",)),
            Negate("code", _code(items.IRRIGANT_IN), value),
            OnOrOff("code", value, "", dict.fromkeys(_TREATMENTS)),
        ),
    )
    return DatabaseTable(layout)


MEDS = Database(
    Conventions("MEDS", roster=True, sums=items.GCS_PARTS, copies=tuple(map(_code, items.COPIES))),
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
            _events(value, gases)
            for value in ("numeric_value", "value")
            for gases in (_GASES, None)
        ),
    ],
)
