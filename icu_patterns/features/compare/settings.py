"""Settings of the comparison of bases."""

from typing import Annotated

from pydantic import Field

from icu_patterns.study.settings import FeatureSettings
from icu_patterns.study.settings.crisp import METHOD_NAMES, AbnormalOnly, AnyMethod, OrWorse
from icu_patterns.study.settings.section import Share
from icu_patterns.study.settings.syntax import NAME, SHARE, Keyword, list_of


class Comparison(FeatureSettings):
    """Which bases are compared. Kind, maxspan and length come from `Search`."""

    section = "comparison"

    methods: Annotated[tuple[AnyMethod, ...] | None, Keyword("discretization", list_of(NAME))] = (
        Field(None, description=f"Any of {METHOD_NAMES}. By default, the first three.")
    )
    supports: Annotated[tuple[Share, ...] | None, Keyword("support", list_of(SHARE))] = Field(
        None,
        description="Support is the least share of patients who must show a pattern. By default, "
        "20%, 30% and 50%, or higher ones where those give too many patterns.",
    )
    abnormal_only: AbnormalOnly = False
    or_worse: OrWorse = False
    resamples: int = Field(
        200, ge=20, le=2000, description="Resample the patients this often, for 95% intervals."
    )
