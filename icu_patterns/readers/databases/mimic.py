"""MIMIC-III and MIMIC-IV."""

from dataclasses import replace

from ..layout.plan import Conventions, Layout, SpecimenRows
from .description import Database, DatabaseTable, date, same, with_discharge
from .mimic_items import GCS_PARTS, ITEMS

_DRAW = ("hadm_id", "charttime")  # tells the sample where it has no id


_NOT_A_VOLUME = {"amountuom": r"^($|[^mlc]|m[^l]|l.|c[^c]|ml.)"}


def _intake(stay: str, time: str) -> Layout:
    return Layout(
        stay,
        time=date(time),
        variable="itemid",
        value="amount",
        unit="amountuom",
        items={r"\d+": "fluid_intake"},
        void=_NOT_A_VOLUME,
        given=True,
    )


def _mimic(
    name: str, stay: str, gases: SpecimenRows, patients: Layout, *others: DatabaseTable
) -> Database:
    events = Layout(stay, time=date("charttime"), variable="itemid", items=ITEMS)
    cancelled = _NOT_A_VOLUME | {"statusdescription": "^Rewritten$"}
    infusions = replace(_intake(stay, "starttime"), until=date("endtime"), void=cancelled)
    stays = Layout(
        stay,
        other_ids={"admission": "hadm_id", "person": "subject_id"},
        admission=date("intime"),
        discharge=date("outtime"),
        traits={"first_careunit": "care unit"},
    )
    admissions = Layout(
        "hadm_id",
        "admission",
        outcomes=("hospital_expire_flag",),
        event_time=date("deathtime"),
        traits={"admission_type": "admission type"},
    )
    chart, output = replace(events, value="valuenum"), replace(events, value="value")
    laboratory = replace(chart, id="hadm_id", link="admission")
    return Database(
        Conventions(name, roster=True, unique_rows=True, sums=GCS_PARTS),
        [
            DatabaseTable(stays, required=True),
            *with_discharge(admissions, date("dischtime")),
            DatabaseTable(patients),
            DatabaseTable(replace(chart, void={"error": "^1$"})),
            DatabaseTable(chart),
            DatabaseTable(replace(laboratory, specimen_rows=gases), also=("flag",)),
            DatabaseTable(
                replace(laboratory, specimen_rows=replace(gases, sample=_DRAW)), also=("flag",)
            ),
            DatabaseTable(laboratory, also=("flag",)),
            DatabaseTable(replace(output, void={"iserror": "^1$"})),
            DatabaseTable(output, origin="outputevents.*"),
            DatabaseTable(infusions),
            *others,
        ],
    )


MIMIC_III = _mimic(
    "MIMIC-III",
    "icustay_id",
    SpecimenRows("50800", "value", _DRAW),
    Layout("subject_id", "person", birth=date("dob"), traits=same("gender")),
    DatabaseTable(_intake("icustay_id", "charttime")),
)

MIMIC_IV = _mimic(
    "MIMIC-IV",
    "stay_id",
    SpecimenRows("52033", "value", ("specimen_id",)),
    Layout("subject_id", "person", traits={"gender": "sex", "anchor_age": "age"}),
)
