import tomllib
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel, ValidationError

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.compare.settings import Comparison
from icu_patterns.features.fit import check_fit
from icu_patterns.features.settings_file import data_notice, read_settings, write_settings
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings

# Users hold files like these. Never edit them: every later release must open them whole.
FORMATS = {version: Path(__file__).with_name(f"format-{version}.toml") for version in (1, 2, 3, 4)}
FORMAT_1, NEWEST = FORMATS[1], FORMATS[4]
SECTIONS = {name: own for name, own in Settings() if isinstance(own, BaseModel)}
TINY = demo_cohort(patients=20)
SAMPLES = [None, (), True, False, 0, 3, 25, 0.1 + 0.2, 0.97, 1e-7, "auto", "sax", 'µ "a"\\\n#']
SAMPLES += [[{"name": "low MAP", "formula": 'MAP < 65 and "drug: a"'}]]


def parts(annotation):
    yield annotation
    for inner in get_args(annotation):
        yield from parts(inner)


def models(model=Settings):
    yield model
    for field in model.model_fields.values():
        for part in parts(field.annotation):
            if isinstance(part, type) and issubclass(part, BaseModel):
                yield from models(part)


def opened(file):
    return read_settings(file.read_bytes(), file.name).settings_for(StudyData(demo_cohort()))


def reopened(settings):
    return read_settings(write_settings(settings, TINY).encode(), "saved.toml").settings


def test_a_field_that_may_be_none_defaults_to_none():
    fields = [field for model in models() for field in model.model_fields.values()]
    optional = [field for field in fields if type(None) in parts(field.annotation)]
    assert optional and all(field.default is None for field in optional)


@pytest.mark.parametrize(
    ("section", "name"),
    [(section, name) for section, own in SECTIONS.items() for name, _ in own],
)
def test_every_field_survives_saving(section, name):
    full = getattr(opened(NEWEST), section)
    choices = [
        part for part in parts(type(full).model_fields[name].annotation) if type(part) is str
    ]
    tried = set()
    for value in (*SAMPLES, *choices, getattr(full, name)):
        try:
            settings = Settings(seed=7).changed(section, **{name: value})
        except ValidationError:
            continue
        assert reopened(settings) == settings
        tried.add(settings)
    assert tried - {Settings(seed=7)}, "add a sample that this field accepts"


def holds(whole, part):
    if isinstance(part, dict):
        return all(name in whole and holds(whole[name], own) for name, own in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(("version", "file"), FORMATS.items())
def test_a_file_of_every_format_opens_whole(version, file):
    written = tomllib.loads(file.read_text("utf-8"))
    settings, digest = opened(file), read_settings(file.read_bytes(), file.name).digest
    if version < 3:
        slots = written["search"].pop("maxspan_slots")
        written["search"]["maxspan_hours"] = slots * written["scope"]["slot_hours"]
    assert (written.pop("format_version"), written.pop("data_digest")) == (version, digest)
    assert holds(settings.in_full(), written)
    assert reopened(settings) == settings
    check_fit(StudyData(demo_cohort()), settings)


def test_the_newest_file_sets_every_field():
    written = tomllib.loads(NEWEST.read_text("utf-8"))
    assert written.keys() >= dict(Settings()).keys()
    for section, own in Settings().in_full().items():
        if isinstance(own, dict):
            assert written[section].keys() == dict(Settings().section(section)).keys()


def test_a_format_1_file_keeps_exact_bands():
    settings = opened(FORMAT_1)
    assert not (settings.search.or_worse or Comparison.of(settings).or_worse)


def test_a_file_saved_by_notepad_opens():
    text = FORMAT_1.read_text("utf-8").replace("\n", "\r\n")
    assert vars(read_settings(text.encode("utf-8-sig"), "")) == vars(
        read_settings(FORMAT_1.read_bytes(), "")
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "must start with the line format_version = 4"),
        (b"format_version = true", "must start with the line format_version = 4"),
        (b"format_version = 5\n[new]", "has format 5, .* Update icu-patterns"),
        (b"format_version = 1\n[search\n", "is damaged.*line 2"),
        (b"\xff\xfe\x00", "is damaged"),
        (b"a = " + b"[" * 5000, "is damaged"),
        (b"#" * 2**21, "too large"),
        (
            b"format_version = 1\n[search]\nsupport = 20",
            r"at “support” under \[search\]\. 20 should be less than or equal to 1\.$",
        ),
        (b"format_version = 1\n[search]\nsuport = 0.2", "“suport” under .* no such setting"),
        (b"format_version = 2\n[search]\nmaxspan_slots = -1", "“maxspan_slots” under"),
        (b"format_version = 3\n[search]\nmaxspan_slots = 1", "no such setting"),
        (b'format_version = 3\n"my note" = 1', "at “my note”. There is no such setting"),
        (
            b"format_version = 3\n[scope]\nfilters = [1]",
            r"“filters” under \[scope\]\. It should be a table",
        ),
    ],
    ids=range(13),
)
def test_a_bad_file_says_what_is_wrong(content, message):
    with pytest.raises(InputError, match=f"^mine.toml .*{message}"):
        read_settings(content, "mine.toml")


@pytest.mark.parametrize("file", FORMATS.values())
def test_a_file_that_was_cut_short_at_any_line_is_refused(file):
    lines = file.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines)):
        with pytest.raises(InputError, match=r"cut short|damaged|must start"):
            read_settings(b"".join(lines[:kept]), file.name)


def test_a_span_in_slots_becomes_the_hours_that_it_meant_in_these_data():
    saved = read_settings(b"format_version = 1\n[search]\nmaxspan_slots = 2", "")
    assert saved.settings_for(StudyData(TINY)).search.maxspan_hours == 48


def test_everything_that_does_not_fit_is_named():
    scope = {
        "variables": ["ph", "lactate", "gcs"],
        "filters": [{"trait": "sofa"}],
        "outcome": "sepsis",
    }
    with pytest.raises(InputError, match=r"lack lactate and GCS.*trait 'sofa'.*outcome 'sepsis'"):
        check_fit(StudyData(TINY), Settings(scope=scope))
    with pytest.raises(InputError, match="learns its cuts from the outcome"):
        check_fit(StudyData(replace(TINY, outcomes=())), Settings(banding={"method": "entropy"}))


def test_other_data_are_noticed():
    digest = read_settings(write_settings(Settings(), TINY).encode(), "").digest
    assert data_notice(demo_cohort(patients=20), digest) == ""
    assert "other data" in data_notice(demo_cohort(patients=20, seed=1), digest)
