"""The options that say what to read, and how. Every command takes this group first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from icu_patterns.cli.command import Invocation
from icu_patterns.cli.output import notice
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.features.settings_file import data_notice, read_settings
from icu_patterns.readers.options import (
    DateOrder,
    DecimalMark,
    Ids,
    ReadOptions,
    Separator,
    TableShape,
    TimeUnit,
)
from icu_patterns.study.settings import Scope

# Data of more bytes than this may not fit in memory, so only what the command needs is read.
LARGE = 2**28


def _option(help_: str) -> Any:
    return Option(help=help_, rich_help_panel="Reading (guessed unless given)", show_default=False)


def read_cohort(
    data: list[str], outcomes: Path | None, options: ReadOptions, scope: Scope | None = None
) -> Cohort:
    if data == ["demo"]:
        if outcomes:
            raise InputError("The demo has its own outcome. Leave out --outcomes.")
        return demo_cohort()
    from icu_patterns.readers.formats.sources import Source
    from icu_patterns.readers.loading import load

    sources = [Source.from_path(name) for name in data]
    needed = scope if scope and sum(source.size() for source in sources) > LARGE else Scope()
    return load(
        sources,
        Source.from_path(outcomes) if outcomes else None,
        options,
        variables=needed.variables or None,
        window_hours=needed.window_hours,
    )


def _pairs(option: str, texts: list[str] | None, example: str) -> list[tuple[str, str]]:
    pairs = [text.rpartition("=") for text in texts or ()]
    for name, _, value in pairs:
        if not (name and value):
            raise InputError(f"--{option} needs a name and a value. Write it as {example}.")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def _limits(text: str) -> dict[str, float | None]:
    try:
        low, high = (float(limit) if limit else None for limit in text.split(":"))
    except ValueError:
        raise InputError(f"--limits {text!r} is not understood. Write it as CRP=0:600.") from None
    return {"minimum": low, "maximum": high}


def reading_options(
    run: Invocation,
    data: Annotated[list[str], Argument(help="demo, or files, folders and archives.")],
    outcomes: Annotated[Path | None, Option(help="A table of one row per patient.")] = None,
    settings: Annotated[
        Path | None, Option(help="Settings saved from the dashboard; options override them.")
    ] = None,
    layout: Annotated[
        TableShape | None, _option("Long: one row per reading. Wide: one per time.")
    ] = None,
    patient_column: Annotated[str | None, _option("The column of stays' ids.")] = None,
    ids: Annotated[Ids | None, _option("per-file: each file or sheet has its own ids.")] = None,
    person_column: Annotated[str | None, _option("Who each stay belongs to, or none.")] = None,
    time_column: Annotated[str | None, _option("The column of times or dates.")] = None,
    time_unit: Annotated[TimeUnit | None, _option("What bare numbers count.")] = None,
    time_zero: Annotated[
        str | None, _option('A column, such as the injury, or "first reading".')
    ] = None,
    variable_column: Annotated[str | None, _option("The column of variables' names.")] = None,
    value_column: Annotated[str | None, _option("The column of values.")] = None,
    unit_column: Annotated[str | None, _option("The column of units, or none.")] = None,
    outcome_column: Annotated[str | None, _option("The column of the outcome, or none.")] = None,
    bad_outcome: Annotated[
        str | None, _option("The outcome's value that counts as the event.")
    ] = None,
    date_order: Annotated[DateOrder | None, _option("What 03/04/2021 means.")] = None,
    decimal: Annotated[DecimalMark | None, _option("The decimal mark.")] = None,
    separator: Annotated[Separator | None, _option("What parts the cells of a text file.")] = None,
    encoding: Annotated[str | None, _option("Of text files. Default: utf-8.")] = None,
    unit: Annotated[list[str] | None, _option("The unit in the file: Creatinine=umol/L.")] = None,
    entry: Annotated[
        list[str] | None, _option("A catalogue entry, or none: Kreatinin=creatinine.")
    ] = None,
    role: Annotated[
        list[str] | None, _option("How a column is used: Drain=amount, Bed=ignore.")
    ] = None,
    limits: Annotated[list[str] | None, _option("Plausible limits: CRP=0:600.")] = None,
) -> None:
    digest = None
    if settings:
        try:
            run.settings, digest = read_settings(settings.read_bytes(), settings.name)
            run.saved = True
        except OSError as error:
            raise InputError(f"{settings} cannot be read: {error.strerror}.") from None
    run.set(
        "reading",
        layout=layout,
        patient_column=patient_column,
        ids=ids,
        person_column=person_column,
        time_column=time_column,
        time_unit=time_unit,
        time_zero=time_zero,
        variable_column=variable_column,
        value_column=value_column,
        unit_column=unit_column,
        outcome_column=outcome_column,
        bad_outcome=bad_outcome,
        date_order=date_order,
        decimal=decimal,
        separator=separator,
        encoding=encoding,
    )
    changes: list[tuple[str, Mapping[str, Any]]] = [
        *((name, {"unit": text}) for name, text in _pairs("unit", unit, "Creatinine=umol/L")),
        *((name, {"entry": text}) for name, text in _pairs("entry", entry, "Kreatinin=creatinine")),
        *((name, {"role": text}) for name, text in _pairs("role", role, "Drain=amount")),
        *((name, _limits(text)) for name, text in _pairs("limits", limits, "CRP=0:600")),
    ]
    for name, change in changes:
        run.settings = run.settings.but(reading=run.settings.reading.with_variable(name, **change))

    def load() -> Cohort:
        cohort = read_cohort(data, outcomes, run.settings.reading, run.settings.scope)
        if text := data_notice(cohort, digest):
            notice(text)
        return cohort

    run.load = load
