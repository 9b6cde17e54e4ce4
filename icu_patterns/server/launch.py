"""Starting the dashboard."""

import errno
import socket
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from icu_patterns.errors import InputError

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Send grids, resamples and shuffles to this Dask scheduler."),
]
_SECRETS = Path(".streamlit/secrets.toml")


def launch(
    context: typer.Context,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: 8501, or the next that is free.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    data_dir: Annotated[
        Path | None,
        Option(
            exists=True, file_okay=False, resolve_path=True, help="Let the Data page open these."
        ),
    ] = None,
    scheduler: Scheduler = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Beyond loopback, this needs one of the next two.")
    ] = "127.0.0.1",
    sign_in: Annotated[
        Path | None, Option(metavar="FILE", help=f"OIDC settings. Default: {_SECRETS}, if any.")
    ] = None,
    behind_authenticating_proxy: Annotated[
        str | None,
        Option(metavar="NAME", help="State that a proxy with this host name signs everybody in."),
    ] = None,
    user_header: Annotated[
        str | None, Option(metavar="NAME", help="The header in which that proxy names the user.")
    ] = None,
    memory: Annotated[
        float | None,
        Option(metavar="GB", min=0.01, help="What all open studies may hold. Default: 4."),
    ] = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Temporal patterns in intensive care data. Without a command, opens the dashboard."""
    if version:
        from importlib import metadata

        print(f"icu-patterns {metadata.version('icu-patterns')}")
        raise typer.Exit
    if scheduler:
        from icu_patterns.study.execution.executor import use_scheduler

        use_scheduler(scheduler)
    if context.invoked_subcommand:
        return
    from icu_patterns.dashboard.shell.deployment import deployment

    deployment.proxy_name, deployment.data_folder = behind_authenticating_proxy, data_dir
    deployment.user_header = user_header
    deployment.studies.gigabytes = memory or deployment.studies.gigabytes
    deployment.guard(host, _secrets(sign_in))
    _check_free(host, port or 0)
    flags = [f"--server.address={host}", f"--secrets.files={(sign_in or _SECRETS).absolute()}"]
    flags += ["--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] if port else []
    flags += ["--server.headless=true"] if no_browser else []
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(_app_script()), *flags], prog_name="streamlit")


def _secrets(given: Path | None) -> dict[str, Any]:
    if not (given or _SECRETS.exists()):
        return {}
    path = given or _SECRETS
    try:
        secrets = tomllib.loads(path.read_text("utf-8"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    if given and (path.suffix != ".toml" or "auth" not in secrets):
        raise InputError(f"{path} must be a .toml file with an [auth] section.")
    return secrets


def _check_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(
                f"Port {port} is in use or reserved. If the dashboard is running already, open it "
                "or stop it; otherwise choose another with --port."
            ) from None
        raise InputError(f"{host} is not an address of this machine. Check --host.") from None


def _app_script() -> Path:
    """A wheel holds app.py inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parents[1]
    return package / "app.py" if (package / "app.py").exists() else package.parent / "app.py"
