"""Keeping apart a database's venous blood gases, whose specimen is named in a row of its own."""

import numpy as np

from ...formats.table import Batch
from ...layout.plan import SpecimenRows
from ...parsing.cells import distinct, matching
from ...parsing.specimens import specimen_in
from ...parsing.variable_mapping import Meaning
from . import fingerprints
from .raw_readings import Harvest, Pile, Raw

REPEAT = "repeats a venous result"
_VENOUS = {
    "ph": Meaning("venous pH", minimum=6.3, maximum=8),
    "pao2": Meaning("venous pO2", unit="mmHg", minimum=5, maximum=700),
    "paco2": Meaning("venous pCO2", unit="mmHg", minimum=5, maximum=200),
    "sao2": Meaning("venous sO2", unit="%", minimum=5, maximum=100),
}


def venous_samples(batch: Batch, code_column: str, described: SpecimenRows) -> np.ndarray:
    """The keys of the samples that this batch calls venous."""
    codes, items = distinct(batch[code_column])
    rows = matching(items, f"^({described.code})$")[codes]
    codes, texts = distinct(batch[described.text].filter(rows))
    rows[rows] = np.array([specimen_in(t) == "venous" for t in texts.to_pylist()], bool)[codes]
    return fingerprints.of_rows(batch, described.sample, rows)


def separate_venous_gases(harvest: Harvest) -> None:
    if not harvest.venous_samples:
        return
    samples = np.concatenate(harvest.venous_samples)
    for name, meaning in _VENOUS.items():
        piles = [
            (raw, clock, pile)
            for raw in harvest.raws.values()
            if raw.meaning.entry and raw.meaning.entry.name == name
            for clock, pile in raw.numbers.items()
        ]
        venous = harvest.raws[meaning.label,] = Raw(meaning, True, {meaning.label})
        for _, clock, pile in piles:
            rows = np.isin(pile.details["key"], samples)
            moved = pile.stay[rows], pile.seconds[rows], pile.value[rows]
            venous.numbers.setdefault(clock, Pile()).add(*moved)
            pile.drop(rows)
        # The chart repeats the laboratory's results, without their samples.
        for raw, clock, pile in piles:
            same = np.isin(_results(pile), _results(venous.numbers[clock]))
            raw.left_out[REPEAT] += pile.drop(same & (pile.details["key"] == 0))


def _results(pile: Pile) -> np.ndarray:
    return fingerprints.mixed(np.zeros(len(pile), np.uint64), pile.stay, pile.seconds, pile.value)
