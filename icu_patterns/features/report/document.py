"""The whole report, as one HTML file that needs nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from icu_patterns.display.blocks import Block, References, ResultSection, Text
from icu_patterns.features.settings_file import digest_of
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.settings import Settings
from icu_patterns.study.slotting import slot_table

from .methods import methods_of
from .sections import sections_of

STYLE = (files("icu_patterns.display") / "report.css").read_text("utf-8")
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader(p, ".") for p in (__package__, "icu_patterns.display")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Report:
    sections: tuple[ResultSection, ...]
    methods: str
    synthetic: bool
    digest: str


@step
def report_of(study: StudyData, settings: Settings, thorough: bool) -> Report:
    slot_table(study, settings.scope)  # a scope that does not fit leaves nothing to report
    sections = sections_of(study, settings, thorough)
    reported = [section.title for section in sections if section.complete]
    methods, citations = methods_of(study, settings, reported, thorough)
    sections.append(ResultSection("Methods", "", [*map(Text, methods), References(citations)]))
    digest = study.remember(digest_of, lambda: digest_of(study.cohort))
    return Report(tuple(sections), " ".join(methods), study.cohort.synthetic, digest)


def report_html(report: Report) -> str:
    return _TEMPLATES.get_template("report.html").render(
        report=report, today=date.today(), style=STYLE, plotly=get_plotlyjs()
    )


def preview_html(blocks: Sequence[Block]) -> str:
    """Some blocks other than figures, set as in the file."""
    return _TEMPLATES.get_template("preview.html").render(blocks=blocks)


def is_report(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'<meta name="generator" content="icu-patterns">' in stream.read(200)
