"""The rules for the user's work hold after every step of any sequence of actions."""

import io
import os
import threading
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError, Severity
from icu_patterns.features.changes import FIRST, open_file, take, use_demo
from icu_patterns.features.fit import check_fit
from icu_patterns.features.saved.presentation import finding_record
from icu_patterns.features.settings_file import write_settings
from icu_patterns.features.study_file import write_study
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.meaning import meaning_of
from icu_patterns.study.work import edits
from icu_patterns.study.work.files import add_second, load_files, remove_file
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.state import FileSet, Question, Unread
from mining.control import current
from tests.features.saved import wards

FILES = st.sampled_from(
    [wards.NORTH, wards.NORTH_AGAIN, wards.NORTH_OUTCOMES, wards.SOUTH, wards.SOUTH_OUTCOMES,
     wards.PDF, wards.SHOPPING]
)  # fmt: skip
VALUES = {
    ("", "seed"): [0, 4, -1],
    ("", "min_group"): [1, 5],
    ("scope", "variables"): [None, ("ph",), ("lactate", "heart_rate"), ("ph", "gcs"), ()],
    ("scope", "slot_hours"): [None, 12, 24, 0.001],
    ("scope", "window_hours"): [None, 24, 48],
    ("scope", "summary"): ["median", "last"],
    ("scope", "per_kg"): [False, True],
    ("scope", "outcome"): [None, "died"],
    ("scope", "filters"): [
        (),
        [{"trait": "age", "minimum": 50}],
        [{"trait": "age", "minimum": 500}],
    ],
    ("scope", "phases"): [None, [{"name": "early", "start_hours": 0, "end_hours": 24}]],
    ("banding", "method"): ["clinical", "percentiles", "entropy", "no such"],
    ("banding", "hold_out"): [False, True],
    ("search", "support"): ["auto", 0.3, 0.5, 7],
    ("search", "kind"): ["timed", "order", "anchored"],
    ("search", "maxspan_hours"): [None, 0, 24],
    ("search", "max_length"): [2, 3],
    ("search", "or_worse"): [False, True],
    ("comparison", "methods"): [None, ("clinical", "entropy")],
    ("adjustment", "traits"): [None, ("age",), ()],
    ("overview", "courses_of"): [None, "lactate"],
    ("score", "banned"): [(), ("pH", "lactate")],
    ("fuzzy", "fuzziness"): [0.5, 1],
    ("prediction", "gap_hours"): [None, 12],
}
SETTINGS = st.sampled_from([(*place, own) for place, values in VALUES.items() for own in values])
CORRECTIONS = st.sampled_from(
    [("lactate", {"role": "ignore"}), ("lactate", {"role": "auto"}), ("HR", {"maximum": 120}),
     ("lactate", {"unit": "furlongs"})]
)  # fmt: skip


def results(data, chosen, findings):
    try:
        patterns = mined(data, chosen).patterns
        listed = patterns.records(range(min(len(patterns), 20))), len(patterns)
    except InputError as error:
        listed = str(error)
    return listed, [finding_record(data, chosen, own) for own in findings]


def results_of(state):
    return results(state.first.data, state.settings, state.findings)


def fits(data, chosen):
    try:
        check_fit(data, chosen)
    except InputError:
        return False
    return True


class UsersWork(RuleBasedStateMachine):
    """`earlier` and `later` are the states that Undo and Redo must give."""

    @initialize(own_data=st.booleans())
    def start(self, own_data):
        self.study = wards.at_work() if own_data else OpenStudy()
        wards.change(self.study, "search", max_length=3)
        self.earlier, self.later = [own.state for own in self.study.past], []
        self.saved = None

    def act(self, action, *may_change):
        """Whether the state changed. Only the parts that are named may."""
        study, before = self.study, self.study.state
        action()
        after = study.state
        changed = {name for name in vars(before) if getattr(before, name) != getattr(after, name)}
        assert changed <= {*may_change, "awaiting"}
        if any(own.severity == Severity.ERROR for own in study.notices):
            assert not changed and study.reading is None
        if changed:
            self.earlier, self.later = [*self.earlier, before], []
        return bool(changed)

    def act_on_files(self, action):
        """Settings that still fit stay, and the others are named."""
        before = self.study.state
        if not self.act(action, "first", "settings", "second") or before.awaiting:
            return
        after = self.study.state
        assert after.second is before.second or after.first is before.first
        lost = [own for own in after.settings.differences(before.settings) if own[0] != "reading"]
        assert bool(lost) == ("Had to change" in wards.told(self.study))
        assert not (lost and fits(after.first.data, before.settings))
        assert after.first is before.first or fits(after.first.data, after.settings)

    @rule(sources=st.lists(FILES, min_size=1, max_size=2, unique_by=lambda own: own.name))
    def add_files(self, sources):
        study, before = self.study, self.study.state.first
        self.act_on_files(lambda: wards.drop(study, *sources))
        after, pending = study.state.first, study.pending
        if not before.is_demo:
            assert after.cohort.ids == before.cohort.ids, "replacing is asked for"
        held = after.files.sources if after.files else ()
        waiting = pending.files.sources if isinstance(pending, Unread) else ()
        said = wards.told(study) + (pending.text if isinstance(pending, Question) else "")
        assert all(own in (*held, *waiting) or own.name in said for own in sources)

    @rule(
        sources=st.sampled_from([(wards.SOUTH, wards.SOUTH_OUTCOMES), (wards.NORTH,), (wards.PDF,)])
    )
    def add_second_cohort(self, sources):
        study, before = self.study, self.study.state.second
        reading = partial(add_second, study.state, study.pending, sources)
        self.act(lambda: wards.run(study, reading), "second")
        assert not before or study.state.second.cohort.ids == before.cohort.ids

    @precondition(lambda self: isinstance(self.study.pending, Question))
    @rule(choice=st.integers(0, 2))
    def answer(self, choice):
        answers = list(self.study.pending.answers)
        answering = partial(self.study.answer, text := answers[choice % len(answers)])
        if "settings" in text:
            self.act(answering, "first", "settings", "second", "findings")
        else:
            self.act_on_files(answering)
        assert self.study.pending is None

    @precondition(lambda self: self.study.state.first.files)
    @rule(choice=st.integers(0, 3))
    def remove_file(self, choice):
        files = self.study.state.first.files
        source = files.sources[choice % len(files.sources)]
        self.act_on_files(lambda: wards.run(self.study, partial(remove_file, FIRST, files, source)))
        assert source not in self.study.state.first.files.sources or source.name in wards.told(
            self.study
        )

    @precondition(lambda self: self.study.state.first.files)
    @rule(correction=CORRECTIONS)
    def correct(self, correction):
        files = self.study.state.first.files
        files = replace(files, options=files.options.with_variable(correction[0], **correction[1]))
        self.act_on_files(lambda: wards.run(self.study, partial(load_files, FIRST, "it", files)))

    @rule()
    def go_to_the_demo(self):
        self.act_on_files(lambda: self.study.do(use_demo))

    @rule(setting=SETTINGS)
    def change_setting(self, setting):
        section, name, value = setting
        before = self.study.state.settings
        self.act(lambda: wards.change(self.study, section, **{name: value}), "settings")
        assert self.study.state.settings.differences(before) in ([], [(section, name)])

    @rule(cut=st.sampled_from([("ph", 7.3, 7.4), ("lactate", 2.5), ("heart_rate", 90, 110)]))
    def edit_cuts(self, cut):
        self.act(lambda: wards.edit_cuts(self.study, *cut), "settings")

    @rule(source=FILES)
    def cancel_a_load(self, source):
        study, started, stopped = self.study, threading.Event(), threading.Event()

        def slow_reading():
            try:
                started.set()
                while not stopped.wait(0.001):
                    current().check()
                return take(study.state, None, FileSet((source,)))
            finally:
                stopped.set()

        study.begin(slow_reading)
        assert started.wait(60) and not study.finish()
        assert not self.act(lambda: (study.cancel(), study.finish()))
        assert stopped.wait(60) and study.pending is None

    @rule(index=st.integers(0, 5), note=st.sampled_from(["", "=1+1 <b>µ</b>\n*x*"]))
    def star(self, index, note):
        state = self.study.state
        try:
            patterns = mined(state.first.data, state.settings).patterns
        except InputError:
            return
        if index < len(patterns):
            meaning = meaning_of(patterns, index)
            self.act(lambda: self.study.do(partial(edits.star, meaning, "Mine")), "findings")
            self.act(
                lambda: self.study.do(partial(edits.annotate, meaning, "note", note)), "findings"
            )

    @precondition(lambda self: self.study.state.findings)
    @rule()
    def unstar(self):
        subject = self.study.state.findings[0].subject
        assert self.act(lambda: self.study.do(partial(edits.unstar, subject)), "findings")

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.later.append(self.study.state)
        self.study.undo()
        assert self.study.state is self.earlier.pop()

    @precondition(lambda self: self.later)
    @rule()
    def redo(self):
        self.earlier.append(self.study.state)
        self.study.redo()
        assert self.study.state is self.later.pop()

    @rule(kind=st.sampled_from(["with data", "without data", "settings"]))
    def save(self, kind):
        """On another machine, it gives the same numbers and notes."""
        state = self.study.state
        if kind == "settings":
            self.saved = wards.file("a.toml", write_settings(state.settings, state.first.cohort))
            state = replace(state, findings=())
        else:
            content = write_study(state, with_data=kind == "with data")
            self.saved = Source.from_bytes("a.icustudy", content)
        if kind == "without data":
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                text = b"".join(map(archive.read, archive.namelist()))
            assert not any(own in text for own in (b"north", b"south", b"Nq-", b"Sq-"))
        if kind != "with data" and not (state.first.files or state.first.is_demo):
            return
        other = OpenStudy()
        wards.run(other, partial(open_file, other.state, self.saved))
        if kind != "with data" and state.first.files:
            wards.drop(other, *state.first.files.sources)
        if fits(state.first.data, state.settings):
            assert (other.state.settings, other.state.findings) == (state.settings, state.findings)
            np.testing.assert_equal(results_of(other.state), results_of(state))

    @precondition(lambda self: self.saved)
    @rule()
    def open_saved(self):
        study, before = self.study, self.study.state
        opening = partial(wards.run, study, partial(open_file, before, self.saved))
        self.act(opening, "first", "settings", "second", "findings")
        assert before.first.is_demo or study.state.first.cohort.ids == before.first.cohort.ids
        kept = {own.subject: own.note for own in study.state.findings}
        assert all(own.note in kept[own.subject] for own in before.findings)

    @invariant()
    def results_equal_those_of_a_fresh_study(self):
        state = self.study.state
        if files := state.first.files:
            assert state.settings.reading == files.options
            cohort = load(files.sources, options=state.settings.reading)
        else:
            cohort = demo_cohort() if state.first.is_demo else state.first.cohort
        fresh = results(StudyData(cohort), state.settings, state.findings)
        np.testing.assert_equal(results_of(state), fresh)
        assert [own.state for own in self.study.past] == self.earlier


TestUsersWork = UsersWork.TestCase
TestUsersWork.settings = settings(
    max_examples=int(os.environ.get("SEQUENCES", 12)),
    stateful_step_count=25,
    phases=[Phase.generate],  # shrinking a failure would take minutes
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
