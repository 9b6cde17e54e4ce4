"""Temporal patterns in intensive care data. `load` is the place to start."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from icu_patterns.errors import InputError

if TYPE_CHECKING:
    from icu_patterns.interface import Result, Study, load

__all__ = ["InputError", "Result", "Study", "load"]

for _library in ("mining", "evaluation"):
    _origin = (_spec := find_spec(_library)) and _spec.origin
    if _origin and Path(_origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
        raise ImportError(
            f"{_origin} shadows the package “{_library}” that comes with icu-patterns. Rename "
            "that file or its folder, or start Python in another folder."
        )


def __getattr__(name: str) -> Any:
    # Imported on use, so that starting the dashboard or printing the version waits for none of it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from icu_patterns import interface

    return getattr(interface, name)


def __dir__() -> list[str]:
    return __all__
