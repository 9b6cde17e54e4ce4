"""Settings of the typical courses."""

from pydantic import Field

from icu_patterns.study.settings import FeatureSettings


class CourseSettings(FeatureSettings):
    section = "overview"

    courses_of: str | None = Field(
        None,
        title="the variable whose courses are shown",
        description="Show the courses of this one variable, and not those of the whole patient.",
    )
