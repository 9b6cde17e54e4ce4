"""The text and events that programs get, made for many patterns at once."""

from itertools import groupby

import numpy as np
import pytest

import icu_patterns
from icu_patterns.cohort.grid import Grid
from icu_patterns.study.patterns import pattern_set
from icu_patterns.study.patterns.spelling import event_records, spelt_out
from icu_patterns.study.states import State
from mining.crisp.search import Rules, mine
from tests.making import KINDS, database_of, random_flags

STATES = [State(name, name, "low", -1, "under 1" * (name < "c")) for name in "abcd"]


def one_by_one(pattern, kind, span):
    text, seen, before = "", set(), None
    for position, events in groupby(pattern, lambda event: event[0]):
        items = [item for _, item in events]
        names = [f"{'abcd'[i]} low" + " (under 1)" * (i < 2 and i not in seen) for i in items]
        seen.update(items)
        if before is not None:
            gap = f", then {position - before} h later "
            text += {"timed": gap, "order": ", then later ", "anchored": "; "}[kind]
        text += ", ".join(names[:-1]) + " and " * (len(names) > 1) + names[-1]
        text += f" in {position}–{position + 1} h" * (kind == "anchored")
        before = position
    if kind == "order" and span is not None and before:
        text += f", {'all ' * (before > 1)}within {span} h"
    return text


@pytest.mark.parametrize("kind", KINDS)
def test_many_at_once_equal_one_by_one(kind):
    random = np.random.default_rng(0)
    for span in [None, 3] * 15:
        base = mine(database_of(random_flags(random)), 0.3, Rules(kind=kind, maxspan=span))
        assert spelt_out(base, STATES, Grid(1, 8)) == [one_by_one(own, kind, span) for own in base]
        assert event_records(base, STATES) == [
            [{"position": at, "variable": "abcd"[item], "state": "low"} for at, item in own]
            for own in base
        ]


def test_the_size_of_a_batch_changes_nothing(monkeypatch):
    study = icu_patterns.load("demo")
    whole = study.mine(support=0.3).to_dict()["patterns"]
    monkeypatch.setattr(pattern_set, "BATCH_RECORDS", 7)
    assert study.mine(support=0.3).to_dict()["patterns"] == whole
    assert whole[0]["events"][0] is not whole[1]["events"][0] and len(whole) > 100
