"""The groups of options that several commands take."""

import math
from collections.abc import Callable
from typing import Annotated

from typer import Option

from icu_patterns.cli.command import Invocation
from icu_patterns.cli.output import notice
from icu_patterns.cohort.catalogue import PARTS
from icu_patterns.cohort.slots import Summary
from icu_patterns.errors import InputError
from icu_patterns.study.defaults import in_clinical_order
from icu_patterns.study.settings.crisp import CUSTOM, EditedCuts
from icu_patterns.study.slotting import SlotTable, grid_of, variable_named
from icu_patterns.study.units import listed, parse_hours, parse_share
from mining.discretization import METHODS
from mining.patterns import Kind

METHOD_NAMES = ", ".join(METHODS)
AbnormalOnly = Annotated[
    bool | None,
    Option("--abnormal-only/--all-states", help="Leave out normal states.", show_default=False),
]


OrWorse = Annotated[
    bool | None,
    Option(
        "--or-worse/--exact-bands",
        help="Let “low” hold for very low too. Default: only in a report.",
        show_default=False,
    ),
]


def parsed(text: str | None, parse: Callable[[str], float]) -> float | None:
    return None if text is None else parse(text)


def comma_list(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(filter(None, map(str.strip, text.split(","))))


def scope_options(
    run: Invocation,
    variables: Annotated[
        str | None, Option(help="A,B: by catalogue name, alias or the file's name; or all.")
    ] = None,
    slot: Annotated[str | None, Option(help="Slot width, such as 12h.")] = None,
    window: Annotated[str | None, Option(help="How much of each stay is used: 48h.")] = None,
    summary: Annotated[Summary | None, Option(help="A slot's value. Default: median.")] = None,
    per_kg: Annotated[bool | None, Option("--per-kg", help="Fluids in mL/kg/h.")] = None,
    seed: Annotated[int | None, Option(min=0, help="For shuffles, folds and resamples.")] = None,
) -> None:
    run.set(
        "scope",
        slot_hours=parsed(slot, parse_hours),
        window_hours=parsed(window, parse_hours),
        summary=summary,
        per_kg=per_kg,
    )
    every = (variables or "").strip().lower() == "all"
    run.set("scope", variables=in_clinical_order(run.study) if every else comma_list(variables))
    if seed is not None:
        run.settings = run.settings.but(seed=seed)


def cuts_options(
    run: Invocation,
    cuts: Annotated[
        list[str] | None, Option(help="Your own cuts, such as lactate=2,4. May be repeated.")
    ] = None,
) -> None:
    for text in cuts or ():
        variable, _, numbers = text.rpartition("=")
        try:
            values = tuple(map(float, numbers.split(",")))
        except ValueError:
            values = ()
        if not variable or not values or not all(map(math.isfinite, values)):
            raise InputError(f"--cuts {text!r} is not understood. Write it as lactate=2,4.")
        edit = EditedCuts(variable=variable.strip(), cuts=values)
        run.settings = run.settings.but(banding=run.settings.banding.with_edit(edit))
    if cuts and (compared := run.settings.comparison.methods):
        run.set("comparison", methods=(*compared, CUSTOM))


def note_unused_cuts(run: Invocation, table: SlotTable) -> None:
    banded = {variable.name for variable in table.variables if not variable.categories}
    banded |= {whole for whole, parts in PARTS.items() if banded >= set(parts)}  # a fuzzy sum
    banding = run.settings.banding
    edited = (edit.variable for edit in banding.edits if banding.method == CUSTOM)
    if unused := {name for name in edited if variable_named(run.study.cohort, name) not in banded}:
        names = listed(sorted(unused))
        notice(f"The cuts of {names} are not used: only mined, numeric variables have bands.")


def banding_options(
    run: Invocation,
    discretization: Annotated[
        str | None, Option(help=f"{METHOD_NAMES}. Default: clinical.")
    ] = None,
) -> None:
    run.set("banding", method=discretization and discretization.strip().lower())


def rule_options(
    run: Invocation,
    kind: Annotated[Kind | None, Option(help="Default: timed.")] = None,
    maxspan: Annotated[
        str | None, Option(help="First to last event: a duration, or a number of slots.")
    ] = None,
    max_length: Annotated[int | None, Option(min=1, help="Most events in a pattern.")] = None,
    max_patterns: Annotated[
        int | None, Option(min=1, help="Stop past this many frequent patterns. Default: 5 million.")
    ] = None,
) -> None:
    run.set("search", kind=kind, max_length=max_length, max_patterns=max_patterns)
    if maxspan is None:
        return
    if run.settings.search.kind == "anchored":
        notice("--maxspan is not used: it applies to the kinds timed and order.")
    if maxspan.strip().isdecimal():
        run.set("search", maxspan_slots=int(maxspan))
        return
    hours, grid = parse_hours(maxspan), grid_of(run.study, run.settings.scope)
    if grid.preslotted:
        raise InputError("This file's slots have no duration. Give --maxspan as a number of slots.")
    run.set("search", maxspan_slots=math.floor(round(hours / grid.slot_hours, 9)))


def support_options(
    run: Invocation,
    support: Annotated[
        str | None, Option(help="20% or 0.2. Default: 20%, or more if that is too large.")
    ] = None,
    abnormal_only: AbnormalOnly = None,
    or_worse: OrWorse = None,
) -> None:
    share = parsed(support, parse_share)
    run.set("search", support=share, abnormal_only=abnormal_only, or_worse=or_worse)
