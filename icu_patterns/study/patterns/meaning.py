"""A pattern frozen with its cuts and slots, so that any settings and any data can measure it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SerializeAsAny

from icu_patterns.errors import InputError
from icu_patterns.study.banding import category_bands
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import Context
from icu_patterns.study.definitions.binding import definitions_behind
from icu_patterns.study.outcomes import has_outcome, outcomes_of
from icu_patterns.study.settings import Scope
from icu_patterns.study.settings.frozen import FrozenBands
from icu_patterns.study.settings.section import Section
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import listed
from icu_patterns.study.validation.second_cohort import second_cohort
from mining.bands import Bands

from .pattern_set import PatternSet

_FORMS: dict[str, type["PatternMeaning"]] = {}


def bare(bands: Bands) -> Bands:
    """Without the note on how they were learnt, which is about other patients by now."""
    return replace(Bands(**vars(bands)), note="")


class FrozenContext(Section):
    """How readings become states. It says nothing of which patients or outcome are studied."""

    scope: Scope
    cuts: tuple[FrozenBands, ...] = Field(min_length=1)
    from_outcome: bool = False  # the cuts were learnt from an outcome

    @classmethod
    def of(cls, context: Context, variables: Iterable[str]) -> Self:
        table, names = context.table, set(variables)
        cuts = tuple(
            FrozenBands(
                variable=own.name,
                label=own.label,
                unit=own.unit,
                bands=None if own.categories else bare(bands),
            )
            for own, bands in zip(table.variables, context.bands, strict=True)
            if own.name in names
        )
        definitions = definitions_behind(table.cohort, names)
        scope = Scope(
            definitions=definitions, summary=table.scope.summary, per_kg=table.scope.per_kg
        )
        if not table.grid.preslotted:
            scope = scope.but(
                slot_hours=table.grid.slot_hours, window_hours=table.grid.window_hours
            )
        return cls(scope=scope, cuts=cuts, from_outcome=context.in_sample or context.held_out)

    def scope_among(self, scope: Scope) -> Scope:
        """The frozen slots and variables, for the patients and the outcome of another scope."""
        names = tuple(own.variable for own in self.cuts)
        return self.scope.but(
            variables=names, filters=scope.filters, outcome=scope.outcome, phases=scope.phases
        )

    def check_variables(self, study: StudyData) -> None:
        series = study.defining(self.scope.definitions).cohort.series
        if absent := [own.label for own in self.cuts if own.variable not in series]:
            raise InputError(f"These data lack {listed(absent)}.")

    def applied(self, study: StudyData, scope: Scope, *, unseen: bool = False) -> Context:
        """`unseen` says that these patients had no part in learning the cuts."""
        self.check_variables(study)
        scope = self.scope_among(scope)
        table, bands = slot_table(study, scope), []
        if circular := [own.label for own in self.cuts if own.variable not in table.names]:
            raise InputError(f"The outcome that is studied now is defined from {listed(circular)}.")
        for frozen, variable in zip(self.cuts, table.variables, strict=True):
            if frozen.bands is None and variable.categories:
                bands.append(category_bands(variable))
            elif frozen.bands and frozen.unit == variable.unit and variable.kind != "category":
                bands.append(frozen.bands)
            else:
                saved = (frozen.unit or "plain numbers") if frozen.bands else "categories"
                now = "categories" if variable.categories else variable.unit or "plain numbers"
                raise InputError(f"It needs {frozen.label} in {saved}, and these data have {now}.")
        in_sample = self.from_outcome and not unseen
        return Context(table, tuple(bands), outcomes_of(study, scope), in_sample)


class PatternMeaning(Section):
    """A kind of pattern subclasses it in its feature's meaning.py, with a `form` of its own.

    Study files hold these fields, so a change to them needs a migration.
    """

    form: str
    context: FrozenContext

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        _FORMS[cls.model_fields["form"].default] = cls

    @abstractmethod
    def within(self, study: StudyData, context: Context) -> PatternSet:
        """A set of this one pattern. `context` is the frozen one, applied to `study`."""

    def measured(self, study: StudyData, scope: Scope, *, unseen: bool = False) -> PatternSet:
        """Among a scope's patients. An InputError says why these data cannot measure it."""
        return study.remember(
            (self, self.context.scope_among(scope), unseen),
            lambda: self.within(study, self.context.applied(study, scope, unseen=unseen)),
        )

    def in_second_cohort(self, test: StudyData, study: StudyData, scope: Scope) -> PatternSet:
        """As `measured`, but patients who are in both cohorts count in no outcome figure."""
        if not (has_outcome(study.cohort, scope) and has_outcome(test.cohort, scope)):
            return self.measured(test, scope.but(outcome=None))
        self.context.check_variables(test)
        second = second_cohort(test, study, self.context.scope_among(scope))
        context = self.context.applied(test, second.scope, unseen=True)
        return self.within(test, replace(context, outcomes=second.outcomes))


@singledispatch
def meaning_of(patterns: PatternSet, index: int) -> PatternMeaning:
    """Each meaning.py registers its own kind of `PatternSet`."""
    raise NotImplementedError(type(patterns).__name__)


def _in_its_form(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if (form := str(value.get("form"))) not in _FORMS:
        raise ValueError(f"{form!r} is no kind of pattern")
    return _FORMS[form].model_validate(value)


AnyMeaning = Annotated[SerializeAsAny[PatternMeaning], BeforeValidator(_in_its_form)]


def no_such_state(label: str, state: str) -> InputError:
    return InputError(f"In these data, {label} is never “{state}”.")
