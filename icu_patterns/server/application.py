"""The web application around the pages, set up so that patient data stay on this machine."""

import asyncio
import gc
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit import net_util
from streamlit.web.server.server_util import get_display_address, get_url
from threadpoolctl import threadpool_limits

from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.frame import report_fault
from icu_patterns.dashboard.shell.plot import LIBRARY
from icu_patterns.errors import InputError
from icu_patterns.server.gate import base_path, gate
from icu_patterns.server.logs import log_places_only
from icu_patterns.server.memory import sweep, upload_allowance
from icu_patterns.server.warm_up import warm_up
from icu_patterns.study.cache import Unavailable


def options() -> dict[str, Any]:
    """The arguments of `st.App`. However the app is started, it comes through here."""
    address = st.get_option("server.address")
    try:
        deployment.guard(address, st.secrets if st.secrets.load_if_toml_exists() else {})
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    # Starlette would write any upload over 1 MB to a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit would ask outside hosts for this machine's addresses when a foreign page knocks.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    hosts = Middleware(TrustedHostMiddleware, deployment.host_names(address), www_redirect=False)
    middleware = [hosts, Middleware(gate), Middleware(upload_allowance)]
    return {
        "lifespan": _lifespan,
        "middleware": middleware,
        "routes": [Route(base_path() + LIBRARY, _plotly)],
        "on_script_error": report_fault,
    }


def _plotly(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=31536000, immutable"})


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    log_places_only()
    import_module("pandas")  # Plotly uses it if it is there, even half imported by another thread
    # The matrices are small, and BLAS's idle threads would spin on cores that other pages need.
    threadpool_limits(1, user_api="blas")
    gc.set_threshold(50_000)  # or a search of all objects for cycles halts every tenth click or so
    for work in (_warm_up, _announce):
        threading.Thread(target=work, daemon=True).start()
    sweeper = asyncio.create_task(sweep())
    yield
    sweeper.cancel()


def _warm_up() -> None:
    with suppress(Unavailable):  # a page that needs the cluster will say so
        warm_up()


def _announce() -> None:
    host = get_display_address(st.get_option("server.address") or "localhost")
    address = get_url(f"[{host}]" if ":" in host else host)
    if deployment.sign_in:
        address = str(deployment.sign_in.redirect_uri).removesuffix("/oauth2callback")
    print(f"The dashboard is at {address} (Ctrl-C stops it)", flush=True)
    # Streamlit opens a browser for a script, but not for an `st.App`.
    if not (st.get_option("server.headless") or deployment.is_shared):
        webbrowser.open(address)
