"""The eICU Collaborative Research Database."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.cohort.catalogue import ENTRIES

from ..formats.table import Batch, rows_in, take
from ..layout.plan import Column, Conventions, Drop, Layout, Step
from . import eicu_items as items
from .description import Database, DatabaseTable, minutes, same
from .steps import Negate, OnOrOff, ResultsInText, among, numbers, with_numbers

_STAY = "patientunitstayid"
_MAX_IONISED_CALCIUM = 2  # mmol/L
_LABEL, _NAME = "nursingchartcelltypevallabel", "nursingchartcelltypevalname"


def _calcium_in_mmol(batch: Batch, drop: Drop) -> Batch:
    """Results in mg/dL and in mmol/L are mixed, whatever the columns of units say."""
    value = numbers(batch, "labresult")
    rows = among(batch, "labname", "ionized calcium") & (value > _MAX_IONISED_CALCIUM)
    converted = np.round(value * ENTRIES["calcium_ionised"].units[1].factor, 9)
    return with_numbers(batch, "labresult", rows, converted)


def _named_values(batch: Batch, drop: Drop) -> Batch:
    """Some rows are only called "Value", and their label tells of what."""
    if _LABEL not in batch:
        return batch
    label, name = (batch[column].cast(pa.string()) for column in (_LABEL, _NAME))
    return batch | {_NAME: pc.if_else(among(batch, _NAME, "Value"), label, name)}


def _with_dialysis(batch: Batch, drop: Drop) -> Batch:
    """Fluid that dialysis moved is a column of its own. Each such cell becomes a further row."""
    if items.DIALYSIS_TOTAL not in batch:
        return batch
    rows, count = (
        np.flatnonzero(np.nan_to_num(numbers(batch, items.DIALYSIS_TOTAL))),
        rows_in(batch),
    )
    batch = take(batch, np.append(np.arange(count), rows))
    added = np.arange(rows_in(batch)) >= count
    codes = pc.if_else(added, items.DIALYSIS_TOTAL, batch["cellpath"].cast(pa.string()))
    return with_numbers(batch, "cellvaluenumeric", added, 1) | {"cellpath": codes}


def _vitals(**variables: str) -> DatabaseTable:
    columns = tuple(Column(header, variable or header) for header, variable in variables.items())
    return DatabaseTable(Layout(_STAY, time=minutes("observationoffset"), columns=columns))


def _long(time: str, variable: str, value: str, codes: dict[str, str], *steps: Step) -> Layout:
    return Layout(
        _STAY, time=minutes(time), variable=variable, value=value, items=codes, steps=steps
    )


_LAB = _long(
    "labresultoffset",
    "labname",
    "labresult",
    items.LABS,
    ResultsInText("labresult", ("labresulttext",)),
    Negate("labname", "Base Deficit", "labresult"),
    _calcium_in_mmol,
)
_VOLUMES = _long("intakeoutputoffset", "cellpath", "cellvaluenumeric", items.VOLUMES)
_NURSING = _long("nursingchartoffset", _NAME, "nursingchartvalue", items.NURSING)
_INFUSIONS = _long(
    "infusionoffset",
    "drugname",
    "drugrate",
    items.INFUSIONS,
    OnOrOff("drugname", "drugrate", "drugrate", {".*": items.RUNNING}),
)
_RESPIRATORY = _long(
    "respchartoffset",
    "respchartvaluelabel",
    "respchartvalue",
    items.RESPIRATORY,
    OnOrOff("respchartvaluelabel", "respchartvalue", "respchartvalue", items.VENTILATION),
)
# A note has no value, so its id makes room for one.
_NOTES = _long(
    "treatmentoffset",
    "treatmentstring",
    "treatmentid",
    items.TREATMENTS,
    OnOrOff("treatmentstring", "treatmentid", "", {".*": None}),
)

EICU = Database(
    Conventions("eICU", roster=True, unique_rows=True),
    [
        DatabaseTable(
            Layout(
                _STAY,
                other_ids={"person": "uniquepid"},
                discharge=minutes("unitdischargeoffset"),
                hospital_discharge=minutes("hospitaldischargeoffset"),
                event_time=minutes("hospitaldischargeoffset"),
                outcomes=("hospitaldischargestatus",),
                traits=same("age", "gender", "admissionweight")
                | {"admissionheight": "height", "unittype": "care unit"},
            ),
            required=True,
            hospital="hospitalid",
            # eICU has no dates. Within a year and an age, only a death tells the later admission.
            order=(
                "hospitaldischargeyear", "age", "hospitaldischargestatus",
                "patienthealthsystemstayid", "unitvisitnumber",
            ),
        ),
        _vitals(
            noninvasivesystolic="", noninvasivediastolic="", noninvasivemean="", paop="",
            cardiacoutput="", svr="",
        ),
        _vitals(
            temperature="", sao2="SpO2", heartrate="", respiration="", cvp="", etco2="",
            systemicsystolic="", systemicdiastolic="", systemicmean="", icp="",
        ),
        *(
            DatabaseTable(replace(_LAB, revised=revised), optional=("labresulttext",))
            for revised in (minutes("labresultrevisedoffset"), None)
        ),
        DatabaseTable(replace(_VOLUMES, recode=_with_dialysis), optional=(items.DIALYSIS_TOTAL,)),
        DatabaseTable(replace(_NURSING, recode=_named_values), optional=(_LABEL,)),
        *map(DatabaseTable, (_INFUSIONS, _RESPIRATORY, _NOTES)),
    ],
)  # fmt: skip
