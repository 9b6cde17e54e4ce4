"""The hourly cohorts of Yet Another ICU Benchmark."""

from dataclasses import replace

from ..layout.plan import Conventions, Layout, Moment
from ..parsing.times import DURATIONS
from .description import Database, DatabaseTable, same

_HOURS = Layout("stay_id", time=Moment("time", DURATIONS))
_PARTS = (
    DatabaseTable(_HOURS, origin="dyn", required=True, wide=True, single=True),
    DatabaseTable(Layout("stay_id", traits=same("age", "sex", "height", "weight")), origin="sta"),
)

YAIB_HOURLY = Database(
    Conventions("YAIB"),
    [
        *_PARTS,
        DatabaseTable(replace(_HOURS, outcomes=("label",)), origin="outc", required=True),
    ],
)

YAIB_MORTALITY = Database(
    Conventions("YAIB", window_hours=24, complete=True, outcome_classes=("survived", "died")),
    [*_PARTS, DatabaseTable(Layout("stay_id", outcomes=("label",)), origin="outc")],
)
