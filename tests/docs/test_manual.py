"""The manual's links lead somewhere, its labels exist, and its examples run."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path

import pytest

from icu_patterns.features.study_file import write_study
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.execution import executor
from icu_patterns.study.work.open_study import OpenStudy
from tests.browser.driving import free_port
from tests.cli.running import run
from tests.features.saved.wards import drop

CHECKOUT = Path(__file__).parents[2]
DOCS = CHECKOUT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_OUTLINE = "# settings.py"  # starts architecture.md's sketch of a feature, which is no program


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def examples(language):
    return [
        pytest.param(code, id=page.stem)
        for page in MANUAL
        for own, code in _BLOCK.findall(page.read_text("utf-8"))
        if own == language and not code.startswith(_OUTLINE)
    ]


@pytest.fixture(scope="module")
def study_file():
    """The tutorial's study, without its saved findings."""
    study = OpenStudy()
    drop(study, Source.from_path(DOCS / "data/synthetic-unit.xlsx"))
    return write_study(study.state, with_data=True)


@pytest.fixture
def folder(tmp_path, monkeypatch, study_file):
    shutil.copytree(DOCS / "data", tmp_path, dirs_exist_ok=True)
    (tmp_path / "study.icustudy").write_bytes(study_file)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(executor, "_scheduler", None)  # --scheduler sets it for the process
    return tmp_path


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in (*MANUAL, *CHECKOUT.glob("*.md"))
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    assert set(MANUAL) - {file for file, _ in links(DOCS / "README.md")} == {DOCS / "README.md"}


def test_what_the_guides_print_in_bold_is_a_label_of_the_program():
    folders = ("icu_patterns", "mining", "pages")
    files = (file for own in folders for file in (CHECKOUT / own).rglob("*.py"))
    source = "".join(file.read_text("utf-8") for file in files)
    unknown = [
        f"{page.name}: {label}"
        for page in (DOCS / "tutorial.md", *DOCS.glob("guides/*.md"))
        for label in re.findall(r"\*\*(.+?)\*\*", " ".join(prose(page).split()))
        if f'"{label}' not in source
    ]
    assert unknown == []


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("sh"))
def test_a_shell_example_runs(code, folder):
    script = code.replace("\\\n", "").replace(":8786", f":{(port := free_port())}")
    with ExitStack() as servers:
        for line in script.splitlines():
            program, *arguments = takewhile(lambda word: word != ">", shlex.split(line))
            if program == "dask":
                arguments += ["--port", str(port)] * (arguments[0] == "scheduler")
                command = [sys.executable, "-m", "dask", *arguments]
                server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
                servers.enter_context(server)
                servers.callback(server.terminate)
                ready = re.compile("Scheduler at|Registered to")
                assert any(map(ready.search, server.stderr)), line
            else:
                status, out, err = run(*arguments)
                assert (program, status) == ("icu-patterns", 0), err
                assert out or (folder / arguments[arguments.index("-o") + 1]).stat().st_size


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_runs(code, folder):
    exec(code, {})


def test_the_example_of_a_settings_file_opens(folder):
    text = (DOCS / "reference/saved-files.md").read_text("utf-8")
    (folder / "settings.toml").write_text(dict(_BLOCK.findall(text))["toml"])
    status, _, err = run("mine", "synthetic-unit.xlsx", "--settings", "settings.toml")
    assert status == 0 and "Variables: urine and lactate" in err
