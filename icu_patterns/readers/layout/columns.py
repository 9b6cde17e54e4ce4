"""A table's columns while their uses are being guessed: what each holds, and which are taken."""

from collections.abc import Sequence

import numpy as np

from icu_patterns.errors import Cure, InputError, Notice, choice, warning

from ..formats.table import Table
from ..options import NO_COLUMN, ReadOptions
from ..parsing import names
from ..parsing.variable_mapping import correction, guess_mapping
from .profiles import ColumnProfile

_COLUMNS_OFFERED = 3


class NotUnderstood(InputError):
    """A table lacks a column that it needs. Beside good tables, a sheet of notes may."""


class Columns:
    def __init__(self, table: Table, options: ReadOptions, *, alone: bool = True) -> None:
        self.table, self.options = table, options
        self.alone = alone  # no other table came with it, so it must hold the readings
        self.notices: list[Notice] = []
        self.patient = np.empty(0, np.int32)  # each row's, once the id column is known
        self.taken = {self.chosen(chosen) for name, chosen in options if name.endswith("_column")}
        self._profiles = {name: ColumnProfile(column) for name, column in table.head.items()}

    def __getitem__(self, column: str) -> ColumnProfile:
        return self._profiles[column]

    @property
    def free(self) -> list[str]:
        """Those that have values, and neither a use nor a role from the user."""
        return [
            column
            for column in self.table.columns
            if column not in self.taken
            and not self[column].is_empty
            and correction(column, self.options).role == "auto"
        ]

    def named(self, patterns: Sequence[str]) -> list[str]:
        return names.ranked(self.free, patterns)

    def chosen(self, option: str) -> str:
        """The column that an option names, if this table has it."""
        return self.table.find(option) if option and option != NO_COLUMN else ""

    def take(self, column: str) -> str:
        self.taken.add(column)
        return column

    def pick(self, option: str, guesses: Sequence[str]) -> str:
        guess = "" if option == NO_COLUMN else next(iter(guesses), "")
        return self.take(self.chosen(option) or guess)

    def numbers(self, column: str) -> np.ndarray:
        numbers = self.table.values(self.table.head, column).number
        return numbers[~np.isnan(numbers)]

    def is_fixed(self, column: str) -> bool:
        return self[column].is_fixed(self.patient)

    @property
    def repeats_patients(self) -> bool:
        rows = np.bincount(self.patient)
        return bool(np.mean(rows[rows > 0] > 1) > 1 / 3)

    def warn(self, cause: str, *cures: Cure) -> None:
        self.notices.append(warning(cause, *cures))

    def lacks(self, what: str, option: str) -> NotUnderstood:
        columns = self.table.columns
        likely = {"patient": self._likely_ids, "time": self._likely_times}.get(option, list)()
        unread = ", ".join(self.table.unread[:12])
        unread = f" These hold lists or raw bytes, which are not read: {unread}." * bool(unread)
        return NotUnderstood(
            f"{self.table.name} has no column {what} that could be recognised. Its columns are: "
            f"{', '.join(columns[:12])}{', …' * (len(columns) > 12)}.{unread}",
            choice(
                f"Add one, or set the {option} column",
                f"{option}_column",
                {f"“{column}” is the {option}": column for column in likely[:_COLUMNS_OFFERED]},
            ),
        )

    def _likely_ids(self) -> list[str]:
        found = [column for column in self.free if self[column].may_be_ids]
        found = [c for c in found if not (names.is_familiar(c) or guess_mapping(c).entry)]
        # A row's number is the patient's only where nothing repeats.
        return [c for c in found if self[c].different < len(self[c].sample)] or found[:1]

    def _likely_times(self) -> list[str]:
        """Those that rise from row to row of a patient, but not through the whole table."""
        same, found = np.diff(self.patient) == 0, []
        for column in self.free if same.any() else ():
            if (
                self[column].is_numbers
                and self[column].different > 2
                and not guess_mapping(column).entry
            ):
                steps = np.diff(self.table.values(self.table.head, column).number)
                if (steps[same] >= 0).all() and steps[same].any() and not (steps == 1).all():
                    found.append(column)
        return found
