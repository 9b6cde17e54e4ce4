"""What the item ids of MIMIC stand for. Its ids below 220000 are from CareVue, in MIMIC-III."""

from .steps import OnOffWords

IDS = {
    "urine_output": "40055|40056|40057|40069|40085|40086|40094|40096|40405"
    "|40428|40473|40651|40715|43175|226557|226558|226559|226560"
    "|226561|226563|226564|226565|226567|226584|227488|227489",
    "ph": "50820|780|1126|223830",
    "bicarbonate": "50882|50803|227443",
    "base_excess": "50802|776|224828",
    "mean_arterial_pressure": "52|6702|220052|225312",
    "heart_rate": "211|220045",
    "lactate": "50813|818|1531|225668",
    "gcs": "198",
    "creatinine": "50912|791|1525|220615",
    "temperature": "676|223762",
    "temperature:°F": "678|223761",
    "respiratory_rate": "615|618|220210|224690",
    "spo2": "646|220277",
    "pao2": "50821|779|220224",
    "paco2": "50818|778|220235",
    "fio2": "190",
    "fio2:%": "3420|3422|223835|50816",
    "platelets": "51265|828|227457",
    "bilirubin": "50885|848|1538|225690",
    "white_cells": "51301|51300|861|1127|1542|220546",
    "sodium": "50983|50824|837|1536|220645|226534",
    "potassium": "50971|50822|829|1535|227442|227464",
    "glucose": "50931|50809|807|811|1529|220621|225664|226537",
    "urea_nitrogen": "51006|781|1162|225624",
    "haemoglobin": "51222|50811|814|220228",
    "haematocrit": "51221|50810|813|220545",
    "systolic_pressure": "51|6701|220050|225309",
    "diastolic_pressure": "8368|8555|220051|225310",
    "mean_arterial_pressure_cuff": "443|456|220181",
    "systolic_pressure_cuff": "442|455|220179",
    "diastolic_pressure_cuff": "8440|8441|220180",
    "troponin_i": "51002",
    "troponin_t": "51003|227429",
    "sao2": "50817|220227",
    "chloride": "50902|50806|788|1523|220602|226536",
    "magnesium": "50960|821|1532|220635",
    "calcium": "50893|786|1522|225625",
    "calcium_ionised": "50808|816|225667",
    "cholesterol": "50907",
    "albumin": "50862|772|1521|227456",
    "alt": "50861|769|220644",
    "ast": "50878|770|220587",
    "alp": "50863|773|225612",
    "inr": "51237|815|1530|227467",
    "ptt": "51275|825|1533|227466",
    "weight": "762|763|224639|226512",
    "weight:lb": "226531",
    "gcs:part": "220739|223900|223901",
}
ITEMS = {item: entry for entry, ids in IDS.items() for item in ids.split("|")}
GCS_PARTS = {"gcs": 3}
IRRIGANT_IN = "227488"  # comes out again with the urine, under 227489

# The chart repeats the laboratory's results, and CareVue's repeats them twice.
_LABORATORY = [item for item in ITEMS if len(item) == 5 and item[0] == "5" and item != "50816"]
_FINGER_STICKS = ("807", "225664")
_REPEATS = [
    item
    for item, entry in ITEMS.items()
    if entry in map(ITEMS.get, _LABORATORY) and item not in (*_LABORATORY, *_FINGER_STICKS)
]
COPIES = (
    "|".join(_LABORATORY),
    "|".join(item for item in _REPEATS if len(item) != 4),
    "|".join(item for item in _REPEATS if len(item) == 4),
)

INTAKE_BEFORE_ADMISSION = "30054|226361"
IRRIGANT_AS_INTAKE = "42699|44387|44949|223881|226401|226402|226403"

INFUSIONS = {
    "30047|30120|221906": "noradrenaline@noradrenaline",
    "30044|30119|30309|221289": "vasopressors@adrenaline",
    "30127|30128|221749|229630|229631|229632": "vasopressors@phenylephrine",
    "30051|222315": "vasopressors@vasopressin",
    "30043|30307|221662": "vasopressors@dopamine",
    "227525": "dialysis@calcium for the circuit",
    "227536": "dialysis@potassium for the circuit",
}
PROCEDURES = {
    "225792": "mechanical_ventilation@procedure",
    "225441|225802|225803|225805|225809|225955": "dialysis@procedure",
}

DIALYSIS_SETTINGS = (
    "146|147|150|152|224144|224145|224153|224154|224191|225183|225806|225807|226457|226499|227438"
    "|228004|228005|228006"
)
# Only CareVue's: MetaVision charts the same settings for a mask.
_VENTILATOR_SETTINGS = (
    "1|60|218|221|223|436|437|444|445|448|449|450|501|502|503|505|506|535|543|639|654|667|668|669"
    "|670|671|672|681|682|683|684|686|1211|1340|1486|1600|1655|2000|3459|5865|5866"
)
_OXYGEN_ALONE = (
    ".*(cannula|face tent|aerosol|mask|neb|non-rebreather|t-piece|vapotherm|vapomist|oxymizer).*"
)
_VENTILATION = {
    _VENTILATOR_SETTINGS: OnOffWords(on=".+"),
    "720|223849|229314": OnOffWords(on="(?:[^o]|o[^t]).*", off="standby|duopap|niv.*"),  # the mode
    "467|226732": OnOffWords(on="ventilator|endotracheal tube", off=_OXYGEN_ALONE),  # the device
    "640": OnOffWords(off="extubated|self extubation"),
}
_DIALYSIS = {DIALYSIS_SETTINGS: OnOffWords(on=".+"), "225965": OnOffWords(on="in use")}
CHARTED_EVIDENCE = _VENTILATION | _DIALYSIS
CHARTED_TREATMENTS = dict.fromkeys(_VENTILATION, "mechanical_ventilation@chart") | dict.fromkeys(
    _DIALYSIS, "dialysis@chart"
)
