"""Settings of the fuzzy multi-level miner."""

from typing import Annotated, Literal

from pydantic import Field

from icu_patterns.study.settings import FeatureSettings
from icu_patterns.study.settings.crisp import AbnormalOnly
from icu_patterns.study.settings.section import Section, Share
from icu_patterns.study.settings.syntax import FRACTION, SHARE, Keyword, list_of
from mining.fuzzy.search import DEFAULT_LIMIT

Fraction = Annotated[float, Field(ge=0, le=1)]
TypedFraction = Annotated[Fraction, Keyword(syntax=FRACTION)]
NO_CAP = 0


class Link(Section):
    """A row of a hierarchy. Without a parent, the child stands at the top."""

    child: str
    parent: str = ""
    summed: bool = False  # the parent is the sum of its children


class Top(Section):
    """Where the last of a concept's triangles peaks."""

    concept: str
    value: float = Field(gt=0)
    unit: str | None = None  # so that a top in mL/h is never applied to mL/kg/h


class Fuzzy(FeatureSettings):
    """Thresholds run from the top level down, and the last one holds for any deeper levels."""

    section = "fuzzy"

    hierarchy: tuple[Link, ...] | None = None
    split_sums: bool | None = Field(
        None,
        description="Mine fluid intake as the sum of its parts, as is usual until variables are "
        "chosen.",
    )
    partition: Literal["bands", "triangles"] = Field(
        "bands", description="Ramps around the bands, or the paper's triangles from 0."
    )
    fuzziness: TypedFraction = Field(
        0.5, description="How wide the ramps around the cuts are. At 0 the bands are sharp."
    )
    triangles: int = Field(3, ge=2, le=7, description="How many triangles a concept has.")
    tops: tuple[Top, ...] = ()
    epsilon: TypedFraction = Field(
        0.1,
        description="A patient who shows a pattern to a lower degree counts as not showing it (ε).",
    )
    fuzzy_supports: Annotated[tuple[Share, ...], Keyword("fuzzy_support", list_of(SHARE))] = Field(
        (0.2, 0.1, 0.05),
        min_length=1,
        description="The least mean degree (Fminsup), by level. A large pattern reaches it, and a "
        "maximal one is part of no longer large one.",
    )
    supports: Annotated[tuple[Share, ...] | None, Keyword("support", list_of(SHARE))] = Field(
        None,
        min_length=1,
        description="minsup, by level: the least share of patients who must show a pattern to any "
        "degree. The filter drops a concept that is rarer. Until set, it equals the fuzzy support.",
    )
    confidences: Annotated[tuple[Fraction, ...], Keyword("confidence", list_of(FRACTION))] = Field(
        (0.3,), min_length=1, description="minconf, by level: what a strong rule must reach."
    )
    abnormal_only: AbnormalOnly = True
    filtered: Annotated[bool, Keyword("filter")] = Field(
        True, description="Skip rare concepts and their children."
    )
    max_length: int = Field(
        4,
        ge=NO_CAP,
        description="The most events in a pattern; 0 for no limit. Maximal means maximal within "
        "it.",
    )
    max_patterns: int = Field(
        DEFAULT_LIMIT,
        ge=1,
        le=10 * DEFAULT_LIMIT,
        description="Stop past this many patterns in a level.",
    )


def at_level(thresholds: tuple[float, ...], level: int) -> float:
    return thresholds[min(level, len(thresholds)) - 1]
