"""Variables that hold words: a flag, a category, or one flag for each drug or event."""

import re
from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.cohort.catalogue import FLAG_STATES
from icu_patterns.cohort.model import Series, Variable
from icu_patterns.errors import Notice, warning
from mining.bands import Bands

from ..layout.stays import positions_within
from ..parsing import names
from ..parsing.words import MAX_CATEGORIES, categorise, word_key, yes_or_no
from . import intervals
from .readings import Readings
from .scanning.raw_readings import Losses
from .timeline import Timeline

MAX_FLAGS = 300  # from one column
_MIN_SHARED_TIMES = 0.1  # below this share, two values at one time are corrections
_MAX_WORDS_IN_A_NAME = 3
_NOTHING = r"no|none|nil|nothing|0|no (drug|medication|event|procedure|treatment)s?"


@dataclass
class StateReader:
    variable: Variable
    left_out: Losses
    notices: list[Notice]
    timeline: Timeline
    extra_readings: int = 0  # a cell that lists three drugs holds two more than were counted

    def read(self, readings: Readings, texts: list[str], *, may_split: bool) -> list[Series]:
        """The readings' values are places in `texts`."""
        codes, flags = readings.value.astype(np.intp), [yes_or_no(text) for text in texts]
        answered = np.array([flag is not None for flag in flags], bool)[codes]
        if answered.all() or (self.variable.kind == "flag" and answered.mean() > 0.9):
            readings = replace(readings, value=np.array(flags, np.float64)[codes])
            unclear = np.isnan(readings.value)
            readings = readings.without(unclear, "neither yes nor no", self.left_out)
            return [self._flag(self.variable, readings.sorted())]
        categories, states = categorise(texts)
        readings = replace(readings, value=states[codes]).sorted()
        if may_split and self._hold_together(readings, categories):
            return self._flag_per_value(readings, categories)
        if len(categories) > MAX_CATEGORIES:
            self.left_out["free text"] += len(readings)
            return []
        clinical = Bands.of_categories(categories, None)
        variable = replace(self.variable, kind="category", categories=categories, clinical=clinical)
        return [readings.as_series(variable)]

    def _hold_together(self, readings: Readings, values: tuple[str, ...]) -> bool:
        if names.match(self.variable.label, names.EXCLUSIVE):
            return False
        seldom_repeated = len(values) > max(MAX_CATEGORIES, len(readings) / 2)
        if readings.has_intervals or names.match(self.variable.label, names.CONCURRENT):
            words = [len(re.split("[,;|+]", value)[0].split()) for value in values]
            return not (seldom_repeated and np.median(words) > _MAX_WORDS_IN_A_NAME)
        starts = readings.starts_of_times()
        differs = ~starts & (np.diff(readings.value, prepend=0) != 0)
        shared = len(np.unique(np.cumsum(starts)[differs]))
        return not seldom_repeated and shared >= _MIN_SHARED_TIMES * int(starts.sum())

    def _flag_per_value(self, readings: Readings, cells: tuple[str, ...]) -> list[Series]:
        readings, values = self._one_value_each(readings, cells)
        for pattern, reason in (
            (_NOTHING, "says that there was none"),
            (names.END_OF_STAY, "known only after the stay"),
        ):
            fits = np.array([names.match(value, pattern) for value in values])
            readings = readings.without(fits[readings.value.astype(np.intp)], reason, self.left_out)
        codes, name, label = readings.value.astype(np.intp), self.variable.name, self.variable.label
        counts = np.bincount(codes, minlength=len(values))
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_FLAGS])
        notice = f"Several values of {label} can hold at once, so each is a yes-or-no variable."
        if rare := len(readings) - int(counts[kept].sum()):
            self.left_out["too rare to be a variable"] += rare
            notice += f" Only the {MAX_FLAGS} most common are kept."
        self.notices.append(warning(notice) if rare else Notice(notice))
        rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(counts))
        series = []
        for code in kept.tolist():
            value = values[code]
            variable = Variable(f"{name}: {value}", f"{label}: {value}", source_names=(value,))
            yes = replace(readings[rows[code]], value=np.ones(counts[code]))
            series.append(self._flag(variable, yes))
        return series

    def _one_value_each(
        self, readings: Readings, cells: tuple[str, ...]
    ) -> tuple[Readings, tuple[str, ...]]:
        """A cell such as "heparin; propofol" becomes a reading for each."""
        alone = set(map(word_key, cells))
        # A comma may belong to a name, as in "insulin, regular".
        commas = any(
            word_key(part.strip()) in alone for c in cells if "," in c for part in c.split(",")
        )
        separator = r"[;|]|\s\+\s" + "|,(?!\\d)" * commas
        lists = [[p.strip() for p in re.split(separator, c) if p.strip()] or [c] for c in cells]
        values, codes = categorise([value for listed in lists for value in listed])
        sizes, cell = np.array(list(map(len, lists))), readings.value.astype(np.intp)
        rows = np.repeat(np.arange(len(cell)), sizes[cell])
        places = (np.cumsum(sizes) - sizes)[cell[rows]] + positions_within(sizes[cell])
        self.extra_readings += len(rows) - len(cell)
        return replace(readings[rows], value=codes[places]), values

    def _flag(self, variable: Variable, readings: Readings) -> Series:
        label = variable.label
        lasts = names.match(label, names.LASTING) and not names.match(label, names.MOMENTARY)
        lasts |= variable.lasting
        if readings.has_intervals:
            # A numbered day has no finer slots to fill, and no moment at which to say "no".
            lasts = not self.timeline.period_hours
            if lasts:
                self.extra_readings -= len(readings)
                readings = intervals.with_ends(readings, self.timeline.end_hours)
                self.extra_readings += len(readings)
        flag = replace(
            variable,
            kind="flag",
            categories=FLAG_STATES,
            clinical=Bands.of_categories(FLAG_STATES, 0),
            lasting=lasts,
            treatment=variable.treatment or names.is_treatment(label),
        )
        return readings.as_series(flag)
