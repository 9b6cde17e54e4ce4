"""Thresholds that look like another unit, as in fio2 > 60, which hold for everyone or nobody."""

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Notice, warning

from .binding import DefinedSeries
from .parsing import COMPARISONS, STRETCHED, walk


def off_scale(cohort: Cohort, name: str) -> list[Notice]:
    series, found = cohort.series[name], []
    assert isinstance(series, DefinedSeries)
    for term in (own for own in walk(series.term) if own.op in COMPARISONS):
        subject, bound = sorted(term.parts, key=lambda part: part.op == "number")
        while subject.op in (*STRETCHED, "first"):
            subject = subject.parts[0]
        if subject.op == "variable" and bound.op == "number" and bound.number:
            variable = cohort.series[subject.text].variable
            low, high = variable.limits
            if not low <= bound.number <= high:
                scale = f"{low:g} to {high:g} {variable.unit}".strip()
                found.append(
                    f"Here {variable.label} runs from {scale}, but {series.variable.label} "
                    f"compares it with {bound.number:g}. Is that number in another unit?"
                )
    return list(map(warning, dict.fromkeys(found)))
