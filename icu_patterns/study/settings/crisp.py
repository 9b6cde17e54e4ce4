"""Settings of the discretization and of the crisp search."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from icu_patterns.cohort.catalogue import lookup, name_key
from icu_patterns.cohort.grid import Grid
from icu_patterns.study.settings.section import Section, Share
from icu_patterns.study.settings.syntax import NAME, SHARE, Keyword, Syntax
from mining.discretization import METHODS, checked_cuts
from mining.events import MAX_SLOTS
from mining.patterns import Kind
from mining.tree import DEFAULT_LIMIT

CUSTOM = "custom"
METHOD_NAMES = ", ".join(METHODS)
AbnormalOnly = Annotated[
    bool,
    Keyword(off="all_states"),
    Field(
        title="whether normal states are hidden",
        description="Leave normal states out of the search.",
    ),
]
OrWorse = Annotated[
    bool,
    Keyword(off="exact_bands"),
    Field(
        title="the “or worse” states",
        description="“Low” then also holds where a value is very low, so a patient who goes from "
        "low to very low has stayed low.",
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


class EditedMethod(Section):
    """A discretization with the user's edits, while another is being edited."""

    method: LearntMethod
    edits: tuple[EditedCuts, ...] = Field(min_length=1)


class Banding(Section):
    """The method `custom` is `custom_from` with the edits; any other method ignores them."""

    custom_from: LearntMethod = Field("clinical", title="the cuts")
    method: Annotated[AnyMethod, Keyword("discretization", NAME)] = Field(
        "clinical",
        title="the discretization",
        description=f"How values are cut into bands. One of {METHOD_NAMES}.",
    )
    edits: tuple[EditedCuts, ...] = Field((), title="the cuts")
    earlier: tuple[EditedMethod, ...] = Field((), title="the cuts")
    # Learn from the outcome on half of the patients, and test on the rest.
    hold_out: bool = Field(False, title="the held-out half")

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
        """It starts from the cuts in force. Edits that are not in force are kept aside."""
        own = self if self.method == CUSTOM else self._set_aside()
        others = [e for e in own.edits if not (e.is_of(edit.variable) and e.phase == edit.phase)]
        return own.but(method=CUSTOM, custom_from=self.learnt_by, edits=(*others, edit))

    def without_edits(self, variable: str) -> "Banding":
        if self.method != CUSTOM:
            return self
        return self.but(edits=tuple(own for own in self.edits if not own.is_of(variable))).tidied()

    def with_earlier(self, chosen: EditedMethod) -> "Banding":
        others = tuple(own for own in self._set_aside().earlier if own != chosen)
        return self.but(
            method=CUSTOM, custom_from=chosen.method, edits=chosen.edits, earlier=others
        )

    def tidied(self) -> "Banding":
        """Without edits, an edited method is that method."""
        return self if self.edits else self.but(method=self.learnt_by)

    def _set_aside(self) -> "Banding":
        own = [EditedMethod(method=self.custom_from, edits=self.edits)] if self.edits else []
        return self.but(edits=(), earlier=tuple(dict.fromkeys((*self.earlier, *own))))


class Search(Section):
    # None: 20%, or more if that is too large. auto: also down to 5%, until there are 50 patterns.
    support: Annotated[Share | Literal["auto"] | None, Keyword(syntax=SHARE)] = Field(
        None, description="The least share of patients who must show a pattern."
    )
    kind: Kind = Field("timed", title="the timing", description="How the timing of events counts.")
    # In a file of sequences, a slot counts as an hour.
    maxspan_hours: Annotated[
        float | None,
        Keyword("maxspan", Syntax(lambda span: span, example="12h, or a number of slots")),
    ] = Field(
        None,
        ge=0,
        title="the longest span",
        description="The longest time from a pattern's first event to its last.",
    )
    max_length: int | None = Field(
        None, ge=1, title="the most events", description="The most events in a pattern."
    )
    abnormal_only: AbnormalOnly = False
    or_worse: OrWorse = False
    max_patterns: int = Field(
        DEFAULT_LIMIT,
        ge=1,
        le=10 * DEFAULT_LIMIT,
        title="the limit on patterns",
        description="Stop past this many frequent patterns.",
    )

    def limit_or(self, usual: int) -> int:
        """The patterns that a default support may give: `usual`, or a higher limit if chosen."""
        return usual if self.max_patterns == DEFAULT_LIMIT else max(usual, self.max_patterns)

    def span_in(self, grid: Grid) -> int | None:
        """The longest span in whole slots."""
        if self.maxspan_hours is None:
            return None
        return math.floor(min(round(self.maxspan_hours / grid.slot_hours, 9), MAX_SLOTS))
