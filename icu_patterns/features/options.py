"""The options that several commands take, and those that need more than a setting's declaration."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter

from icu_patterns.cohort.catalogue import PARTS
from icu_patterns.errors import Cure, InputError, warning
from icu_patterns.features.commands import Invocation, Option, losses, options_of
from icu_patterns.features.study_file import study_named
from icu_patterns.readers.inputs import read_cohort
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.adjusters import Adjustment
from icu_patterns.study.cache import StudyData
from icu_patterns.study.defaults import every_variable
from icu_patterns.study.settings import Banding, Scope, Search, Settings
from icu_patterns.study.settings.crisp import CUSTOM, EditedCuts
from icu_patterns.study.settings.scope import Definition, DefinitionFilter
from icu_patterns.study.slotting import SlotTable, grid_of, variable_named
from icu_patterns.study.units import listed, parse_hours
from icu_patterns.study.validation.second_cohort import defined_alike


def pairs(
    name: str,
    help: str,
    example: str,
    apply: Callable[[Invocation, str, str], object],
    split: Callable[[str, str], tuple[str, str, str]] = str.rpartition,
) -> Option:
    """A repeated option of the form NAME=VALUE, which Python may give as a dict.

    `apply` raises ValueError for a value that it does not understand.
    """

    def apply_each(call: Invocation, given: Any) -> None:
        if isinstance(given, Mapping):
            given = [f"{key}={_typed(value)}" for key, value in given.items()]
        for text in given if isinstance(given, list | tuple) else [given]:
            key, _, value = map(str.strip, split(str(text), "="))
            try:
                if not (key and value):
                    raise ValueError
                apply(call, key, value)
            except ValueError as error:
                if type(error) is not ValueError:  # understood, but not allowed
                    raise
                cure = Cure(f"Write it as {example}", name)
                raise InputError(f"{text!r} is not understood.", cure) from None

    return Option(name, f"{help} Written as {example}.", apply=apply_each, form="repeated")


def _typed(value: Any) -> str:
    parts = [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value
    return ",".join("" if part is None else str(part) for part in parts)


def _correct(field: str, call: Invocation, variable: str, text: str) -> None:
    changes: dict[str, Any] = {field: text}
    if field == "limits":
        low, high = (float(limit) if limit else None for limit in text.replace(",", ":").split(":"))
        changes = {"minimum": low, "maximum": high}
    call.set("", reading=call.settings.reading.with_variable(variable, **changes))


def _choose_variables(call: Invocation, names: tuple[str, ...]) -> None:
    every = [name.lower() for name in names] == ["all"]
    call.set("scope", variables=every_variable(call.study) if every else names)


def _define(call: Invocation, name: str, formula: str) -> None:
    call.set("", scope=call.settings.scope.with_definition(Definition(name=name, formula=formula)))


def _keep_meeting(call: Invocation, given: Any) -> None:
    """The filters are set before the data are read, so that their inputs are read too."""
    earlier = call.settings.scope.filters
    rules = [
        DefinitionFilter(definition=text.removeprefix("not "), met=not text.startswith("not "))
        for text in map(str, given if isinstance(given, list | tuple) else [given])
    ]
    call.set("scope", filters=(*earlier, *rules))
    window = grid_of(call.study, call.settings.scope).window_hours
    call.set("scope", filters=(*earlier, *(own.but(within_hours=window) for own in rules)))


def _edit_cuts(call: Invocation, variable: str, text: str) -> None:
    cuts = tuple(map(float, text.split(",")))
    if not all(map(math.isfinite, cuts)):
        raise ValueError
    call.set("", banding=call.settings.banding.with_edit(EditedCuts(variable=variable, cuts=cuts)))


def _limit_span(call: Invocation, span: object) -> None:
    if call.settings.search.kind == "anchored":
        cure = Cure("Choose the kind timed or order", "kind")
        call.notices.append(warning("A longest span is not used with fixed times.", cure))
    grid = grid_of(call.study, call.settings.scope)
    is_slots = str(span).strip().isdecimal()
    hours = float(str(span)) * grid.slot_hours if is_slots else parse_hours(span)
    if grid.preslotted and not is_slots:
        cure = Cure("Give the span as a number of slots", "maxspan")
        raise InputError("This file's slots have no duration.", cure)
    call.set("search", maxspan_hours=hours)


def _keep_course(call: Invocation, given: object) -> None:
    from icu_patterns.study.courses.typical import typical_courses

    variable, _, name = map(str.strip, str(given).rpartition("="))
    found = typical_courses(call.study, call.settings, variable or None)
    call.set("scope", filters=(*call.settings.scope.filters, found.filter(found.named(name))))


def note_unused_cuts(call: Invocation, table: SlotTable) -> None:
    banded = {variable.name for variable in table.variables if not variable.categories}
    banded |= {whole for whole, parts in PARTS.items() if banded >= set(parts)}  # a fuzzy sum
    banding = call.settings.banding
    edited = (edit.variable for edit in banding.edits if banding.method == CUSTOM)
    if unused := {name for name in edited if variable_named(call.study.cohort, name) not in banded}:
        text = f"The cuts of {listed(sorted(unused))} are not used"
        call.notices.append(warning(f"{text}: only mined, numeric variables have bands."))


def adjust_only_if_asked(call: Invocation) -> None:
    """A command may list a million patterns, and each adjusted ratio takes a regression."""
    if not call.saved and ADJUST.name not in call.given:
        call.set(Adjustment.section, traits=())


def read_second_cohort(call: Invocation, test: Any, test_outcomes: Any) -> StudyData | None:
    """From the values of the `SECOND_COHORT` options. It is read as the first cohort was."""
    if test is None:
        if test_outcomes is None:
            second = call.saved and call.saved.second
            return defined_alike(StudyData(second), call.study) if second else None
        cure = Cure("Give its readings too", "test")
        raise InputError("There are outcomes of a second cohort, but no second cohort.", cure)
    saved = study_named(test, test_outcomes)
    cohort = (saved and saved.cohort) or read_cohort(
        test, test_outcomes, call.settings.reading, frame="test frame"
    )
    told = (*cohort.notices, *losses(cohort, call.settings.scope.variables or cohort.series))
    call.notices += [own.about("Second cohort.") for own in told]
    return defined_alike(StudyData(cohort), call.study)


READING = (
    *options_of(ReadOptions),
    *(
        pairs(name, help, example, partial(_correct, name))
        for name, help, example in (
            ("unit", "The unit in the file.", "Creatinine=umol/L"),
            ("entry", "A variable's catalogue entry, or none.", "S-Krea=creatinine"),
            ("role", "How a column is used.", "Drain=amount"),
            ("limits", "Plausible limits.", "CRP=0:600"),
        )
    ),
)
INPUTS = (
    Option("outcomes", "A table of one row per patient."),
    Option("settings", "A settings or study file from the dashboard. Options override them."),
    *READING,
)
DEFINE = pairs(
    "define",
    "A definition, which is then a variable like any other.",
    "low_map=MAP < 60 for 2h",
    _define,
    str.partition,
)
SCOPE = (
    DEFINE,
    # Before the others, so that the options for this command do not change who follows the course.
    Option(
        "course",
        "Only the patients of a typical course, as overview names it without options. For a "
        "course of one variable, write VARIABLE=NAME.",
        apply=_keep_course,
    ),
    *options_of(Scope, variables=_choose_variables),
    Option(
        "only",
        "Only the patients who meet a yes/no definition within the window, such as aki. For those "
        "who do not, write “not aki”.",
        apply=_keep_meeting,
        form="repeated",
    ),
    *options_of(Settings, "seed"),
)
CUTS = pairs("cuts", "Your own cuts.", "lactate=2,4", _edit_cuts)
BANDING = (*options_of(Banding), CUTS)
RULES = options_of(Search, "kind", "max_length", "max_patterns", maxspan_hours=_limit_span)
SEARCH = (*options_of(Search, "support", "abnormal_only", "or_worse"), *RULES)
(ADJUST,) = options_of(Adjustment)
SECOND_COHORT = (
    Option("test", "The readings of a second cohort to test on.", form="repeated"),
    Option("test_outcomes", "The second cohort's outcomes."),
)
LIMIT = Option(
    "limit",
    "List at most this many. By default, 25 for reading, and all as data.",
    lambda value: TypeAdapter(NonNegativeInt).validate_python(value),
)
