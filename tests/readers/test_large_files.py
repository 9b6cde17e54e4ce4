"""What only large files reach, tried on small ones: threads, growing buffers, a second pass."""

import random

import numpy as np
import pytest

from icu_patterns.readers.assembly import cleaning
from icu_patterns.readers.assembly.raw import buffers
from icu_patterns.readers.checks import identity
from tests.readers.reading import essence, read, text_of
from tests.readers.test_accounting import random_rows


@pytest.mark.parametrize("seed", range(5))
def test_variables_cleaned_side_by_side_give_the_same_cohort(seed, monkeypatch):
    text = text_of([("patient", "hours", "variable", "value"), *random_rows(random.Random(seed))])
    alone = read(text)
    monkeypatch.setattr(cleaning, "_MANY_READINGS", 0)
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
