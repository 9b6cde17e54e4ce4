"""The Python interface. The command line is a thin layer over it."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from copy import deepcopy
from os import PathLike
from typing import TYPE_CHECKING, Any

from icu_patterns.errors import InputError, Notice, gravest_first
from icu_patterns.features.commands import Invocation, Option, apply_options
from icu_patterns.features.options import INPUTS, READING, SCOPE
from icu_patterns.features.registry import COMMANDS, command_named
from icu_patterns.features.results import Result
from icu_patterns.features.settings_file import data_notice
from icu_patterns.features.study_file import open_saved, study_named
from icu_patterns.readers.inputs import read_cohort
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.needs import to_read
from icu_patterns.study.settings import Settings


class Study:
    """Patients, with a method for each command. `load` makes one, and describes its arguments.

    A method takes the command's options as keywords, and returns a `Result`. Options hold for
    that call only. What was computed is kept, so a second call is quicker.

    Examples
    --------
    >>> import icu_patterns
    >>> study = icu_patterns.load("demo")
    >>> len(study), study.variables[:2]
    (363, ('fluid_intake', 'urine_output'))
    """

    def __init__(
        self,
        data: Any,
        outcomes: Any = None,
        *,
        settings: str | PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        # A copy, so that changing a frame later changes nothing here.
        self._given = deepcopy({"data": data, "outcomes": outcomes, "settings": settings} | options)
        self._data: StudyData | None = None
        #: What was noticed while the data were read, the gravest first.
        self.notices: list[Notice] = []
        own = study_named(data, outcomes)
        self._cohort = own and own.cohort
        self._saved = own if settings is None else open_saved(settings, with_data=False)
        call = Invocation(self._saved.settings if self._saved else Settings(), self._read)
        if self._cohort and any(options.get(option.name) is not None for option in READING):
            raise InputError(
                "A study file holds cleaned data, so options for reading do not apply."
            )
        apply_options(call, (*READING, *SCOPE), options)
        self._settings = call.settings

    def _read(self, settings: Settings | None = None) -> StudyData:
        if self._data is None:
            settings = settings or self._settings
            scope = to_read(settings.scope)
            cohort = self._cohort or read_cohort(
                self._given["data"],
                self._given["outcomes"],
                settings.reading,
                scope.variables,
                scope.window_hours,
            )
            synthetic = "These data are synthetic." * cohort.synthetic
            digest = self._saved.digest if self._saved else None
            self.notices = gravest_first([data_notice(cohort, digest), *cohort.notices, synthetic])
            self._data = StudyData(cohort)
        return self._data

    def run(self, command: str, /, **options: Any) -> Result:
        """Run a command by its name.

        Parameters
        ----------
        command : str
            Such as "mine". `study.run("mine")` is `study.mine()`.
        **options
            The command's options. With one that says how to read, the data are read again.

        Returns
        -------
        Result

        Examples
        --------
        >>> import icu_patterns
        >>> icu_patterns.load("demo").run("table", slot="1d").to_frame().shape
        (1815, 11)
        """
        reading = {option.name: options.pop(option.name, None) for option in INPUTS}
        if reading := {name: value for name, value in reading.items() if value is not None}:
            return Study(**self._given | reading).run(command, **options)
        call = Invocation(self._settings, self._read, self._saved)
        try:
            if self._saved and self._saved.maxspan_slots is not None:
                call.set(
                    "search",
                    maxspan_hours=self._saved.settings_for(call.study).search.maxspan_hours,
                )
            result = command_named(command)(call, options)
        except InputError as error:
            error.notices = gravest_first([*self.notices, *call.notices])
            raise
        result.notices = gravest_first([*self.notices, *call.notices])
        return result

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of all variables that were read."""
        return tuple(self._read().source.series)

    def __len__(self) -> int:
        return len(self._read().cohort)

    def __repr__(self) -> str:
        return repr(self.run("inspect"))

    def _repr_html_(self) -> str:
        return self.run("inspect")._repr_html_()

    if TYPE_CHECKING:

        def __getattr__(self, command: str) -> Callable[..., Result]: ...


class _CommandMethod:
    """A method of `Study` that is made from its command when first used, so imports stay few."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, study: Study | None, owner: type[Study]) -> Callable[..., Result]:
        name, command = self.name, command_named(self.name)

        def method(self: Study, **options: Any) -> Result:
            return self.run(name, **options)

        summary, _, examples = (inspect.getdoc(command.function) or "").partition("\n\nExamples")
        returns = "Returns\n-------\nResult"
        method.__doc__ = (
            f"{summary}\n\n{_parameters(command.options)}\n\n{returns}\n\nExamples{examples}"
        )
        method.__name__, method.__qualname__ = name, f"Study.{name}"
        own = inspect.Parameter
        keywords = [own(option.name, own.KEYWORD_ONLY, default=None) for option in command.options]
        vars(method)["__signature__"] = inspect.Signature(
            [own("self", own.POSITIONAL_ONLY), *keywords]
        )
        setattr(owner, name, method)
        return getattr(owner if study is None else study, name)


def _parameters(options: Sequence[Option]) -> str:
    kinds = {"switch": " : bool", "repeated": " : list or dict", "value": ""}
    entries = (
        f"{option.name}{kinds[option.form]}\n{textwrap.indent(textwrap.fill(option.help), '    ')}"
        for option in options
    )
    return "\n".join(["Parameters", "----------", *entries])


for _name in COMMANDS:
    setattr(Study, _name, _CommandMethod(_name))


def load(
    data: Any, outcomes: Any = None, *, settings: str | PathLike[str] | None = None, **options: Any
) -> Study:
    """Read patients from data frames or files.

    Parameters
    ----------
    data : DataFrame, path, list of these, or dict of DataFrames by name
        A frame is read as the same table in a file would be. A path may name a file, a folder
        or an archive. "demo" gives the synthetic burn cohort. A study file that was saved with its
        data gives those data and its settings.
    outcomes : DataFrame, Series or path, optional
        A row per patient, where the outcome is not in `data`.
    settings : path, optional
        A settings or study file from the dashboard. Options override it.
    **options
        The commands' options for reading, such as `patient_column="mrn"` or
        `unit={"Creatinine": "umol/L"}`. Also `variables`, `slot`, `window`, `summary`, `per_kg`,
        `define`, `only`, `outcome` and `seed`, which then hold for every call.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        With the message that a command gives for the same mistake.

    Examples
    --------
    >>> import icu_patterns, pandas as pd
    >>> frame = pd.DataFrame(
    ...     {"patient": [1, 1, 2, 2], "hours": [0, 12, 0, 12], "lactate": [4.2, 1.8, 5.0, 1.1]}
    ... )
    >>> study = icu_patterns.load(frame)
    >>> study.mine(support=1).to_frame().pattern[0]
    'lactate very high (above 3.9 mmol/L), then 12 h later lactate normal (up to 2 mmol/L)'
    """
    study = Study(data, outcomes, settings=settings, **options)
    study._read()
    return study
