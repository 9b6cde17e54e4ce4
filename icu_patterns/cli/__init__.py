"""The `icu-patterns` command."""

import atexit
import gc
import os
import signal
import sys

import typer

from icu_patterns.cli.streams import standard_streams
from icu_patterns.errors import InputError
from icu_patterns.features.registry import COMMANDS
from icu_patterns.server.launch import launch


def main() -> None:
    # Nothing needs tidying after Ctrl-C, and Python's own handler would wait for the threads.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    atexit.register(gc.freeze)  # or Python spends its last moments searching for garbage
    # Our own threads fill the cores, and BLAS's idle ones would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with standard_streams():
            _app()()
    except InputError as error:
        from icu_patterns.cli.output import tell

        tell(*error.notices, f"Error: {error}")
        sys.exit(2)
    finally:
        signal.signal(signal.SIGINT, handler)


def _app() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(launch)
    # Importing every command would take longer than running most of them.
    asked = [name for name in COMMANDS if name in sys.argv[1:2]]
    if asked:  # a command makes many objects that last, and the search for cycles finds few
        gc.set_threshold(500_000)
    for name in asked or (COMMANDS if _names_a_command(sys.argv[1:]) else ()):
        from icu_patterns.cli.commands import for_typer

        app.command(name)(for_typer(name))
    return app


def _names_a_command(arguments: list[str]) -> bool:
    """Whether the commands are needed for help, or to suggest one."""
    return any(word in ("--help", *COMMANDS) for word in arguments) or any(
        not word.startswith("-") for word in arguments[:1]
    )
