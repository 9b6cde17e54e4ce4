"""Settings of the look back from an event."""

from typing import Annotated

from pydantic import Field

from icu_patterns.study.settings import FeatureSettings
from icu_patterns.study.settings.syntax import HOURS, Keyword

LOOK_BACK_HOURS = HORIZON_HOURS = 12.0
_MAX_HOURS = 1e6


class Before(FeatureSettings):
    """Variables and slot come from `Scope`. The look-back takes the place of its window."""

    section = "before"

    event: str | None = Field(
        None,
        title="the event",
        description="An outcome with a time, a yes/no definition or a treatment, whose first “yes” "
        "is the onset. Until chosen, it is the timed outcome, or else a definition that enough "
        "patients meet.",
    )
    look_back_hours: Annotated[float | None, Keyword("look_back", HOURS)] = Field(
        None,
        gt=0,
        le=_MAX_HOURS,
        title="the look-back",
        description="How much time before the event is studied. Until set, it is 12 h, or longer "
        "where readings are far apart.",
    )
    lead_hours: Annotated[float, Keyword("lead", HOURS)] = Field(
        0,
        ge=0,
        le=_MAX_HOURS,
        title="the lead time",
        description="The look-back ends this long before the event, to leave time to act.",
    )
    horizon_hours: Annotated[float | None, Keyword("horizon", HOURS)] = Field(
        None,
        gt=0,
        le=_MAX_HOURS,
        title="what counts as a true alarm",
        description="An alarm is true if the event follows within this time. Until set, it is "
        "12 h, or longer where readings are far apart.",
    )
