"""The command `fuzzy`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from icu_patterns.display.blocks import Description, TableBlock
from icu_patterns.display.sentences import who_counts
from icu_patterns.features.commands import Invocation, Option, command, options_of
from icu_patterns.features.options import (
    ADJUST,
    BANDING,
    LIMIT,
    SCOPE,
    adjust_only_if_asked,
    note_unused_cuts,
    pairs,
)
from icu_patterns.features.results import Result
from icu_patterns.readers.inputs import source_of
from icu_patterns.study.patterns.crisp import band_notices
from icu_patterns.study.patterns.pattern_set import HEAVIEST

from . import report
from .analysis.link_file import read_links
from .analysis.outline import outline_of
from .analysis.results import LevelResult, crisp_evidence, fuzzy_result
from .presentation import text
from .presentation.figures import hierarchy_picture
from .settings import Fuzzy, Top

_RULE_COLUMNS = ("confidence", "lift", "reverse_fuzzy_support", "repeats")


def _set_supports(call: Invocation, supports: tuple[float, ...]) -> None:
    call.set("fuzzy", supports=supports)
    if "fuzzy_support" not in call.given:
        call.set("fuzzy", fuzzy_supports=supports)


def _add_top(call: Invocation, concept: str, value: str) -> None:
    top = Top(concept=concept, value=float(value))
    call.set("fuzzy", tops=(*Fuzzy.of(call.settings).tops, top))


def _read_hierarchy(call: Invocation, table: Any) -> None:
    source, encoding = source_of(table, "hierarchy"), call.settings.reading.encoding
    call.set("fuzzy", hierarchy=read_links(source, call.study.cohort, encoding))


@command(
    *SCOPE,
    *BANDING,
    *options_of(Fuzzy, supports=_set_supports),
    pairs("top", "Where a concept's last triangle peaks.", "urine=200", _add_top),
    Option("hierarchy", "A table of child, parent and, if wanted, sum.", apply=_read_hierarchy),
    Option("large", "List all large patterns, not only the maximal ones.", form="switch"),
    ADJUST,
    LIMIT,
)
def fuzzy(call: Invocation, large: bool = False, limit: int | None = None) -> Result:
    """Fuzzy patterns and rules by level.

    A support that is given alone is the fuzzy support too.

    Examples
    --------
    >>> import icu_patterns
    >>> frame = icu_patterns.load("demo").fuzzy(fuzzy_support=[0.4, 0.3], limit=1).to_frame()
    >>> frame.kind[:2].tolist()
    ['pattern', 'rule']
    """
    adjust_only_if_asked(call)
    study, settings = call.study, call.settings
    call.state_scope(outline_of(study, settings).scope, judged=True)
    result = fuzzy_result(study, settings)
    context = result.graded.context
    note_unused_cuts(call, context.table)
    call.notices += [*result.graded.outline.notices, *band_notices(context)]
    call.notices += [*text.filter_notices(result), who_counts(context) if context.outcomes else ""]

    figures = result.levels[0].maximal.columns(np.empty(0, int))
    header = ("level", "kind", *figures, "pattern", *_RULE_COLUMNS)

    def describe(most: int) -> Description:
        finding, blocks = report.describe(call.request, most, most, large)
        quality = text.quality_rows(result, crisp_evidence(study, settings))
        return Description(finding, [*blocks, TableBlock("Each level's quality", quality)])

    def data() -> dict[str, Any]:
        crisp = crisp_evidence(study, settings)
        levels = [
            _summary(own)
            | _lists(own, large, limit, parts=True)
            | {"at_fuzziness_0": crisp and text.measures(crisp[number])}
            for number, own in enumerate(result.levels)
        ]
        return {"patients": len(context.table), "levels": levels}

    def rows() -> Iterator[dict[str, Any]]:
        return (
            dict.fromkeys(header) | {"level": own.level.number, "kind": kind[:-1]} | record
            for own in result.levels
            for kind, listed in _lists(own, large, limit, parts=False).items()
            for record in listed
        )

    cautions = dict.fromkeys(own.large.caution() for own in result.levels)
    caution = " ".join(filter(None, cautions))
    return Result(describe, data, rows, header, lambda: hierarchy_picture(result), caution=caution)


def _lists(result: LevelResult, large: bool, limit: int | None, parts: bool) -> dict[str, Any]:
    found = result.large if large else result.maximal
    return {
        "patterns": found.each_record(found.ordered(HEAVIEST)[:limit], parts=parts),
        "rules": text.rule_records(result, np.arange(len(result.level.rules))[:limit], parts=parts),
    }


def _summary(result: LevelResult) -> dict[str, Any]:
    level = result.level
    concepts = [
        {"name": name, "patients": patients, "mined": name in level.mined}
        for name, patients in level.patients.items()
    ]
    counts = {"level": level.number, "large": len(level.large), "strong": len(level.rules)}
    return counts | text.measures(result.evidence) | {"concepts": concepts}
