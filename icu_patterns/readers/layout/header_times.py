"""Times written in headers: `pH_D1`, `SOFA_raw.3`, `Week 2 urine`, `lactate -24h (mmol/L)`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..parsing import names
from ..parsing.languages import pattern_for
from ..parsing.times import DURATIONS, SECONDS, VISITS, numbered_unit
from ..parsing.variable_mapping import guess_mapping
from .columns import Columns
from .moments import OTHER_TIME_UNIT, unit_of_visits
from .plan import Column

_GAP = r"[\s_.,:−-]*"
_UNIT = "days?|d|pod|hours?|hrs?|h|min|t|weeks?|wks?|months?|mo|years?|yrs?|visit|" + pattern_for(
    "day", "days", "hour", "hours", "week", "weeks", "month", "months", "year", "years", "visit"
)
_TIME = (  # in capitals and before a number, HR is the heart rate
    rf"(?P<time>(?-i:(?!HR))(?:{_UNIT})[\s_.]*(?:[−-]|minus[\s_]*)?\d+"
    rf"|(?:[−-]|minus[\s_]*)?\d+[\s_]*(?:{_UNIT})(?:[\s_]+(?:before|prior))?)"
)
_FORMS = (  # compiled on use, which is slow and which few tables need
    rf"{_TIME}(?:(?:[\s_.,:-]+|(?:(?<=day\d)|(?<=day\d\d))(?=[a-z]))(?P<name>.+))?",
    r"(?P<name>.+?)(?:[\s_.,:-]+(?:at |on )?|\s*\(|(?=day|−)|(?-i:(?<=[a-z])(?=D)))"
    rf"{_TIME}\)?(?P<rest>\s*[(\[].*)?",
    rf"(?P<name>.*?){_GAP}(?P<time>\d+)(?P<rest>\s*[(\[].*)?",
)
_MINUS = re.compile(r"(−|minus[\s_]*|(^|[\s_.(])-)\d|(?<![a-z])(before|prior)", re.IGNORECASE)


@dataclass(frozen=True)
class TimedHeader:
    header: str
    variable: str  # "" where the header is only a time
    number: int
    unit: str  # "" where the header does not say
    dashed: bool  # as in D-1, where the dash may be a minus sign or a hyphen


def columns_at_times(columns: Columns) -> tuple[tuple[Column, ...], str] | None:
    """Takes the columns whose headers give a time. Also returns the unit that they share."""
    options = columns.options
    timed = timed_headers([c for c in columns.table.columns if c not in columns.taken])
    # Without a unit or a known name, the numbers may be those of "Diagnosis 1" and "Diagnosis 2".
    likely = columns.alone or len(timed) > 4 or options.layout != "auto"
    numeric = {t.variable for t in timed if likely and columns[t.header].is_numbers}
    timed = [t for t in timed if t.unit or guess_mapping(t.variable).entry or t.variable in numeric]
    if not timed:
        return None
    columns.taken.update(t.header for t in timed)
    if options.time_direction == "back" and all(t.number >= 0 for t in timed):
        timed = [replace(t, number=-t.number) for t in timed]
    meant = {}
    if bare := [t for t in timed if not t.unit]:
        meant[""] = _bare_unit(columns, bare)
    if visits := [t.header for t in timed if t.unit == VISITS]:
        meant[VISITS] = unit_of_visits(columns, visits[0])
    timed = [replace(t, unit=meant.get(t.unit, t.unit)) for t in timed]
    units = {t.unit for t in timed}
    if len(units) > 1 and all(t.number > 0 for t in timed if t.unit == "days"):
        # Beside hours, day 1 is still the first 24 of them.
        timed = [replace(t, number=t.number - (t.unit == "days")) for t in timed]
    found = tuple(Column(t.header, t.variable, t.number * SECONDS[t.unit]) for t in timed)
    return found, units.pop() if len(units) == 1 else DURATIONS


def _bare_unit(columns: Columns, timed: list[TimedHeader]) -> str:
    if columns.options.time_unit != "auto":
        return columns.options.time_unit
    numbers = {abs(t.number) for t in timed}
    # Days follow one another, and a countdown in days is seldom as long as one in hours.
    is_long = min(t.number for t in timed) <= -12
    unit = "hours" if is_long or (24 in numbers and 23 not in numbers) else "days"
    columns.warn(
        f"The numbers in headers such as “{timed[0].header}” are read as {unit}.", OTHER_TIME_UNIT
    )
    return unit


def timed_headers(headers: Sequence[str]) -> list[TimedHeader]:
    """The headers that give a time, provided that some variable comes at several."""
    found = [timed for timed in map(_read, filter(re.compile(r"\d").search, headers)) if timed]
    times = Counter(names.normalise(timed.variable) for timed in found)
    if max(times.values(), default=0) < 2:
        return []
    found = [timed for timed in found if timed.unit or times[names.normalise(timed.variable)] > 1]
    commonest = max(times, key=times.__getitem__)
    if not _dashes_are_signs([t for t in found if names.normalise(t.variable) == commonest]):
        return found
    return [replace(t, number=-t.number) if t.dashed else t for t in found]


def _dashes_are_signs(course: list[TimedHeader]) -> bool:
    """They are in D-2, D-1, as time runs from left to right, and in D-1, D0; not in D-1, D-2."""
    dashed = [timed.number for timed in course if timed.dashed]
    descends = len(dashed) > 1 and dashed == sorted(set(dashed), reverse=True)
    return descends or any(not (timed.dashed or timed.number) for timed in course)


def _read(header: str) -> TimedHeader | None:
    match = next(filter(None, (re.fullmatch(form, header, re.IGNORECASE) for form in _FORMS)), None)
    if (
        not match
        or re.fullmatch(r"column \d+", header)
        or names.match(header, (*names.OUTCOME, names.LEAK))
    ):
        return None
    name = (match["name"] or "") + (match.groupdict().get("rest") or "")
    if len(digits := re.sub(r"\D", "", match["time"])) > 9:  # an id, and no time
        return None
    word = re.sub(r"(?i)minus|before|prior|[\W\d_]", "", match["time"])
    # From the name's end, since the gap before the time may hold its sign.
    start = match.end("name") if 0 <= match.start("name") < match.start("time") else 0
    time = header[start : match.end("time")]
    sign = -1 if _MINUS.search(time) else 1
    unit = numbered_unit(f"{word} 1") or names.time_unit(word)
    return TimedHeader(header, name, sign * int(digits), unit, sign > 0 and f"-{digits}" in time)
