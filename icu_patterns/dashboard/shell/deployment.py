"""Whom this server admits, what it may read, and the studies that it holds."""

import ipaddress
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, HttpUrl, StringConstraints, ValidationError

from icu_patterns.dashboard.shell.tabs import Identity
from icu_patterns.errors import InputError
from icu_patterns.study.work.store import StudyStore

SIGN_IN_HOURS = 12
SIGN_IN_COOKIE = "icu_patterns_sign_in"
# The second is Microsoft Entra's name for the first.
_VERIFIED_CLAIMS = ("email_verified", "xms_edov")
_NAME = r"[A-Za-z0-9.-]+"
_Email = Annotated[str, StringConstraints(to_lower=True, pattern=rf"^[^@\s*]+@{_NAME}$")]
_Domain = Annotated[str, StringConstraints(to_lower=True, pattern=rf"^{_NAME}$")]
_EXPECTED = {
    "redirect_uri": "this server's address as browsers reach it, ending in /oauth2callback",
    "server_metadata_url": "the provider's address ending in /.well-known/openid-configuration",
    "client_id": "the id that the provider gave this server",
    "client_secret": "the secret that the provider gave this server",
    "cookie_secret": "a random text of 32 characters or more",
    "allowed_users": 'a list such as ["name@hospital.example"]',
    "allowed_domains": 'a list such as ["hospital.example"]',
}


class SignIn(BaseModel, frozen=True):
    """The [auth] section of Streamlit's secrets, with our lists of who is allowed."""

    redirect_uri: HttpUrl
    server_metadata_url: HttpUrl
    client_id: str
    client_secret: str = Field(repr=False)
    cookie_secret: str = Field(repr=False, min_length=32)
    allowed_users: frozenset[_Email] = frozenset()
    allowed_domains: frozenset[_Domain] = frozenset()

    def admits(self, claims: Mapping[str, Any]) -> bool:
        email = str(claims.get("email", ""))
        person, _, domain = email.lower().partition("@")
        listed = email.lower() in self.allowed_users or domain in self.allowed_domains
        verified = any(str(claims.get(own)).lower() in ("true", "1") for own in _VERIFIED_CLAIMS)
        # Some letters of other alphabets are ours in lower case.
        return verified and listed and bool(person) and email.isascii()


@dataclass
class Deployment:
    sign_in: SignIn | None = None
    proxy_name: str | None = None  # the host name of an authenticating proxy in front
    user_header: str | None = None  # in which that proxy names the user
    data_folder: Path | None = None
    studies: StudyStore = field(default_factory=StudyStore)
    sign_ins: dict[str, Identity] = field(default_factory=dict, repr=False)  # by cookie

    def sign_out(self, identity: Identity) -> None:
        """In every tab and browser of that user."""
        for own in self.sign_ins.values():
            if own.owner == identity.owner:
                own.ends = min(own.ends, time.time())

    @property
    def is_shared(self) -> bool:
        return bool(self.sign_in or self.proxy_name)

    def guard(self, address: str | None, secrets: Mapping[str, Any]) -> None:
        """Take up the sign-in settings, and refuse an address that anybody could use."""
        self.sign_in = _sign_in(secrets["auth"]) if "auth" in secrets else None
        if self.proxy_name is not None and not re.fullmatch(_NAME, self.proxy_name):
            raise InputError(
                "--behind-authenticating-proxy needs the host name that browsers use, such as "
                "icu.hospital.example, without https:// or a port."
            )
        if self.user_header is not None and not (
            self.proxy_name and re.fullmatch(_NAME, self.user_header)
        ):
            raise InputError(
                "--user-header needs --behind-authenticating-proxy, and the name of a header, such "
                "as X-Forwarded-User."
            )
        if not (self.is_shared or is_loopback(address)):
            raise InputError(
                f"On {address or 'every address'}, other machines could open the dashboard without "
                "signing in. Set up sign-in (icu-patterns --sign-in FILE), or state that a proxy "
                "does it (--behind-authenticating-proxy NAME). See docs/deployment.md."
            )

    def host_names(self, address: str | None) -> list[str]:
        """What a browser may call this server. Any other name is another site's."""
        public = self.sign_in.redirect_uri.host if self.sign_in else None
        own = address if is_loopback(address) else None
        names = "localhost", "127.0.0.1", "[::1]", own, public, self.proxy_name
        return [name.lower() for name in names if name]


deployment = Deployment()


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def _sign_in(section: Any) -> SignIn:
    try:
        sign_in = SignIn.model_validate(section)
    except ValidationError as error:
        # Pydantic's own message would quote the secrets.
        raise _mistake(str((*error.errors()[0]["loc"], "redirect_uri")[0])) from None
    if not str(sign_in.redirect_uri).endswith("/oauth2callback"):
        raise _mistake("redirect_uri")
    if not (sign_in.allowed_users or sign_in.allowed_domains):
        raise InputError(
            "The sign-in settings do not say who is allowed. Add allowed_users or allowed_domains "
            "under [auth]."
        )
    return sign_in


def _mistake(key: str) -> InputError:
    return InputError(f"In the sign-in settings, {key} under [auth] must be {_EXPECTED[key]}.")
