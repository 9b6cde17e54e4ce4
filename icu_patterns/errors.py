"""What users are told: errors and notices, as data that each interface words in its own way."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum


class Severity(IntEnum):
    ERROR = 0  # there is no result
    WARNING = 1  # the result may not be what the user meant
    INFO = 2


@dataclass(frozen=True)
class Answer:
    """A likely value of a cure's setting."""

    label: str  # as on a button
    value: str


@dataclass(frozen=True)
class Cure:
    """Something that the user can do, and the setting that does it."""

    text: str  # a sentence without its full stop, which names no option and no control
    setting: str = ""  # as its Python keyword, such as "bad_outcome"
    value: str = ""  # as typed after the option, where one is suggested
    variable: str = ""  # as the file names it, where the setting is one variable's
    answers: tuple[Answer, ...] = ()

    @property
    def option(self) -> str:
        """How to give the setting to a command."""
        whose = f"{self.variable}=" if self.variable else ""
        values = [whose + answer.value for answer in self.answers] or [self.value]
        name = f"--{self.setting.replace('_', '-')}"
        typed = " or ".join(f'{name} "{value}"' if value else name for value in values)
        return f" ({typed})" if self.setting else ""


def choice(text: str, setting: str, answers: Mapping[str, str], variable: str = "") -> Cure:
    """A cure that asks which of several values is right. `answers` has each under its label."""
    return Cure(text, setting, "", variable, tuple(Answer(*pair) for pair in answers.items()))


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

    @property
    def answers(self) -> list[tuple[Cure, Answer]]:
        return [(cure, answer) for cure in self.cures for answer in cure.answers]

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

    Attributes
    ----------
    answers : dict
        Where files can be read in several ways: the keywords of `load` for each, by its label.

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

    @property
    def answers(self) -> dict[str, dict[str, object]]:
        return {
            own.label: {cure.setting: {cure.variable: own.value} if cure.variable else own.value}
            for cure, own in self.notice.answers
        }

    def __str__(self) -> str:
        return str(self.notice)
