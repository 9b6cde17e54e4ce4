"""Settings of the search for outcome patterns."""

from typing import Annotated

from pydantic import AfterValidator, Field

from icu_patterns.study.settings.section import Section, Share
from mining.recent.rules import MAX_STATES, checked_delta

DEFAULT_GAP_SLOTS = 2


class Prediction(Section):
    """Variables and slot come from `Scope`; unset there, they are all variables and 12 slots."""

    support: Share = 0.1  # of the patients with the predicted outcome
    gap_hours: float | None = Field(None, ge=0, le=1e6)  # None: two slots
    delta: Annotated[float, AfterValidator(checked_delta)] = 0.95
    max_states: int = Field(3, ge=1, le=MAX_STATES)
    trends: bool = False
    raw_readings: bool = False
    abnormal_only: bool = False
    lossy: bool = False
    confirm: bool = True
