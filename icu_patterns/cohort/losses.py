"""The sentence that every command and page says where reading lost a patient or many readings."""

from collections import Counter
from collections.abc import Collection

from icu_patterns.cohort.catalogue import label_of
from icu_patterns.cohort.model import Cohort

MAX_SHARE_LOST = 0.01
_NAMED = 2


def shares_lost(cohort: Cohort, used: Collection[str]) -> dict[str, float]:
    """By label, the largest first: of the used variables, and of those that were lost whole."""
    lost: Counter[str] = Counter()
    for row in cohort.left_out:
        lost[row.variable] += row.readings * row.lost
    known = (cohort.series[name].variable for name in used if name in cohort.series)
    used = {*used, *(name for variable in known for name in variable.inputs)}  # of definitions
    shares = {}
    for name, count in (+lost).items():
        # A column of drugs becomes "drug: heparin" and its like.
        parts = [own for own in cohort.series if own == name or own.startswith(f"{name}: ")]
        share = count / (count + sum(len(cohort.series[own].value) for own in parts))
        if name and share > MAX_SHARE_LOST and (not parts or any(own in used for own in parts)):
            series = cohort.series.get(name)
            shares[series.variable.label if series else label_of(name)] = share
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def loss_sentence(cohort: Cohort, used: Collection[str]) -> str:
    """It names no file and no patient. Empty where nothing was lost."""
    patients = sum(own.count for own in cohort.ledger.patients)
    parts = [f"{patients:,} patient{'s' * (patients > 1)}"] * bool(patients)
    shares = list(shares_lost(cohort, used).items())
    named = shares if len(shares) == _NAMED + 1 else shares[:_NAMED]
    parts += [f"{_percent(share)} of {label}" for label, share in named]
    if others := len(shares) - len(named):
        parts.append(f"over {MAX_SHARE_LOST:.0%} of {others:,} more variables")
    return f"Lost in reading: {', '.join(parts)}." if parts else ""


def _percent(share: float) -> str:
    return "all" if share == 1 else f"{min(share, 0.99):.{int(share < 0.1)}%}"
