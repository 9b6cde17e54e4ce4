"""What the labels of eICU stand for. Each key is a pattern, in any letter case."""

import re

from .steps import OnOffWords

_LABS = {
    "pH": "ph", "paO2": "pao2", "paCO2": "paco2", "FiO2": "fio2", "O2 Sat (%)": "sao2",
    "HCO3": "bicarbonate", "bicarbonate": "bicarbonate", "Base Excess": "base_excess",
    "Base Deficit": "base_excess", "ionized calcium": "calcium_ionised",
    "lactate": "lactate", "creatinine": "creatinine", "BUN": "urea_nitrogen", "sodium": "sodium",
    "potassium": "potassium", "chloride": "chloride", "magnesium": "magnesium",
    "calcium": "calcium", "glucose": "glucose", "bedside glucose": "glucose",
    "total cholesterol": "cholesterol", "total bilirubin": "bilirubin", "albumin": "albumin",
    "ALT (SGPT)": "alt", "AST (SGOT)": "ast", "alkaline phos.": "alp", "Hct": "haematocrit",
    "Hgb": "haemoglobin", "platelets x 1000": "platelets", "WBC x 1000": "white_cells",
    "PT - INR": "inr", "PTT": "ptt", "troponin - I": "troponin_i", "troponin - T": "troponin_t",
}  # fmt: skip
LABS = {re.escape(name): entry for name, entry in _LABS.items()}

_URINE = (
    r"urin|foley|ureth[r]?al cath|indwelling cath|condom cath|strai(?:gh)?t +cath|straightcath"
    r"|void|nephrostomy|\buop?\b"
)
# Times counted, guesses, mixtures, and what was drained outside the unit.
_NO_URINE = r"count|occurrence|unmeasured|\binc(?:ont\w*)?\b|stool|irrig|\b(?:or|ir|pacu)\b"
DIALYSIS_TOTAL = "dialysistotal"
VOLUMES = {
    rf".*\|Output \(ml\)\|(?!.*(?:{_NO_URINE})).*(?:{_URINE}).*": "urine_output",
    r".*\|Intake \(ml\)\|.*": "fluid_intake",
    r".*\|Bodyweight \(kg\)": "weight",
    DIALYSIS_TOTAL: "dialysis@fluid chart",
}

NURSING = {
    r"GCS Total|Score \(Glasgow Coma Scale\)": "gcs",
    r"Temperature \(C\)": "temperature",
    "Heart Rate": "heart_rate",
    "Respiratory Rate": "respiratory_rate",
    "O2 Saturation": "spo2",
    "Non-Invasive BP Systolic": "systolic_pressure_cuff",
    "Non-Invasive BP Diastolic": "diastolic_pressure_cuff",
    "Non-Invasive BP Mean": "mean_arterial_pressure_cuff",
    "Invasive BP Systolic": "systolic_pressure",
    "Invasive BP Diastolic": "diastolic_pressure",
    r"Invasive BP Mean|(?:Arterial Line )?MAP \(mmHg\)": "mean_arterial_pressure",
}

INFUSIONS = {
    ".*(?:norepinephrine|levophed|nss w.* levo).*": "noradrenaline@noradrenaline",
    r"epi \(.*|.*epinephe?rine.*": "vasopressors@adrenaline",
    ".*(?:phenylephrine|neo.?syn).*": "vasopressors@phenylephrine",
    ".*vasopressin.*": "vasopressors@vasopressin",
    ".*dopamine.*": "vasopressors@dopamine",
}
RUNNING = OnOffWords(on=".*", off=r"0*\.?0+|off.*|stop.*|.*hold.*|paused?")

# A mask has a PEEP and a peak pressure too, so those do not count.
VENTILATION = {
    "RT Vent On/Off": OnOffWords(on="start|continued", off="off|suspended"),
    r"Plateau Pressure|Pressure Control|Tidal Volume \(set\)|Pos[i]?tion at lip": OnOffWords(
        on=".*[1-9].*"
    ),
}
RESPIRATORY = dict.fromkeys(VENTILATION, "mechanical_ventilation@chart") | {
    r"FiO2|FiO2 \(%\)": "fio2"
}

_PRESSORS = r".*\|(?:vasopressors|inotropic agent)\|"
TREATMENTS = {
    rf"{_PRESSORS}norepinephrine.*": "noradrenaline@notes of noradrenaline",
    rf"{_PRESSORS}(?:epinephrine|dopamine).*|.*\|vasopressors(?:\|.*)?": "vasopressors@notes",
    r".*\|mechanical ventilation(?:\|.*)?": "mechanical_ventilation@chart",
    r"renal\|dialysis\|(?:C [AV] V H|SLED|hemodialysis|peritoneal|ultrafiltration).*": (
        "dialysis@notes"
    ),
}
