"""The patients, bands and outcomes that patterns are read against."""

from dataclasses import dataclass, replace

import numpy as np

from icu_patterns.study.adjusters import Adjusters
from icu_patterns.study.banding import bands_of, held_out
from icu_patterns.study.cache import StudyData, step
from icu_patterns.study.outcomes import Outcomes, outcomes_of
from icu_patterns.study.settings import Banding, Scope
from icu_patterns.study.slotting import SlotTable, slot_table
from mining.bands import Bands


@dataclass(frozen=True, eq=False)
class Context:
    table: SlotTable
    bands: tuple[Bands, ...]
    outcomes: Outcomes | None
    in_sample: bool  # the cuts were learnt from these very outcomes, so nothing may be tested
    held_out: bool = False  # `outcomes` counts only those that the cuts were not learnt from
    adjusters: Adjusters | None = None  # see `patterns.adjusted.with_adjusters`

    @property
    def covariates(self) -> np.ndarray:
        """float[row, column]: what adjusted ratios hold equal, which may be nothing."""
        return self.adjusters.columns if self.adjusters else np.empty((len(self.table), 0))


@step
def context_of(study: StudyData, scope: Scope, banding: Banding) -> Context:
    outcomes, bands = outcomes_of(study, scope), bands_of(study, scope, banding)
    halved = banding.needs_outcome and banding.hold_out
    if outcomes and halved:
        half = held_out(study, scope)
        outcomes = replace(
            outcomes,
            recorded=np.where(half, outcomes.recorded, -1),
            codes=np.where(half, outcomes.codes, -1),
        )
    in_sample = banding.needs_outcome and not halved
    return Context(slot_table(study, scope), bands, outcomes, in_sample, halved)
