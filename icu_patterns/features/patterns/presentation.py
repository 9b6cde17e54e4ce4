"""A pattern under the other discretizations, as a sentence and as rows."""

from collections.abc import Sequence

from icu_patterns.display.sentences import with_range
from icu_patterns.display.text import rate
from icu_patterns.study.units import listed, percent

from .analysis.sensitivity import Survival

SURVIVAL_TERMS = (
    "Each state is read as the band of the same name under the other discretization or, where "
    "that has fewer bands, as its furthest band on the same side. “Same patients” is the share of "
    "this pattern's patients who show it there too."
)


def survival_finding(survivals: Sequence[Survival], support: float, patients: int) -> str:
    frequent = [survival for survival in survivals if survival.frequent]
    alike = sum(2 * survival.shared > patients for survival in frequent)
    text = (
        f"This pattern still reaches {percent(support)} support under {len(frequent) or 'none'} "
        f"of the {len(survivals)} other discretizations."
    )
    if frequent:
        text += f" It keeps most of its patients under {alike or 'none'} of those."
    return text


def survival_row(survival: Survival, patients: int) -> dict[str, str]:
    """`patients` show the pattern under the discretization that it was found with."""
    there, row = survival.findings, {"Discretization": survival.banding.label}
    if there is None:
        reason = f"No band for {listed([state.text for state in survival.missing])}"
        return row | {"Frequent": "✗ no", "Patients": "–", "Same patients": "–", "Read as": reason}
    count = int(there.patients[0])
    return row | {
        "Frequent": "✓ yes" if survival.frequent else "✗ no",
        "Patients": f"{count:,} ({rate(count, there.database.patients)})",
        "Same patients": rate(survival.shared, patients),
        "Read as": ", ".join(with_range(state, True) for state in there.states),
    }
