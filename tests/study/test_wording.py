"""A pattern's sentence says exactly its events, however its repeats are merged."""

import re

import numpy as np
import pytest

from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.wording import Wording
from icu_patterns.study.settings import Scope, Settings
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.states import State, with_range
from tests.making import study_of

STUDY = study_of([[("ph", 1, 7.3), ("lactate", 1, 3)]])
STATES = [State("ph", letter, "", 1) for letter in "ABC"]


def worded(pattern, kind="timed", span=None, **scope):
    table = slot_table(STUDY, Scope(**{"slot_hours": 1, "window_hours": 8} | scope))
    return Wording(table, STATES, with_range).sentence(pattern, kind, span)


def read_back(sentence):
    """The events that a reader takes from a timed sentence in slots of 1 h."""
    events, start, length = set(), 0, 1
    for step in re.split(r", then |; ", sentence):
        if lead := re.match(r"from (\d) h after the start", step):
            start = int(lead[1])
        elif lead := re.match(r"(\d) h later", step):
            start += int(lead[1])
        elif lead := re.match(r"straight afterwards|(\d) h after its end", step):
            start += length + int(lead[1] or 0)
        for part in re.split(r", with |, and ", step[lead.end() if lead else 0 :]):
            length = int([*re.findall(r"\d", part), 1][0])
            for letter in re.findall("[ABC]", part):
                events |= {(start + n, "ABC".index(letter)) for n in range(length)}
    return events


@pytest.mark.parametrize("summary", ["median", "greatest"])
def test_a_timed_sentence_reads_back_as_its_events(summary):
    random = np.random.default_rng(0)
    for _ in range(500):
        flags = random.random((6, random.integers(1, 4))) < random.uniform(0.1, 0.8)
        flags[0, 0] = True
        pattern = tuple(map(tuple, np.argwhere(flags).tolist()))
        assert read_back(worded(pattern, summary=summary)) == set(pattern)


@pytest.mark.parametrize(
    ("steps", "options", "expected"),
    [
        ("AB AB", {}, "A and B, both for 2 h"),
        ("A A B", {}, "A for 2 h, then straight afterwards B"),
        ("A A - B", {}, "A for 2 h, then 1 h after its end B"),
        ("A - A", {}, "A, then 2 h later A"),
        ("AB A A", {}, "A for 3 h, with B for the first hour"),
        ("A AB A", {}, "A for 3 h; from 1 h after the start, B for 1 h"),
        ("A A", {"summary": "greatest"}, "A in 2 slots in a row"),
        ("A A", {"slot_hours": 3}, "A in 2 slots in a row"),  # the last slot is shorter
        ("- A AB", {"kind": "anchored"}, "A throughout 1–3 h; B in 2–3 h"),
        ("A A B", {"kind": "order"}, "A in at least 2 slots, then later B"),
        ("A A", {"kind": "order", "span": 3}, "A in at least 2 slots, within 3 h"),
    ],
)
def test_repeats_are_merged(steps, options, expected):
    events = [(at, "ABC".find(letter)) for at, step in enumerate(steps.split()) for letter in step]
    assert worded(tuple(event for event in events if event[1] >= 0), **options) == expected


def test_programs_still_get_every_step():
    stay = [("mechanical_ventilation", hour, 1) for hour in range(0, 48, 4)]
    settings = Settings(scope=Scope(slot_hours=24, window_hours=48)).changed("search", support=0.5)
    patterns = mined(study_of([stay, stay, [("mechanical_ventilation", 1, 0)]]), settings).patterns
    assert patterns.sentence(0) == "ventilated for 2 days"
    (record,) = patterns.records([0])
    assert record["pattern"] == "ventilation yes, then 1 day later ventilation yes"
