"""An app that is slow at each stage between an action and its result. `streamlit run` starts it."""

import time

import streamlit as st

memory = st.session_state


def work():
    time.sleep(0.3)


def first():
    memory.runs = memory.get("runs", 0) + 1
    st.subheader(f"Run {memory.runs}")
    if st.button("Rerun thrice"):
        memory.reruns = 0
    if memory.get("reruns", 3) < 3:
        memory.reruns += 1
        work()
        st.rerun()
    if st.button("Switch"):
        work()
        st.switch_page(SECOND)
    if st.button("Never end"):
        while True:
            st.empty()  # where Streamlit can stop it
            work()
    with st.popover("Popover"):
        st.text("Inside")
    level = st.slider("Level", 0, 9, 5)
    files = st.file_uploader("Files", accept_multiple_files=True)
    rows = st.data_editor({"name": ["a"]}, num_rows="dynamic")["name"]
    if st.toggle("Tick"):
        ticking()
    work()
    st.text(f"level {level}, files {len(files)}, rows {len(rows)}, reruns {memory.get('reruns')}")


@st.fragment(run_every=0.4)
def ticking():
    memory.ticks = memory.get("ticks", 0) + 1
    st.caption(f"Tick {memory.ticks}")
    if st.button("Leave the fragment"):
        work()
        st.switch_page(SECOND)


def second():
    work()
    st.text("Second page")


if __name__ == "__main__":
    SECOND = st.Page(second)
    st.navigation([st.Page(first), SECOND], position="hidden").run()
