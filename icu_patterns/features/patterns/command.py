"""The command `mine`."""

from dataclasses import asdict

from icu_patterns.display.pattern_figures import base_figure
from icu_patterns.display.sentences import patterns_finding, support_notice, who_counts
from icu_patterns.features.commands import Invocation, command
from icu_patterns.features.options import (
    ADJUST,
    BANDING,
    LIMIT,
    SCOPE,
    SEARCH,
    adjust_only_if_asked,
    note_unused_cuts,
)
from icu_patterns.features.results import Result
from icu_patterns.study.patterns.crisp import band_notices, evidence_of, mined
from icu_patterns.study.patterns.pattern_set import MOST_PATIENTS
from mining.crisp.search import load_kernels

from .report import describe


@command(*SCOPE, *BANDING, *SEARCH, ADJUST, LIMIT)
def mine(call: Invocation, limit: int | None = None) -> Result:
    """Maximal patterns with E, J and Q.

    Examples
    --------
    >>> import icu_patterns
    >>> result = icu_patterns.load("demo").mine(support="30%", abnormal_only=True)
    >>> bool(result.to_frame().support.min() >= 0.3)
    True
    """
    adjust_only_if_asked(call)
    study, settings = call.study, call.settings
    call.state_scope(settings.scope, judged=True)
    load_kernels()
    result = mined(study, settings)
    patterns, context = result.patterns, result.patterns.context
    evidence = evidence_of(study, settings.scope, settings.banding, settings.search)
    note_unused_cuts(call, context.table)
    call.notices += [support_notice(result), *band_notices(context)]
    call.notices += [who_counts(context) if context.outcomes else ""]
    listed = patterns.ordered(MOST_PATIENTS)[:limit]
    data = {"patients": len(context.table), "support": result.support}
    data |= {"frequent": patterns.base.frequent, "maximal": len(patterns)}
    data |= asdict(evidence) | {"Q": evidence.Q, "seconds": result.seconds}
    return Result(
        lambda most: describe(call.request, {"The commonest first": (MOST_PATIENTS, most)}),
        lambda: data | {"patterns": patterns.each_record(listed, parts=True)},
        lambda: patterns.each_record(listed),
        (*patterns.columns(listed[:0]), "pattern"),
        lambda: base_figure(patterns),
        () if len(patterns) else (patterns_finding(result),),
        patterns.caution(),
    )
