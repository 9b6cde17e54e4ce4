"""The whole report: every feature's chapters, and their methods."""

from dataclasses import dataclass, replace
from importlib.metadata import version

from icu_patterns.display.blocks import (
    Block,
    Cards,
    Description,
    FigureBlock,
    References,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Request
from icu_patterns.features.registry import parts
from icu_patterns.features.settings_file import digest_of
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import check_size, disclosure_of
from icu_patterns.study.outcomes import has_outcome
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.work.saved import SavedFinding

_FOR_AUTHORS = (
    "The references are model-compiled. Apart from Guil et al. (2010) and Chen and Ye (2004), they "
    "were not opened, or only in part, so read them before you cite them. "
    "STROBE and TRIPOD also ask for what the data do not say, and only the authors can add: the "
    "setting and the number of units; the dates of admission; who was eligible for the data; how "
    "the readings and the outcome were recorded, and whether by people who knew the other; which "
    "questions and settings were fixed before the data were seen; ethical approval and funding."
)


@dataclass(frozen=True)
class ReportSection:
    title: str
    description: Description
    complete: bool = True  # False where it only says why it has no result
    on_slides: bool = True

    @property
    def finding(self) -> str:
        return self.description.finding

    @property
    def with_heading(self) -> list[Block]:
        own = (block for block in self.description.blocks if not isinstance(block, Slide))
        return [Text(self.title, "title"), Text(self.finding, "finding"), *own]


@dataclass(frozen=True)
class Report:
    sections: tuple[ReportSection, ...]
    methods: str
    synthetic: bool
    digest: str
    has_outcome: bool = True

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.with_heading]

    @property
    def summary(self) -> list[ReportSection]:
        """The sections whose findings open the report."""
        return [own for own in self.sections if own.complete and own.finding]

    @property
    def tables(self) -> list[tuple[str, TableBlock]]:
        """Each with the heading that it stands under."""
        heading, found = "", []
        for block in self.blocks:
            if isinstance(block, Text) and block.kind in ("title", "heading"):
                heading = block.text
            elif isinstance(block, TableBlock | Cards):
                found.append((heading, block.table if isinstance(block, Cards) else block))
        return [own for own in found if own[1].rows]

    @property
    def figures(self) -> list[FigureBlock]:
        return [own for own in self.blocks if isinstance(own, FigureBlock)]


@dataclass(frozen=True)
class ReportSubject:
    """What is reported on."""

    study: StudyData
    settings: Settings
    thorough: bool
    second: StudyData | None = None
    findings: tuple[SavedFinding, ...] = ()

    @property
    def chapters(self) -> list[Chapter]:
        every = (chapter for module in parts("report") for chapter in module.CHAPTERS)
        return [
            own
            for own in sorted(every, key=lambda chapter: chapter.place)
            if (self.thorough or not own.slow)
            and (self.findings or not own.of_saved)
            and not (own.needs_bands and self.study.cohort.preslotted)
            and own.applies(self.study, self.settings)
        ]

    @property
    def request(self) -> Request:
        study, settings = self.study, self.settings
        check_size(study, settings)
        disclosure = disclosure_of(study, settings)
        return Request(study, settings, disclosure, self.thorough, True, self.second, self.findings)

    def section(self, chapter: Chapter) -> ReportSection:
        """A note that is edited changes only the chapter that shows it."""
        own = self if chapter.of_saved else replace(self, findings=())
        return self._keeper.remember((own, chapter), lambda: own._section(chapter))

    def report(self) -> Report:
        return self._keeper.remember(self, self._report)

    @property
    def _keeper(self) -> StudyData:
        """What rests on a second cohort is kept with it, so that it goes when that does."""
        return self.second or self.study

    def _section(self, chapter: Chapter) -> ReportSection:
        try:
            return ReportSection(
                chapter.title, chapter.describe(self.request), True, chapter.on_slides
            )
        except InputError as refusal:
            why = Description("No result.", [note(refusal.notice.words())])
            return ReportSection(chapter.title, why, complete=False, on_slides=False)

    def _report(self) -> Report:
        study, settings = self.study, self.settings
        slot_table(study, settings.scope)  # a scope that does not fit leaves nothing to report
        citations: list[str] = []

        def cite(*works: str) -> str:
            citations.extend([work for work in works if work not in citations])
            numbers = sorted(citations.index(work) + 1 for work in works)
            return f" [{', '.join(map(str, numbers))}]" if works else ""

        # Each paragraph follows its section at once, before later results crowd its own out.
        chapters, methods = self.chapters, list[str]()
        made: dict[Chapter, ReportSection] = {}
        for own in sorted(chapters, key=lambda own: own.methods_place or own.place):
            made[own] = self.section(own)
            if own.methods and made[own].complete:
                methods += own.methods(self.request, cite).splitlines()
        sections = [made[own] for own in chapters]
        methods.append(
            f"We used icu-patterns {version('icu-patterns')}, with the seed {settings.seed}."
        )
        blocks: list[Block] = [*map(Text, methods), References(citations), note(_FOR_AUTHORS)]
        last = ReportSection("Methods", Description("", blocks), on_slides=False)
        digest = study.remember(digest_of, lambda: digest_of(study.cohort))
        judged = has_outcome(study.cohort, settings.scope)
        return Report((*sections, last), " ".join(methods), study.cohort.synthetic, digest, judged)
