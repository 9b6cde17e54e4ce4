"""What only large files reach, tried on small ones: threads, growing buffers, a second pass."""

import io
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from icu_patterns.cohort import slots, threads
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.readers.assembly.raw import buffers
from icu_patterns.readers.checks import identity
from icu_patterns.readers.formats import parquet
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.layout.stays import NOT_LISTED, StayIndex
from icu_patterns.readers.loading import load
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Scope
from icu_patterns.study.slotting import slot_table
from tests.readers.reading import essence, read, text_of
from tests.readers.test_accounting import random_rows


@pytest.mark.parametrize("seed", range(5))
def test_variables_cleaned_side_by_side_give_the_same_cohort(seed, monkeypatch):
    text = text_of([("patient", "hours", "variable", "value"), *random_rows(random.Random(seed))])
    alone = read(text)
    monkeypatch.setattr(threads, "_MANY_READINGS", 0)
    together = read(text)
    assert essence(together) == essence(alone)
    assert (together.notices, together.left_out) == (alone.notices, alone.left_out)


@pytest.mark.parametrize("seed", range(5))
def test_a_buffer_holds_what_a_list_would(seed, monkeypatch):
    monkeypatch.setattr(buffers, "_SMALL_BYTES", 200)
    rng, buffer, rows = np.random.default_rng(seed), buffers.ReadingBuffer(), []
    for step in range(40):
        stay = rng.integers(9, size=rng.integers(20))
        details = np.zeros(len(stay), buffers.DETAILS)
        details["length"] = length = rng.integers(2) * step
        buffer.add(stay, stay + 0.5, -stay, details if length else None)
        rows += [(own, own + 0.5, -own, length) for own in stay]
        if rng.random() < 0.2:
            buffer.drop(buffer.stay == 3)
            rows = [row for row in rows if row[0] != 3]
    held = buffer.stay, buffer.seconds, buffer.value, buffer.details["length"]
    assert list(zip(*held, strict=True)) == rows


def test_a_buffer_grows_while_it_is_viewed(monkeypatch):
    monkeypatch.setattr(buffers, "_SMALL_BYTES", 200)
    buffer, stay, views = buffers.ReadingBuffer(), np.arange(1000), []
    for _ in range(5):
        buffer.add(stay, stay, stay)
        views.append(buffer.value)
    assert [view.tolist() for view in views] == [stay.tolist() * n for n in range(1, 6)]


def parquet_source(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return Source.from_bytes("long.parquet", file.getvalue())


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_CELLS", 0)
    monkeypatch.setattr(parquet, "_MIN_BATCH_ROWS", 100)


@pytest.mark.parametrize("group", [7, 100, 130, 1000])
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
@pytest.mark.usefixtures("small_batches")
def test_a_coded_column_comes_in_the_same_batches(group, kind):
    names = random.Random(0).choices([None, *map(str, range(150))], k=450)
    table = pa.table({"name": pa.array(names, kind), "row": range(450)})
    files = parquet_source(table, row_group_size=group).files()
    (opened,) = parquet.open_tables(files, ReadOptions())
    plain, coded = (opened.batches(opened.columns, column) for column in ("", "name"))
    for expected, batch in zip(plain, coded, strict=True):
        assert batch["row"].equals(expected["row"])
        assert batch["name"].equals(expected["name"].cast(pa.string()).dictionary_encode())


@pytest.mark.parametrize(
    "ids", [range(30), range(-5, 25), range(0, 10**13, 10**12), [2**63 - 1, -(2**63), *range(9)]]
)
@pytest.mark.usefixtures("small_batches")
def test_ids_give_the_same_cohort_as_numbers_and_as_text(ids):
    rng = random.Random(0)
    columns = {
        "patient": sorted(rng.choices(ids, k=300)) + rng.choices(ids, k=300),
        "hours": [rng.uniform(0, 48) for _ in range(600)],
        "variable": rng.choices(["heart rate", "MAP"], k=600),
        "value": rng.choices(range(60, 100), k=600),
    }
    as_text = columns | {"patient": list(map(str, columns["patient"]))}
    numbers, texts = (load([parquet_source(pa.table(own))]) for own in (columns, as_text))
    assert essence(numbers) == essence(texts)
    assert len(numbers) == len(ids)


@pytest.mark.parametrize("other", ["8", "007", "P7", "9" * 30])
def test_a_number_finds_only_the_id_that_is_written_like_it(other):
    stays = StayIndex()
    stays.add({"stay": ["12", other, "3"]}, np.full(3, np.nan))
    found = stays.locate("stay", np.arange(5), pa.array([1, 3, 7, 12, 99]), None)
    assert found.tolist() == [NOT_LISTED, 2, NOT_LISTED, 0, NOT_LISTED]


@pytest.mark.parametrize("summary", ["median", "last"])
def test_slots_are_the_same_in_blocks_and_side_by_side(summary, monkeypatch):
    cohort, scope = demo_cohort(), Scope(summary=summary, window_hours=48)
    whole = slot_table(StudyData(cohort), scope)
    monkeypatch.setattr(threads, "_MANY_READINGS", 0)
    monkeypatch.setattr(slots, "_BLOCK_READINGS", 50)
    np.testing.assert_array_equal(slot_table(StudyData(cohort), scope).values, whole.values)


def test_a_buffer_asks_for_at_most_twice_the_room_that_it_needs():
    buffer, stay = buffers.ReadingBuffer(), np.arange(50_000)
    for _ in range(12):
        buffer.add(stay, stay, stay)
        assert len(buffer.value.base) <= 2 * len(buffer)


def test_a_cuff_beside_a_line_needs_no_second_pass(monkeypatch):
    monkeypatch.delattr(identity, "check_identity")
    rows = [(id_, hour, 70 + hour, 80 + hour) for id_ in "ABC" for hour in range(6)]
    cohort = read(text_of([("patient", "hours", "MAP", "NIMAP"), *rows]))
    assert [len(series.value) for series in cohort.series.values()] == [36]
