"""Which specimen a text names, and which variables a result from that specimen may enter."""

import re
from functools import lru_cache

from icu_patterns.cohort.catalogue import Entry

from . import names
from .words import yes_or_no

ARTERIAL_ONLY = ("pao2", "sao2", "paco2", "ph")
VENOUS = r"(central |mixed )?(ven|veno(us|s[ao]|s)|vein|veineux|vbg)|mix(ed)?"
# The first that fits counts, so "venous blood" is venous and "mixed venous" is not split.
SPECIMENS = {
    "urine": r"urin\w*|orina",
    "CSF": r"csf|cerebrospinal|spinal fluid|liquor",
    "pleural": r"pleural?",
    "ascitic": r"ascit\w+|peritoneal",
    "gastric": r"gastric",
    "stool": r"stool|fa?ec(es|al)",
    "dialysate": r"dialysate|effluent",
    "body fluid": r"(body|other|drain|joint) fluid|^(fluid|drain)$|synovial|pericardial|bile|sweat"
    r"|saliva|sputum|bal|lavage",
    "venous": rf"{VENOUS}|bldm?v"
    r"|^(v|cvc|cvl|picc|(central|pa)( line| catheter)?|pulmonary artery)$",
    "capillary": r"cap|capillary|cbg|bldc",
    "arterial": r"art|arteri(al|el+)e?|arterios[ao]|artery|abg|blda|^(a|a line|radial|brachial)$",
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
    found = (name for name, pattern in SPECIMENS.items() if re.search(rf"\b({pattern})\b", words))
    return next(found, "")


def specimen_under(header: str, text: str) -> str:
    """As `specimen_in`, for a cell that may answer a header such as "Venous" with yes or no."""
    named, answer = specimen_in(header), yes_or_no(text.removesuffix(".0"))
    if answer is None or not names.match(header, names.SPECIMEN_FLAG):
        return specimen_in(text)
    return "venous" if (named == "venous") == answer else "arterial"


def belongs_apart(specimen: str, name: str, entry: Entry | None) -> bool:
    """Whether a result from this specimen must not join the others of its name."""
    if specimen in ("", "arterial", "blood"):
        return False
    if entry is None:
        return specimen not in BLOOD
    if entry.name == "spo2":  # a blood gas printout has an "oxygen saturation" too
        return not names.match(name, r".*(sp ?o2|puls).*")
    if entry.variable.group in _BEDSIDE_GROUPS or entry.name in _BEDSIDE:
        return False
    return specimen not in BLOOD or entry.name in ARTERIAL_ONLY
