"""What a table's columns hold, as far as its first rows show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..parsing.cells import distinct, is_missing, is_text, matching, rows_matching
from ..parsing.dates import DATE
from ..parsing.months import dates_in_english
from ..parsing.notation import LAB_FLAG
from ..parsing.times import RANGE
from ..parsing.units import looks_like_unit
from ..parsing.variable_mapping import guess_mapping
from ..parsing.words import died, yes_or_no
from .stays import first_occurrences

_NUMERIC = r"^[-−+<>≤≥(\s]*[.,]?\p{Nd}[\p{Nd}.,' ]*(e[-+]?\d+)?[-)]?$"
_HOUR = r"([01]?\d|2[0-4])"
_TIME_OF_DAY = rf"^({_HOUR}([:h.][0-5]\d(:[0-5]\d(\.\d+)?)?\s*([ap]m)?|\s*[ap]m|[0-5]\d)|[0-5]?\d)$"
_SODIUM = "Na"  # unlike NA
_ROWS_SAMPLED = 2_000
_MIN_IDS = 5


@dataclass(frozen=True)
class ColumnProfile:
    column: pa.Array

    @cached_property
    def _present(self) -> pa.Array:
        return self.column.drop_null()

    @cached_property
    def sample(self) -> pa.Array:
        """Cells from all over the column, as text, less the missing ones."""
        codes, labels = distinct(self._present[:: len(self._present) // _ROWS_SAMPLED + 1])
        missing = [text != _SODIUM and is_missing(text) for text in labels.to_pylist()]
        return labels.take(codes[~np.array(missing, bool)[codes]])

    @cached_property
    def texts(self) -> list[str]:
        """The different cells of the sample."""
        return self.sample.unique().to_pylist()

    @cached_property
    def filled(self) -> np.ndarray:
        if not is_text(self.column):
            return ~self.column.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
        return ~rows_matching(self.column, r"^([-.?]*|n/?a|nan|null)$")

    def _mostly(self, pattern: str) -> bool:
        return bool(matching(self.sample, pattern).sum() > len(self.sample) / 2)

    @property
    def is_empty(self) -> bool:
        return not len(self._present) or (
            is_text(self.column)
            and not len(self.sample)
            and all(map(is_missing, distinct(self._present)[1].to_pylist()))
        )

    @property
    def is_dates(self) -> bool:
        typed = pa.types.is_timestamp(self.column.type) or pa.types.is_date(self.column.type)
        if typed or not is_text(self.column):
            return typed
        return bool(matching(dates_in_english(self.sample), DATE).sum() > len(self.sample) / 2)

    @property
    def is_numbers(self) -> bool:
        if is_text(self.column):
            return self._mostly(_NUMERIC)
        return not pa.types.is_temporal(self.column.type)

    @property
    def is_time_of_day(self) -> bool:
        """As 08:30, 8h30, 8.30, 8am or 830."""
        return self._mostly(r"\d.\d|m$") and matching(self.sample, _TIME_OF_DAY).mean() > 0.95

    @property
    def has_digits(self) -> bool:
        return bool(matching(self.sample, r"\d").any())

    @property
    def holds_outcomes(self) -> bool:
        """Codes, yes and no, or a word for death or survival; not "Final" and "Corrected"."""
        return self.is_numbers or any(yes_or_no(t) or died(t) is not None for t in self.texts)

    @property
    def is_only_yes(self) -> bool:
        return bool(self.texts) and all(yes_or_no(t.removesuffix(".0")) for t in self.texts)

    @property
    def holds_dose_units(self) -> bool:
        return self._mostly(r"^([mµμu]?g|mcg|i?u|ie|units?|ml|mmol|meq)(/.*)?$")

    @property
    def has_time_of_day(self) -> bool:
        return bool(matching(self.sample, r"[ T]0*[1-9]\d?:\d\d|:\d?[1-9]").any())

    @property
    def holds_units(self) -> bool:
        return any(map(looks_like_unit, self.texts))

    @property
    def is_units(self) -> bool:
        """Mostly units, and not just letters such as the F of a sex or the L of a low result."""
        units = [text for text in self.texts[:200] if looks_like_unit(text)]
        is_spelt = any(len(text) > 1 and not LAB_FLAG.fullmatch(text) for text in units)
        return is_spelt and len(units) > len(self.texts[:200]) / 2

    @property
    def is_ranges(self) -> bool:
        return is_text(self.column) and self._mostly(RANGE)

    @property
    def different(self) -> int:
        return len(pc.utf8_lower(self.sample).unique())

    @property
    def may_be_ids(self) -> bool:
        """Several labels or whole numbers whose rows stand together, or else codes such as K107."""
        start = ColumnProfile(self.column[:_ROWS_SAMPLED])
        if start.different < _MIN_IDS or start.is_dates or start._mostly(r"^-?\d*[.,]\d*[1-9]"):
            return False
        runs = np.count_nonzero(np.diff(distinct(start._present)[0])) + 1
        return int(runs) <= 1.1 * start.different or start._mostly(r"^\D{1,8}\d{3,}$")

    @property
    def names_variables(self) -> bool:
        if not is_text(self.column) or self.is_numbers:
            return False
        texts = self.texts[:200]
        known = sum(bool(guess_mapping(text).entry) for text in texts)
        return known > len(texts) / 2

    def is_fixed(self, patient: np.ndarray) -> bool:
        """Whether each patient has one value: repeated, or given once for nearly all."""
        column = self.column
        if is_text(column):
            codes, labels = distinct(column)
            column = pc.utf8_lower(labels).dictionary_encode().take(codes)
        codes = pc.dictionary_encode(column).indices.fill_null(-1).to_numpy()
        who, codes = patient[self.filled], codes[self.filled]
        one = np.full(patient.max(initial=0) + 1, -1)
        one[who] = codes
        if (one[who] != codes).any():
            return False
        having = np.count_nonzero(one >= 0)
        if len(who) > having or having >= 0.8 * np.count_nonzero(np.bincount(patient)):
            return True
        # Words that only ever stand on a patient's first row, such as a diagnosis.
        return not self.is_numbers and bool(first_occurrences(patient)[self.filled].all())
