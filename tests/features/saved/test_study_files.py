import io
import json
import zipfile
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import icu_patterns
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Cohort, Outcome, Series, Trait, Variable
from icu_patterns.errors import InputError
from icu_patterns.features import study_file
from icu_patterns.features.changes import open_file
from icu_patterns.features.study_file import read_saved, write_study
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.inputs import read_cohort
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.work.files import equal
from icu_patterns.study.work.state import Loaded, StudyState
from tests.cli.running import run, run_json
from tests.features.saved import wards
from tests.shared_data import shared

# Users hold files like these, whose data are synthetic. Never edit them or their figures.
FORMAT_1, NEWEST = (Path(__file__).with_name(f"format-{own}.icustudy") for own in (1, 2))
FIGURES = json.loads(FORMAT_1.with_suffix(".json").read_text("utf-8"))


def members(content=None):
    with zipfile.ZipFile(io.BytesIO(content or NEWEST.read_bytes())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return content.getvalue()


def reopened(state, with_data=True):
    return read_saved(Source.from_bytes("a.icustudy", write_study(state, with_data=with_data)))


@pytest.mark.parametrize("file", [FORMAT_1, NEWEST])
def test_every_format_opens_whole_in_python_and_on_the_command_line(file):
    study, figures = icu_patterns.load(file), json.loads(file.with_suffix(".json").read_bytes())
    assert (found := study.saved().to_dict()) == run_json("saved", file)
    assert all(own.pop("finding") for own in found["findings"])  # whose words may change
    assert found["findings"] == figures["findings"]
    assert len(study.mine().to_frame()) == figures["maximal"]
    assert study.predict(max_states=1).to_dict()["tested_on"] == figures["tested_on"]


def test_the_newest_file_has_every_field_of_a_cohort():
    """If this fails, a new field needs a new format, and a new example beside the old ones."""
    stored = json.loads(members()["cohort/cohort.json"])
    series, trait = (stored[own]["entries"][0][1] for own in ("series", "traits"))
    parts = stored, series, series["variable"], stored["outcomes"][0], trait
    for model, own in zip((Cohort, Series, Variable, Outcome, Trait), parts, strict=True):
        assert list(own) == [field.name for field in fields(model)]


def test_findings_are_measured_in_other_data_or_say_why_not(tmp_path):
    (path := tmp_path / "south.csv").write_bytes(wards.SOUTH.data)
    (without := tmp_path / "a.icustudy").write_bytes(
        write_study(
            StudyState(findings=read_saved(Source.from_path(FORMAT_1)).findings), with_data=False
        )
    )
    found = icu_patterns.load(path, settings=without).saved().to_frame()
    assert found.note.tolist() == [own["note"] for own in FIGURES["findings"]]
    assert found.patients.notna().any() and "These data lack" in " ".join(found.problem.dropna())
    status, _, message = run("mine", without)
    assert status == 2 and "saved without its patient data" in message


def test_a_note_is_no_formula_in_csv():
    assert "'=SUM(A1)" in run("saved", FORMAT_1, "--format", "csv")[1]


@pytest.mark.parametrize("data", ["demo", "mimic4_demo", "sequences/six-8h-sd.timed.spmf"])
def test_a_cohort_comes_back_exactly(data):
    cohort = read_cohort(data if data == "demo" else shared(data), None, ReadOptions())
    loaded = Loaded(StudyData(cohort))
    saved = reopened(StudyState(loaded, second=loaded))
    assert equal(saved.cohort, cohort) and equal(saved.second, cohort)


def test_it_holds_only_plain_formats_and_without_data_only_two_files():
    assert {Path(name).suffix for name in members()} == {".json", ".toml", ".npy"}
    content = write_study(wards.at_work().state, with_data=False)
    assert list(members(content)) == ["study.json", "settings.toml"]


def with_array(change):
    files = members()
    np.save(content := io.BytesIO(), change(np.load(io.BytesIO(files["cohort/0.npy"]))))
    return zipped(files | {"cohort/0.npy": content.getvalue()})


def with_text(name, old, new):
    files = members()
    assert old in files[name]
    return zipped(files | {name: files[name].replace(old, new)})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "damaged"),
        (lambda: FORMAT_1.read_bytes()[:-30], "cut short"),
        (lambda: zipped({"readings.csv": "a,b"}), "not a study file"),
        (lambda: zipped(members() | {"study.json": "[" * 100_000}), "damaged"),
        (lambda: zipped(members() | {"study.json": " " * 2**25}), "too large"),
        (lambda: with_text("study.json", b'version": 2', b'version": 3'), "newer.*Update"),
        (lambda: with_text("study.json", b'"crisp"', b'"other"'), "damaged"),
        (
            lambda: with_text("study.json", b'"measured_by": [\n', b'"measured_by": ["x",'),
            "damaged",
        ),
        (lambda: with_text("settings.toml", b"# End", b""), "damaged"),
        (lambda: with_array(lambda own: own + 1000), "damaged"),
        (lambda: with_array(lambda own: own[::-1]), "damaged"),
        (lambda: with_array(lambda own: own[1:]), "damaged"),
        (lambda: with_array(lambda own: own.astype(object)), "damaged"),  # a pickle
    ],
)
def test_a_bad_file_gets_a_plain_message_and_changes_nothing(content, message):
    study, source = wards.at_work(), Source.from_bytes("mine.icustudy", content())
    with pytest.raises(InputError, match=f"^mine.icustudy .*{message}"):
        read_saved(source)
    before = study.state
    wards.run(study, partial(open_file, before, source))
    assert study.state is before and wards.told(study).endswith("Nothing was changed.")


def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(study_file, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="too large"):
        read_saved(Source.from_path(FORMAT_1))


def test_a_changed_byte_gives_a_message_or_the_same_study():
    whole, random = FORMAT_1.read_bytes(), np.random.default_rng(0)
    right, refused = read_saved(Source.from_bytes("a.icustudy", whole)), 0
    for at in random.integers(len(whole), size=60):
        content = bytearray(whole)
        content[at] ^= 1 << random.integers(8)
        try:
            assert equal(read_saved(Source.from_bytes("a.icustudy", bytes(content))), right)
        except InputError:
            refused += 1
    assert refused > 30


def test_the_demo_stays_synthetic():
    assert reopened(
        replace(StudyState(), first=Loaded(StudyData(demo_cohort(20))))
    ).cohort.synthetic
