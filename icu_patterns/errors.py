"""What users are told: errors and notices, as data that each interface words in its own way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum


class Severity(IntEnum):
    ERROR = 0  # there is no result
    WARNING = 1  # the result may not be what the user meant
    INFO = 2


@dataclass(frozen=True)
class Cure:
    """Something that the user can do, and the setting that does it."""

    text: str  # a sentence without its full stop, which names no option and no control
    setting: str = ""  # as its Python keyword, such as "bad_outcome"
    value: str = ""  # as typed after the option, where one is suggested
    variable: str = ""  # as the file names it, where the setting is one variable's

    @property
    def option(self) -> str:
        """How to give the setting to a command."""
        value = f' "{self.value}"' if self.value else ""
        return f" (--{self.setting.replace('_', '-')}{value})" if self.setting else ""


@dataclass(frozen=True)
class Notice:
    cause: str  # whole sentences
    cures: tuple[Cure, ...] = ()
    severity: Severity = Severity.INFO

    def words(self, hint: Callable[[Cure], str] = lambda _: "") -> str:
        """`hint` says where an interface keeps the setting of a cure."""
        return " ".join([self.cause, *(f"{cure.text}{hint(cure)}." for cure in self.cures)])

    def __str__(self) -> str:
        """As a command words it."""
        return self.words(lambda cure: cure.option)

    def about(self, subject: str) -> "Notice":
        return replace(self, cause=f"{subject} {self.cause}")

    def is_cured_by(self, *settings: str) -> bool:
        return any(cure.setting in settings for cure in self.cures)


def warning(cause: str, *cures: Cure) -> Notice:
    return Notice(cause, cures, Severity.WARNING)


def gravest_first(notices: Iterable[Notice | str]) -> list[Notice]:
    """Each notice once. Plain text is for information, and empty text is dropped."""
    own = (Notice(one) if isinstance(one, str) else one for one in notices if one)
    return sorted(dict.fromkeys(own), key=lambda notice: notice.severity)


class InputError(Exception):
    """A mistake in the data or the settings. Its message names the place and the cure.

    Parameters
    ----------
    cause : str
        What is wrong, and where.
    *cures : Cure
        The settings that would put it right.

    Examples
    --------
    >>> import icu_patterns
    >>> try:
    ...     icu_patterns.load("demo").mine(variables=["pH", "urine_ouput"])
    ... except icu_patterns.InputError as error:
    ...     print(error)
    These data have no variable 'urine_ouput'. Did you mean urine?
    """

    def __init__(self, cause: str, *cures: Cure) -> None:
        super().__init__(cause, *cures)
        self.notice = Notice(cause, cures, Severity.ERROR)
        self.notices: list[Notice] = []  # what was noticed before it, which may explain it

    def __str__(self) -> str:
        return str(self.notice)
