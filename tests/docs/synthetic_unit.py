"""The manual's two synthetic workbooks, which the tutorial and the examples read."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

UNITS = {"synthetic-unit.xlsx": (400, 1), "synthetic-second-unit.xlsx": (300, 2)}  # patients, seed
_HOURS = np.arange(4, 49, 4)
_ABOUT = "These data are synthetic. They were simulated, and describe no real patient."


def write_unit(path, patients, seed):
    """Most patients do well. Others have a shock that clears, or one that ends in kidney injury."""
    rng = np.random.default_rng(seed)
    course = rng.choice(3, (patients, 1), p=(0.5, 0.28, 0.22))
    depth = rng.uniform(0.7, 1.3, (patients, 1))
    shock = depth * ((course == 1) * np.clip(1.4 - _HOURS / 22, 0, 1) + (course == 2))
    kidney = depth * (course == 2) * np.clip(_HOURS / 30, 0, 1)
    age = rng.normal(64, 14, patients).clip(18, 95).round()
    died = rng.logistic(size=patients) < np.array([-2.8, -2, 0])[course[:, 0]] + (age - 64) / 25

    def noise(sd):
        return rng.normal(0, sd, shock.shape) + rng.normal(0, sd, (patients, 1))

    def sampled(values, every):
        return np.where(np.arange(len(_HOURS)) % every == 0, values, np.nan)

    ids = np.array([f"SYN-{seed}{number:03}" for number in range(patients)])
    admitted = datetime(2024, 1, 1, 8) + pd.to_timedelta(19 * np.arange(patients), "h")
    values = {
        "Mean pressure (mmHg)": (82 - 21 * shock + noise(4.5)).round(),
        "Urine (mL)": (330 * np.exp(-0.3 * shock - 1.1 * kidney + noise(0.22))).round(-1),
        "Lactate (mmol/L)": sampled(1.2 * np.exp(1.2 * shock + noise(0.2)), 2).round(1),
        "Creatinine (µmol/L)": sampled(78 * np.exp(kidney + noise(0.11)), 3).round(),
    }
    readings = {
        "Patient": ids.repeat(len(_HOURS)),
        "Date/Time": [start + timedelta(hours=int(own)) for start in admitted for own in _HOURS],
        **{name: own.ravel() for name, own in values.items()},
    }
    people = {
        "Patient": ids,
        "Admission": admitted,
        "Discharge": admitted + pd.to_timedelta(54 + rng.gamma(1.5, 70, patients).round(), "h"),
        "Age": age,
        "Sex": rng.choice(["female", "male"], patients),
        "Weight (kg)": rng.normal(77, 13, patients).clip(42, 140).round(),
        "Died in ICU": np.where(died, "yes", "no"),
    }
    sheets = {"Readings": readings, "Patients": people, "About": {_ABOUT: []}}
    with pd.ExcelWriter(path, engine="xlsxwriter", datetime_format="yyyy-mm-dd hh:mm") as book:
        book.book.set_properties({"created": datetime(2024, 1, 1)})  # the same bytes each time
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
            book.sheets[name].set_column(0, len(columns), 21)
