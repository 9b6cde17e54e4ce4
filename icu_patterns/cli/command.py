"""What the commands share: option groups and progress."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from icu_patterns.cli.output import notice
from icu_patterns.cohort.model import Cohort
from icu_patterns.display.sentences import giveaway_notice
from icu_patterns.errors import InputError
from icu_patterns.features.data.presentation.inventory import scope_sentence, variables_sentence
from icu_patterns.server.launch import Scheduler
from icu_patterns.study.cache import StudyData
from icu_patterns.study.execution.executor import use_scheduler
from icu_patterns.study.execution.jobs import Job
from icu_patterns.study.giveaways import giveaways
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.settings.section import explain
from icu_patterns.study.slotting import grid_of, variables_of


@dataclass
class Invocation:
    """One call of a command. Option groups fill it in; the data are read when first needed."""

    settings: Settings = field(default_factory=Settings)
    load: Callable[[], Cohort] | None = None
    saved: bool = False  # the settings came from a file, so a command's own defaults do not apply

    @functools.cached_property
    def study(self) -> StudyData:
        assert self.load is not None
        cohort = self.load()
        for text in cohort.notices:
            notice(text)
        if cohort.synthetic:
            notice("These data are synthetic.")
        return StudyData(cohort)

    def state_scope(self, scope: Scope, *, judged: bool = False) -> dict[str, Any]:
        """Say which window, slot and variables are used, and give them as keys for JSON.

        A result that is `judged` against the outcome also gets any warning about that.
        """
        grid, names = grid_of(self.study, scope), variables_of(self.study, scope)
        labels = [self.study.cohort.series[name].variable.label for name in names]
        notice(f"{scope_sentence(self.study, scope)} {variables_sentence(labels)}")
        for found in giveaways(self.study, scope) if judged else ():
            notice(f'{giveaway_notice(found)} To leave it out, add --role "{found.name}=ignore".')
        return {
            "window_hours": grid.window_hours,
            "slot_hours": grid.slot_hours,
            "variables": names,
        }

    def set(self, section: str, **options: Any) -> None:
        """Override the settings with those options that were given."""
        given = {name: value for name, value in options.items() if value is not None}
        self.settings = self.settings.changed(section, **given)


Part = Callable[..., None]


def _cluster_options(_: Invocation, scheduler: Scheduler = None) -> None:
    if scheduler:
        use_scheduler(scheduler)


def command(*groups: Part) -> Callable[[Part], Part]:
    """Give a command the options of some groups.

    Groups and commands take the `Invocation` first. The groups are called in order, then the command.
    """

    def decorate(function: Part) -> Part:
        parts = {
            part: list(inspect.signature(part).parameters.values())[1:]
            for part in (*groups, _cluster_options, function)
        }

        def run_parts(options: dict[str, Any]) -> None:
            run = Invocation()
            for part, own in parts.items():
                part(run, **{option.name: options[option.name] for option in own})

        def with_options(**options: Any) -> None:
            try:
                _follow(Job(lambda: run_parts(options)))
            except ValidationError as error:
                raise InputError(explain(error)) from None

        every = [o.replace(kind=o.KEYWORD_ONLY) for own in parts.values() for o in own]
        vars(with_options)["__signature__"] = inspect.Signature(every)
        with_options.__annotations__ = {option.name: option.annotation for option in every}
        with_options.__doc__ = function.__doc__
        return with_options

    return decorate


def _follow(job: Job[None]) -> None:
    try:
        while not job.finishes_within(0.5):
            if sys.stderr.isatty() and job.control.stage and job.control.fraction < 1:
                line = f"{job.control.stage} {job.control.fraction:.0%}"
                print(line, end="\r", file=sys.stderr, flush=True)
                job.finishes_within(0.45)
                print(" " * len(line), end="\r", file=sys.stderr)
        job.result()
        sys.stdout.flush()  # here, where Typer takes a closed pipe quietly
    finally:
        job.control.cancel()
