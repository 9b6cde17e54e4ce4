"""What the usual names of columns mean. Patterns are matched against a name's words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from icu_patterns.cohort.translations import unaccented

from .languages import english

MAX_LENGTH = 300  # a longer text is no name, and the patterns would be slow on it
_NO = "( ?(id|no|nr|num|number|code|key|identifier|ref))"
_UNITS = {
    "days": "days?|d|pod|survdays",
    "hours": "hours?|hrs?|h|iculos",
    "minutes": "minutes?|mins?",
    "seconds": "seconds?|secs?|s",
    "weeks": "weeks?|wks?",
    "months": "months?|mos?",
    "years": "years?|yrs?",
}
_WHEN = "(date|time|datetime|timestamp|dt|dttm|ts|at|on)"
_ADMIT = "(admission|admitted|admit|admsn|adm)"
_ICU = "([icpn]?icu|itu|unit|(critical|intensive) care)"
_DEATH = (
    "(died|death|dead(?! ?space)|deceased|mortality|mort|expired?(?! (tid|min|co2|vol))|exitus"
    "|did (the )?(patient|participant|subject) die)"
)

# Where a tuple lists patterns, the earlier ones are the better signs.
STAY = (
    rf"(icu ?|unit ?|patient ?unit ?)?stay{_NO}?",
    rf"(encounter|episode|admission|visit|hadm|spell){_NO}|encounter|csn",
)
PERSON = (
    rf"(patient|pat|subject|subj|person|participant){_NO}?( .*id)?|pt{_NO}|pid|uniquepid",
    rf"mrn|urn|(study|record|case|combined|anon|unique|nhs|medical record){_NO}",
    r"hospital (no|number)|id|case|record|identifier|pacient( ?id)?",
)
PATIENT = (*STAY, *PERSON)
ROW_NUMBER = r"column 1|n[or]|number"
PERHAPS_PATIENT = rf".*\bid|pt|{ROW_NUMBER}"  # in the first column
PLACE = rf"(.* )?(site|cent(re|er)|hospital|ward|{_ICU}|country|region)( (id|code|name))?"
PERSONAL_NAME = r"((patient|first|last|full|given|family) ?)?name|surname|forename|initials"
ANY_ID = rf".* {_NO[3:-1]}|row|index|no|nr|column \d+|unnamed \d+"
_OF = (
    r"((chart|obs|observation|sample|result|event|measurement|reading|visit|lab|collection"
    r"|elapsed|rel|relative|icu|study|burn|hospital|time|post burn|post op) ?)?"
)
_SPAN = "(days?|hours?|hrs|minutes?|mins|seconds|iculos|pod)"
TIME = (
    rf"{_OF}(date ?(and )?time|timestamp|{_WHEN} {_WHEN})",
    rf"{_OF}{_SPAN}( (no|number|of stay|in icu))?",
    rf"(time|{_SPAN}) (since|from|after|post|elapsed)\b.*",
    rf"{_OF}date( (of )?{_OF}(taken|recorded)?)?",
    rf"{_OF}(time|offset)( ?point)?( (in )?({'|'.join(_UNITS.values())}|of day|hh mm|utc))?",
    rf"(recorded|measured|taken|charted|collected|observed)( {_WHEN})?",
)
ELAPSED = r".*\b(since|from|after|post|elapsed)\b.*"
# The time of a row only where it varies and no other column gives one: "Month" may be a season.
COUNTS_BACK = rf"(time|{_SPAN}|weeks?|months?|years?) (before|prior|to|until|till|relative)\b.*"
LONG_TIME = rf"({_OF}|visit |follow ?up )(weeks?|months?|years?)( (no|number|since|from)\b.*)?"
PERHAPS_TIME = (r"t|d|h|min|when|elapsed|duration|dia|(time|date) .*",)
# A time beside the readings that is not when they were taken.
NO_CHARTING = (
    r".*\b(entry|entered|(validat|verif|creat|updat|modif|stor|receiv|report|sign|fil)\w+"
    r"|resulted|next|last|previous|end|stop)\b.*"
)
# One of several columns of times, after what it is the time of: "lab hour", "HR time (min)".
OWN_TIME = rf"(.*? )??(time|offset|{_SPAN})( (in )?({'|'.join(_UNITS.values())}))?"
NO_MOMENT = r".*\b(per|total|cumulative|duration|in|on|of|\d+) (time|hours?|hrs|days?|minutes?)"
BEDSIDE_FORM = r"(vitals?( signs?)?|vs|obs|observations?|chart|monitor)\b.*"
LABORATORY_FORM = r"(labs?|laboratory|bloods?|samples?|gas(es)?|[av]bg|(bio)?chem\w*)\b.*"
VARIABLE = (
    r"(variable|parameter|param|var|measure|measurement|analyte|concept|feature|vital)"
    r"( ?(name|label|type))?",
    r"(test|item|lab|observation|obs|component|signal|metric)( ?(name|label|type))?",
    r"name|label|code|type|item ?id",
)
VALUE = (
    r"(numeric ?|result |measured |obs |measurement )?(value|val)( ?(num|numeric))?",
    r"(lab ?|test )?result|reading|measurement",
    r"(meas|lab|test|item|numeric|recorded) ?(value|result)",
)
BLOOD_PRESSURE = r"(ni|a)?bp|blood pressure"
# Beside a drug or an event: when it began and ended, and what else is said of it.
_AT = rf"( ?({_WHEN}|{'|'.join(_UNITS.values())}))*"
_ITS = r"((drug|infusion|event|treatment|procedure|date|time|day|hour) )*"
START = (rf"{_ITS}(start(ed)?|begin|began|from|(given|administered) {_WHEN}){_AT}",)
END = (rf"{_ITS}(stop(ped)?|end(ed)?|until|to|finish(ed)?|discontinued){_AT}",)
DOSE = (
    r"((drug|infusion|total|daily) )?(dos(e|age|is)|amount|quantity|rate|strength|duration"
    r"|route|frequency|value)( (val|value|given|rx|mg|mcg|ml|units?|uom|h|hours|min))*( ?\d+)?"
)
UNIT = (r"(value ?|result )?(units?|uom)( name| of measure(ment)?)?",)
_DATED = rf"({_WHEN} (and |of )?)*"
ADMISSION = (
    rf"{_DATED}{_ICU} ?({_ADMIT}|start|entry|arrival)( ?{_WHEN}| and)*|(icu ?)?in ?time"
    rf"|{_DATED}{_ADMIT}( {_WHEN})*( to)? {_ICU}",
    rf"{_DATED}(hosp(ital)? )?{_ADMIT}( ?{_WHEN}| and| days?| hours?| h)*|admitted to .*|doa|toa",
)
_LEFT = "(discharged?|disch|exit|departure|left)"
_THEN = rf"( ?{_WHEN}| and| days| hours| h)*"
DISCHARGE = (
    rf"{_DATED}({_ICU} ?({_LEFT}|end|out)|{_LEFT}( {_WHEN})*( from)?( the)? {_ICU}"
    rf"|end of ({_ICU} )?stay|({_ICU} )?stay end){_THEN}|(icu ?)?out ?time",
    rf"{_DATED}(discharged?|disch){_THEN}",
)
_LOS = r"(los|(length|duration) of (icu )?stay|lengthofstay|stay (length|duration|days|hours))"
_IN = rf"( (in|{'|'.join(_UNITS.values())}))*"
_SPENT = "(days|hours|nights)"
STAY_LENGTH = (
    rf"({_ICU} )?{_LOS}{_IN}( {_ICU})?{_IN}",
    rf"(total )?({_ICU} ({_SPENT}|duration)|({_SPENT}|time)( spent)? (in|on)( the)? {_ICU}){_IN}",
)
# A length of stay if it is fixed, and otherwise the time of each row.
COUNT_OF_TIME = rf"(?!.*\b{_LOS}\b).*\b({_SPENT}|time)\b.*\b{_ICU}\b.*|({_ICU}|hospital) {_SPENT}"
_HOSPITAL = "hosp(ital)?"
HOSPITAL_DISCHARGE = (
    rf"{_DATED}({_HOSPITAL} ?{_LEFT}|{_LEFT}( {_WHEN})*( from)? {_HOSPITAL}){_THEN}",
)
HOSPITAL_STAY_LENGTH = (
    rf"(total )?({_HOSPITAL} ({_LOS}|{_SPENT}|stay)|({_LOS}|{_SPENT})( in)? {_HOSPITAL}"
    rf"|(length|duration) of {_HOSPITAL} stay){_IN}",
)
EVENT_TIME = (
    rf"{_DEATH}( ?{_WHEN})+|({_WHEN} )+(of )?death|dod|(days?|hours?|time) (to|of) death",
    r"surv(ival)? ?(days|time|hours)( .*)?|futime|survival",
)
BIRTH = (r"dob|date of birth|birth ?date|born",)
OUTCOME = (
    rf"((in )?hosp(ital)? )?{_DEATH}( flag| in hospital)?",
    rf".*\b{_DEATH}\b.*|.*(died|death|mortality)",
    r".*\b(outcome|survived|(non)?survivor|survival|alive)\b.*",
    r"(.*(discharge|vital|final) ?)?(status|disposition|destination)"
    r"|label|event|sepsis ?label|target",
)
FOLLOW_UP = r".*(\d\d|\d ?[dmy]\b|\b(days?|months?|years?|follow ?up)\b).*"  # as "died by day 90"
FORECAST = r".*\b(predicted|expected|risk|probability|cause)\b.*"
# A name that does not say which of two codes is the bad one.
TWO_SIDED = r".*\b(outcome|status|alive)\b.*"
# One that is coded both ways round in practice, so that no convention can be followed.
EITHER_WAY = (
    r".*\b(surviv\w*|vital|alive|living|life|discharge|final) ?(status|state)\b.*",
    r".*\b(surviv\w* (outcome|event)|(status|outcome) (of )?(surviv\w*|vital))\b.*",
    rf"(?=.*\b{_DEATH}\b).*\b(alive|surviv\w+|lived|living)\b.*",
    r".*\bsurviv\w+ (or |vs )?non ?surviv.*",
)
ABOUT_DEATH = rf".*({_DEATH}|surviv|alive|vital ?stat).*"
# Known only once the stay has ended, so they would give the outcome away.
LEAK = (
    rf".*\b({_LOS}|{_DEATH}|dod|futime|follow ?up|censor\w*|surv\w*|alive|outcome|disch\w*"
    r"|disposition|out ?time|readmi\w+|free days|(icu|hospital|vent\w*) days|time to \w+)\b.*"
)
END_OF_STAY = rf".*\b({_DEATH}|discharged?)\b.*"
# A summary of the stay names one of these words, and something that varies during a stay.
EXTREME = (
    r"\bmax(?=sofa)|max\b|\b(maxim\w+|minim(um|al)|worst|peak|highest|lowest|nadir|mean|average"
    r"|avg|median|final|last)\b"
)
TOTAL = r".*\b(total|cumulative)\b.*"
VARYING = (
    r"t|.*\b(sofa|mods|pelod|news|mews|rass|kdigo|akin|rifle|aki|pf|p f|bp|pressures?|peep|icp|rate"
    r"|fever|pain|delirium|crp|pct|procalcitonin|troponin|ck|bnp|ferritin|dimer|inr)\b.*"
)
ADDS_UP = r".*\b(doses?|units|days|hours|costs?|charges|procedures|operations|surgeries|tests)\b.*"
# Such a word may belong to a measurement's own name, or sum up only the start of the stay.
NO_SUMMARY = (
    r".*\b(admission|admit|adm|baseline|initial|first|before|prior|pre ?op\w*|intra ?op\w*"
    r"|arrival|presentation|triage|ed|emergency|pre ?(hospital|icu)|scene|enrol\w+|inclusion"
    r"|(day|d) ?[01]|24 ?(h|hrs?|hours?))\b.*",
    r".*\bmean (arterial|airway|blood|pulmonary|corpuscular|cell|platelet)\b.*",
    r".*\bpeak (inspiratory|expiratory|airway|pressure|flow)\b.*",
)
SPECIMEN = (r"(specimen|sample|spec)( ?(type|source|site|kind|name))?|type of (specimen|sample)",)
PERHAPS_SPECIMEN = (r"((blood )?gas |test )?(type|source|site)|test|origin|fluid|matrix|material",)
# A yes-or-no column that says which blood it was.
SPECIMEN_FLAG = tuple(
    rf"(is |sample |specimen )?({kind})( (blood|gas|sample|specimen|flag|y n|yes no))*"
    for kind in ("(central |mixed )?venous|vbg", "arterial|abg")
)
# These can be arterial or venous too, or A or V.
NO_SPECIMEN = (
    r".*\b(ecmo|ecls|\w*thromb\w+|\w*embol\w+|ulcers?|bleed\w*|injury|diagnos\w+|access"
    r"|cannula\w*|ac?vpu|conscious\w*|alert\w*|respons\w+|pac(ing|ed|er|emaker)|mode)\b.*"
)
# The name of a file or sheet that holds only results from one specimen.
SPECIMEN_TABLE = (
    r"(vbgs?|venous|csf)( blood)?( gas(es)?| results| labs?)?|urinalysis"
    r"|urine (chemistry|electrolytes|labs?|tests?)"
)
BLOOD_PRODUCT = (
    r"blood|(?!.*\b(loss|lost|drain\w*)\b).*\b(blood products?|whole blood|colloids?|albumin"
    r"|p?rbcs?|(packed|red)( red)?( blood)? cells|ffp|plasma|platelets|cryo\w*)\b.*"
)
GIVEN_VOLUME = r".*\b(bolus(es)?|infusions?|transfus\w+)\b.*"
BALANCE = r".*(balance|\bnet).*"
VOLUME = (
    r".*\b(drain\w*|loss(es)?|ebl|aspirates?|output|out|intake|input|feeds?|feeding|fluids?"
    r"|urine|stool|stoma|vomit\w*|emesis|ultrafiltra\w+|enteral|parenteral|oral|tpn|saline"
    r"|ringers?|crystalloids?|flush(es)?|chest tube|ngt?|balance|given|infused)\b.*",
    GIVEN_VOLUME,
    BLOOD_PRODUCT,
)
NO_VOLUME = r".*\b(tidal|stroke|cardiac|minute|rate|target|goal|prescribed|limit|residual)\b.*"
# "4-hourly" says only how often a volume is charted.
HOURLY = (
    r"(?<!\d)(?<!\d[ _-])(?<!two[ _-])(?<!four[ _-])(?<!six[ _-])(?<!eight[ _-])(?<!twelve[ _-])"
    r"(hourly|(per|(in )?(the )?(last|past|previous))[ _]?(hour|hr|h)|/ ?(hour|hr|h))(?![^\W_])"
)
RUNNING_TOTAL = r".*\b(cumulative|cumul|cum|running total|so far)\b.*"
# Categories whose values can hold together, and those of which only one holds at a time.
CONCURRENT = (
    r"(.* )?(drugs?|medications?|medicines?|meds?|antibiotics?|antimicrobials?|vasopressors?"
    r"|inotropes?|sedatives?|infusions?|treatments?|therapy|therapies|interventions?|procedures?"
    r"|events?|activity|complications?|symptoms?|diagnos[ie]s|organisms?)"
    r"( (name|type|given|administered))?( ?\d+)?"
)
EXCLUSIVE = (
    r".*\b(rhythm|mode|position|status|state|stage|grade|level|class|score|avpu|colou?r|ward"
    r"|location|pupils?|(oxygen|o2) (therapy|device|delivery))\b.*"
)
LASTING = (
    r".*\b((ha?emo)?dialysis|c?rrt|cvvh\w*|ha?emo(dia)?filtration|renal replacement|ecmo|ecls"
    r"|iabp|proned?|proning|intubated|ventilated|ventilation|ventilator|i?mv|niv|cpap|bipap|hfnc"
    r"|(vaso)?pressors?|vasoactives?|inotropes?|sedated|sedation|sedatives?|paraly[sz]ed"
    r"|infusions?|drips?|gtt|continuous|(nor)?(adrenalin[ea]?|epinephrine)|norad|norepi|levophed"
    r"|vasopressin|phenylephrine|metaraminol|dopamine|dobutamine|milrinone|levosimendan|propofol"
    r"|midazolam|dexmedetomidine|(remi|su|al)?fentan[iy]l|ketamine|cisatracurium)\b.*"
)
_LIFE_SUPPORT = r".*\b(vent|ventilat(ed|ion|or)|intubated|i?mv|ecmo|ecls|crrt|cvvh\w*)\b.*"
_TREATMENT = (
    r".*\b(drugs?|medications?|medicines?|meds?|antibiotics?|antimicrobials?|treatments?|therapy"
    r"|therapies|interventions?|procedures?|(re)?intubation|tracheostomy|surgery|steroids?"
    r"|hydrocortisone|insulin|heparin|f(u?r[uo])semide|diuretics?)\b.*"
)
_NO_TREATMENT = (
    r".*\b(associated|induced|minute|alveolar|concentration|trough|serum|plasma|urine|screen\w*"
    r"|score|continuous (?!\w*(dialysis|filtration|renal|infusion))\w+)\b.*"
)
MOMENTARY = (
    r".*\b(start\w*|stop\w*|end(ed)?|(?<!on )off|onset|initiat\w+|changed?|bolus|alarm"
    r"|associated|insert\w+|remov\w+|hold|wean\w*)\b.*"
)
PRIVATE = (
    rf"{PERSONAL_NAME}|address|post ?code|zip|phone|(.* )?(notes?|comments?|remarks?)"
    r"|(entered|signed|recorded) by|bed|redcap .*|(org )?resource|life ?cycle( transition)?"
    r"|repeat inst(rument|ance)"
)
SEVERITY = (
    r"(admission )?(apache|saps|sofa|oasis|r ?baux|revised baux|baux|absi|iss|mpm|pim|prism).*"
)
TRAITS = {
    "age": r"age( (at .*|in years|years?|yrs?|y))?",
    "sex": r"sex|gender",
    "height": r"height( cm| m)?",
    "bmi": r"bmi",
    "tbsa": r"(burn )?tbsa( burn(ed)?)?|burn(ed)? (area|size)",
}
DITTO = r"""^(-? ?["“”„″〃'’^↑]+ ?-?|,,|same( as above)?|as above|ditto|idem)$"""
DITTO_OR_BLANK = rf"{DITTO}|^[-–—]?$"
SUMMARY_ROW = (
    r"^((grand |sub)?totals?|sum|mean|average|median|count|[-=_*.?–— ]*|n/?a|nan|null):?$"
    r"|^#(\s|n/a|.*[!?]$)"
    r"|^\(?\d+ rows?\b|^completion time:"  # as database clients end their output
)


@lru_cache(2**14)
def words(name: str) -> str:
    """Lower-case words with single spaces: `PatientID` gives "patient id"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:MAX_LENGTH]))
    return " ".join(re.findall(r"[^\W_]+", unaccented(name)))


def in_english(name: str, *, is_foreign: bool = False) -> str:
    """Its words, translated where we know them. An accent shows that "Día" is no English word."""
    return english(words(name), is_foreign=is_foreign or unaccented(name) != name.casefold())


def is_foreign(name: str) -> bool:
    return in_english(name) != words(name)


@lru_cache(2**14)
def _spellings(name: str, among_foreign: bool) -> frozenset[str]:
    forms = (name, re.sub(r"[(\[].*", "", name), name.lower())
    own = set(map(words, forms))
    translated = {in_english(form, is_foreign=among_foreign) for form in forms} - own
    # "Mortalidad hospitalaria" has its words the other way round.
    return frozenset(own | translated | {" ".join(text.split()[::-1]) for text in translated})


@lru_cache(2**14)
def normalise(name: str) -> str:
    """What two spellings of one name share. Signs count, since "Neut %" is not "Neut #"."""
    return re.sub(r"[\s_.]|-(?=.)", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(2**16)
def match(name: str, patterns: str | tuple[str, ...]) -> bool:
    return bool(ranked([name], [patterns] if isinstance(patterns, str) else patterns))


def ranked(columns: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The columns that match, best first. A note in brackets does not count."""
    columns = list(columns)
    among_foreign = any(map(is_foreign, columns))
    spellings = {column: _spellings(column, among_foreign) for column in columns}
    found = (
        column
        for pattern in patterns
        for column in sorted(spellings, key=normalise)
        if any(re.fullmatch(pattern, spelling) for spelling in spellings[column])
    )
    return list(dict.fromkeys(found))


def unnumbered(name: str) -> str:
    return re.sub(r"[\s_.#-]*\d+$", "", name)


def time_unit(name: str) -> str:
    """The unit of time that a name mentions, or ""."""
    forms = (name, *re.findall(r"[(\[](.*)", name))
    spoken = " ".join(in_english(form, is_foreign=True) for form in forms)
    found = (u for u, pattern in _UNITS.items() if re.search(rf"\b({pattern})\b", spoken))
    return next(found, "")


def trait_name(name: str) -> str:
    """The usual name of a well-known fixed trait, or ""."""
    return next((trait for trait, pattern in TRAITS.items() if match(name, pattern)), "")


def is_life_support(name: str) -> bool:
    """It goes on until it is stopped, unlike a dose or a session of dialysis."""
    return match(name, _LIFE_SUPPORT) and not match(name, (MOMENTARY, _NO_TREATMENT))


def is_treatment(name: str) -> bool:
    return match(name, (LASTING, _TREATMENT)) and not match(name, _NO_TREATMENT)


def is_fixed(name: str) -> bool:
    return bool(trait_name(name)) or match(name, (*PATIENT, *OUTCOME, *ADMISSION, LEAK))


def is_familiar(name: str) -> bool:
    return is_fixed(name) or match(name, (*TIME, *VARIABLE, *VALUE, *UNIT))
