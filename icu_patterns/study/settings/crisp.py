"""Settings of the discretization and of the crisp search."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from icu_patterns.cohort.catalogue import lookup, name_key
from icu_patterns.study.settings.section import Section, Share
from icu_patterns.study.settings.syntax import NAME, SHARE, Keyword, Syntax
from mining.discretization import METHODS, checked_cuts
from mining.patterns import Kind
from mining.tree import DEFAULT_LIMIT

CUSTOM = "custom"
METHOD_NAMES = ", ".join(METHODS)
AbnormalOnly = Annotated[
    bool, Keyword(off="all_states"), Field(description="Leave normal states out of the search.")
]
OrWorse = Annotated[
    bool,
    Keyword(off="exact_bands"),
    Field(
        description="“Low” then also holds where a value is very low, so a patient who goes from "
        "low to very low has stayed low."
    ),
]


def _known(method: str) -> str:
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a discretization; choose from {METHOD_NAMES}")
    return method


LearntMethod = Annotated[str, AfterValidator(_known)]
AnyMethod = Annotated[str, AfterValidator(lambda name: name if name == CUSTOM else _known(name))]


class EditedCuts(Section):
    variable: str
    cuts: Annotated[tuple[float, ...], AfterValidator(checked_cuts)]
    unit: str | None = None  # so that cuts in mL/h are never applied to mL/kg/h
    phase: str = ""  # empty for the whole stay

    def is_of(self, variable: str) -> bool:
        """Either name may be an alias, as typed in a settings file or an option."""
        own, other = (
            entry.variable.name if (entry := lookup(name)) else name_key(name) or name
            for name in (self.variable, variable)
        )
        return own == other


class Banding(Section):
    """The method `custom` is `custom_from` with the edits; any other method ignores them."""

    method: Annotated[AnyMethod, Keyword("discretization", NAME)] = Field(
        "clinical", description=f"How values are cut into bands. One of {METHOD_NAMES}."
    )
    custom_from: LearntMethod = "clinical"
    edits: tuple[EditedCuts, ...] = ()
    hold_out: bool = False  # learn from the outcome on half of the patients, and test on the rest

    @property
    def learnt_by(self) -> str:
        return self.custom_from if self.method == CUSTOM else self.method

    @property
    def needs_outcome(self) -> bool:
        return METHODS[self.learnt_by].needs_outcome

    @property
    def label(self) -> str:
        return METHODS[self.learnt_by].label + (", edited" if self.method == CUSTOM else "")

    def with_edit(self, edit: EditedCuts) -> "Banding":
        others = [e for e in self.edits if not (e.is_of(edit.variable) and e.phase == edit.phase)]
        return self.but(method=CUSTOM, custom_from=self.learnt_by, edits=(*others, edit))

    def without_edits(self, variable: str) -> "Banding":
        edits = tuple(edit for edit in self.edits if not edit.is_of(variable))
        return self.but(method=self.method if edits else self.learnt_by, edits=edits)


class Search(Section):
    # None: 20%, or more if that is too large. auto: also down to 5%, until there are 50 patterns.
    support: Annotated[Share | Literal["auto"] | None, Keyword(syntax=SHARE)] = Field(
        None, description="The least share of patients who must show a pattern."
    )
    kind: Kind = Field("timed", description="How the timing of events counts.")
    maxspan_slots: Annotated[
        int | None,
        Keyword("maxspan", Syntax(lambda span: span, example="12h, or a number of slots")),
    ] = Field(None, ge=0, description="The longest time from a pattern's first event to its last.")
    max_length: int | None = Field(None, ge=1, description="The most events in a pattern.")
    abnormal_only: AbnormalOnly = False
    or_worse: OrWorse = False
    max_patterns: int = Field(
        DEFAULT_LIMIT,
        ge=1,
        le=10 * DEFAULT_LIMIT,
        description="Stop past this many frequent patterns.",
    )
