"""The page that stands before all others where sign-in is set up."""

from urllib.parse import urlencode

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.browser import go_to
from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.shell.tabs import Identity, this_tab
from icu_patterns.display.text import markdown
from icu_patterns.study.work.store import KEPT_HOURS

_PROBLEMS = {
    "unreachable": "The sign-in service does not answer. Try again in a minute, or tell whoever "
    "runs this server.",
    "refused": "The sign-in was cancelled, refused or took too long. Try again, or tell whoever "
    "runs this server.",
}


def sign_out_button() -> None:
    if deployment.sign_in and (identity := this_tab().identity):
        st.button(
            "Sign out", on_click=_sign_out, args=(identity,), help=markdown(identity.email),
            icon=":material/logout:", type="tertiary",
        )  # fmt: skip


def _sign_out(identity: Identity) -> None:
    deployment.sign_out(identity)
    st.session_state["leaving"] = True


def sign_in_page(page: str) -> None:
    """`page` is the one to come back to."""
    identity = this_tab().identity
    st.space("large")
    if st.session_state.pop("leaving", False):
        go_to("auth/logout")
    elif identity and not identity.has_ended:
        st.subheader("You do not have access", anchor=False)
        st.write(
            f"{markdown(identity.email) or 'This account'} is not on this server's list, or the "
            "sign-in service has not verified the address. Ask whoever runs the server, or use "
            "another account."
        )
        sign_out_button()
    else:
        st.subheader("Sign in to ICU patterns", anchor=False)
        if problem := _PROBLEMS.get(st.query_params.get("problem", "")):
            st.warning(problem, icon=":material/block:")
        st.write(
            f"You are signed out. Your studies are kept for {KEPT_HOURS} hours after their last "
            "use."
            if identity
            else "This server is shared. No other user sees the data that you load."
        )
        if st.button("Sign in", type="primary"):
            go_to(f"auth/login?{urlencode({'page': page, 'study': state.wanted() or ''})}")
