"""MIMIC-III and MIMIC-IV."""

from dataclasses import replace

import numpy as np

from ..formats.table import Batch
from ..layout.plan import Conventions, Drop, Layout, SpecimenRows
from ..parsing.cells import rows_matching
from . import mimic_items as items
from .description import Database, DatabaseTable, date, same, with_discharge
from .steps import NO_STATE, LeaveOut, Negate, OnOrOff, ResultsInText, among, numbers, with_numbers

_DRAW = ("hadm_id", "charttime")  # tells the sample where it has no id
_DRUGS = "|".join(items.INFUSIONS)
_REWRITTEN = {"statusdescription": "^Rewritten$"}


def _only_volumes(batch: Batch, drop: Drop) -> Batch:
    is_other = ~among(batch, "amountuom", "ml|l|cc") & ~among(batch, "itemid", _DRUGS)
    return drop(batch, is_other, "not a volume")


def _running(batch: Batch, drop: Drop) -> Batch:
    """MetaVision has a row for each stretch of an infusion at one rate."""
    drugs = among(batch, "itemid", _DRUGS)
    batch = with_numbers(batch, "amount", drugs, numbers(batch, "amount") > 0)
    return drop(batch, drugs & (numbers(batch, "amount") == 0), NO_STATE)


def _charted_rates(batch: Batch, drop: Drop) -> Batch:
    """CareVue charts a drug's rate at rounds, and its amount in rows of their own."""
    drugs = among(batch, "itemid", _DRUGS)
    state = np.sign(numbers(batch, "rate")) if "rate" in batch else np.full(len(drugs), np.nan)
    if "stopped" in batch:
        state[rows_matching(batch["stopped"], "^(Stopped|D/C)")] = 0
    batch = with_numbers(batch, "amount", drugs, state)
    return drop(batch, drugs & ~(state >= 0), NO_STATE)


def _intake(stay: str, time: str) -> Layout:
    return Layout(
        stay,
        time=date(time),
        variable="itemid",
        value="amount",
        unit="amountuom",
        items=items.INFUSIONS | {r"\d+": "fluid_intake"},
        given=True,
        steps=(
            _only_volumes,
            LeaveOut("itemid", items.INTAKE_BEFORE_ADMISSION, "given before admission"),
            LeaveOut("itemid", items.IRRIGANT_AS_INTAKE, "bladder irrigant"),
        ),
    )


def _charts(events: Layout) -> list[DatabaseTable]:
    chart = replace(
        events,
        value="valuenum",
        items=items.ITEMS | items.CHARTED_TREATMENTS,
        steps=(OnOrOff("itemid", "valuenum", "value", items.CHARTED_EVIDENCE),),
    )
    voids: tuple[dict[str, str], ...] = {"error": "^1$"}, {}
    return [DatabaseTable(replace(chart, void=void), optional=("value",)) for void in voids]


def _laboratory(events: Layout, gases: SpecimenRows) -> list[DatabaseTable]:
    texts = ("value", "comments")
    results = replace(
        events,
        id="hadm_id",
        link="admission",
        value="valuenum",
        steps=(ResultsInText("valuenum", texts),),
    )
    return [
        DatabaseTable(replace(results, specimen_rows=rows), also=("flag",), optional=texts)
        for rows in (gases, replace(gases, sample=_DRAW), None)
    ]


def _courses(stay: str) -> list[DatabaseTable]:
    """The tables whose rows have a start and an end."""
    intake = _intake(stay, "starttime")
    infusions = replace(
        intake, until=date("endtime"), void=_REWRITTEN, steps=(*intake.steps, _running)
    )
    procedures = Layout(
        stay,
        time=date("starttime"),
        until=date("endtime"),
        variable="itemid",
        value="value",
        items=items.PROCEDURES,
        steps=(
            LeaveOut("statusdescription", "Rewritten", "marked as an error"),
            OnOrOff("itemid", "value", "", dict.fromkeys(items.PROCEDURES)),
        ),
    )
    return [
        DatabaseTable(replace(infusions, traits={"patientweight": "weight"})),
        DatabaseTable(infusions),
        DatabaseTable(procedures, optional=("statusdescription",)),
    ]


def _mimic(
    name: str, stay: str, gases: SpecimenRows, patients: Layout, *others: DatabaseTable
) -> Database:
    events = Layout(stay, time=date("charttime"), variable="itemid", items=items.ITEMS)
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
    output = replace(events, value="value", steps=(Negate("itemid", items.IRRIGANT_IN, "value"),))
    return Database(
        Conventions(name, roster=True, unique_rows=True, sums=items.GCS_PARTS, copies=items.COPIES),
        [
            DatabaseTable(stays, required=True),
            *with_discharge(admissions, date("dischtime")),
            DatabaseTable(patients),
            *_charts(events),
            *_laboratory(events, gases),
            DatabaseTable(replace(output, void={"iserror": "^1$"})),
            DatabaseTable(output, origin="outputevents.*"),
            *_courses(stay),
            *others,
        ],
    )


_CAREVUE = _intake("icustay_id", "charttime")

MIMIC_III = _mimic(
    "MIMIC-III",
    "icustay_id",
    SpecimenRows("50800", "value", _DRAW),
    Layout("subject_id", "person", birth=date("dob"), traits=same("gender")),
    DatabaseTable(
        replace(_CAREVUE, steps=(*_CAREVUE.steps, _charted_rates)), optional=("rate", "stopped")
    ),
)

MIMIC_IV = _mimic(
    "MIMIC-IV",
    "stay_id",
    SpecimenRows("52033", "value", ("specimen_id",)),
    Layout("subject_id", "person", traits={"gender": "sex", "anchor_age": "age"}),
)
