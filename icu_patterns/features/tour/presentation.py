"""What the guided tour says. Every number comes from the cohort and settings on screen."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from icu_patterns.display.sentences import capitalised, patterns_finding
from icu_patterns.display.text import number, rate
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import by_rank, compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.features.compare.presentation.ranking import base_name, ranking_finding
from icu_patterns.features.overview.analysis import shown_courses
from icu_patterns.study.cache import StudyData
from icu_patterns.study.context import context_of
from icu_patterns.study.patterns.crisp import CrispResult, evidence_of, mined
from icu_patterns.study.patterns.sequences import HIGHEST_RATIO, SequencePatterns
from icu_patterns.study.settings import Search, Settings
from icu_patterns.study.states import state_of
from icu_patterns.study.units import counted, duration, listed, percent

_ABNORMAL = Settings(search=Search(support=0.1, abnormal_only=True))
_EVERY_STATE = Settings(search=Search(support=0.1))


@dataclass(frozen=True)
class Stop:
    title: str
    page: str
    settings: Settings  # that it opens with
    words: Callable[[StudyData, Settings], str]
    shown: dict[str, str] = field(default_factory=dict)  # the page's memory, to match the words


def _courses(study: StudyData, settings: Settings) -> str:
    found = shown_courses(study, settings)
    table, outcomes = found.context.table, found.context.outcomes
    assert outcomes is not None
    courses = (
        f"They follow {len(found.found)} typical courses"
        if found.steady
        else "They are drawn together"
    )
    return (
        f"These {len(table):,} burn patients are synthetic, and {outcomes.had_event.sum():,} of "
        f"them {outcomes.event}. {courses}, mapped here as "
        f"{counted(len(table.variables), 'variable')} over the first "
        f"{duration(table.grid.window_hours)}: blue is low, and orange high. Below are the few "
        "findings that go with death. The next steps ask what keeps happening in detail, and "
        "whether we would see the same if we drew the bands differently."
    )


def _bands(study: StudyData, settings: Settings) -> str:
    context = context_of(study, settings.scope, settings.banding)
    variable, bands = context.table.variables[0], context.bands[0]
    states = [state_of(variable, bands, band) for band in range(len(bands))]
    usual = states[bands.usual or 0]
    return (
        "Patterns are made of words, so each value is first put in a band. That is called "
        f"discretization. Here {variable.label} has the bands {listed([s.name for s in states])}, "
        f"where {usual.name} means {usual.range}. Other methods draw the bands elsewhere, and so "
        "find other patterns. Try one in the sidebar."
    )


def _in_short(patterns: SequencePatterns, index: int) -> str:
    return patterns.sentence(index, lambda state, _: state.text)


def _with_patterns(study: StudyData, settings: Settings) -> CrispResult:
    result = mined(study, settings)
    if not len(result.patterns):
        raise InputError(patterns_finding(result))
    return result


def _patterns(study: StudyData, settings: Settings) -> str:
    result = _with_patterns(study, settings)
    patterns, risks = result.patterns, result.patterns.risks
    assert risks is not None and patterns.context.outcomes is not None
    top = int(patterns.ordered(HIGHEST_RATIO)[0])
    return (
        f"A pattern is a course that at least {percent(result.support)} of the patients share; "
        f"that share is the support. {patterns.patients[top]:,} patients had "
        f"“{_in_short(patterns, top)}”, and "
        f"{rate(risks.events_with[top], risks.patients_with[top])} of them "
        f"{patterns.context.outcomes.event}, against "
        f"{rate(risks.events_without[top], risks.patients_without[top])} of those without it. "
        f"Together the {len(patterns):,} patterns are called a base. Is it a clear summary? "
        "Two numbers say."
    )


def _conflict(study: StudyData, settings: Settings) -> str:
    patterns = _with_patterns(study, settings).patterns
    base, first = patterns.base, int(patterns.ordered()[0])
    shared = np.zeros(len(base.items), bool)
    for position, item in base[first]:
        shared |= (base.positions == position) & (base.items == item)
    agreeing = int(np.count_nonzero(base.sum_over_events(shared))) - 1
    evidence = evidence_of(study, settings.scope, settings.banding, settings.search)
    return (
        "Think of the patterns as witnesses. Two agree if they have an event in common: the same "
        f"state at the same step. “{capitalised(_in_short(patterns, first))}” "
        f"agrees with {agreeing:,} of the other {len(base) - 1:,}. E sums this up, and listens "
        "more to patterns with more patients. It is 0 if all agree, and grows as they tell "
        f"unrelated stories. Here E is {number(evidence.E)}."
    )


def _vagueness(study: StudyData, settings: Settings) -> str:
    def measures(abnormal_only: bool) -> str:
        own = settings.changed("search", abnormal_only=abnormal_only)
        length = _with_patterns(study, own).patterns.base.lengths.mean()
        evidence = evidence_of(study, own.scope, own.banding, own.search)
        return f"{length:.1f} events, J is {number(evidence.J)} and E {number(evidence.E)}"

    return (
        "A witness who names one event is specific; one who names many is vague. A pattern of one "
        "event scores 0, of two 1/2, of four 3/4, and J is the average, again weighted by "
        f"patients. With normal states hidden, a pattern averages {measures(True)}. With them "
        f"shown, it averages {measures(False)}. Longer patterns agree more easily, so E and J "
        "pull against each other."
    )


def _quality(study: StudyData, settings: Settings) -> str:
    bases = by_rank(compare(study, comparison_spec(study, settings)))
    leader = bases[0]
    if leader.rank is None:
        return ranking_finding(bases)
    evidence = leader.evidence
    return (
        f"Each of the {len(bases)} points below is a base. The ideal has no conflict and no "
        "vagueness, E = J = 0, and Q is 1 over the distance to it. "
        f"{base_name(leader)} is nearest: Q = 1 / √({number(evidence.E)}² + "
        f"{number(evidence.J)}²) = {number(evidence.Q)}. Highest is not best: Q ignores the "
        f"outcome, and the same values shuffled at random score {number(leader.shuffled_q)}. "
        "Report takes all this away as one file."
    )


STOPS = (
    Stop("What typically happens", "overview", _ABNORMAL, _courses),
    Stop("From numbers to bands", "discretization", _ABNORMAL, _bands),
    Stop(
        "What keeps happening", "patterns", _ABNORMAL, _patterns, {"patterns.sort": HIGHEST_RATIO}
    ),
    Stop("E: do the patterns conflict?", "patterns", _ABNORMAL, _conflict),
    Stop("J: how vague are they?", "patterns", _EVERY_STATE, _vagueness),
    Stop("Q: both at once", "compare", _ABNORMAL, _quality),
)
