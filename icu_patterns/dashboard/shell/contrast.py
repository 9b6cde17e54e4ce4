"""The two text colours that Streamlit's theme cannot bring to a contrast of 4.5:1."""

import streamlit as st

# Streamlit writes in white on the primary colour, and in that colour on the page. On a dark page,
# no colour suits both.
_STYLE = """<style>
[data-tag], [data-tag] *,
[data-testid^="stBaseButton-primary"]:enabled, [data-testid^="stBaseButton-primary"]:enabled * {
  color: light-dark(#ffffff, #080a0e) !important;
}
[data-testid="stPaginationEllipsis"] { color: inherit !important; }
</style>"""


def raise_contrast() -> None:
    st.html(_STYLE)
