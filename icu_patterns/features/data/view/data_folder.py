"""Opening files that lie on the server, under the folder given with --data-dir and nowhere else."""

import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import streamlit as st

from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.dashboard.widgets import on_screen
from icu_patterns.errors import InputError
from icu_patterns.readers.formats.files import File
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.work.state import FileSet

MAX_LISTED = 1000
MAX_IN_A_FOLDER = 100  # a folder with more, such as a file per patient, is listed as a whole


@dataclass(frozen=True, kw_only=True)
class _Confined(Source):
    """A source is read again after each correction, and its links may have changed by then."""

    root: Path

    def contents(self) -> list[File]:
        assert self.path
        for path in (self.path, *self.path.rglob("*")):
            if not _is_inside(self.root, path):
                raise InputError(
                    f"{path.relative_to(self.root).as_posix()} is a link that leads out of the "
                    "data folder. Remove it, or open the other files one by one."
                )
        return super().contents()


def source_in(root: Path, name: str) -> Source:
    """The file or folder at a path below `root`, which is itself resolved."""
    path = Path(os.path.normpath(root / name))
    # One message for both, so that it does not tell what exists elsewhere.
    if not (_is_inside(root, path) and (os.path.isfile(path) or os.path.isdir(path))):  # noqa: PTH112, PTH113
        raise InputError(f"{name} is not in the data folder. Choose from the list.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{name} cannot be opened. Ask whoever runs the server.")
    return _Confined(path.name, path, root=root)


def listing(root: Path) -> list[str]:
    """What can be chosen, the upper levels first if there is too much. Folders end in a slash."""
    names: list[str] = []
    folders = [root]
    for folder in folders:
        if len(names) >= MAX_LISTED:
            break
        if not os.access(folder, os.R_OK | os.X_OK):
            continue
        entries = list(islice(folder.iterdir(), MAX_LISTED))
        if len(entries) > MAX_IN_A_FOLDER and folder != root:
            continue
        for path in entries:
            if not path.name.startswith(".") and _is_inside(root, path) and path.exists():
                names.append(path.relative_to(root).as_posix() + "/" * path.is_dir())
                folders += [path] if path.is_dir() and not path.is_symlink() else []
    return ["./", *sorted(names[:MAX_LISTED], key=str.lower)]


def _is_inside(root: Path, path: Path) -> bool:
    try:
        return path.is_relative_to(root) and Path(os.path.realpath(path)).is_relative_to(root)
    except ValueError:  # a name that no file can have
        return False


def chosen_files() -> FileSet | None:
    """Draw the picker, if there is a data folder. None except just after Open is pressed."""
    if not (root := deployment.data_folder):
        return None
    with st.form("data folder"):
        names = st.multiselect(
            "Open files and folders on the server",
            listing(root),
            format_func=lambda name: "The whole data folder" if name == "./" else name,
            placeholder="Choose, or type a path inside the data folder",
            accept_new_options=True,
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = st.text_input(
                "Only these variables",
                key="data folder.variables",
                placeholder="All, or for example: pH, lactate, urine",
                help="Other readings are counted but not kept, so a database may be larger than "
                "the server's memory.",
            )
            hours = st.number_input(
                "Only the first hours of each stay",
                min_value=1, value=None, placeholder="All", key="data folder.hours", width=240,
            )  # fmt: skip
            pressed = st.form_submit_button("Open", icon=":material/folder_open:")
    if not (pressed and names):
        return None
    variables = tuple(filter(None, map(str.strip, typed.split(",")))) or None
    try:
        sources = tuple(source_in(root, name) for name in names)
        return FileSet(sources, variables=variables, window_hours=hours)
    except InputError as error:
        st.warning(on_screen(error.notice), icon=":material/block:")
        return None
