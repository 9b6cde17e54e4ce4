"""Outcomes, from the values that each stay has in their columns. None is ever assumed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from icu_patterns.cohort.model import Outcome
from icu_patterns.errors import Cure, InputError, Notice, warning

from ...layout.plan import Conventions
from ...options import NO_COLUMN, ReadOptions
from ...parsing import names
from ...parsing.cells import as_text
from ...parsing.times import HOUR
from ...parsing.words import MAX_CATEGORIES, categorise, died, sounds_bad, yes_or_no
from ..raw.fact_values import Facts, SharedFact
from ..scanning.rows import UNKNOWN
from ..timeline import Timeline
from .outcome_blanks import OpenBlanks, blanks_say_no
from .outcome_codes import (
    DEATH,
    UNKNOWN_CODE,
    OutcomeCoding,
    Unexplained,
    class_named,
    from_legend,
    is_event,
    unexplained,
)


@dataclass
class OutcomeReader:
    timeline: Timeline
    conventions: Conventions
    options: ReadOptions
    notices: list[Notice] = field(default_factory=list)

    def read(self, stated: Mapping[str, Facts], dated: Mapping[str, Facts]) -> tuple[Outcome, ...]:
        """A date of death is an outcome only where no other column says who died."""
        if self.options.outcome_column == NO_COLUMN:
            return ()
        chosen = names.normalise(self.options.outcome_column)
        facts = {**stated, **dated}
        columns = list(dict.fromkeys([*names.ranked(stated, names.OUTCOME), *facts]))
        outcomes: list[Outcome] = []
        for column in sorted(columns, key=lambda column: names.normalise(column) != chosen):
            if column in dated and any("died" in own.classes for own in outcomes):
                continue
            found = list(facts[column].by_value(self.timeline.patient_of >= 0))
            if any(fact.value != UNKNOWN for fact in found):
                try:
                    outcomes.append(self._outcome(column, found, dated, main=not outcomes))
                except OpenBlanks as error:
                    if not outcomes:
                        raise
                    self._warn(
                        f"{error.notice.cause} Until you say, it is not used.", *error.notice.cures
                    )
                except Unexplained:
                    if not outcomes:
                        raise
                    self._warn(
                        f"“{column}” is not used, as its codes are not explained.",
                        Cure(
                            "To use it, choose it as the outcome and set the bad outcome",
                            "outcome_column",
                            column,
                        ),
                    )
            else:
                self._warn(f"The outcome “{column}” is empty for these patients.")
        return tuple(outcomes)

    def _warn(self, cause: str, *cures: Cure) -> None:
        self.notices.append(warning(cause, *cures))

    def _outcome(
        self, column: str, facts: list[SharedFact], dated: Collection[str], *, main: bool
    ) -> Outcome:
        counts = Counter[str]()
        for fact in facts:
            if fact.value != UNKNOWN:
                counts[as_text(fact.value)] += len(fact.stays)
        coding = self._coding(column, counts, self.options.bad_outcome if main else "")
        seen = np.zeros((len(self.timeline), len(coding.classes)), bool)
        onset = np.full(len(self.timeline), np.nan)
        for fact in facts:
            if (code := coding.class_of.get(as_text(fact.value))) is not None:
                patient = self.timeline.patient_of[fact.stays]
                seen[patient, code] = True
                if code == coding.bad and fact.clock:
                    at = self.timeline.hours(fact.stays, fact.seconds, fact.clock)
                    at = at + fact.clock.period / HOUR  # it is known only by the period's end
                    onset[patient] = np.fmin(onset[patient], at)
        codes = np.select([seen[:, coding.bad], seen.any(1)], [coding.bad, seen.argmax(1)], -1)
        ticked = self._fill_blanks(column, coding, facts, codes)

        # A time of death or follow-up says nothing about when sepsis began.
        ends_stay = "died" in coding.classes or names.match(column, names.OUTCOME[2:])
        of_death = all(names.match(own, names.EVENT_TIME) for own in dated)
        is_timed = column in dated or (ends_stay and of_death)
        hours = self.timeline.milestones.get("event_time") if is_timed else None
        changing = seen.sum(1) > 1
        if changing.any() and any(fact.clock for fact in facts):
            hours = onset
            if not self.conventions.name:
                self._warn(
                    f"“{column}” changes during {changing.sum():,} stays. A stay counts as "
                    f"“{coding.classes[coding.bad]}” if it ever is, from that time on."
                )
        elif changing.any():
            codes[changing] = -1
            self._warn(f"“{column}” contradicts itself for {changing.sum():,} patients.")
        elif ticked and hours is None and self._are_late(onset):
            hours = onset
        if (codes < 0).any():
            self._warn(
                f"“{column}” is unknown for {(codes < 0).sum():,} of {len(codes):,} patients, who "
                "are left out of outcome statistics."
            )
        hours = None if hours is None else np.where(codes == coding.bad, hours, np.nan)
        return Outcome(column, coding.classes, codes.astype(np.int8), coding.bad, hours)

    def _fill_blanks(
        self, column: str, coding: OutcomeCoding, facts: list[SharedFact], codes: np.ndarray
    ) -> bool:
        """Where all the cells are ticks or name the event, the blanks may be the other class."""
        given = set(coding.class_of.values())
        is_ticks = given == {coding.bad} or all(map(yes_or_no, coding.class_of))
        if self.conventions.name or len(coding.classes) != 2 or len(given) != 1 or not is_ticks:
            return False
        blank, other = np.ones(len(codes), bool), 1 - given.pop()
        blank[self.timeline.patient_of[np.concatenate([fact.stays for fact in facts])]] = False
        if says_no := blanks_say_no(
            column, coding.classes[other], blank, self.options.blank_outcome
        ):
            codes[blank] = other
        return says_no

    def _are_late(self, onset: np.ndarray) -> bool:
        """A tick from a patient's first row on says that it happened, and not when."""
        known = ~np.isnan(onset)
        first = self.timeline.first_hours[known] + self.timeline.period_hours
        return bool(2 * (onset[known] > first).sum() > known.sum())

    def _coding(self, column: str, counts: Counter[str], chosen: str) -> OutcomeCoding:
        if coding := from_legend(column, counts) or self._two_classes(column, counts, chosen):
            if not chosen or class_named(chosen, column, coding) == 1:
                return coding
            if coding.classes == DEATH and died(chosen) is None:  # the codes are reversed
                return OutcomeCoding(DEATH, {text: 1 - c for text, c in coding.class_of.items()}, 1)
            return OutcomeCoding(coding.classes, coding.class_of, 0)
        texts = sorted(counts)
        classes, codes = categorise(["died" if died(text) else text for text in texts])
        if len(classes) > MAX_CATEGORIES:
            raise InputError(
                f"“{column}” has {len(classes):,} different values, too many for an outcome.",
                Cure("Choose another outcome column, or none", "outcome_column"),
            )
        class_of = dict(zip(texts, map(int, codes), strict=True))
        if chosen or "died" in classes:
            bad = class_named(chosen or "died", column, OutcomeCoding(classes, class_of, 0))
            return OutcomeCoding(classes, class_of, bad)
        if len(classes) == 1 and not sounds_bad(classes[0]):
            return OutcomeCoding((*classes, "other"), class_of, 1)
        worst = [name for name in classes if sounds_bad(name)]
        if classes == ("0", "1", "2") and names.match(column, "status"):  # as in survival analysis
            worst = ["2"]
        if len(worst) != 1:
            raise unexplained(column, classes)
        self._warn_of_guess(column, classes, worst[0])
        return OutcomeCoding(classes, class_of, classes.index(worst[0]))

    def _warn_of_guess(self, column: str, values: Iterable[str], bad: str) -> None:
        self._warn(
            f"“{column}” has the values {', '.join(values)}. “{bad}” is taken as the bad outcome.",
            Cure("If that is wrong, set the bad outcome", "bad_outcome"),
        )

    def _two_classes(self, column: str, counts: Counter[str], chosen: str) -> OutcomeCoding | None:
        """Yes and no, or alive and dead, in any of their spellings."""
        yes_means_death = died(names.words(column))
        events = {text: is_event(text, good_news=yes_means_death is False) for text in counts}
        class_of = {text: int(event) for text, event in events.items() if event is not None}
        worded = any(died(text) is not None for text in counts)
        about_death = worded or names.match(column, names.ABOUT_DEATH)
        # Beside both answers, a rare other word is a slip and not a third class.
        others = [t for t in counts if t not in class_of and not UNKNOWN_CODE.fullmatch(t)]
        are_slips = (
            len(set(class_of.values())) == 2
            and sum(counts[text] for text in others) <= counts.total() / 10
            and not any(map(str.isdigit, others))
        )
        if not class_of or (others and not are_slips):
            return None
        told = bool(worded or chosen or self.conventions.name)
        if not told and names.match(column, names.EITHER_WAY):
            raise unexplained(column, sorted(class_of))
        told = told or yes_means_death is not None
        if not told and names.match(column, names.TWO_SIDED) and "1" in class_of:
            self._warn_of_guess(column, sorted(class_of), "1")
        if about_death or names.match(column, names.EVENT_TIME[0]):
            return OutcomeCoding(DEATH, class_of, 1)
        published = self.conventions.outcome_classes if names.match(column, ".*label") else None
        return OutcomeCoding(published or (f"no {column}", column), class_of, 1)
