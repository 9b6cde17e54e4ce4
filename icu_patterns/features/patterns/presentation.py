"""A pattern under the other discretizations, as a sentence and as rows."""

from collections.abc import Sequence

from icu_patterns.display.text import rate
from icu_patterns.study.states import with_range
from icu_patterns.study.units import listed, percent

from .analysis.sensitivity import Sensitivity

SENSITIVITY_TERMS = (
    "Each state is read as the band of the same name under the other discretization or, where "
    "that has fewer bands, as its furthest band on the same side. “Same patients” is the share of "
    "this pattern's patients who show it there too."
)


def sensitivity_finding(survivals: Sequence[Sensitivity], support: float, patients: int) -> str:
    frequent = [sensitivity for sensitivity in survivals if sensitivity.frequent]
    alike = sum(2 * sensitivity.shared > patients for sensitivity in frequent)
    text = (
        f"This pattern still reaches {percent(support)} support under {len(frequent) or 'none'} "
        f"of the {len(survivals)} other discretizations."
    )
    if frequent:
        text += f" It keeps most of its patients under {alike or 'none'} of those."
    return text


def sensitivity_row(sensitivity: Sensitivity, patients: int) -> dict[str, str]:
    """`patients` show the pattern under the discretization that it was found with."""
    there, row = sensitivity.patterns, {"Discretization": sensitivity.banding.label}
    if there is None:
        reason = f"No band for {listed([state.text for state in sensitivity.missing])}"
        return row | {"Frequent": "✗ no", "Patients": "–", "Same patients": "–", "Read as": reason}
    count = int(there.patients[0])
    return row | {
        "Frequent": "✓ yes" if sensitivity.frequent else "✗ no",
        "Patients": f"{count:,} ({rate(count, there.database.patients)})",
        "Same patients": rate(sensitivity.shared, patients),
        "Read as": ", ".join(with_range(state, True) for state in there.states),
    }
