"""Whose tab a page is being drawn in. The server's gate settles that when the tab connects."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

TAB_HEADER = "x-icu-patterns-tab"


@dataclass(eq=False)
class Identity:
    owner: str  # of studies: a browser or a user
    lasting: bool = True  # False where somebody else may be next to use this browser
    # The rest is of a sign-in.
    email: str = ""
    is_allowed: bool = True
    ends: float = math.inf  # on the wall clock, which goes on while a machine sleeps
    id_token: str = field(default="", repr=False)

    @property
    def has_ended(self) -> bool:
        return time.time() >= self.ends

    @property
    def has_access(self) -> bool:
        return self.is_allowed and not self.has_ended


@dataclass(eq=False)
class Tab:
    identity: Identity | None  # None before signing in
    closed: float | None = None
    on_close: Callable[[], None] | None = None

    def close(self) -> None:
        self.closed, ending, self.on_close = time.monotonic(), self.on_close, None
        if ending:
            ending()

    @property
    def owner(self) -> str | None:
        return self.identity.owner if self.identity and self.identity.has_access else None


TABS: dict[str, Tab] = {}  # those that are connected


def this_tab() -> Tab:
    if not (tab := TABS.get(st.context.headers.get(TAB_HEADER, ""))):
        st.stop()  # it has just been closed
    return tab
