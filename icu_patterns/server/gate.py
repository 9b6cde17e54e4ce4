"""What every request and response passes through, whichever page or file it is for."""

import re
import secrets

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.url_util import make_url_path

from icu_patterns.dashboard.shell.deployment import SIGN_IN_COOKIE, deployment, is_loopback
from icu_patterns.dashboard.shell.tabs import TAB_HEADER, TABS, Identity, Tab

# Streamlit, Plotly and the report need inline code. What matters is that no other host is named.
_POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; object-src 'none'; "
    "base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Uploads, downloads and the server's statistics. Other paths give only the empty page frame.
_PRIVATE = ("_stcore", "media", "component", "app")
# The sign-in page needs these. On the stream, it stands before every other page.
_BEFORE_SIGN_IN = ("_stcore/health", "_stcore/host-config", "_stcore/stream")
_SIGN_IN_PATHS = ("auth", "oauth2callback")
_BROWSER_COOKIE, _BROWSER_DAYS = "icu_patterns_browser", 365


def gate(app: ASGIApp) -> ASGIApp:
    signing_in = app
    if deployment.sign_in:
        from icu_patterns.server.sign_in import sign_in_app

        signing_in = sign_in_app(deployment.sign_in, base_path())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await app(scope, receive, send)
            return
        connection, path = HTTPConnection(scope), route(scope)
        identity, folder = _identity(connection), path.partition("/")[0]
        if refusal := _refusal(connection, path, identity):
            await PlainTextResponse(refusal, 403, _HEADERS)(scope, receive, send)
        elif scope["type"] == "websocket":
            await _serve_tab(app, Tab(identity), scope, receive, send)
        else:
            send = _with_headers(connection, path, send)
            if folder == "media":
                send = _only_to_its_owner(identity, scope, receive, send)
            await (signing_in if folder in _SIGN_IN_PATHS else app)(scope, receive, send)

    return guarded


def base_path() -> str:
    return make_url_path(st.get_option("server.baseUrlPath"), "").rstrip("/") + "/"


def route(scope: Scope) -> str:
    """The path below the dashboard's own address."""
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    return path.removeprefix(base_path().rstrip("/")).lstrip("/")


def _identity(connection: HTTPConnection) -> Identity | None:
    if deployment.sign_in:
        return deployment.sign_ins.get(connection.cookies.get(SIGN_IN_COOKIE, ""))
    if deployment.user_header and any(user := connection.headers.getlist(deployment.user_header)):
        return Identity(f"user {user}")
    if browser := _browser(connection):
        return Identity(f"browser {browser}", lasting=not deployment.is_shared)
    return Identity(f"tab {secrets.token_hex()}", lasting=False)


def _browser(connection: HTTPConnection) -> str:
    cookie = connection.cookies.get(_BROWSER_COOKIE, "")
    return cookie if re.fullmatch("[0-9a-f]{64}", cookie) else ""


def _refusal(connection: HTTPConnection, path: str, identity: Identity | None) -> str:
    if not deployment.is_shared:
        # Another server, or a proxy that asks for no sign-in, may have been put around the app.
        is_local = connection.client and is_loopback(connection.client.host)
        return "" if is_local else "This dashboard has no sign-in, so it serves its own machine."
    is_private = path.partition("/")[0] in _PRIVATE and path not in _BEFORE_SIGN_IN
    return "Sign in first." if is_private and not (identity and identity.has_access) else ""


async def _serve_tab(app: ASGIApp, tab: Tab, scope: Scope, receive: Receive, send: Send) -> None:
    """A header of our own, which replaces any that the browser sent, tells pages their tab."""
    MutableHeaders(scope=scope)[TAB_HEADER] = key = secrets.token_hex()
    TABS[key] = tab
    try:
        await app(scope, receive, send)
    finally:
        TABS.pop(key).close()


def _with_headers(connection: HTTPConnection, path: str, send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if path.startswith("media/"):
                headers["Cache-Control"] = "no-store"
            # Every page asks for this before it connects, also when it comes from a cache.
            if path == "_stcore/health" or "text/html" in headers.get("Content-Type", ""):
                headers.append("Set-Cookie", _browser_cookie(connection))
        await send(message)

    return sending


def _browser_cookie(connection: HTTPConnection) -> str:
    value = _browser(connection) or secrets.token_hex(32)
    secure = "; Secure" * (connection.url.scheme == "https")
    lasts = f"Max-Age={_BROWSER_DAYS * 86400}; Path={base_path()}"
    return f"{_BROWSER_COOKIE}={value}; {lasts}; HttpOnly; SameSite=Lax{secure}"


def _only_to_its_owner(
    identity: Identity | None, scope: Scope, receive: Receive, send: Send
) -> Send:
    """Streamlit gives a file to anyone who has its address. Ours name their study in their type."""
    is_refused = False

    async def sending(message: Message) -> None:
        nonlocal is_refused
        if message["type"] == "http.response.start":
            mark = (
                Headers(scope=message)
                .get("Content-Type", "")
                .partition("; id=")[2]
                .partition(";")[0]
            )
            studies = deployment.studies.of(identity.owner) if identity else []
            if is_refused := all(kept.study.secret != mark for kept in studies):
                refusal = PlainTextResponse("This download is not yours, or has ended.", 403)
                await refusal(scope, receive, send)
        if not is_refused:
            await send(message)

    return sending
