"""The command `compare`."""

from icu_patterns.features.chapters import Request
from icu_patterns.features.commands import Invocation, command, options_of
from icu_patterns.features.options import CUTS, RULES, SCOPE, note_unused_cuts
from icu_patterns.features.results import Result
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import slot_table

from . import report
from .settings import Comparison


@command(*SCOPE, *options_of(Comparison), CUTS, *RULES)
def compare(call: Invocation) -> Result:
    """E, J and Q by discretization and support.

    Examples
    --------
    >>> import icu_patterns
    >>> study = icu_patterns.load("demo")
    >>> study.compare(discretization=["clinical", "mean-sd"], support=[0.2, 0.3]).to_frame().shape
    (4, 15)
    """
    chosen = Comparison.of(call.settings)
    if call.given.get("cuts") and chosen.methods:
        call.set("comparison", methods=(*chosen.methods, CUSTOM))
    request = Request(call.study, call.settings, thorough="resamples" in call.given)
    call.state_scope(call.settings.scope)
    records = report.records(request)
    note_unused_cuts(call, slot_table(call.study, call.settings.scope))
    call.notices += [text for own in report.notices(request) for text in own]
    data = {"bases": records} | ({"resamples": chosen.resamples} if request.thorough else {})
    return Result(lambda _: report.describe(request), lambda: data, lambda: records)
