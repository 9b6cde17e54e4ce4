"""What a database's rows need before they can be read as a code, a time and a number."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, rows_in
from ..layout.plan import Drop
from ..parsing.cells import rows_matching
from ..parsing.notation import Notation

_NUMBER = r"-?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)"
# "<0.01.  Suggests ...", "GREATER THAN 500", "7.33" or "150 IS HIGHEST MEASURED PTT".
_RESULT = (
    rf"(?i)^\s*(?:(?:[<>]=?|(?:less|greater) than)\s*(?P<bound>{_NUMBER})"
    rf"|(?P<plain>{_NUMBER})\s*(?:$|is (?:highest|lowest) measured))"
)


def numbers(batch: Batch, column: str) -> np.ndarray:
    """NaN where a cell holds none."""
    return Notation(settled="point").read(batch[column], column).number


def with_numbers(batch: Batch, column: str, rows: np.ndarray, new: np.ndarray | float) -> Batch:
    """`new` has a number for every row, or one for all, of which a mask picks those to be used."""
    return batch | {column: pa.array(np.where(rows, new, numbers(batch, column)))}


def among(batch: Batch, column: str, codes: str) -> np.ndarray:
    return rows_matching(batch[column], f"^(?:{codes})$")


@dataclass(frozen=True)
class LeaveOut:
    column: str
    codes: str
    reason: str

    def __call__(self, batch: Batch, drop: Drop) -> Batch:
        if self.column not in batch:
            return batch
        return drop(batch, among(batch, self.column, self.codes), self.reason)


@dataclass(frozen=True)
class Negate:
    variable: str
    codes: str
    value: str

    def __call__(self, batch: Batch, drop: Drop) -> Batch:
        if not (rows := among(batch, self.variable, self.codes)).any():
            return batch
        return with_numbers(batch, self.value, rows, 0 - numbers(batch, self.value))


@dataclass(frozen=True)
class ResultsInText:
    """A result past the assay's range is only in a column of text. It is read as its bound."""

    value: str
    texts: tuple[str, ...]

    def __call__(self, batch: Batch, drop: Drop) -> Batch:
        found = numbers(batch, self.value).copy()
        for column in filter(batch.__contains__, self.texts):
            rows = np.flatnonzero(np.isnan(found))
            parts = pc.extract_regex(batch[column].take(rows).cast(pa.string()), _RESULT)
            digits = pc.binary_join_element_wise(*parts.flatten(), "")
            digits = pc.replace_substring(digits, ",", "")
            found[rows] = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return batch | {self.value: pa.array(found)}


@dataclass(frozen=True)
class OnOffWords:
    """Patterns of the texts that say that a treatment is on, and that it is off."""

    on: str = ""
    off: str = ""  # tried first


@dataclass(frozen=True)
class OnOrOff:
    """Gives the rows of these codes the value 1 or 0. With None, a row says "on" by being there."""

    variable: str
    value: str
    text: str
    evidence: Mapping[str, OnOffWords | None]

    def __call__(self, batch: Batch, drop: Drop) -> Batch:
        concerned = among(batch, self.variable, "|".join(self.evidence))
        if not concerned.any():
            return batch
        state, rows = np.full(rows_in(batch), np.nan), np.flatnonzero(concerned)
        own = {name: batch[name].take(rows) for name in (self.variable, self.text) if name in batch}
        for codes, evidence in self.evidence.items():
            chosen = among(own, self.variable, codes)
            if evidence is None:
                state[rows[chosen]] = 1
            elif self.text in own:
                for said, pattern in ((1, evidence.on), (0, evidence.off)):
                    if pattern:
                        state[rows[chosen & among(own, self.text, pattern)]] = said
        batch = with_numbers(batch, self.value, concerned, state)
        return drop(batch, concerned & np.isnan(state), NO_STATE)


NO_STATE = "says neither that a treatment is on nor that it is off"
