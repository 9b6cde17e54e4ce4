"""The PhysioNet challenges of 2012 and 2019."""

from ..formats.table import ORIGIN
from ..layout.plan import Conventions, Layout, Moment
from ..parsing.times import DURATIONS
from .description import Database, DatabaseTable, same, with_discharge

PHYSIONET_2012 = Database(
    Conventions(
        "PhysioNet 2012",
        missing_code=-1,
        window_hours=48,
        complete=True,
        labels={
            "Gender": {0: "female", 1: "male"},
            "ICUType": {1: "coronary care", 2: "cardiac surgery", 3: "medical", 4: "surgical"},
        },
    ),
    [
        DatabaseTable(
            Layout(ORIGIN, time=Moment("Time", DURATIONS), variable="Parameter", value="Value"),
            origin=r"\d+",
            required=True,
        ),
        *with_discharge(
            Layout("RecordID", outcomes=("In-hospital_death",), traits=same("SAPS-I", "SOFA")),
            Moment("Length_of_stay", "days"),
        ),
    ],
)

PHYSIONET_2019 = Database(
    Conventions(
        "PhysioNet 2019",
        numbered_hours=True,
        outcome_classes=("no sepsis", "sepsis"),
        labels={"Gender": {0: "female", 1: "male"}},
    ),
    [
        DatabaseTable(
            Layout(
                ORIGIN,
                time=Moment("ICULOS", "hours"),
                outcomes=("SepsisLabel",),
                traits=same("Age", "Gender", "HospAdmTime")
                | {"Unit1": "medical ICU", "Unit2": "surgical ICU"},
            ),
            origin=r"p\d+",
            required=True,
            wide=True,
        )
    ],
)
