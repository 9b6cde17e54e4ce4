"""Settings of the points score."""

from typing import Annotated

from pydantic import Field

from icu_patterns.study.settings import FeatureSettings
from icu_patterns.study.settings.syntax import Keyword, Syntax, list_of

MAX_ITEMS, EVENTS_PER_ITEM = 20, 10
_LIST = list_of(Syntax())


class Scoring(FeatureSettings):
    """Variables come from `Scope`; unset there, they are all variables.

    What is banned or forced is held as text, which `analysis.rules` reads.
    """

    section = "score"

    items: int | None = Field(
        None,
        ge=1,
        le=MAX_ITEMS,
        title="the number of items",
        description=f"The most items on the card, up to {MAX_ITEMS}. Until set, it is one for "
        f"every {EVENTS_PER_ITEM} patients with the outcome.",
    )
    banned: Annotated[tuple[str, ...], Keyword("ban", _LIST)] = Field(
        (),
        title="the banned items",
        description="What stays off the card: a variable or trait, such as glucose, or one "
        "summary of it, such as median glucose. A variable takes its definitions with it.",
    )
    forced: Annotated[tuple[str, ...], Keyword("force", _LIST)] = Field(
        (),
        max_length=MAX_ITEMS,
        title="the forced items",
        description="What must be on the card: the best item of a variable or trait, such as "
        "lactate, or an exact item, such as highest lactate > 4.",
    )
    shared_only: bool = Field(
        False,
        title="learning only from what both cohorts have",
        description="Learn only from the variables and traits that the second cohort has too.",
    )
