"""HTML with buttons, as one element. Streamlit's own take the browser a few milliseconds each."""

from collections.abc import Callable, Mapping

import streamlit as st

_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".clickable");
  root.onclick = (event) => {
    const clicked = event.target.closest("[data-action]");
    if (clicked) setTriggerValue("clicked", clicked.dataset.action);
  };
  if (root.drawn == data) return;
  const buttons = () => [...root.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  const left = root.querySelector(".rows")?.scrollLeft;
  root.innerHTML = root.drawn = data;
  root.querySelector(".rows")?.scrollTo({ left });
  buttons()[focused]?.focus({ preventScroll: true });
}
"""
_STYLE = """<style>
.clickable { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.5rem; }
.clickable [data-action] { cursor: pointer; }
.clickable button {
  font: inherit; color: inherit; background: none; border: 0; padding: 0; text-align: left;
}
.clickable button:hover { text-decoration: underline; }
.clickable .card-row, .clickable .buttons button:first-child {
  border: 1px solid var(--st-border-color); border-radius: 0.5rem;
}
.clickable .card-row { display: flex; gap: 1rem; align-items: center; padding: 0.9rem; }
.clickable .card-row > :first-child { flex: 1; min-width: 0; }
.clickable .buttons { display: grid; flex: 0 0 4.5rem; }
.clickable .buttons button { padding: 0.45rem 0; text-align: center; font-size: 0.9rem; }
</style>"""
_component = st.components.v2.component(
    "clickable", html='<div class="clickable"></div>', js=_SCRIPT, isolate_styles=False
)


def style_clickables() -> None:
    st.html(_STYLE)


def clickable(html: str, key: str, actions: Mapping[str, Callable[[], object]]) -> None:
    """Users' text in `html` must be escaped. A click calls the action named in `data-action`.

    Name an action after what it acts on, so that a late click cannot land on what took its place.
    """
    own = f"clickable-{hash(key)}"  # a component's key may not hold every character

    def clicked() -> None:
        if action := actions.get(str(st.session_state[own].get("clicked"))):
            action()

    _component(key=own, data=html, on_clicked_change=clicked)
