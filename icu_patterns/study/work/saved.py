"""What the user keeps: starred findings, and the content of a settings or study file."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag

from icu_patterns.cohort.model import Cohort
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.meaning import AnyMeaning, PatternMeaning
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import CourseFilter
from icu_patterns.study.settings.section import Section
from icu_patterns.study.slotting import grid_of

MAX_FINDINGS = 200
MAX_NAME = 300
MAX_NOTE = 10_000


class SavedComparison(Section):
    """Compare's ranking under some settings or, with a pinned run, What if's two runs."""

    form: Literal["comparison"] = "comparison"
    settings: Settings
    pinned: Settings | None = None

    @classmethod
    def of(cls, settings: Settings, *sections: str, pinned: Settings | None = None) -> Self:
        """With only what it rests on: the crisp search, and some features' sections."""
        names = ("seed", "scope", "banding", "search", *sections)
        now, before = (
            own and Settings(**{name: part for name, part in own if name in names})
            for own in (settings, pinned)
        )
        return cls(settings=now, pinned=before)

    def applied_to(self, settings: Settings) -> Settings:
        own = dict(self.settings) | {"min_group": settings.min_group}
        if self.pinned is None:
            own["comparison"] = self.settings.section("comparison")
        return settings.but(**own)


class SavedSummary(Section):
    """Any other summary that a page shows, as what it takes to make it again.

    A feature's summary.py says what each `kind` reads from the other fields.
    """

    form: Literal["summary"] = "summary"
    kind: str
    settings: Settings
    names: tuple[str, ...] = ()
    number: float = Field(0, allow_inf_nan=False)
    courses: tuple[CourseFilter, ...] = ()
    patterns: tuple[AnyMeaning, ...] = ()

    @classmethod
    def of(cls, kind: str, settings: Settings, **choices: Any) -> Self:
        own = {name: part for name, part in settings if name not in ("reading", "min_group")}
        return cls(kind=kind, settings=Settings(**own), **choices)


Subject = PatternMeaning | SavedComparison | SavedSummary


def _kind(subject: object) -> str:
    form = subject.get("form") if isinstance(subject, dict) else getattr(subject, "form", None)
    return str(form) if form in ("comparison", "summary") else "pattern"


class SavedFinding(Section):
    name: str = Field(min_length=1, max_length=MAX_NAME)
    note: str = Field("", max_length=MAX_NOTE)
    subject: Annotated[
        Annotated[AnyMeaning, Tag("pattern")]
        | Annotated[SavedComparison, Tag("comparison")]
        | Annotated[SavedSummary, Tag("summary")],
        Discriminator(_kind),
    ]


@dataclass(frozen=True, eq=False)
class SavedStudy:
    """A settings file is one without findings or data."""

    name: str  # of the file
    settings: Settings
    digest: str | None = None  # of the data that it was saved with
    findings: tuple[SavedFinding, ...] = ()
    cohort: Cohort | None = None
    second: Cohort | None = None
    # Formats 1 and 2 count slots, whose length may follow the data.
    maxspan_slots: int | None = None

    def settings_for(self, study: StudyData) -> Settings:
        if self.maxspan_slots is None:
            return self.settings
        scope = self.settings.scope
        slot = scope.slot_hours or grid_of(study, scope).slot_hours
        return self.settings.changed("search", maxspan_hours=self.maxspan_slots * slot)
