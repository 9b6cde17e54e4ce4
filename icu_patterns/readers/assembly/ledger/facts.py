"""Which cells of traits and outcomes did not reach the cohort, found by comparing the two."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from icu_patterns.cohort.ledger import CountedReason
from icu_patterns.cohort.model import Cohort, Trait

from ...formats.table import Batch
from ...layout.stays import NO_ID
from ...parsing import names
from ...parsing.cells import as_text
from ...parsing.variable_mapping import guess_mapping
from ...parsing.words import word_key
from ..facts.traits import earliest
from ..leaks import GIVES_AWAY
from ..raw.fact_values import Facts
from ..scanning.raw_readings import NO_PATIENT, RawCohort
from ..scanning.tally import CellCount, TableTally, filled_rows
from ..timeline import Timeline

NOT_IN_COHORT = "its patient is not in the cohort"
UNUSABLE = "not a usable value"
DIFFERS = "differs from the patient's first value"


@dataclass(frozen=True)
class _Lot:
    """What became of one trait or outcome."""

    reason: str = ""  # why all of it is left out
    unusable: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # these patients'
    kept: Mapping[int, float | str] = field(default_factory=dict)  # of those with several values

    def __bool__(self) -> bool:
        return bool(self.reason or len(self.unusable) or self.kept)


@dataclass
class FactAudit:
    scanned: RawCohort
    timeline: Timeline
    traits: Mapping[str, Trait]  # before any was set aside
    cohort: Cohort

    def __post_init__(self) -> None:
        self.trait = cache(self._trait)

    def left_out(self, tally: TableTally, *, is_database: bool) -> dict[str, list[CountedReason]]:
        """By column. A table of readings is gone through again only if it lost something."""
        layout = tally.reader.layout
        lots = {column: self.trait(name) for column, name in layout.traits.items()}
        lots |= {column: self._outcome(column) for column in layout.outcomes}
        has_strays = tally.strays or len(self.timeline) < len(self.scanned.stays)
        if not layout.has_readings:
            lots = dict.fromkeys(filter(tally.cells.filled.get, layout.uses), _Lot()) | lots
        elif is_database or not (lots and (has_strays or any(lots.values()))):
            return {}
        found: dict[tuple[str, str], CountedReason] = {}
        cells, patient_of = CellCount(tally.reader.table), self.timeline.patient_of
        for batch, stay, _ in tally.reader.located(self.scanned.stays, lots, patient_of >= 0):
            cells.see(batch)
            patient = np.append(patient_of, [-1, -1])[stay]
            for column, lot in lots.items():
                rest = filled_rows(batch[column])
                for reason, rows in _reasons(tally, batch, column, lot, stay, patient):
                    if count := int(np.count_nonzero(rows := rows & rest)):
                        before = found.get((column, reason), CountedReason(reason, 0))
                        examples = before.examples or cells.examples(batch, column, rows)
                        found[column, reason] = CountedReason(
                            reason, before.count + count, examples
                        )
                        rest &= ~rows
        return {column: [own for (c, _), own in found.items() if c == column] for column in lots}

    def _trait(self, column: str) -> _Lot:
        usual = "weight" if guess_mapping(column).is_weight else names.trait_name(column)
        name = _spelling(self.traits, usual or column)
        if name not in self.cohort.traits:
            return _Lot(GIVES_AWAY if name else "no usable values, or too many different ones")
        facts = self.scanned.traits.get(_spelling(self.scanned.traits, column), Facts())
        values = self._values_each(facts)
        unusable = np.flatnonzero(np.isnan(self.cohort.traits[name].values) & (values > 0))
        several = np.flatnonzero(values > 1).tolist()
        first = earliest(facts, self.timeline) if several else {}
        return _Lot("", unusable, {patient: first[patient].value for patient in several})

    def _outcome(self, column: str) -> _Lot:
        outcomes = {outcome.name: outcome for outcome in self.cohort.outcomes}
        if not (name := _spelling(outcomes, column)):
            return _Lot("not usable as an outcome")
        has_one = self._values_each(self.scanned.outcomes.get(name, Facts())) > 0
        return _Lot("", np.flatnonzero((outcomes[name].codes < 0) & has_one))

    def _values_each(self, facts: Facts) -> np.ndarray:
        patient = self.timeline.patient_of[facts.stays]
        return np.bincount(patient[patient >= 0], minlength=len(self.timeline))


def _spelling(known: Mapping[str, object], name: str) -> str:
    return next((own for own in known if names.normalise(own) == names.normalise(name)), "")


def _reasons(
    tally: TableTally,
    batch: Batch,
    column: str,
    lot: _Lot,
    stay: np.ndarray,
    patient: np.ndarray,
) -> Iterator[tuple[str, np.ndarray]]:
    """The first that holds for a row counts."""
    if lot.reason:
        yield lot.reason, np.ones(len(stay), bool)
    yield NO_PATIENT, stay == NO_ID
    yield NOT_IN_COHORT, patient < 0
    yield UNUSABLE, np.isin(patient, lot.unusable)
    if lot.kept:
        differs = np.isin(patient, list(lot.kept))
        cells = tally.reader.table.values(batch, column)[np.flatnonzero(differs)].cells()
        key = cache(lambda cell: word_key(as_text(cell)))
        pairs = zip(patient[differs].tolist(), cells, strict=True)
        differs[differs] = [cell != "" and key(cell) != key(lot.kept[who]) for who, cell in pairs]
        yield DIFFERS, differs
