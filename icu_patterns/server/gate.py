"""What every request and response passes through, whichever page or file it is for."""

import json
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.url_util import make_url_path
from streamlit.web.server.starlette import starlette_auth_routes as auth

from icu_patterns.dashboard.deployment import deployment, is_loopback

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
# The sign-in page needs these. On the stream, `require_sign_in` stands before every page.
_BEFORE_SIGN_IN = ("_stcore/health", "_stcore/host-config", "_stcore/stream")


def gate(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await app(scope, receive, send)
            return
        path = route(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if path.startswith("media/"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        refusal = _refusal(HTTPConnection(scope), path)
        answer = PlainTextResponse(refusal, 403) if refusal else app
        await answer(scope, receive, send_with_headers)

    return guarded


def route(scope: Scope) -> str:
    """The path below the dashboard's own address."""
    base = make_url_path(st.get_option("server.baseUrlPath"), "").rstrip("/")
    return scope["path"].removeprefix(scope.get("root_path", "")).removeprefix(base).lstrip("/")


def _refusal(connection: HTTPConnection, path: str) -> str:
    if not deployment.is_shared:
        # Another server, or a proxy that asks for no sign-in, may have been put around the app.
        is_local = connection.client and is_loopback(connection.client.host)
        return "" if is_local else "This dashboard has no sign-in, so it serves its own machine."
    is_private = path.partition("/")[0] in _PRIVATE and path not in _BEFORE_SIGN_IN
    if is_private and deployment.sign_in and not deployment.sign_in.admits(_claims(connection)):
        return "Sign in first."
    return ""


def _claims(connection: HTTPConnection) -> dict[str, Any]:
    """What `st.user` would hold. Streamlit checks the cookie's signature."""
    request = Request({**connection.scope, "type": "http"})
    return json.loads(auth._get_cookie_value_from_request(request, auth.USER_COOKIE_NAME) or "{}")
