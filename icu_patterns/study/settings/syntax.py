"""How a setting is named and typed as an option of a command, or a keyword in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from icu_patterns.study.units import duration, parse_hours, parse_share, percent


@dataclass(frozen=True)
class Syntax:
    """Python's values are read as their text, so that both interfaces refuse the same ones."""

    parse: Callable[[Any], Any] = str
    show: Callable[[Any], str] = str
    example: str = ""


@dataclass(frozen=True)
class Keyword:
    """Marks a field whose option differs from it. Any field with a description is an option."""

    name: str = ""
    syntax: Syntax = Syntax()
    off: str = ""  # the opposite of a switch, if not "no_" and its name


def list_of(item: Syntax) -> Syntax:
    def parse(value: Any) -> tuple[Any, ...]:
        texts = value.split(",") if isinstance(value, str) else value
        texts = texts if hasattr(texts, "__iter__") else [texts]
        return tuple(item.parse(text) for text in (str(own).strip() for own in texts) if text)

    example = f"a comma list{', each like ' * bool(item.example)}{item.example}"
    return Syntax(parse, lambda values: ",".join(map(item.show, values)), example)


NAME = Syntax(lambda value: str(value).strip().lower())
HOURS = Syntax(parse_hours, duration, "30min, 12h or 2d")
SHARE = Syntax(parse_share, percent, "20% or 0.2")
FRACTION = Syntax(partial(parse_share, or_zero=True), percent, SHARE.example)
