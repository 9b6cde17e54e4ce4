"""The command `saved`."""

from icu_patterns.display.blocks import Description, TableBlock, note
from icu_patterns.display.text import rate
from icu_patterns.errors import Cure, InputError
from icu_patterns.features.commands import Invocation, command
from icu_patterns.features.options import LIMIT
from icu_patterns.features.results import Result
from icu_patterns.study.units import counted

from .presentation import CHOSEN_NOTE, COLUMNS, finding_record


@command(LIMIT)
def saved(call: Invocation, limit: int | None = None) -> Result:
    """The findings of a study file with their notes, measured in its own data or in others.

    Examples
    --------
    >>> import icu_patterns
    >>> try:
    ...     icu_patterns.load("demo").saved()
    ... except icu_patterns.InputError as error:
    ...     print(error)
    Saved findings are in a study file. Name one as the data, or as the settings (--settings).
    """
    if not call.saved:
        cure = Cure("Name one as the data, or as the settings", "settings")
        raise InputError("Saved findings are in a study file.", cure)
    rows = [finding_record(call.study, call.settings, own) for own in call.saved.findings[:limit]]
    shown = [
        {
            "Name": row["name"],
            "Finding": row["finding"] or row["problem"],
            "Patients": "" if row["patients"] is None else f"{row['patients']:,}",
            **{
                f"Outcome {who}": rate(row[f"events_{who}"], row[f"patients_{who}"] or 0)
                for who in ("with", "without")
            },
            "Note": row["note"],
        }
        for row in rows
    ]
    finding = f"The study has {counted(len(call.saved.findings), 'saved finding')}."
    cautions = list(dict.fromkeys(row.pop("caution") or "" for row in rows))
    notes = note(CHOSEN_NOTE, *cautions)
    return Result(
        lambda _: Description(finding, [TableBlock("", shown), notes] if rows else []),
        lambda: {"findings": rows},
        lambda: rows,
        COLUMNS,
        caution=" ".join(filter(None, cautions)),
    )
