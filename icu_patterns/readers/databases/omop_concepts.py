"""The concepts of OMOP's standard vocabularies that need no table of concepts."""

_IDS = {
    "heart_rate": "3027018",
    "respiratory_rate": "3024171",
    "temperature": "3020891",
    "spo2": "40762499",
    "systolic_pressure": "3004249",
    "diastolic_pressure": "3012888",
    "mean_arterial_pressure": "3027598",
    "systolic_pressure_cuff": "21492239",
    "diastolic_pressure_cuff": "21492240",
    "mean_arterial_pressure_cuff": "21492241",
    "gcs": "3032652",
    "weight": "3025315",
    "fio2": "3020716",
    "sao2": "3016502",
    "ph": "3010421|3019977",
    "pao2": "3027315|3027801",
    "paco2": "3013290|3027946",
    "base_excess": "3012501",
    "bicarbonate": "3008152|3016293",
    "lactate": "3047181",
    "creatinine": "3016723|3051825",
    "urea_nitrogen": "3004295|3013682",
    "sodium": "3000285|3019550",
    "potassium": "3005456|3023103",
    "chloride": "3014576|3018572",
    "magnesium": "3001420",
    "calcium": "3006906|3032503",
    "calcium_ionised": "3021119",
    "glucose": "3000483|3004501",
    "cholesterol": "3027114",
    "bilirubin": "3024128",
    "albumin": "3024561",
    "alt": "3006923",
    "ast": "3013721",
    "alp": "3035995",
    "haemoglobin": "3000963",
    "haematocrit": "3009542|3023314",
    "platelets": "3024929",
    "white_cells": "3000905",
    "inr": "3022217",
    "ptt": "3018677",
    "troponin_t": "3019800",
    "troponin_i": "36306105",
}
MEASURED = {concept: entry for entry, ids in _IDS.items() for concept in ids.split("|")}

# LOINC has further concepts for other methods and for molar units. Their names tell them.
_ANALYTES = {
    "Lactate": "lactate", "Creatinine": "creatinine", "Glucose": "glucose", "Sodium": "sodium",
    "Potassium": "potassium", "Chloride": "chloride", "Magnesium": "magnesium",
    "Calcium": "calcium", "Calcium.ionized": "calcium_ionised", "Bicarbonate": "bicarbonate",
    "Bilirubin.total": "bilirubin", "Albumin": "albumin", "Hemoglobin": "haemoglobin",
    "Platelets": "platelets", "Leukocytes": "white_cells", "Urea nitrogen": "urea_nitrogen",
}  # fmt: skip
_BLOOD = "(?:Serum or Plasma|Serum, Plasma or Blood|(?:Arterial |Venous |Capillary )?blood)"
NAMED = {
    rf"{analyte} \[(?:Mass|Moles|#)/volume\] in {_BLOOD}(?: by .*)?": entry
    for analyte, entry in _ANALYTES.items()
} | {"Base excess in Arterial blood(?: by .*)?": "base_excess"}

UNITS = {
    "8541": "/min", "8554": "%", "8555": "s", "8587": "mL", "8636": "g/L", "8645": "U/L",
    "8713": "g/dL", "8725": "ng/L", "8739": "lb", "8749": "µmol/L", "8753": "mmol/L",
    "8840": "mg/dL", "8842": "ng/mL", "8848": "10^3/µL", "8876": "mmHg", "8923": "IU/L",
    "9289": "°F", "9444": "10^9/L", "9529": "kg", "9557": "mEq/L", "586323": "°C",
    "44777602": "kPa",
}  # fmt: skip
SEXES = {"8507": "male", "8532": "female"}
INTENSIVE_CARE = ("32037", "581379", "581382", "4148981")
