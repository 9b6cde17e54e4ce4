"""A known cohort, and the many ways in which a hospital might export it."""

import gzip
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from tests.readers.reading import text_of, workbook

KEYS = (  # noqa: SIM905
    "id centre age sex died day hours when admitted variable value notes "
    "heart_rate lactate sodium yes no female male"
).split()
# Model-compiled.
LANGUAGES = {
    language: dict(zip(KEYS, words.split("|"), strict=True))
    for language, words in {
        "en": "Patient|Centre|Age|Sex|Died|Day|Hours|Date/Time|Admission|Variable|Value|Notes|"
        "Heart rate|Lactate|Sodium|yes|no|F|M",
        "es": "Paciente|Centro|Edad|Sexo|Fallecido|Día|Horas|Fecha y hora|Fecha de ingreso|"
        "Variable|Valor|Observaciones|Frecuencia cardíaca|Lactato|Sodio|sí|no|Mujer|Hombre",
        "pt": "Doente|Centro|Idade|Sexo|Óbito|Dia|Horas|Data e hora|Data de admissão|Variável|"
        "Valor|Observações|Frequência cardíaca|Lactato|Sódio|sim|não|Feminino|Masculino",
        "fr": "Patient|Centre|Âge|Sexe|Décès|Jour|Heures|Date et heure|Date d'entrée|Paramètre|"
        "Valeur|Commentaire|Fréquence cardiaque|Lactates|Sodium|oui|non|Femme|Homme",
        "de": "Patientennummer|Zentrum|Alter|Geschlecht|Verstorben|Tag|Stunden|Zeitstempel|"
        "Aufnahmedatum|Parameter|Wert|Bemerkung|Herzfrequenz|Laktat|Natrium|ja|nein|w|m",
        "it": "Paziente|Centro|Età|Sesso|Deceduto|Giorno|Ore|Data e ora|Data di ricovero|"
        "Parametro|Valore|Commenti|Frequenza cardiaca|Lattato|Sodio|sì|no|Femmina|Maschio",
    }.items()
}
RANGES = {"heart_rate": (50, 140, 0), "lactate": (0.6, 6, 1), "sodium": (128, 150, 0)}
FIXED = ("age", "sex", "died")


@dataclass(frozen=True, order=True)
class KnownPatient:
    age: float
    sex: str
    died: int
    readings: tuple  # of (variable, hours, value), sorted


def known_cohort(rng, daily):
    patients = []
    for number, age in enumerate(rng.sample(range(20, 92, 3), rng.randint(6, 10))):
        times = sorted(rng.sample([n / 2 for n in range(1, 140)], rng.randint(3, 6)))
        times = [24.0 * day for day in range(len(times))] if daily else times
        readings = [
            (name, at, round(rng.uniform(low, high), digits))
            for at in times
            for name, (low, high, digits) in RANGES.items()
            if name == "heart_rate" or at == times[0] or rng.random() < 0.7
        ]
        sex, died = ("female", "male")[number % 2], int(number % 3 == 0)
        patients.append(KnownPatient(age, sex, died, tuple(sorted(readings))))
    return patients


@dataclass(frozen=True)
class Export:
    language: str
    layout: str
    time: str
    ids: str
    traits: str
    saved_as: str
    dates: str
    extras: tuple

    @classmethod
    def drawn(cls, rng):
        layout = rng.choice(["long", "wide", "headers", "a table per variable"])
        return cls(
            rng.choice(list(LANGUAGES)),
            layout,
            "day" if layout == "headers" else rng.choice(["day", "hours", "when"]),
            rng.choice(["numbers", "codes", "within centres", "one used twice"]),
            rng.choice(["on every row", "on the first row", "in their own table"]),
            rng.choice(["csv", "excel csv", "unicode text", "gz", "zip", "xlsx", "parquet", "dta"]),
            rng.choice(["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"]),
            tuple(
                own
                for own in ("notes", "shuffled", "marks", "unmeasured", "columns moved")
                if rng.random() < 0.3
            ),
        )

    def tables(self, patients, rng):
        """By name, each a list of rows under a header."""
        words, is_inline = LANGUAGES[self.language], self.traits != "in their own table"
        is_inline |= self.ids == "one used twice"  # or else no one could tell whose a row is
        tables, roster = {}, []
        for number, patient in enumerate(patients):
            who = self._id(number, len(patients))
            admitted = datetime(2031, 3, 1, 9, 30) + timedelta(days=rng.randrange(25))
            fixed = {"age": patient.age, "sex": words[patient.sex]}
            fixed["died"] = words["yes" if patient.died else "no"]
            start = {"admitted": admitted.strftime(self.dates)} if self.time == "when" else {}
            roster.append(who | fixed | start)
            for name, rows in self._rows(patient, admitted).items():
                for at, row in enumerate(rows):
                    shown = is_inline and (self.traits != "on the first row" or not at)
                    inline = (fixed if shown else {}) | (start if is_inline else {})
                    notes = {"notes": "seen by Dr X"} if "notes" in self.extras and not at else {}
                    tables.setdefault(name, []).append(who | inline | row | notes)
        if not is_inline:
            absent = roster[0] | {"id": "Z99" if self.ids == "codes" else 99}
            tables["people"] = roster + [absent] * ("unmeasured" in self.extras)
        if "shuffled" in self.extras and self.traits != "on the first row":
            for rows in tables.values():
                rng.shuffle(rows)
        return {name: self._laid_out(rows, rng) for name, rows in tables.items()}

    def _id(self, number, patients):
        if self.ids == "within centres":
            return {
                "centre": "AB"[number >= patients / 2],
                "id": 1 + number % ((patients + 1) // 2),
            }
        if self.ids == "one used twice" and number == patients - 1:
            return {"id": 2}
        return {"id": f"P{number:02}" if self.ids == "codes" else number + 1}

    def _rows(self, patient, admitted):
        words = LANGUAGES[self.language]

        def time(at):
            when = (admitted + timedelta(hours=at)).strftime(self.dates)
            return {self.time: {"day": int(at // 24 + 1), "hours": at, "when": when}[self.time]}

        readings = sorted(patient.readings, key=lambda reading: reading[1])
        if self.layout == "long":
            return {
                "data": [time(at) | {"variable": words[n], "value": x} for n, at, x in readings]
            }
        if self.layout == "headers":
            cells = {f"{words[n]} {words['day']} {int(at // 24 + 1)}": x for n, at, x in readings}
            return {"data": [cells]}
        tables = {}
        for name, at, value in readings:
            rows = tables.setdefault("data" if self.layout == "wide" else words[name], {})
            rows.setdefault(at, time(at))[name] = value
        return {name: list(rows.values()) for name, rows in tables.items()}

    def _laid_out(self, rows, rng):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        if "columns moved" in self.extras:
            rng.shuffle(keys)
        blank = {key: "n/a" for key in RANGES if "marks" in self.extras}
        header = [LANGUAGES[self.language].get(key, key) for key in keys]
        return [header, *([row.get(key, blank.get(key)) for key in keys] for row in rows)]

    def files(self, tables):
        if self.saved_as == "xlsx":
            return {"export.xlsx": workbook(**tables)}
        files = dict(self._file(name, rows) for name, rows in tables.items())
        if self.saved_as != "zip":
            return files
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return {"export.zip": content.getvalue()}

    def _file(self, name, rows):
        if self.saved_as in ("parquet", "dta"):
            frame = pd.DataFrame(rows[1:], columns=rows[0])
            for column in frame.columns[frame.dtypes == object]:  # noqa: E721
                frame[column] = frame[column].astype("string")
            if self.saved_as == "parquet":
                return f"{name}.parquet", frame.to_parquet()
            return f"{name}.dta", _stata(frame)
        if self.saved_as == "excel csv":
            rows = [[_with_comma(cell) for cell in row] for row in rows]
            return f"{name}.csv", text_of(rows, ";", lineterminator="\r\n").encode("cp1252")
        if self.saved_as == "unicode text":
            return f"{name}.txt", text_of(rows, "\t").encode("utf-16")
        text = text_of(rows).encode()
        return (
            (f"{name}.csv.gz", gzip.compress(text))
            if self.saved_as == "gz"
            else (f"{name}.csv", text)
        )


def _with_comma(cell):
    return f"{cell:g}".replace(".", ",") if isinstance(cell, float) else cell


def _stata(frame):
    """Its names have neither spaces nor signs."""
    frame = frame.rename(columns=lambda name: "".join(c if c.isalnum() else "_" for c in name))
    texts = frame.select_dtypes(exclude="number").columns
    frame[texts] = frame[texts].fillna("").astype(object)
    frame.to_stata(content := io.BytesIO(), write_index=False, version=118)
    return content.getvalue()
