"""Cases, controls and what tells them apart, in words."""

from collections.abc import Sequence
from dataclasses import replace

from evaluation.matching import CONTROLS
from evaluation.prediction import MIN_EVENTS
from icu_patterns.cohort.treatments import caution
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.display.text import number, ratio, share
from icu_patterns.errors import Notice, warning
from icu_patterns.features.outcome_patterns.settings import DEFAULT_GAP_SLOTS
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.event_logs import whereabouts
from icu_patterns.study.giveaways import Giveaway
from icu_patterns.study.settings import Settings
from icu_patterns.study.units import after_the, capitalised, counted, duration, listed

from ..analysis.events import START_OF, event_choices, round_hours
from ..analysis.findings import Method, Precursor, Precursors
from ..analysis.restating import hours_to_meet
from ..analysis.samples import CaseControl
from ..analysis.scoring import Ranking

_NEARLY_ALL = 0.995

UNMATCHED = (
    "Cases and controls are not matched, since these data count back from the event and give no "
    "times in the stay. If the controls’ readings come from the end of their stays, the sick are "
    "compared with those about to go home, and every figure here is too good."
)
NO_SIRS = "These data lack what SIRS needs, so it is not shown."
CURVES = (
    "Lines are medians, and bands hold the middle half. A yes/no shows the share with “yes”. Each "
    "slot counts those who were measured in it."
)


def event_words(sample: CaseControl) -> str:
    return event_choices(sample.cohort)[sample.spec.event]


def careful(sample: CaseControl, disclosure: Disclosure) -> Disclosure:
    """Totals are rounded where a small group could be had by subtracting them."""
    people = sample.people
    parts = sample.too_early, sample.without_controls, people.outside, people.unknown
    return replace(disclosure, rounded=True) if disclosure.is_small(*parts) else disclosure


def stretch(sample: CaseControl) -> str:
    spec, event = sample.spec, event_words(sample)
    lead = f"that end {duration(spec.lead_hours)} " * bool(spec.lead_hours)
    return f"the {after_the(duration(spec.look_back_hours))} {lead}before {event}"


def too_few(sample: CaseControl, needed: int, disclosure: Disclosure = EXACT) -> str:
    """Why there is no result, in one sentence."""
    event, total = event_words(sample), careful(sample, disclosure).total
    if sample.without_controls <= sample.cases < needed:
        cases = total(sample.cases)
        return (
            f"There are too few cases to study what comes before {event}: it takes {needed} with "
            f"{duration(sample.spec.reach)} of history and a control, and these data have {cases}."
        )
    if sample.sets is None:
        return f"There are too few controls: it takes {needed} patients without {event}."
    most = "the" if not sample.cases else "most"
    return (
        f"There are no possible controls for {most} cases of {event}: nobody else was still in "
        f"{whereabouts(sample.cohort)} and free of it at that time."
    )


def cure(sample: CaseControl) -> str:
    return "Choose another event" + ", or a shorter look-back" * bool(sample.too_early) + "."


def headline(sample: CaseControl, found: Sequence[Precursor], method: Method = "findings") -> str:
    if not found:
        kind = "single pattern" if method == "findings" else "outcome pattern"
        return f"No {kind} stands out from chance in {stretch(sample)}."
    first = next((own for own in found if own.odds.raises), found[0])
    cases, controls = (share(own.share) for own in (first.cases, first.controls))
    are_all = first.cases.patients + first.controls.patients >= _NEARLY_ALL * len(sample.case)
    return (
        f"{capitalised(first.name)}: in {cases} of the {'measured ' * (not are_all)}cases of "
        f"{event_words(sample).removeprefix(START_OF)}, and {controls} of the controls (odds ratio "
        f"{number(first.odds.ratio, 1 + (first.odds.ratio < 1))})."
    )


def sample_sentence(sample: CaseControl, disclosure: Disclosure = EXACT) -> str:
    total = careful(sample, disclosure).total
    text = (
        f"{capitalised(total(sample.cases, 'case'))} in {stretch(sample)} are compared with "
        f"{total(sample.controls, 'control')}"
    )
    if sample.sets is None:
        return f"{text}, who did not have it."
    return (
        f"{text}: up to {CONTROLS} each, who were still at risk of it at the same "
        "hour of their stay."
    )


def left_out(sample: CaseControl, disclosure: Disclosure = EXACT) -> str:
    people, total = sample.people, careful(sample, disclosure).total
    reach = duration(sample.spec.reach + round_hours(sample.cohort, sample.spec.event))
    early = f"that came within {reach} of {sample.cohort.time_zero} or when first assessed"
    groups = (
        (sample.too_early, "event", early),
        (sample.without_controls, "case", "without any possible control"),
        (people.outside, "event", "after the stay or its readings had ended"),
        (people.unknown, "patient", "in whom the event or its time is not known"),
        (people.later_stays, "later stay", "of the same people"),
        (people.seen_before, "patient", "also in the first cohort"),
    )
    parts = [f"{total(count, noun)} {why}" for count, noun, why in groups if count]
    return f"Left out: {'; '.join(parts)}." * bool(parts)


def event_notes(sample: CaseControl) -> list[str]:
    return list(filter(None, [_onset_note(sample), _restating_note(sample)]))


def _restating_note(sample: CaseControl) -> str:
    labels = [sample.cohort.series[name].variable.label for name in sample.spec.restating]
    return (f"Not searched, so that no finding only restates the event: {listed(labels)}.") * bool(
        labels
    )


def _onset_note(sample: CaseControl) -> str:
    """Where the event begins before the data show it."""
    event = event_words(sample).removeprefix(START_OF)
    if hours := round_hours(sample.cohort, sample.spec.event):
        return (
            f"Entries of {event} are often {duration(hours)} apart, so its start is put "
            f"{duration(hours)} before the first. Otherwise its effects would seem to precede it."
        )
    if (lasting := hours_to_meet(sample.cohort, sample.spec.event)) > sample.spec.lead_hours:
        return (
            f"It can take {duration(lasting)} to meet the definition of {event}, so what is seen "
            f"in that time may be its effect. A lead time of {duration(lasting)} leaves that out."
        )
    return ""


def warnings(sample: CaseControl, suspects: Sequence[Giveaway]) -> list[Notice]:
    """What stands above any result."""
    texts = [UNMATCHED] * (sample.sets is None) + [giveaway_notice(own) for own in suspects]
    return list(map(warning, texts))


def second_warnings(first: CaseControl, second: CaseControl) -> list[Notice]:
    own, there = first.spec.event, second.spec.event
    texts = [f"It has no event “{own}”, so its “{there}” stands for that."] * (own != there)
    texts += [UNMATCHED] * (second.sets is None and first.sets is not None)
    return [warning(f"Second cohort. {text}") for text in texts]


def second_notes(second: CaseControl, disclosure: Disclosure = EXACT) -> list[str]:
    absent = [name for name in second.spec.variables if name not in second.cohort.series]
    labels = listed([second.like.series[name].variable.label for name in absent])
    total = careful(second, disclosure).total
    return [
        f"The second cohort has {total(second.cases, 'case')} and "
        f"{total(second.controls, 'control')}. "
        + f"What it lacks counts as unmeasured: {labels}. " * bool(labels)
        + left_out(second, disclosure)
    ]


def treatments(found: Sequence[Precursor]) -> str:
    return caution(variable for own in found for variable in own.variables)


def odds_notes(sample: CaseControl) -> list[str]:
    spec, traits = sample.spec, sample.like.traits
    adjusters = listed([traits[name].label for name in spec.adjusters])
    within = " within the matched sets" * (sample.sets is not None)
    return [
        f"The odds ratio, with its 95% interval, compares those who have the pattern with those "
        f"who were measured and do not{within}{f', adjusted for {adjusters}' * bool(adjusters)}. "
        "Shares are of the measured. Cases and controls are a sample, so they give no risks.",
        f"A variable has one value per {after_the(duration(spec.scope.slot_hours or 0))}, the "
        f"{spec.scope.summary} of its readings.",
    ]


def search_note(sample: CaseControl, result: Precursors, method: Method) -> str:
    variables = counted(len(sample.spec.variables), "variable")
    tried = f"{counted(result.searched, 'pattern')} of {variables}"
    if method == "findings":
        more = " Each finding adds more to those above it than chance would in so wide a search."
        return f"{tried} were tried.{more * bool(result.found)}"
    recent = duration(DEFAULT_GAP_SLOTS * (sample.spec.scope.slot_hours or 0))
    within = " within each set" * (sample.sets is not None)
    states = counted(result.max_states or 0, "abnormal state")
    return (
        f"{tried} were frequent. An outcome pattern is up to {states} in order, the "
        f"last of which is its variable’s latest, or ends within {recent} of the look-back’s end. "
        f"Those listed beat shuffles of who is the case{within}, and each stands for its family. "
        "Those who have one only in a more severe band are left out of its odds ratio."
    )


def cuts_note(settings: Settings) -> str:
    return "Clinical cuts are used here, as the chosen ones are learnt from an outcome." * (
        settings.banding.needs_outcome
    )


def score_headline(result: Ranking) -> str:
    event = event_words(result.sample)
    if not result.is_measured:
        return f"A score for {event} cannot be tested with fewer than {MIN_EVENTS} unseen cases."
    if not result.beats_chance:
        return f"No score tells cases of {event} from their controls better than chance."
    return f"Before {event}, a case outscores a control {result.score[0]:.0%} of the time."


def ranking_sentence(result: Ranking, disclosure: Disclosure = EXACT) -> str:
    sample = result.sample
    if not result.is_measured:
        return ""
    cases = careful(sample, disclosure).total(sample.cases, "case")
    where = (
        f"In {cases} of the second cohort"
        if result.in_second_cohort
        else f"Cross-validated in {cases}"
    )
    within = " within the matched sets" * (sample.sets is not None)
    sirs = f" SIRS has {ratio(*result.sirs)}." if result.sirs else f" {NO_SIRS}"
    return (
        f"{where}, the score’s AUROC{within} is {ratio(*result.score)}.{sirs} An AUROC is how "
        "often a case scores above a control, and chance gives 0.5."
    )


def card_note(sample: CaseControl) -> str:
    lead = sample.spec.lead_hours
    return (
        f"Add the points of every item that holds in the last "
        f"{after_the(duration(sample.spec.look_back_hours))}. What was not measured scores 0."
        + f" Times count from the event, so “now” is {duration(lead)} before it."
        * bool(lead)
    )
