"""A table in Spanish, Portuguese, French, German or Italian reads as its English twin does."""

from collections import defaultdict
from datetime import datetime

import pytest
from babel.dates import format_datetime

from icu_patterns.cohort.catalogue import ENTRIES, foreign_names, lookup, name_key
from icu_patterns.readers.parsing import names
from icu_patterns.readers.parsing.languages import foreign_words
from icu_patterns.readers.parsing.words import died, sexes
from tests.readers.reading import essence, hours, read, read_case, readings, table, values

# Headers, and then the words for a man, a woman, yes, no and an unknown value.
TABLES = {
    "en": "Patient,Day,Time,Age,Sex,Heart rate,Creatinine,Urine (mL),MAP,Ventilated,ICU LOS,"
    "Died;male,female,yes,no,unknown",
    "es": "Nº paciente,Día,Hora,Edad,Sexo,Frecuencia cardiaca,Creatinina,Diuresis (mL),PAM,"
    "Ventilación mecánica,Días de estancia en UCI,Fallecido;H,M,Sí,No,desconocido",
    "pt": "Paciente,Dia,Hora,Idade,Sexo,FC,Creatinina,Diurese (mL),PAM,VM,Tempo de internação,"
    "Óbito;Masculino,Feminino,Sim,Não,ignorado",
    "fr": "N° patient,Jour,Heure,Âge,Sexe,Fréquence cardiaque,Créatinine,Diurèse (mL),PAM,Ventilé,"
    "Durée de séjour,Décédé;H,F,oui,non,inconnu",
    "de": "Patienten-ID,Tag,Uhrzeit,Alter,Geschlecht,HF,Kreatinin,Urin (mL),MAD,beatmet,"
    "Verweildauer,verstorben;m,w,ja,nein,unbekannt",
    "it": "ID paziente,Giorno,Ora,Età,Sesso,FC,Creatinina,Diuresi (mL),PAM,Ventilato,Degenza,"
    "Deceduto;Maschio,Femmina,Sì,No,non noto",
}
LANGUAGES = list(TABLES)[1:]


def chart(language):
    header, words = TABLES[language].split(";")
    man, woman, yes, no, unknown = words.split(",")
    people = [("A", 61, man, yes, 4), ("B", 47, woman, no, 9)]
    times = [(1, "08:30", 1.1, 300), (1, "20:00", unknown, 150), (2, "08:00", 1.4, 400)]
    rows = [
        (id_, day, clock, age, sex, age + 20, creatinine, urine, 70 + day, dead, stay, dead)
        for id_, age, sex, dead, stay in people
        for day, clock, creatinine, urine in times
    ]
    return read(table(header, rows))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_chart_reads_as_in_english(language):
    cohort, english = chart(language), chart("en")
    assert essence(cohort) == essence(english)
    assert cohort.outcomes[0].classes == ("survived", "died")
    assert cohort.traits["sex"].categories == ("female", "male")
    assert cohort.stay_hours.tolist() == [96, 216]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "form", ["dd-MMM-yy HH:mm", "d. MMMM y, HH:mm", "EEE d MMM y HH:mm", "EEEE, dd/MM/y HH:mm"]
)
def test_every_month_has_its_name(language, form):
    times = [datetime(2024, month, 13 + month, 8, 30) for month in range(1, 13)]
    rows = [(1, format_datetime(at, form, locale=language), 80) for at in times]
    cohort = read(table("patient,date,HR", rows), time_zero="first reading")
    assert hours(cohort, "heart_rate") == [(at - times[0]).days * 24 for at in times]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("mar, 13 de agosto de 2024 a las 8:00", "14 ago 2024 9:30"),  # a Tuesday, and not March
        ("dic 13, 2024 8:00", "dic. 14, 2024 9:30 am"),
        ("1er août 2024 à 8h00", "2 aout 2024 09h30"),
        ("31. Mrz 2024 8:00 Uhr", "1.Apr.2024 9:30"),
    ],
)
def test_dates_as_people_write_them(first, second):
    cohort = read(table("patient,date,HR", [(1, first, 80), (1, second, 90)]))
    assert hours(cohort, "heart_rate") == [0, 25.5]


def test_the_files_that_were_misread():
    english = essence(read_case("ref.csv"))
    assert essence(read_case("month_de.csv")) == essence(read_case("es.csv")) == english
    assert read_case("es.csv").series["heart_rate"].variable.clinical
    assert hours(read_case("month_mixed_es.csv"), "ph") == [0, 24, 48] * 5
    assert hours(read_case("day_es.csv"), "ph") == [0, 24, 48] * 3


@pytest.mark.parametrize("day", ["Día ", "dia_", "J", "Tag ", "giorno "])
def test_days_in_headers_and_cells(day):
    wide = read(table(f"id,pH {day}1,pH {day}2", [(1, 7.3, 7.4)]))
    long = read(table("id,time,pH", [(1, f"{day}1", 7.3), (1, f"{day}2", 7.4)]))
    assert readings(wide, "ph") == readings(long, "ph") == [("1", 0, 7.3), ("1", 24, 7.4)]
    assert not any("are read as" in notice.cause for notice in wide.notices)


def test_an_abbreviation_means_what_it_does_in_the_tables_language():
    rows = [(1, 0, 80, 18, "120/80"), (1, 1, 90, 20, "110/70")]
    german = read(table("Patient,Stunde,HF (1/min),AF,RR", rows))
    assert values(german, "heart_rate") == [80, 90]
    assert values(german, "respiratory_rate") == [18, 20]
    assert values(german, "systolic_pressure") == [120, 110]
    rows = [(id_, hour, id_ % 2, id_ % 2, 20, 60 + hour, 12) for id_ in (1, 2) for hour in (0, 1)]
    text = table("patient,hours,HF,AF,RR,Dia,PAD", rows)
    assert set(read(text).traits) == {"HF", "AF"}
    assert set(read(text).series) == {"respiratory_rate", "Dia", "PAD"}
    assert "diastolic_pressure" in read(text, language="french").series


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("Fecha de ingreso en UCI", names.ADMISSION),
        ("Data di ricovero", names.ADMISSION),
        ("Aufnahmedatum", names.ADMISSION),
        ("Date de sortie", names.DISCHARGE),
        ("Data do óbito", names.EVENT_TIME),
        ("Fecha de nacimiento", names.BIRTH),
        ("Mortalidad hospitalaria", names.OUTCOME[0]),
        ("Días de ventilación mecánica", names.LEAK),
    ],
)
def test_names_of_several_words(name, meaning):
    assert names.match(name, meaning)


@pytest.mark.parametrize("name", ["data", "Dia", "ETA", "Bili tot", "fine crackles", "UTI", "fall"])
def test_english_words_are_left_alone(name):
    assert not names.is_foreign(name)


@pytest.mark.parametrize(
    ("header", "english"),
    [
        ("Diuresis horaria", "Hourly urine"),
        ("FC (lpm)", "HR"),
        ("Leucocytes (G/L)", "WBC (10^9/L)"),
    ],
)
def test_local_units(header, english):
    rows = [(1, 2, 40), (1, 4, 50)]
    own, twin = (read(table(f"patient,hours,{name}", rows)) for name in (header, english))
    assert essence(own) == essence(twin)


def test_words_in_cells():
    assert all(map(died, ["Éxitus", "óbito", "Décès", "tot", "morto", "não sobrevivente"]))
    assert {died(word) for word in ["vivo", "no fallecido", "nicht verstorben", "überlebt"]} == {
        False
    }
    assert sexes(["M", "F"]) == sexes(["H", "M"]) == sexes(["M", "W"]) == ["male", "female"]


def test_each_foreign_name_has_one_meaning():
    meanings = defaultdict(set)
    for entry, _, name in foreign_names():
        if name[0] != "?" and entry in ENTRIES:
            assert lookup(name) is ENTRIES[entry], name
        meanings["variable", name_key(name)].add(entry)
    for english, _, phrase in foreign_words():
        meanings["word", phrase].add(english)
    assert {key: found for key, found in meanings.items() if len(found) > 1} == {}
