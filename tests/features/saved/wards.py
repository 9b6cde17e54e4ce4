"""Small synthetic files, and a study that is driven as the pages drive it."""

from functools import partial

import numpy as np

from icu_patterns.features.changes import take
from icu_patterns.features.registry import parts
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.settings.crisp import EditedCuts
from icu_patterns.study.work.edits import change_settings
from icu_patterns.study.work.open_study import OpenStudy
from icu_patterns.study.work.state import FileSet

parts("settings")
parts("meaning")
_LEVELS = {"pH": (7.36, 0.08), "lactate": (3, 0.9), "HR": (100, 18), "Urine (mL)": (500, 120)}


def file(name, text):
    return Source.from_bytes(name, text.encode())


def readings(name, ids, columns=("pH", "lactate", "HR", "Urine (mL)"), seed=0):
    random = np.random.default_rng(seed)
    rows = [
        ",".join([own, str(hour), *(f"{abs(random.normal(*_LEVELS[c])):.2f}" for c in columns)])
        for own in ids
        for hour in range(4, 48, 8)
    ]
    return file(name, "\n".join([",".join(["patient", "hours", *columns]), *rows]))


def outcomes(name, ids):
    rows = [f"{own},{40 + 2 * at},{int(at % 3 == 0)}" for at, own in enumerate(ids)]
    return file(name, "\n".join(["patient,age,died", *rows]))


NORTH_IDS, SOUTH_IDS = ([f"{ward}-{n}" for n in range(24)] for ward in ("Nq", "Sq"))
NORTH, NORTH_AGAIN = (readings("north.csv", NORTH_IDS, seed=seed) for seed in (0, 1))
SOUTH = readings("south.csv", SOUTH_IDS[:20], ("pH", "HR"), seed=2)
NORTH_OUTCOMES = outcomes("north outcomes.csv", NORTH_IDS)
SOUTH_OUTCOMES = outcomes("south outcomes.csv", SOUTH_IDS[:20])
PDF = Source.from_bytes("letter.pdf", b"%PDF-1.4\n\xff\xfe")
SHOPPING = file("shopping.csv", "item,shop\ntea,corner\nmilk,market")


def run(study, reading):
    study.begin(reading)
    assert study.finish(60)


def dropping(study, *sources):
    return lambda: take(study.state, study.pending, FileSet(sources))


def drop(study, *sources):
    run(study, dropping(study, *sources))


def change(study, section, **changes):
    return study.do(partial(change_settings, lambda old: old.changed(section, **changes)))


def edit_cuts(study, variable, *cuts):
    edit = EditedCuts(variable=variable, cuts=cuts)
    return study.do(
        partial(change_settings, lambda old: old.but(banding=old.banding.with_edit(edit)))
    )


def answer(study, start):
    (text,) = (own for own in study.pending.answers if own.startswith(start))
    study.answer(text)


def told(study):
    return " ".join(notice.words() for notice in study.notices)


def at_work():
    """With a filter, a slot and an edited cut."""
    study = OpenStudy()
    drop(study, NORTH, NORTH_OUTCOMES)
    assert change(study, "scope", filters=[{"trait": "age", "minimum": 50}], slot_hours=24)
    assert edit_cuts(study, "lactate", 2.5, 3.5)
    return study
