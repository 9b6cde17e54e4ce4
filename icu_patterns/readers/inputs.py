"""From what a user names, on the command line or in Python, to a cohort."""

from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import Cure, InputError

from .formats.sources import Source
from .loading import load
from .options import ReadOptions

# Data of more bytes than this may not fit in memory, so only what is needed is read.
LARGE = 2**28


def read_cohort(
    data: Any,
    outcomes: Any,
    options: ReadOptions,
    variables: Collection[str] | None = None,
    window_hours: float | None = None,
    frame: str = "data frame",
) -> Cohort:
    """`data` is "demo", a path, a data frame, a list of these, or a dict of frames by name.

    `frame` is what messages call a frame that has no name.
    """
    if isinstance(data, Mapping):
        named = list(data.items())
    else:
        parts = data if isinstance(data, list | tuple) else [data]
        named = [(f"{frame} {n}" if parts[1:] else frame, own) for n, own in enumerate(parts, 1)]
    if [own if isinstance(own, str) else None for _, own in named] == ["demo"]:
        if outcomes is not None:
            raise InputError("The demo has its own outcome.", Cure("Give none", "outcomes"))
        return demo_cohort()
    sources = [source_of(own, str(name)) for name, own in named]
    if sum(source.size() for source in sources) <= LARGE:
        variables = window_hours = None
    given = None if outcomes is None else source_of(outcomes, "outcomes")
    return load(sources, given, options, variables=variables or None, window_hours=window_hours)


def source_of(data: Any, name: str) -> Source:
    if isinstance(data, str | PathLike):
        return Source.from_path(Path(data).expanduser())
    if not hasattr(data, "to_csv"):
        raise InputError(f"Give a path or a pandas data frame, not {type(data).__name__}.")
    return Source.from_frame(data, name)
