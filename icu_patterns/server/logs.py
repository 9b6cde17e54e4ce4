"""Keeps errors' messages out of the logs, since they may quote patient data."""

import logging
import traceback
import warnings
from typing import Any


def log_places_only() -> None:
    """From now on, every library's log gives an error's type and place, and a warning's."""
    logging.setLogRecordFactory(_record)
    warnings.formatwarning = _warning  # type: ignore[assignment]


def _record(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    if isinstance(record.args, tuple):
        record.args = tuple(map(_unquoted, record.args))
    record.msg = _unquoted(record.msg)
    if record.exc_info and (error := record.exc_info[1]):
        record.exc_info, record.exc_text = None, _places(error)
    return record


def _places(error: BaseException) -> str:
    own = f"{_unquoted(error)} at:\n" + "".join(traceback.format_tb(error.__traceback__))
    return own + (f"from {_places(error.__cause__)}" if error.__cause__ else "")


def _unquoted(value: Any) -> Any:
    return type(value).__name__ if isinstance(value, BaseException) else value


def _warning(_: Any, category: type[Warning], file: str, line: int, *__: Any) -> str:
    return f"{category.__name__} at {file}:{line}\n"
