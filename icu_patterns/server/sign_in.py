"""The page that stands before all others where sign-in is set up."""

import streamlit as st

from icu_patterns.dashboard.deployment import deployment, is_signed_in
from icu_patterns.display.text import markdown


def require_sign_in() -> None:
    """Go on only for an allowed user, or where there is no sign-in."""
    if not deployment.sign_in:
        return
    claims = st.user.to_dict()
    email = markdown(str(claims.get("email", "This account")))
    if deployment.sign_in.admits(claims):
        st.sidebar.button(
            "Sign out", on_click=st.logout, help=email, icon=":material/logout:", type="tertiary"
        )
        return
    st.set_page_config(page_title="ICU patterns")
    st.space("large")
    if is_signed_in(claims):
        st.subheader("You do not have access", anchor=False)
        st.write(
            f"{email} is not on this server's list, or the sign-in service has not verified the "
            "address. Ask whoever runs the server, or use another account."
        )
        st.button("Sign out", on_click=st.logout)
    else:
        st.subheader("Sign in to ICU patterns", anchor=False)
        st.write("This server is shared. No other user sees the data that you load.")
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()
