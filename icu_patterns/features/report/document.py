"""The whole report: every feature's chapters, as one HTML file that needs nothing else."""

from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path

from plotly.offline import get_plotlyjs

from icu_patterns.display.blocks import Block, Description, References, Text, note
from icu_patterns.display.html import STYLE, TEMPLATES
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Request
from icu_patterns.features.registry import parts
from icu_patterns.features.settings_file import digest_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.disclosure import check_size, disclosure_of
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import slot_table


@dataclass(frozen=True)
class ReportSection:
    title: str
    description: Description
    complete: bool = True  # False where it only says why it has no result

    @property
    def finding(self) -> str:
        return self.description.finding

    @property
    def with_heading(self) -> list[Block]:
        return [Text(self.title, "title"), Text(self.finding, "finding"), *self.description.blocks]


@dataclass(frozen=True)
class Report:
    sections: tuple[ReportSection, ...]
    methods: str
    synthetic: bool
    digest: str


def chapters_of(study: StudyData, thorough: bool) -> list[Chapter]:
    every = (chapter for module in parts("report") for chapter in module.CHAPTERS)
    return [
        own
        for own in sorted(every, key=lambda chapter: chapter.place)
        if (thorough or not own.slow) and not (own.needs_bands and study.cohort.preslotted)
    ]


def request_of(study: StudyData, settings: Settings, thorough: bool) -> Request:
    check_size(study, settings)
    return Request(study, settings, disclosure_of(study, settings), thorough, for_report=True)


@step
def section_of(
    study: StudyData, settings: Settings, thorough: bool, chapter: Chapter
) -> ReportSection:
    try:
        return ReportSection(chapter.title, chapter.describe(request_of(study, settings, thorough)))
    except InputError as refusal:
        why = Description("No result.", [note(refusal.notice.words())])
        return ReportSection(chapter.title, why, complete=False)


@step
def report_of(study: StudyData, settings: Settings, thorough: bool) -> Report:
    slot_table(study, settings.scope)  # a scope that does not fit leaves nothing to report
    sections = {
        own: section_of(study, settings, thorough, own) for own in chapters_of(study, thorough)
    }
    citations: list[str] = []

    def cite(*works: str) -> str:
        citations.extend([work for work in works if work not in citations])
        numbers = sorted(citations.index(work) + 1 for work in works)
        return f" [{', '.join(map(str, numbers))}]" if works else ""

    methods = [
        own.methods(request_of(study, settings, thorough), cite)
        for own in sorted(sections, key=lambda own: own.methods_place or own.place)
        if own.methods and sections[own].complete
    ]
    methods.append(
        f"We used icu-patterns {version('icu-patterns')}, with the seed {settings.seed}."
    )
    last = ReportSection("Methods", Description("", [*map(Text, methods), References(citations)]))
    digest = study.remember(digest_of, lambda: digest_of(study.cohort))
    return Report((*sections.values(), last), " ".join(methods), study.cohort.synthetic, digest)


def report_html(report: Report) -> str:
    return TEMPLATES.get_template("report.html").render(
        report=report, today=date.today(), style=STYLE, plotly=get_plotlyjs()
    )


def is_report(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'<meta name="generator" content="icu-patterns">' in stream.read(200)
