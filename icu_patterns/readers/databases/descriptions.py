"""The public databases, each described as data: its tables, joins and item ids."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from icu_patterns.cohort.catalogue import ENTRIES

from ..formats.table import ORIGIN, Table
from ..layout.plan import Column, Conventions, Layout, Moment, SpecimenRows
from ..parsing.times import DATES, DURATIONS
from . import meds


@dataclass(frozen=True)
class DatabaseTable:
    """A table of a database, known by the columns that its layout uses."""

    layout: Layout
    also: tuple[str, ...] = ()  # further columns that tell it from similar tables
    origin: str = ".*"  # a pattern of its file's name
    required: bool = False
    single: bool = False  # several such files would be several cohorts
    # Makes the table that the layout describes out of the one that was found.
    derive: Callable[[Table], Table | None] | None = None
    # Completes the layout with whichever other columns the table has.
    wide: bool = False
    order: tuple[str, ...] = ()  # becomes the layout's, as far as the table has these columns


@dataclass(frozen=True)
class Database:
    conventions: Conventions
    parts: Sequence[DatabaseTable]


def _same(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


def _date(column: str) -> Moment:
    return Moment(column, DATES)


def _minutes(column: str) -> Moment:
    return Moment(column, "minutes")


def _with_discharge(layout: Layout, discharge: Moment) -> tuple[DatabaseTable, DatabaseTable]:
    """A table that is also read where an extract lacks the hospital discharge."""
    return DatabaseTable(replace(layout, hospital_discharge=discharge)), DatabaseTable(layout)


PHYSIONET_2012 = Database(
    Conventions(
        "PhysioNet 2012",
        missing_code=-1,
        window_hours=48,
        complete=True,
        labels={
            "Gender": {0: "female", 1: "male"},
            "ICUType": {1: "coronary care", 2: "cardiac surgery", 3: "medical", 4: "surgical"},
        },
    ),
    [
        DatabaseTable(
            Layout(ORIGIN, time=Moment("Time", DURATIONS), variable="Parameter", value="Value"),
            origin=r"\d+",
            required=True,
        ),
        *_with_discharge(
            Layout("RecordID", outcomes=("In-hospital_death",), traits=_same("SAPS-I", "SOFA")),
            Moment("Length_of_stay", "days"),
        ),
    ],
)

PHYSIONET_2019 = Database(
    Conventions(
        "PhysioNet 2019",
        numbered_hours=True,
        outcome_classes=("no sepsis", "sepsis"),
        labels={"Gender": {0: "female", 1: "male"}},
    ),
    [
        DatabaseTable(
            Layout(
                ORIGIN,
                time=Moment("ICULOS", "hours"),
                outcomes=("SepsisLabel",),
                traits=_same("Age", "Gender", "HospAdmTime")
                | {"Unit1": "medical ICU", "Unit2": "surgical ICU"},
            ),
            origin=r"p\d+",
            required=True,
            wide=True,
        )
    ],
)

_MIMIC_ITEMS = {
    str(item): f"{entry.name}:{unit}"
    for entry in ENTRIES.values()
    for item, unit in entry.mimic_items.items()
} | dict.fromkeys(("220739", "223900", "223901"), "gcs:part")
_GCS = {"gcs": 3}
_DRAW = ("hadm_id", "charttime")  # tells the sample where it has no id


_NOT_A_VOLUME = {"amountuom": r"^($|[^mlc]|m[^l]|l.|c[^c]|ml.)"}


def _intake(stay: str, time: str) -> Layout:
    return Layout(
        stay,
        time=_date(time),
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
    events = Layout(stay, time=_date("charttime"), variable="itemid", items=_MIMIC_ITEMS)
    cancelled = _NOT_A_VOLUME | {"statusdescription": "^Rewritten$"}
    infusions = replace(_intake(stay, "starttime"), until=_date("endtime"), void=cancelled)
    stays = Layout(
        stay,
        other_ids={"admission": "hadm_id", "person": "subject_id"},
        admission=_date("intime"),
        discharge=_date("outtime"),
        traits={"first_careunit": "care unit"},
    )
    admissions = Layout(
        "hadm_id",
        "admission",
        outcomes=("hospital_expire_flag",),
        event_time=_date("deathtime"),
        traits={"admission_type": "admission type"},
    )
    chart, output = replace(events, value="valuenum"), replace(events, value="value")
    laboratory = replace(chart, id="hadm_id", link="admission")
    return Database(
        Conventions(name, roster=True, unique_rows=True, sums=_GCS),
        [
            DatabaseTable(stays, required=True),
            *_with_discharge(admissions, _date("dischtime")),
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
    Layout("subject_id", "person", birth=_date("dob"), traits=_same("gender")),
    DatabaseTable(_intake("icustay_id", "charttime")),
)

MIMIC_IV = _mimic(
    "MIMIC-IV",
    "stay_id",
    SpecimenRows("52033", "value", ("specimen_id",)),
    Layout("subject_id", "person", traits={"gender": "sex", "anchor_age": "age"}),
)

_EICU_STAY = "patientunitstayid"
_EICU_URINE = (
    "Urine|Urine catheter|Urine Output.*|Foley|Foley cath|Urinary Catheter Output.*"
    "|Indwelling Catheter Output|Voided Amount"
)
_EICU_LABS = {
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

_EICU_LAB_ITEMS = {re.escape(name): entry for name, entry in _EICU_LABS.items()}
_EICU_VOLUME_ITEMS = {
    rf".*\|Output \(ml\)\|(?:{_EICU_URINE})": "urine_output",
    r".*\|Intake \(ml\)\|.*": "fluid_intake",
    r".*\|Bodyweight \(kg\)": "weight",
}


def _eicu_vitals(**variables: str) -> DatabaseTable:
    columns = tuple(Column(header, variable or header) for header, variable in variables.items())
    return DatabaseTable(Layout(_EICU_STAY, time=_minutes("observationoffset"), columns=columns))


def _eicu_items(time: str, variable: str, value: str, items: dict[str, str]) -> DatabaseTable:
    layout = Layout(_EICU_STAY, time=_minutes(time), variable=variable, value=value, items=items)
    return DatabaseTable(layout)


EICU = Database(
    Conventions("eICU", roster=True, unique_rows=True),
    [
        DatabaseTable(
            Layout(
                _EICU_STAY,
                other_ids={"person": "uniquepid"},
                discharge=_minutes("unitdischargeoffset"),
                hospital_discharge=_minutes("hospitaldischargeoffset"),
                event_time=_minutes("hospitaldischargeoffset"),
                outcomes=("hospitaldischargestatus",),
                traits=_same("age", "gender", "admissionweight")
                | {"admissionheight": "height", "unittype": "care unit"},
            ),
            required=True,
            # eICU has no dates. Within a year and an age, only a death tells the later admission.
            order=(
                "hospitaldischargeyear", "age", "hospitaldischargestatus",
                "patienthealthsystemstayid", "unitvisitnumber",
            ),
        ),
        _eicu_vitals(
            noninvasivesystolic="", noninvasivediastolic="", noninvasivemean="", paop="",
            cardiacoutput="", svr="",
        ),
        _eicu_vitals(
            temperature="", sao2="SpO2", heartrate="", respiration="", cvp="", etco2="",
            systemicsystolic="", systemicdiastolic="", systemicmean="", icp="",
        ),
        _eicu_items("labresultoffset", "labname", "labresult", _EICU_LAB_ITEMS),
        _eicu_items("intakeoutputoffset", "cellpath", "cellvaluenumeric", _EICU_VOLUME_ITEMS),
    ],
)  # fmt: skip

_MEDS_GASES = SpecimenRows("LAB//(52033|50800)//.*", "text_value", ("subject_id", "time"))
_MEDS_ITEMS = {
    rf"(?:LAB|SUBJECT_FLUID_OUTPUT)//{item}//.*": entry for item, entry in _MIMIC_ITEMS.items()
}
_MEDS_EVENTS = Layout(
    "subject_id", "person", time=_date("time"), variable="code", items=_MEDS_ITEMS
)

MEDS = Database(
    Conventions("MEDS", roster=True, sums=_GCS),
    [
        DatabaseTable(
            Layout(
                "stay",
                other_ids={"person": "subject_id"},
                admission=_date("admitted"),
                discharge=_date("discharged"),
                hospital_discharge=_date("left hospital"),
                event_time=_date("left hospital"),
                birth=_date("born"),
                outcomes=("hospital death",),
                traits=_same("sex"),
            ),
            also=("subject_id", "time", "code"),
            required=True,
            derive=meds.stays_of,
        ),
        *(
            DatabaseTable(replace(_MEDS_EVENTS, value=value, specimen_rows=gases))
            for value in ("numeric_value", "value")
            for gases in (_MEDS_GASES, None)
        ),
    ],
)

_YAIB_HOURS = Layout("stay_id", time=Moment("time", DURATIONS))
_YAIB_PARTS = (
    DatabaseTable(_YAIB_HOURS, origin="dyn", required=True, wide=True, single=True),
    DatabaseTable(Layout("stay_id", traits=_same("age", "sex", "height", "weight")), origin="sta"),
)

YAIB_HOURLY = Database(
    Conventions("YAIB"),
    [
        *_YAIB_PARTS,
        DatabaseTable(replace(_YAIB_HOURS, outcomes=("label",)), origin="outc", required=True),
    ],
)

YAIB_MORTALITY = Database(
    Conventions("YAIB", window_hours=24, complete=True, outcome_classes=("survived", "died")),
    [*_YAIB_PARTS, DatabaseTable(Layout("stay_id", outcomes=("label",)), origin="outc")],
)

DATABASES = (
    PHYSIONET_2012, PHYSIONET_2019, MIMIC_III, MIMIC_IV, EICU, MEDS, YAIB_HOURLY, YAIB_MORTALITY,
)  # fmt: skip
