"""What a feature adds to the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from icu_patterns.display.blocks import Description
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.settings import Settings
from icu_patterns.study.work.saved import SavedFinding

Cite = Callable[..., str]  # takes works, and gives their numbers as " [1, 2]"


@dataclass(frozen=True)
class Request:
    """What a result is described from."""

    study: StudyData
    settings: Settings
    disclosure: Disclosure = EXACT
    thorough: bool = True  # with the slow parts
    for_report: bool = False  # and not for a page or a command, which only the user sees
    second: StudyData | None = None  # the cohort to test in
    findings: tuple[SavedFinding, ...] = ()


@dataclass(frozen=True, eq=False)
class Chapter:
    """It names no patient and no file, since files can be named after patients."""

    title: str
    place: float  # sections ascend by this
    describe: Callable[[Request], Description]
    methods: Callable[[Request, Cite], str] | None = None  # its paragraphs, a line each
    tables: Mapping[str, Callable[[Request], Rows]] = field(default_factory=dict)  # in full
    methods_place: float | None = None  # if its paragraph must follow a later section's
    needs_bands: bool = False  # which a file of sequences does not have
    slow: bool = False
    on_slides: bool = True  # as its `Slide` blocks, or else as its first figure or table
    of_saved: bool = False  # it shows the saved findings, and is left out without any
    applies: Callable[[StudyData, Settings], bool] = lambda *_: True  # else it is left out
