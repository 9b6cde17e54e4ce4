"""From files to a cohort."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from icu_patterns.cohort.memory import give_back_free_memory
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError, warning

from .formats import spmf
from .formats.files import PARQUET_SUFFIXES, STATISTICS_SUFFIXES, WORKBOOK_SUFFIXES, File
from .formats.sources import Source
from .options import ReadOptions

if TYPE_CHECKING:
    from .formats.table import Table
    from .layout.plan import ReadPlan

# The module of `formats` that opens each kind of file. Any other kind is delimited text.
# These are imported on use, since SPMF files need none of them and PyArrow is slow to load.
FORMATS = {
    "workbooks": WORKBOOK_SUFFIXES,
    "parquet": PARQUET_SUFFIXES,
    "statistics": STATISTICS_SUFFIXES,
}

_GUESS_EVERYTHING = ReadOptions()


def load(
    sources: Sequence[Source],
    outcomes: Source | None = None,
    options: ReadOptions = _GUESS_EVERYTHING,
    *,
    variables: Collection[str] | None = None,
    window_hours: float | None = None,
) -> Cohort:
    """Read, join and clean the sources.

    With `variables` or `window_hours`, other readings are counted as left out and never held, so
    the files may be larger than memory.
    """
    return Loader(sources, outcomes, options).cohort(variables, window_hours)


@dataclass
class Loader:
    """The steps of `load`, for a caller that shows how far they got."""

    sources: Sequence[Source]
    outcomes: Source | None
    options: ReadOptions

    def __post_init__(self) -> None:
        # A file that was dropped twice would double every volume.
        self.sources = list(dict.fromkeys(self.sources))
        if not self.sources:
            raise InputError("No data were given. Name a file, a folder or an archive.")

    @cached_property
    def _contents(self) -> dict[Source, list[File]]:
        return {source: source.contents() for source in self.sources}

    @cached_property
    def _files_of(self) -> dict[Source, list[File]]:
        return {source: [f for f in files if f.is_data] for source, files in self._contents.items()}

    @cached_property
    def _files(self) -> list[File]:
        return [file for files in self._files_of.values() for file in files]

    @property
    def unused(self) -> list[Source]:
        """Those of which no table is read."""
        paths = {path for table, _ in self.plan.tables for path in table.paths}
        workbooks = {path.rpartition("/")[0] for path in paths}
        return [
            source
            for source, files in self._files_of.items()
            if not any(
                file.path in paths or (file.suffix in WORKBOOK_SUFFIXES and file.path in workbooks)
                for file in files
            )
        ]

    @cached_property
    def is_sequences(self) -> bool:
        return spmf.recognises(self._files, self.options.encoding)

    @cached_property
    def tables(self) -> list["Table"]:
        return _open_tables(self._files, self.options)

    @cached_property
    def _outcome_tables(self) -> list["Table"]:
        return _open_tables(self.outcomes.files(), self.options) if self.outcomes else []

    @cached_property
    def plan(self) -> "ReadPlan":
        return self._planned()

    def _planned(self) -> "ReadPlan":
        from .parsing.local_names import language_of
        from .planning import make_plan

        if self.options.language == "auto":
            language = language_of(column for table in self.tables for column in table.columns)
            self.options = self.options.model_copy(update={"language": language})
        return make_plan(self.tables, self._outcome_tables, self.options)

    def cohort(
        self,
        variables: Collection[str] | None = None,
        window_hours: float | None = None,
        *,
        must_exist: bool = False,
    ) -> Cohort:
        """With `must_exist`, a variable that the files do not have is refused."""
        if self.is_sequences:
            sequences = spmf.read(self._files[0], self.options.encoding)
            unused = warning("An SPMF file names no patients, so the outcomes are not used.")
            return replace(sequences, notices=(unused,)) if self.outcomes else sequences
        from .assembly.ledger.tables import as_opened, passed_over
        from .assembly.scanning.load_filter import LoadFilter
        from .checks.checking import attempt

        scope, told = LoadFilter(variables, window_hours), []
        # Each further attempt settles something that no check then doubts again.
        while not isinstance(
            cohort := attempt(self._name(), self.plan, self.options, scope, must_exist=must_exist),
            Cohort,
        ):
            told.append(cohort.notice)
            self.options = self.options.model_copy(update=cohort.options)
            self.plan = cohort.plan or self._planned()
        tables = as_opened(cohort.ledger.tables, [*self.tables, *self._outcome_tables], self.plan)
        told += (notice for table, _ in self.plan.tables for notice in table.all_notices)
        tables += passed_over([file for files in self._contents.values() for file in files])
        give_back_free_memory()
        notices = (*dict.fromkeys(told), *cohort.notices)
        return replace(cohort, ledger=replace(cohort.ledger, tables=tables), notices=notices)

    def _name(self) -> str:
        first, *others = sorted(self.sources, key=lambda source: -source.size())
        return first.name + (f" and {len(others):,} more" if others else "")


def _open_tables(files: Sequence[File], options: ReadOptions) -> list["Table"]:
    by_module: dict[str, list[File]] = {}
    for file in files:
        found = (module for module, suffixes in FORMATS.items() if file.suffix in suffixes)
        by_module.setdefault(next(found, "delimited"), []).append(file)
    return [
        table
        for module, group in by_module.items()
        for table in import_module(f"{__package__}.formats.{module}").open_tables(group, options)
    ]
