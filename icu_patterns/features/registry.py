"""The features, in the order of the navigation. Nothing of one is imported before it is needed.

A feature is a folder, and `pages/` has a script of the same name. These parts are looked for:

    settings.py   a `FeatureSettings` class
    command.py    a function under `@command` for each command that is listed here
    report.py     CHAPTERS, its sections of the report and their tables
    summary.py    SUMMARIES, the further views of its page that can be saved for the report
    meaning.py    a `PatternMeaning` class, if it has a kind of pattern that can be saved
    scope.py      `used(study, settings)`, if its page has its own default variables or slot
    fit.py        `check(study, settings)`, which refuses saved settings that do not suit a cohort
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from icu_patterns.errors import InputError

if TYPE_CHECKING:
    from icu_patterns.features.commands import Command
    from icu_patterns.study.cache import StudyData
    from icu_patterns.study.settings import Scope, Settings


class Feature(NamedTuple):
    name: str
    title: str = ""  # of its page; without one, other features' pages show it
    commands: tuple[str, ...] = ()
    menu: str = ""  # the entry of the navigation that it shares with other pages


FEATURES = (
    Feature("overview", "Overview", ("overview",)),
    Feature("data", "Data", ("inspect", "table")),
    Feature("discretization", "Discretization"),
    Feature("patterns", "Patterns", ("mine",)),
    Feature("fuzzy", "Fuzzy patterns", ("fuzzy",)),
    Feature("outcome_patterns", "Outcome patterns", ("predict",), "Outcomes"),
    Feature("score", "Risk score", ("score",), "Outcomes"),
    Feature("before_event", "Before an event", ("before",), "Outcomes"),
    Feature("compare", "Compare", ("compare",)),
    Feature("what_if", "What if"),
    Feature("report", "Report", ("report",)),
    Feature("key_findings"),
    Feature("saved", commands=("saved",)),
)
PAGES = tuple(feature for feature in FEATURES if feature.title)
COMMANDS = {command: feature.name for feature in FEATURES for command in feature.commands}


@cache
def parts(name: str) -> tuple[ModuleType, ...]:
    """That module of each feature that has one."""
    modules = (f"{__package__}.{feature.name}.{name}" for feature in FEATURES)
    return tuple(import_module(module) for module in modules if find_spec(module))


def scope_used(name: str) -> "Callable[[StudyData, Settings], Scope]":
    """The variables, slot and window of that feature's page."""
    if name and find_spec(module := f"{__package__}.{name}.scope"):
        return import_module(module).used
    return lambda _, settings: settings.scope


def command_named(name: str) -> "Command":
    if name not in COMMANDS:
        raise InputError(f"There is no command {name!r}. Choose from {', '.join(COMMANDS)}.")
    return getattr(import_module(f"{__package__}.{COMMANDS[name]}.command"), name)
