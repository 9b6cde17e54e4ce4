"""A study as one frozen value. An action is a function from one such state to the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Self

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Notice
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Search, Settings
from icu_patterns.study.validation.second_cohort import defined_alike

from .saved import SavedFinding, SavedStudy

if TYPE_CHECKING:
    from icu_patterns.readers.survey import Survey

# With the paper's settings most patterns say only "normal", which is no place to start reading.
OPENING = Settings(search=Search(support="auto", abnormal_only=True, or_worse=True))


@dataclass(frozen=True)
class FileSet:
    """Files, and how to read them."""

    sources: tuple[Source, ...]
    options: ReadOptions = OPENING.reading
    # The variables and the hours to keep, of files that are larger than memory.
    variables: tuple[str, ...] | None = None
    window_hours: float | None = None

    @property
    def names(self) -> list[str]:
        return [source.name for source in self.sources]


@dataclass(frozen=True, eq=False)
class Loaded:
    """A cohort, with the files that it was read from. The demo and a study file's have none."""

    data: StudyData
    files: FileSet | None = None
    survey: "Survey | None" = None

    @classmethod
    def demo(cls) -> "Loaded":
        return cls(StudyData(_demo()))

    @property
    def cohort(self) -> Cohort:
        return self.data.source

    @property
    def is_demo(self) -> bool:
        return self.files is None and self.cohort.synthetic


@dataclass(frozen=True)
class StudyState:
    first: Loaded = field(default_factory=Loaded.demo)
    settings: Settings = OPENING
    findings: tuple[SavedFinding, ...] = ()
    second: Loaded | None = None  # to test in
    awaiting: SavedStudy | None = None  # a file that was opened before its data

    @property
    def study(self) -> StudyData:
        """The first cohort, with the user's definitions."""
        return self.first.data.defining(self.settings.scope.definitions)

    @property
    def test(self) -> StudyData | None:
        return defined_alike(self.second.data, self.study) if self.second else None


@dataclass(frozen=True)
class Change:
    state: StudyState
    label: str  # what Undo takes back, such as "changing the slot"
    notices: tuple[Notice | str, ...] = ()


@dataclass(frozen=True)
class Question:
    """Nothing changes until the user picks an answer."""

    text: str
    answers: Mapping[str, "Action"]
    names: list[str]  # of the files that it is about
    holds: tuple[Loaded, ...]  # what the answers keep in memory
    files: FileSet | None = None  # unless it is about a study file
    second: bool = False  # they are meant for the second cohort

    def __call__(self, _: StudyState) -> Self:
        return self


@dataclass(frozen=True)
class Unread:
    """Files that cannot be read as they are, and are kept so that the user can correct that."""

    files: FileSet
    survey: "Survey"
    retry: Callable[[FileSet], "Action"]
    second: bool = False  # they are meant as the second cohort

    @property
    def names(self) -> list[str]:
        return self.files.names

    def __call__(self, _: StudyState) -> Self:
        return self


Action = Callable[[StudyState], Change | Question | Unread]  # or it raises InputError


@cache
def _demo() -> Cohort:
    return demo_cohort()
