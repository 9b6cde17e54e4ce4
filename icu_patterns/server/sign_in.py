"""Signing in with OpenID Connect. The cookie is only a key to a record here, which can be ended."""

import logging
import re
import secrets
import time
from typing import Any
from urllib.parse import urlencode

from authlib.integrations.starlette_client import OAuth
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from icu_patterns.dashboard.shell.deployment import (
    SIGN_IN_COOKIE,
    SIGN_IN_HOURS,
    SignIn,
    deployment,
)
from icu_patterns.dashboard.shell.tabs import Identity

_PAGE = re.compile(r"[a-z_]*")
_LOG = logging.getLogger("icu_patterns")


def sign_in_app(settings: SignIn, base: str) -> Starlette:
    """`base` is the dashboard's own path, ending in a slash."""
    options = {"scope": "openid email profile", "code_challenge_method": "S256", "timeout": 10}
    client = OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=settings.client_secret,
        server_metadata_url=str(settings.server_metadata_url),
        client_kwargs=options,
    )
    callback, is_https = str(settings.redirect_uri), settings.redirect_uri.scheme == "https"

    def back(request: Request, problem: str = "") -> RedirectResponse:
        """To the page and the study that the user came from."""
        page, study = request.session.pop("from", ("", ""))
        query = {name: own for name, own in (("study", study), ("problem", problem)) if own}
        return RedirectResponse(f"{base}{page}?{urlencode(query)}".rstrip("?"), 302)

    async def begin(request: Request) -> Response:
        page, study = (request.query_params.get(name, "")[:40] for name in ("page", "study"))
        request.session["from"] = page if _PAGE.fullmatch(page) else "", study
        try:
            prompts = (await client.load_server_metadata()).get("prompt_values_supported")
            # On a shared computer, the provider may still know the last person.
            prompt = "select_account" if "select_account" in (prompts or ()) else "login"
            return await client.authorize_redirect(request, callback, prompt=prompt)
        except Exception:
            _LOG.exception("The sign-in provider does not answer")
            return back(request, "unreachable")

    async def finish(request: Request) -> Response:
        if not {"code", "error"} & request.query_params.keys():
            return back(request)  # providers come back here after signing out too
        try:
            issuer = (await client.load_server_metadata())["issuer"]
            checks = {"iss": {"essential": True, "validate": lambda c, iss: iss == _for(issuer, c)}}
            token = await client.authorize_access_token(request, claims_options=checks)
            claims = token["userinfo"]
            if "email" not in claims and client.server_metadata.get("userinfo_endpoint"):
                more = await client.userinfo(token=token)
                claims = more | claims if more["sub"] == claims["sub"] else claims
        except Exception:
            _LOG.exception("The sign-in provider did not confirm a sign-in")
            return back(request, "refused")
        identity = Identity(
            f"user {claims['iss']} {claims['sub']}",
            email=str(claims.get("email", "")),
            is_allowed=settings.admits(claims),
            ends=time.time() + SIGN_IN_HOURS * 3600,
            id_token=token["id_token"],
        )
        key, response = secrets.token_urlsafe(), back(request)
        lasting = {k: own for k, own in deployment.sign_ins.items() if not own.has_ended}
        deployment.sign_ins = lasting | {key: identity}
        response.set_cookie(
            SIGN_IN_COOKIE, key, SIGN_IN_HOURS * 3600, path=base, secure=is_https, httponly=True
        )
        return response

    async def leave(request: Request) -> Response:
        response: Response = back(request)
        if identity := deployment.sign_ins.get(request.cookies.get(SIGN_IN_COOKIE, "")):
            deployment.sign_out(identity)
            try:
                if (await client.load_server_metadata()).get("end_session_endpoint"):
                    url = await client.create_logout_url(callback, identity.id_token)
                    response = RedirectResponse(url["url"], 302)
            except Exception:
                _LOG.exception("The sign-in provider does not answer")
        response.delete_cookie(SIGN_IN_COOKIE, path=base)
        return response

    paths = {"auth/login": begin, "oauth2callback": finish, "auth/logout": leave}
    flow = Middleware(
        SessionMiddleware,
        settings.cookie_secret,
        "icu_patterns_flow",
        1800,
        base,
        https_only=is_https,
    )
    return Starlette(
        routes=[Route(base + path, own) for path, own in paths.items()], middleware=[flow]
    )


def _for(issuer: str, claims: Any) -> str:
    """Microsoft Entra's address for several organisations has a gap for the user's own."""
    return issuer.replace("{tenantid}", str(claims.get("tid")))
