"""What an alarm would have done, beside SIRS."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evaluation.alarms import SILENT_HOURS, AlarmRecord
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import WITHHELD, share
from icu_patterns.study.disclosure import EXACT, Disclosure
from icu_patterns.study.units import after_the, capitalised, duration, listed

from ..analysis.findings import Precursor
from ..analysis.replay import Checks, at_once
from ..analysis.scoring import CONTROL_SHARES, SIRS_CRITERIA, EventScore
from .text import NO_SIRS

SIRS_ALARM = f"{SIRS_CRITERIA} or more SIRS criteria"
_SCORE = "a score of"
UNMATCHED = "Nothing can be replayed, as these data give no times in the stay."
NOT_AGAIN = (
    "This pattern was not found again with any fifth of the people set aside, so there are no "
    "unseen stays to replay it on. A second cohort would give some."
)
NO_STAYS = "There are no stays to replay."


class Alarm(NamedTuple):
    name: str
    record: AlarmRecord

    @property
    def subject(self) -> str:
        return self.name if self.name.startswith(_SCORE) else "this pattern"


def score_alarms(score: EventScore, checks: Checks, horizon: float) -> list[Alarm]:
    """Two shares of the controls may give the same total, and then the first stands for both."""
    names = [f"{_SCORE} {total} or more" for total in score.alarm_totals]
    found = _alarms(names, checks, horizon)
    return [own for at, own in enumerate(found) if own.name not in names[:at]]


def finding_alarms(own: Precursor, checks: Checks, horizon: float) -> list[Alarm]:
    sooner = ["the same state, as soon as it appears"] * len(at_once(own.meaning))
    return _alarms([own.name, *sooner], checks, horizon)


def _alarms(names: Sequence[str], checks: Checks, horizon: float) -> list[Alarm]:
    if not len(checks.now):
        return []
    return list(map(Alarm, [*names, SIRS_ALARM], checks.records(horizon)))


def _hides(record: AlarmRecord, disclosure: Disclosure) -> bool:
    return bool(disclosure.splits(len(record.lead_hours), record.events))


def _lead(hours: float) -> str:
    return duration(round(hours, 1) if hours < 48 else 24 * round(hours / 24))


def alarm_headline(alarm: Alarm, event: str, disclosure: Disclosure = EXACT) -> str:
    record, start = alarm.record, f"As an alarm for {event}, {alarm.subject}"
    if _hides(record, disclosure):
        some = disclosure.share(len(record.lead_hours), record.events)
        return f"{start} would have warned of {some} of the events."
    if not record.true_alarms:
        return f"{start} would have given no true warning."
    return (
        f"{start} would have warned of {share(record.warned)} of the events, a median of "
        f"{_lead(record.lead_quartiles[1])} ahead. Of its alarms, {share(record.predictive_value)} "
        "were true."
    )


def alarm_rows(found: Sequence[Alarm], disclosure: Disclosure = EXACT) -> Rows:
    rows = []
    for name, record in found:
        low, middle, high = record.lead_quartiles
        lead = f"{_lead(middle)} ({_lead(low)} to {_lead(high)})" if record.true_alarms else "–"
        cells = {
            "Events warned of": share(record.warned),
            "Lead time: median (middle half)": lead,
            "Alarms that were true": share(record.predictive_value),
        }
        cells = dict.fromkeys(cells, WITHHELD) if _hides(record, disclosure) else cells
        false = {"False alarms per 100 patient-days": f"{record.false_per_100_days:.3g}"}
        rows.append({"Alarm": capitalised(name)} | cells | false)
    return rows


def alarm_records(found: Sequence[Alarm]) -> list[dict[str, Any]]:
    return [
        {
            "alarm": name,
            "events": record.events,
            "warned": record.warned,
            "lead_hours": record.lead_quartiles[1],
            "predictive_value": record.predictive_value,
            "false_alarms_per_100_days": record.false_per_100_days,
            "alarms": record.alarms,
            "true_alarms": record.true_alarms,
            "patient_days": record.patient_days,
        }
        for name, record in found
    ]


def replay_notes(
    checks: Checks,
    horizon: float,
    *,
    is_score: bool,
    is_second: bool,
    disclosure: Disclosure = EXACT,
) -> list[str]:
    stays = disclosure.total(checks.stays, "stay")
    unseen = (
        f"The {stays} are those of the second cohort."
        if is_second
        else f"Each of the {stays} was replayed with a card that was learnt without it, so "
        "its items and totals differ a little from those shown."
        if is_score
        else f"The {stays} are from those fifths of the people without whom the search still finds "
        "this pattern or a similar one."
    )
    levels = listed(list(map(share, CONTROL_SHARES)))
    return [
        f"The rule is checked every {after_the(duration(checks.step))}, with only what was known "
        f"by then, until the event or the end of the stay. An alarm is true if the event follows "
        f"within {duration(horizon)}, and is silent for {SILENT_HOURS} h after it rings. Early "
        "events count too.",
        unseen,
        "The pattern is looked for up to each check, also in more severe bands." * (not is_score),
        f"The totals are those that only about {levels} of the controls reach." * is_score,
        NO_SIRS * (checks.sirs is None),
    ]
