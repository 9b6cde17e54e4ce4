"""Settings of the search for outcome patterns."""

from typing import Annotated

from pydantic import AfterValidator, Field

from icu_patterns.study.settings import FeatureSettings
from icu_patterns.study.settings.crisp import AbnormalOnly
from icu_patterns.study.settings.section import Share
from icu_patterns.study.settings.syntax import HOURS, SHARE, Keyword
from mining.recent.rules import MAX_STATES, checked_delta

DEFAULT_GAP_SLOTS = 2


class Prediction(FeatureSettings):
    """Variables and slot come from `Scope`; unset there, they are all variables and 12 slots."""

    section = "prediction"

    support: Annotated[Share, Keyword(syntax=SHARE)] = Field(
        0.1,
        description="The least share of an outcome group, such as those who died, who show the "
        "pattern.",
    )
    gap_hours: Annotated[float | None, Keyword("gap", HOURS)] = Field(
        None,
        ge=0,
        le=1e6,
        description="A pattern's last state is its variable's latest, or ends this close to the "
        "end of the window. Each earlier state ends at most this long before the next one starts. "
        "Until set, it is two slots.",
    )
    delta: Annotated[float, AfterValidator(checked_delta)] = Field(
        0.95,
        description="How probable it must be that a pattern does better than every shorter one "
        "that it ends with (the Bayesian score).",
    )
    max_states: int | None = Field(
        None,
        ge=1,
        le=MAX_STATES,
        description="The most states in a pattern. Until set, it is 3, or fewer where a patient "
        "has very many variables.",
    )
    trends: bool = Field(
        False, description="Add states for falling, steady or rising from one value to the next."
    )
    raw_readings: Annotated[bool, Keyword("raw")] = Field(
        False, description="Use each reading at its own time, not one value per slot."
    )
    abnormal_only: AbnormalOnly = False
    lossy: bool = Field(False, description="Prune. It is a little faster, but can miss patterns.")
    confirm: bool = Field(
        True,
        description="Check against shuffled outcomes. Without it, many patterns may be chance.",
    )
