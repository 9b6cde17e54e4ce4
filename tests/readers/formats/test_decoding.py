"""Text gives the same result in each of the encodings that Windows saves it in."""

import gzip
import io
import random
from pathlib import Path

import pytest

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.features.fuzzy.analysis.link_file import read_links
from icu_patterns.features.settings_file import read_settings, write_settings
from icu_patterns.readers.formats import delimited
from icu_patterns.readers.formats.decoding import encoding_of
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.settings import Settings
from tests.readers.reading import answered, essence, question, read, readings, refusal
from tests.shared_data import case

ENCODINGS = ("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32")
WORDS = [
    "Día", "Éxitus", "Temp (°C)", "Creatinine (µmol/L)", "Größe", "Décédé", "Pressão", "Età", "Nº",
    "10³/µL", "Cœur", "m²", "±", "€", "“x”", "Sí", "°C", "µ", "Tª", "ÉÉ", "½", "pH", "7,35", "80",
]  # fmt: skip


def decoded(data):
    return data.decode(encoding_of(io.BytesIO(data)))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_short_western_text_is_decoded_exactly(encoding):
    rng = random.Random(0)
    for _ in range(200):
        text = rng.choice(",;\t\n").join(rng.choices(WORDS, k=rng.choice([1, 2, 5, 90])))
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_other_scripts_in_unicode(encoding):
    for start in range(8):
        text = "é" * start + "患者の体温 上\n" * 20_000 + "Пациент, 체온"
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("name", ["cp1252.csv", "utf16.txt"])
def test_a_table_from_excel_on_windows(name):
    cohort, clean = (read({own: case(own).read_bytes()}) for own in (name, "ref.csv"))
    assert essence(cohort) == essence(clean)
    assert cohort.series["creatinine"].variable.source_names == ("Creatinine (µmol/L)",)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_first_accent_that_comes_late(encoding, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", 2**15)
    rows = "".join(f"1,{hour / 50},HR,80\n" for hour in range(9000))
    data = f"patient,hours,variable,value\n{rows}Müller,0,HR,90\n".encode(encoding)
    assert read({"a.csv.gz": gzip.compress(data)}).ids == ("1", "Müller")


def test_a_file_that_changes_its_encoding_is_refused():
    rows = "".join(f"Müller,{hour},80\n" for hour in range(40))
    data = f"patient,hours,HR\n{rows}".encode() + "Müller,41,90\n".encode("cp1252")
    assert "--encoding" in refusal(data)


def foreign(header, encoding):
    rows = "".join(f"1;{hour};{80 + hour**2 % 11};{hour % 3},5\r\n" for hour in range(30))
    return {"a.csv": f"id;hours;{header}\r\n{rows}".encode(encoding)}


@pytest.mark.parametrize(
    ("header", "encoding", "answer"),
    [
        ("心率;乳酸測定 亞", "gbk", "Chinese, simplified"),
        ("心拍数;乳酸", "cp932", "Japanese"),
    ],
)
def test_bytes_that_cannot_be_western_are_a_question(header, encoding, answer):
    assert set(answered(foreign(header, encoding), answer).series) == set(header.split(";"))
    assert not read(foreign(header, "utf-8")).notices


@pytest.mark.parametrize(
    ("header", "encoding", "shown"),
    [
        ("Пульс;x", "cp1251", "Ïóëüñ"),
        ("Tętno;x", "cp1250", "Têtno"),
        ("Nabız;x", "cp1254", "Nabýz"),
        ("Presión;x", "mac-roman", "Presi—n"),
    ],
)
def test_text_that_passes_for_western_is_shown_as_it_was_read(header, encoding, shown):
    (notice,) = (own for own in read(foreign(header, encoding)).notices if "encoding" in str(own))
    assert f"Western European, as in “{shown}”" in notice.cause
    assert not read(foreign(header, encoding), encoding=encoding).notices


def test_another_alphabet_that_comes_late_is_a_question():
    rows = "".join(f"1,{hour},80,\n" for hour in range(1200))
    data = f"patient,hours,HR,note\n{rows}1,1200,90,死亡、転院\n".encode("cp932")
    assert "Japanese" in question(data).answers


def test_the_setting_overrides_the_library():
    data = "patient,hours,HR\nŁódź,0,80\nŁódź,1,90\n".encode("cp1250")
    assert read(data, encoding="windows-1250").ids == ("Łódź",)
    assert "not utf-8 text" in refusal(data, encoding="utf-8")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_sequences_hierarchies_and_settings(encoding):
    sequences = "@ITEM=1=fièvre\r\n1 -1 1 -1 -2\r\n".encode(encoding)
    assert readings(read({"a.txt": sequences}), "fièvre") == [("1", 0, 0), ("1", 1, 0)]
    cohort = demo_cohort(patients=20)
    tree = Source.from_bytes("tree.csv", "child;parent\r\npH;acidité\r\n".encode(encoding))
    assert [link.parent for link in read_links(tree, cohort)] == ["acidité"]
    settings = Settings().changed("reading", time_column="Día")
    saved = write_settings(settings, cohort).replace("\n", "\r\n").encode(encoding)
    assert read_settings(saved, "saved.toml").settings.reading == settings.reading


@pytest.mark.parametrize(
    ("version", "meant"), [(1, "auto"), (2, "auto"), (3, "auto"), (4, "utf-8")]
)
def test_older_settings_wrote_utf8_without_being_asked(version, meant):
    text = (Path(__file__).parents[2] / f"features/format-{version}.toml").read_text("utf-8")
    saved = text.replace('encoding = "cp1252"', 'encoding = "utf-8"').encode()
    assert read_settings(saved, "saved.toml").settings.reading.encoding == meant


def test_text_that_looks_alike_is_alike():
    cohort = read(
        "patient,hours,Service,HR\nRéa 1,0,a b,80\nRe\u0301a\xa01,1,a\xa0b,90\nB,0,c,70\n"
    )
    assert (cohort.ids, list(cohort.traits)) == (("B", "Réa 1"), ["Service"])
