"""Settings of the fuzzy multi-level miner."""

from typing import Annotated, Literal

from pydantic import Field

from icu_patterns.study.settings.section import Section, Share
from mining.fuzzy.search import DEFAULT_LIMIT

Fraction = Annotated[float, Field(ge=0, le=1)]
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


class Fuzzy(Section):
    """Thresholds run from the top level down, and the last one holds for any deeper levels."""

    hierarchy: tuple[Link, ...] | None = None
    split_sums: bool | None = None  # mine fluid intake as the sum of its parts
    partition: Literal["bands", "triangles"] = "bands"
    fuzziness: Fraction = 0.5
    triangles: int = Field(3, ge=2, le=7)
    tops: tuple[Top, ...] = ()
    epsilon: Fraction = 0.1
    fuzzy_supports: tuple[Share, ...] = Field((0.2, 0.1, 0.05), min_length=1)
    supports: tuple[Share, ...] | None = Field(None, min_length=1)  # None: as the fuzzy supports
    confidences: tuple[Fraction, ...] = Field((0.3,), min_length=1)
    abnormal_only: bool = True
    filtered: bool = True
    max_length: int = Field(4, ge=NO_CAP)
    max_patterns: int = Field(DEFAULT_LIMIT, ge=1, le=10 * DEFAULT_LIMIT)


def at_level(thresholds: tuple[float, ...], level: int) -> float:
    return thresholds[min(level, len(thresholds)) - 1]
