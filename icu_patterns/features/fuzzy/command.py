"""`icu-patterns fuzzy`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.display.pattern_tables import event_records, pattern_records
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.text import share
from icu_patterns.errors import InputError
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.patterns.crisp import band_notices
from icu_patterns.study.units import parse_share

from .analysis.link_file import read_links
from .analysis.outline import outline_of
from .analysis.results import Highlights, crisp_evidence, fuzzy_result, highlights
from .presentation import text
from .settings import Top


def _fraction(typed: str) -> float:
    """A share, or none at all."""
    return parse_share(typed, or_zero=True)


def _per_level(
    typed: str | None, parse: Callable[[str], float] = parse_share
) -> tuple[float, ...] | None:
    return None if typed is None else tuple(map(parse, options.comma_list(typed) or [typed]))


def _top(typed: str) -> Top:
    concept, _, value = typed.rpartition("=")
    try:
        return Top(concept=concept.strip(), value=float(value))
    except ValueError:
        raise InputError(f"--top {typed!r} is not understood. Write it as urine=200.") from None


def concept_options(
    run: Invocation,
    hierarchy: Annotated[
        Path | None, Option(help="A CSV or Excel table of child, parent and, if wanted, sum.")
    ] = None,
    split_sums: Annotated[
        bool | None,
        Option(help="Mine fluid intake as the sum of its parts. Default: unless --variables."),
    ] = None,
    partition: Annotated[
        Literal["bands", "triangles"] | None,
        Option(help="Ramps around the bands (default), or the paper's triangles from 0."),
    ] = None,
    fuzziness: Annotated[str | None, Option(help="From 0 (crisp) to 1. Default: 0.5.")] = None,
    triangles: Annotated[int | None, Option(min=2, max=7, help="How many. Default: 3.")] = None,
    top: Annotated[
        list[str] | None, Option(help="Where the last triangle peaks: urine=200. May be repeated.")
    ] = None,
) -> None:
    run.set(
        "fuzzy",
        split_sums=split_sums,
        partition=partition,
        fuzziness=options.parsed(fuzziness, _fraction),
        triangles=triangles,
        tops=(*run.settings.fuzzy.tops, *map(_top, top or ())),
    )
    if hierarchy:
        source, encoding = Source.from_path(hierarchy), run.settings.reading.encoding
        run.set("fuzzy", hierarchy=read_links(source, run.study.cohort, encoding))


def threshold_options(
    run: Invocation,
    fuzzy_support: Annotated[
        str | None, Option(help="Fminsup, per level from the top. Default: 20%,10%,5%.")
    ] = None,
    support: Annotated[
        str | None, Option(help="minsup, per level. Given alone, it sets Fminsup too.")
    ] = None,
    confidence: Annotated[str | None, Option(help="minconf, per level. Default: 30%.")] = None,
    epsilon: Annotated[
        str | None, Option(help="A lower membership counts as 0. Default: 0.1.")
    ] = None,
    abnormal_only: options.AbnormalOnly = None,
    filtered: Annotated[
        bool | None, Option("--filter/--no-filter", help="Skip the children of rare concepts.")
    ] = None,
    max_length: Annotated[
        int | None, Option(min=0, help="Most events in a pattern; 0 for no cap. Default: 4.")
    ] = None,
    max_patterns: Annotated[
        int | None, Option(min=1, help="Stop past this many in a level. Default: 1 million.")
    ] = None,
) -> None:
    run.set(
        "fuzzy",
        fuzzy_supports=_per_level(fuzzy_support or support),
        supports=_per_level(support),
        confidences=_per_level(confidence, _fraction),
        epsilon=options.parsed(epsilon, _fraction),
        abnormal_only=abnormal_only,
        filtered=filtered,
        max_length=max_length,
        max_patterns=max_patterns,
    )


@command(
    reading_options,
    options.scope_options,
    options.banding_options,
    options.cuts_options,
    concept_options,
    threshold_options,
)
def fuzzy(
    run: Invocation,
    large: Annotated[bool, Option("--large", help="List all large patterns.")] = False,
    limit: output.Limit = None,
    format: output.Format = "table",
) -> None:
    """Fuzzy patterns and rules by level."""
    study, settings = run.study, run.settings
    used = run.state_scope(outline_of(study, settings).scope, judged=True)
    result = fuzzy_result(study, settings)
    context = result.graded.context
    options.note_unused_cuts(run, context.table)
    for notice in (
        *result.graded.outline.notices,
        *band_notices(context),
        *text.filter_notices(result),
    ):
        output.notice(notice)
    levels = highlights(study, settings, output.limit_for(format, limit), large=large)
    if format == "table":
        for level in levels:
            _print_level(level)
        rows = text.quality_rows(result, crisp_evidence(study, settings))
        output.print_table(text.fuzzy_finding(result), rows)
        return
    if context.outcomes:
        output.notice(who_counts(context))
    if format == "csv":
        records = [record for level in levels for record in _flat_records(level)]
        blank = dict.fromkeys(key for record in records for key in record)
        output.print_csv([blank | record for record in records], ("level", "kind", "pattern"))
        return
    crisp = crisp_evidence(study, settings)
    records = [
        _level_record(level) | {"at_fuzziness_0": crisp and text.measures(crisp[number])}
        for number, level in enumerate(levels)
    ]
    output.print_json(used | {"patients": len(context.table), "levels": records})


def _print_level(top: Highlights) -> None:
    patterns = [
        {"Support": share(record["support"]), "Fuzzy support": f"{record['fuzzy_support']:.1%}"}
        | {"Pattern": record["pattern"]}
        for record in pattern_records(top.findings, top.rows)
    ]
    heading = text.level_finding(top.result)
    if len(top.rows) < len(top.findings.base) or len(top.rules) < len(top.result.level.rules):
        heading += " The first follow; --limit lists more."
    output.print_table(heading, patterns)
    rules = [
        {"Lift": f"{rule.lift:.2f}", "Confidence": share(rule.confidence)}
        | {"Fuzzy support": f"{rule.fuzzy_support:.1%}", "Reversed": f"{rule.reverse_support:.1%}"}
        | {"Rule": text.rule_sentence(top.result, rule)}
        for rule in top.rules
    ]
    if rules:
        output.print_table("Rules that bring in a new concept come first, by lift.", rules)


def _flat_records(top: Highlights) -> list[dict[str, Any]]:
    kinds = {
        "pattern": pattern_records(top.findings, top.rows),
        "rule": [text.rule_record(top.result, rule) for rule in top.rules],
    }
    number = top.result.level.number
    return [{"level": number, "kind": kind} | own for kind in kinds for own in kinds[kind]]


def _level_record(top: Highlights) -> dict[str, Any]:
    result, level = top.result, top.result.level
    patterns = pattern_records(top.findings, top.rows)
    for record, row in zip(patterns, top.rows, strict=True):
        record["events"] = event_records(top.findings, row)
    rules = [
        {"antecedent": event_records(halves, 0), "consequent": event_records(halves, 1)}
        | text.rule_record(result, rule)
        for rule, halves in zip(top.rules, map(result.halves, top.rules), strict=True)
    ]
    concepts = [
        {"name": name, "patients": patients, "mined": name in level.mined}
        for name, patients in level.patients.items()
    ]
    counts = {"level": level.number, "large": len(level.large), "strong": len(level.rules)}
    lists = {"concepts": concepts, "patterns": patterns, "rules": rules}
    return counts | text.measures(result.evidence) | lists
