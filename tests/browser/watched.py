"""The dashboard, noting what it does that a browser cannot see, with controls to provoke it.

`python -m tests.browser.watched OPTIONS` is `icu-patterns OPTIONS`.
"""

import gc
import os
import sys
import warnings
import weakref
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.browser.driving import dashboard

_ROOT = Path(__file__).parents[2]


@dataclass
class Watched:
    address: str
    folder: Path  # its working and temporary folder
    log: Path

    def noted(self, kind):
        lines = self.log.read_text().splitlines()
        return [line.removeprefix(f"[{kind}] ") for line in lines if line.startswith(f"[{kind}] ")]


@contextmanager
def watched(folder, *arguments, port=None, **environment):
    (folder / "own").mkdir()
    environment = os.environ | environment | {"PYTHONPATH": _ROOT, "TMPDIR": folder / "own"}
    command = sys.executable, "-m", __name__, "--no-browser", "--port"
    with (folder / "log").open("w") as log:
        options = {"cwd": folder / "own", "env": environment, "stdout": log, "stderr": log}
        with dashboard(*arguments, command=command, port=port, **options) as address:
            yield Watched(address, folder / "own", folder / "log")


def write_cohort(path, patients, seed=0, days=4):
    """A generated table whose ids and one variable are named after the file."""
    random, name = np.random.default_rng(seed), path.stem
    rows = [
        f"{name}-{patient},{day * 24 + 6},{random.normal(7.38, 0.08):.2f},"
        f"{random.lognormal(0.5, 0.6):.1f},{random.normal(50, 9):.1f},{int(patient % 4 == 0)}\n"
        for patient in range(patients)
        for day in range(days)
    ]
    path.write_text(f"patient,hours,pH,lactate,marker {name},died\n" + "".join(rows))
    return path


def _note(kind, text):
    os.write(2, f"[{kind}] {text}\n".encode())


def _audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        _note("outside", host)
        raise PermissionError("the tests allow only loopback")


def _search_until_cancelled():
    from mining.crisp.search import Rules, mine
    from tests.making import database_of

    database = database_of(np.random.default_rng(0).random((8, 4000, 12)) < 0.3)
    _note("search", "began")
    try:
        while True:
            mine(database, 0.1, Rules(kind="order"))
    finally:
        _note("search", "ended")


def _provocations():
    import streamlit as st

    from icu_patterns.dashboard import state
    from icu_patterns.dashboard.downloads import download
    from icu_patterns.dashboard.waiting import in_background

    patient = state.study().cohort.ids[0]
    download("Download an id", "id.txt", lambda: patient)
    st.download_button("Fail in a download", lambda: int(f"id {patient}"), on_click="ignore")
    st.button("Fail in a callback", on_click=lambda: int(f"id {patient}"))
    if st.button("Fail on the page"):
        warnings.warn(patient, stacklevel=1)
        st.dataframe({"Arrow cannot convert this": [1, patient]})
        int(f"id {patient}")
    if st.toggle("Search until cancelled"):
        in_background("endless", None, _search_until_cancelled)
    if other := st.query_params.get("other"):
        st.markdown(f"![picture]({other}/in-markdown.png)")
        st.iframe(f'<script>fetch("{other}/in-frame").catch(() => document.write("no"))</script>')


def _serve():
    from icu_patterns.cli import main
    from icu_patterns.dashboard.shell import frame
    from icu_patterns.study.work import files

    sidebar, read = frame.sidebar, files.read

    def read_and_watch(given):
        if (found := read(given)).cohort:
            weakref.finalize(found.cohort, _note, "freed", found.cohort.name)
        return found

    frame.sidebar = lambda *parts: (_provocations(), sidebar(*parts))
    files.read = read_and_watch
    gc.disable()  # so that nothing is freed by luck
    _note("process", os.getpid())
    main()


if __name__ == "__main__":
    sys.addaudithook(_audit)
    _serve()
