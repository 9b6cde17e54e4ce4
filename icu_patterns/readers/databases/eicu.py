"""The eICU Collaborative Research Database."""

import re

from ..layout.plan import Column, Conventions, Layout
from .description import Database, DatabaseTable, minutes, same

_STAY = "patientunitstayid"
_URINE = (
    "Urine|Urine catheter|Urine Output.*|Foley|Foley cath|Urinary Catheter Output.*"
    "|Indwelling Catheter Output|Voided Amount"
)
_LABS = {
    "pH": "ph", "paO2": "pao2", "paCO2": "paco2", "FiO2": "fio2", "O2 Sat (%)": "sao2",
    "HCO3": "bicarbonate", "bicarbonate": "bicarbonate", "Base Excess": "base_excess",
    "lactate": "lactate", "creatinine": "creatinine", "BUN": "urea_nitrogen", "sodium": "sodium",
    "potassium": "potassium", "chloride": "chloride", "magnesium": "magnesium",
    "calcium": "calcium", "glucose": "glucose", "bedside glucose": "glucose",
    "total cholesterol": "cholesterol", "total bilirubin": "bilirubin", "albumin": "albumin",
    "ALT (SGPT)": "alt", "AST (SGOT)": "ast", "alkaline phos.": "alp", "Hct": "haematocrit",
    "Hgb": "haemoglobin", "platelets x 1000": "platelets", "WBC x 1000": "white_cells",
    "PT - INR": "inr", "PTT": "ptt", "troponin - I": "troponin_i", "troponin - T": "troponin_t",
}  # fmt: skip

_LAB_ITEMS = {re.escape(name): entry for name, entry in _LABS.items()}
_VOLUME_ITEMS = {
    rf".*\|Output \(ml\)\|(?:{_URINE})": "urine_output",
    r".*\|Intake \(ml\)\|.*": "fluid_intake",
    r".*\|Bodyweight \(kg\)": "weight",
}


def _vitals(**variables: str) -> DatabaseTable:
    columns = tuple(Column(header, variable or header) for header, variable in variables.items())
    return DatabaseTable(Layout(_STAY, time=minutes("observationoffset"), columns=columns))


def _items(time: str, variable: str, value: str, items: dict[str, str]) -> DatabaseTable:
    layout = Layout(_STAY, time=minutes(time), variable=variable, value=value, items=items)
    return DatabaseTable(layout)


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
        _items("labresultoffset", "labname", "labresult", _LAB_ITEMS),
        _items("intakeoutputoffset", "cellpath", "cellvaluenumeric", _VOLUME_ITEMS),
    ],
)  # fmt: skip
