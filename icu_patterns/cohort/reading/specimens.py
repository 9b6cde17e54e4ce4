"""Which specimen a text names, and which variables a result from that specimen may enter."""

import re
from functools import lru_cache

from icu_patterns.cohort.catalogue import Entry
from icu_patterns.cohort.reading import names

ARTERIAL_ONLY = ("pao2", "sao2", "paco2", "ph")
VENOUS = r"(central |mixed )?(ven|veno(us|s[ao]|s)|vein|veineux|vbg)|mix(ed)?"
# The first that fits counts, so "venous blood" is venous and "mixed venous" is not split.
_SPECIMENS = {
    "urine": r"urin\w*|orina",
    "CSF": r"csf|cerebrospinal|spinal fluid|liquor",
    "pleural": r"pleural?",
    "ascitic": r"ascit\w+|peritoneal",
    "gastric": r"gastric",
    "stool": r"stool|fa?ec(es|al)",
    "dialysate": r"dialysate|effluent",
    "body fluid": r"(body|other|drain|joint) fluid|^(fluid|drain)$|synovial|pericardial|bile|sweat"
    r"|saliva|sputum|bal|lavage",
    "venous": rf"{VENOUS}|^v$",
    "capillary": r"cap|capillary|cbg",
    "arterial": r"art|arterial|artery|abg|^a$",
    "blood": r"blood|serum|plasma",
}
BLOOD = ("venous", "capillary", "arterial", "blood")
_BEDSIDE_GROUPS = (
    "fluid status", "blood pressure", "cardiac rate", "consciousness", "body temperature",
)  # fmt: skip
_BEDSIDE = ("respiratory_rate", "fio2", "mechanical_ventilation")


@lru_cache(2**12)
def specimen_in(text: str) -> str:
    """The usual name of the specimen that a cell or a name mentions, or ""."""
    words = names.words(text)
    found = (name for name, pattern in _SPECIMENS.items() if re.search(rf"\b({pattern})\b", words))
    return next(found, "")


def belongs_apart(specimen: str, name: str, entry: Entry | None) -> bool:
    """Whether a result from this specimen must not join the others of its name."""
    if specimen in ("", "arterial", "blood"):
        return False
    if entry is None:
        return specimen not in BLOOD
    if entry.name == "spo2":  # a blood gas printout has an "oxygen saturation" too
        return not names.means(name, r".*(sp ?o2|puls).*")
    if entry.variable.group in _BEDSIDE_GROUPS or entry.name in _BEDSIDE:
        return False
    return specimen not in BLOOD or entry.name in ARTERIAL_ONLY
