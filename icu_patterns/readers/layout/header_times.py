"""Times written in headers: `pH_D1`, `SOFA_raw.3`, `Day 2 urine`, `lactate 24h (mmol/L)`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..parsing import names

_GAP = r"[\s_.,:-]*"
_UNIT = "days?|d|pod|hours?|hrs?|h|min|t"
_TIME = rf"(?P<time>(?:{_UNIT})[\s_.]*\d+|\d+[\s_]*(?:{_UNIT}))"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_TIME}(?:[\s_.,:-]+(?P<name>.+))?",
        r"(?P<name>.+?)(?:[\s_.,:-]+(?:at |on )?|\s*\(|(?=day)|(?-i:(?<=[a-z])(?=D)))"
        rf"{_TIME}\)?(?P<rest>\s*[(\[].*)?",
        rf"(?P<name>.*?){_GAP}(?P<time>\d+)(?P<rest>\s*[(\[].*)?",
    )
]


@dataclass(frozen=True)
class TimedHeader:
    header: str
    variable: str  # "" where the header is only a time
    number: int
    unit: str  # "" where the header does not say


def timed_headers(headers: Sequence[str]) -> list[TimedHeader]:
    """The headers that give a time, provided that some variable comes at several."""
    found = [timed for timed in map(_read, headers) if timed]
    times = Counter(names.normalise(timed.variable) for timed in found)
    if max(times.values(), default=0) < 2:
        return []
    return [timed for timed in found if timed.unit or times[names.normalise(timed.variable)] > 1]


def _read(header: str) -> TimedHeader | None:
    match = next(filter(None, (form.fullmatch(header) for form in _FORMS)), None)
    if (
        not match
        or re.fullmatch(r"column \d+", header)
        or names.match(header, (*names.OUTCOME, names.LEAK))
    ):
        return None
    name = (match["name"] or "") + (match.groupdict().get("rest") or "")
    number = int(re.sub(r"\D", "", match["time"]))
    return TimedHeader(header, name, number, names.time_unit(re.sub(r"\d", "", match["time"])))
