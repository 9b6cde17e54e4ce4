"""Commands and their options, which the command line and the Python interface both call."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError

from icu_patterns.cohort.losses import loss_sentence
from icu_patterns.cohort.model import Cohort
from icu_patterns.display.scope import scope_sentence, variables_sentence
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.errors import Cure, InputError, Notice, warning
from icu_patterns.features.chapters import Request
from icu_patterns.features.results import Result
from icu_patterns.study.cache import StudyData
from icu_patterns.study.definitions.binding import check_definitions
from icu_patterns.study.definitions.scales import off_scale
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.settings import Scope, Settings, section_name
from icu_patterns.study.settings.section import explain
from icu_patterns.study.settings.syntax import Keyword
from icu_patterns.study.slotting import grid_of, variables_of
from icu_patterns.study.work.saved import SavedStudy


def losses(cohort: Cohort, used: Collection[str]) -> list[Notice]:
    sentence = loss_sentence(cohort, used)
    return [warning(sentence, Cure("The command inspect shows why"))] if sentence else []


@dataclass
class Invocation:
    """One call of a command. Options change its settings, and the data are read when needed."""

    settings: Settings
    load: Callable[[Settings], StudyData]
    saved: SavedStudy | None = None  # the file of the settings; a command's defaults yield to it
    given: Mapping[str, Any] = field(default_factory=dict)
    notices: list[Notice | str] = field(default_factory=list)
    used: dict[str, Any] = field(default_factory=dict)

    @property
    def study(self) -> StudyData:
        study = self.load(self.settings).defining(self.settings.scope.definitions)
        study.remember(
            check_definitions, lambda: check_definitions(study.source, study.definitions)
        )
        return study

    @property
    def request(self) -> Request:
        return Request(self.study, self.settings)

    def set(self, section: str, **changes: Any) -> None:
        self.settings = self.settings.changed(section, **changes)

    def state_scope(self, scope: Scope, *, judged: bool = False, all_traits: bool = False) -> None:
        """Say which window, slot and variables are used, and warn if they are `judged` unfairly."""
        study = self.study
        grid, names = grid_of(study, scope), variables_of(study, scope)
        labels = [study.cohort.series[name].variable.label for name in names]
        self.notices.append(f"{scope_sentence(study, scope)} {variables_sentence(labels)}")
        self.notices += losses(study.cohort, names)
        for own in study.definitions:
            self.notices += off_scale(study.cohort, own.name)
        self.used = {
            "window_hours": grid.window_hours,
            "slot_hours": grid.slot_hours,
            "variables": names,
        }
        for found in giveaways(study, scope, all_traits) if judged else ():
            cure = Cure("Leave it out", "role", f"{found.name}=ignore")
            self.notices.append(warning(giveaway_notice(found), cure))


@dataclass(frozen=True)
class Option:
    """It changes the settings through `apply`, or else reaches the command's function."""

    name: str  # the Python keyword; on the command line it has hyphens
    help: str
    parse: Callable[[Any], Any] = lambda value: value
    apply: Callable[[Invocation, Any], object] | None = None
    form: Literal["value", "switch", "repeated"] = "value"
    off: str = ""  # the opposite of a switch
    short: str = ""  # a letter; the command line then requires the option


def options_of(
    model: type[BaseModel], *names: str, **custom: Callable[[Invocation, Any], object]
) -> list[Option]:
    """The options that follow from a section's described fields, or from some of them.

    `custom` applies a field's parsed value where setting it is not enough. Those come last.
    """
    described = [name for name, own in model.model_fields.items() if own.description]
    plain = [name for name in names or described if name not in custom]
    options = [_option(model, name) for name in plain]
    return options + [replace(_option(model, n), apply=own) for n, own in custom.items()]


def _option(model: type[BaseModel], name: str) -> Option:
    info = model.model_fields[name]
    keyword = next((own for own in info.metadata if isinstance(own, Keyword)), Keyword())
    option, syntax, text = keyword.name or name, keyword.syntax, info.description or ""

    def apply(call: Invocation, value: Any) -> None:
        call.set(section_name(model), **{name: value})

    if info.annotation in (bool, bool | None):
        text += " On by default." * (info.default is True)
        return Option(option, text, apply=apply, form="switch", off=keyword.off or f"no_{option}")
    if get_origin(info.annotation) is Literal:
        text += f" One of {', '.join(get_args(info.annotation))}."
    text += f" Written as {syntax.example}." * bool(syntax.example)
    if info.default not in (None, "", "auto"):
        text += f" Default: {syntax.show(info.default)}."
    return Option(option, text, syntax.parse, apply)


def apply_options(
    call: Invocation, options: Sequence[Option], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Change the settings, in the options' order. Returns the values of the other options."""
    names = {option.name: option.name for option in options}
    names |= {option.off: option.name for option in options if option.off}
    for name in given.keys() - names.keys():
        close = [f" Did you mean {own}?" for own in get_close_matches(name, names, n=1)]
        raise InputError(f"There is no option {name}.{''.join(close)}")
    call.given = {
        names[name]: value if names[name] == name else not value
        for name, value in given.items()
        if value is not None
    }
    arguments = {}
    for option in (option for option in options if option.name in call.given):
        try:
            value = option.parse(call.given[option.name])
            if option.apply:
                option.apply(call, value)
            else:
                arguments[option.name] = value
        except ValidationError as error:
            raise InputError(explain(error), Cure("Give another value", option.name)) from None
    return arguments


@dataclass(frozen=True)
class Command:
    function: Callable[..., Result]
    options: tuple[Option, ...]
    prints: bool  # False where its result is a file

    def __call__(self, call: Invocation, given: Mapping[str, Any]) -> Result:
        arguments = apply_options(call, self.options, given)
        result = self.function(call, **arguments)
        result.used, result.limit = call.used, arguments.get("limit")
        return result


def command(*options: Option, prints: bool = True) -> Callable[[Callable[..., Result]], Command]:
    """The function takes the `Invocation`, and then the options that change no setting."""
    return lambda function: Command(function, options, prints)
