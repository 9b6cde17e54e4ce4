"""A registered command as Typer takes it. Values reach the Python interface as they were typed."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from icu_patterns.cli.output import print_result, tell
from icu_patterns.cli.progress import with_progress
from icu_patterns.features.commands import Option
from icu_patterns.features.options import INPUTS
from icu_patterns.features.registry import command_named
from icu_patterns.interface import Study
from icu_patterns.server.launch import Scheduler
from icu_patterns.study.execution.executor import use_scheduler

_TYPES = {"value": str | None, "switch": bool | None, "repeated": list[str] | None}


def for_typer(name: str) -> Callable[..., None]:
    command = command_named(name)

    def run(data: list[str], scheduler: str | None, format: str = "", **options: Any) -> None:
        if scheduler:
            use_scheduler(scheduler)
        result = with_progress(lambda: Study(data).run(name, **options))
        tell(*result.notices)
        if command.prints:
            with_progress(lambda: print_result(result, format), shown=not sys.stdout.isatty())
        print(end="", flush=True)  # here, where Typer takes a closed pipe quietly

    data = Annotated[list[str], typer.Argument(help="demo, or files, folders and archives.")]
    parameters = [_parameter("data", data), *map(_typed, (*command.options, *INPUTS))]
    if command.prints:
        formats = Annotated[Literal["table", "csv", "json"], typer.Option("--format")]
        parameters.append(_parameter("format", formats, "table"))
    parameters.append(_parameter("scheduler", Scheduler, None))
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {own.name: own.annotation for own in parameters}
    run.__doc__ = (command.function.__doc__ or "").partition("\n")[0]
    return run


def _typed(option: Option) -> inspect.Parameter:
    flag = "/".join(f"--{own.replace('_', '-')}" for own in (option.name, option.off) if own)
    flags = [flag, *[f"-{option.short}"] * bool(option.short)]
    text = option.help + " May be repeated." * (option.form == "repeated")
    kind: Any = _TYPES[option.form]
    typed = Annotated[kind, typer.Option(*flags, help=text, show_default=False, metavar="VALUE")]
    return _parameter(option.name, typed, *[None] * (not option.short))


def _parameter(name: str, typed: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=typed
    )
