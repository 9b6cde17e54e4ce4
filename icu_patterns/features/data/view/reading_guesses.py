"""How the dropped files were read, over a preview, with every guess open to correction."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import boxed_table
from icu_patterns.dashboard.widgets import bound, note, remembered
from icu_patterns.display.text import markdown
from icu_patterns.features.changes import revise
from icu_patterns.readers.formats.decoding import ENCODINGS
from icu_patterns.readers.options import FIRST_READING, NO_COLUMN, Language, ReadOptions
from icu_patterns.readers.survey import Survey
from icu_patterns.study.work.state import FileSet

from .reading_variables import Corrections, offer_limits, variables_panel

_ENCODINGS = ("utf-8", "utf-16", *ENCODINGS.values())
_RARE = {
    "Centre": "centre_column",
    "Number of the stay": "stay_column",
    "Repeated ids": "repeated_ids",
    "Measurements told apart by": "split_column",
}
_SHOWN_AS = {
    "different-people": "different people",
    "same-patient": "the same patient",
    "long": "row per reading",
    "wide": "row per time",
    "time-in-headers": "row per patient",
    "forward": "on from admission",
    "back": "back from an event",
    "point": "point (7.35)",
    "comma": "comma",
    "day-first": "day first (31/12)",
    "month-first": "month first (12/31)",
    **{language: language.capitalize() for language in get_args(Language)[1:]},
    **{encoding: f"{alphabet} ({encoding})" for alphabet, encoding in ENCODINGS.items()},
}


def _read_again(files: FileSet, changed: Callable[[ReadOptions], ReadOptions]) -> None:
    state.begin(partial(revise, files, lambda now: replace(now, options=changed(now.options))))


def answer_buttons(survey: Survey, files: FileSet) -> None:
    with st.container(horizontal=True):
        for cure, answer in survey.problem.answers if survey.problem else ():
            st.button(
                markdown(answer.label),
                f"answer.{cure.setting}.{cure.variable}.{answer.value}",
                on_click=_read_again,
                args=(files, partial(ReadOptions.with_answer, cure=cure, answer=answer)),
                type="primary",
            )


def guesses_panel(survey: Survey, files: FileSet) -> None:
    language = survey.guesses.get("language", "auto")
    reading = Corrections(files.options, partial(_read_again, files), language)
    confirmed = state.memory().get("confirmed files") == files.names
    if survey.cohort:
        offer_limits(survey.cohort, reading)
    if survey.cohort and not survey.variables:
        return
    cures = survey.problem.cures if survey.problem else ()
    if survey.problem and not (survey.previews or any(cure.setting for cure in cures)):
        return  # such as a format that is not read, which no box can put right
    parts = [_columns, variables_panel, _notation]
    # Whatever settles a problem comes first, just below the message.
    if survey.is_cured_by("date_order", "decimal", "encoding", "separator"):
        parts = [_notation, _columns]
    elif survey.variable_to_correct:
        parts = [variables_panel, _columns, _notation]
    elif survey.format:
        parts = [variables_panel]
    title = f"Read as {survey.format}" if survey.format else "Check how your files were read"
    is_due = bool(survey.problem or not (survey.format or confirmed))
    key = f"guesses.{hash((*files.names, str(survey.problem)))}"  # news opens it again
    if not (panel := st.expander(title, is_due, key=key, on_change="rerun")).open:
        return
    with panel:
        for part in parts:
            part(survey, reading)
        with st.container(horizontal=True, vertical_alignment="center"):
            if survey.cohort and not (survey.format or confirmed):
                st.button("This is right", type="primary", on_click=_confirm, args=(files,))
            note("Corrections are saved with the study. Drop that file in with your next export.")


def _confirm(files: FileSet) -> None:
    state.memory()["confirmed files"] = files.names


def _preview(survey: Survey) -> None:
    previews = {preview.name: preview for preview in survey.previews}
    name = next(iter(previews))
    if len(previews) > 1:
        name = remembered(st.selectbox, "Table", "previewed table", name, options=list(previews))
    cells, uses = previews[name].cells, previews[name].uses
    rows = [{column: f"▸ {use}" for column, use in uses.items()}] if uses else []
    rows += [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    boxed_table(rows, "The first rows of the table, under what each column is read as")


def _choice(
    label: str, field: str, survey: Survey, reading: Corrections, choices: Sequence[str] = ()
) -> None:
    """A box for one option, whose first entry is the guess."""
    info, value = ReadOptions.model_fields[field], getattr(reading.options, field)
    guess = survey.guesses.get(field) if value == info.default else None

    also = {"bad_outcome": ""} if field == "outcome_column" else {}

    def shown(choice: str) -> str:
        if choice != info.default:
            return _SHOWN_AS.get(choice, choice)
        return (
            "automatic" if guess is None else f"{_SHOWN_AS.get(guess, guess) or 'none'} (guessed)"
        )

    bound(
        st.selectbox,
        label,
        value,
        lambda new: reading.adopt(lambda now: ReadOptions(**dict(now) | also | {field: new})),
        f"reading.{field}.{guess}",  # a box redraws its text only under a new key
        options=list(dict.fromkeys([info.default, *get_args(info.annotation), *choices, value])),
        format_func=shown,
        accept_new_options=field == "bad_outcome" and not choices,
        width=192,
    )


def _columns(survey: Survey, reading: Corrections) -> None:
    if not survey.previews:
        return
    _preview(survey)
    columns, options = survey.columns, reading.options
    layout = survey.guesses.get("layout", "long") if options.layout == "auto" else options.layout
    boxes: list[tuple[str, str, Sequence[str]]] = [
        ("Layout", "layout", ()),
        ("Patient", "patient_column", columns),
    ]
    if layout != "time-in-headers":
        boxes.append(("Time", "time_column", columns))
    if survey.guesses.get("time_unit") not in ("dates", "durations"):
        boxes.append(("Time unit", "time_unit", ()))
    boxes.append(("Time zero", "time_zero", [FIRST_READING, *columns]))
    counts_back = survey.cohort and survey.cohort.countdown_hours is not None
    if counts_back or options.time_direction != "auto":
        boxes.append(("Times count", "time_direction", ()))
    if layout == "long":
        boxes.append(("Variable's name", "variable_column", columns))
        boxes.append(("Value", "value_column", columns))
        boxes.append(("Unit", "unit_column", [NO_COLUMN, *columns]))
    boxes.append(("Outcome", "outcome_column", [NO_COLUMN, *columns]))
    if survey.outcome_values or options.bad_outcome or survey.is_cured_by("bad_outcome"):
        boxes.append(("Bad outcome", "bad_outcome", survey.outcome_values))
    if options.blank_outcome != "auto":
        boxes.append(("A blank outcome means", "blank_outcome", ()))
    if len(survey.previews) > 1 or survey.is_cured_by("ids") or options.ids != "auto":
        boxes.append(("Ids across files", "ids", ()))
    boxes.append(("Person, if stays repeat", "person_column", [NO_COLUMN, *columns]))
    # These are set by an answer or a check, and are shown so that they can be taken back.
    boxes += [
        (label, field, () if field == "repeated_ids" else [NO_COLUMN, *columns])
        for label, field in _RARE.items()
        if getattr(options, field) not in ("", "auto")
        or survey.guesses.get(field)
        or (field == "repeated_ids" and survey.guesses.get("centre_column"))
    ]
    with st.container(horizontal=True):
        for label, field, choices in boxes:
            _choice(label, field, survey, reading, choices)


def _notation(survey: Survey, reading: Corrections) -> None:
    with st.container(horizontal=True):
        _choice("Date order", "date_order", survey, reading)
        _choice("Decimal mark", "decimal", survey, reading)
        _choice("Separator", "separator", survey, reading)
        if reading.options.language != "auto" or reading.language not in ("auto", "english"):
            _choice("Language", "language", survey, reading)
        _choice("Encoding", "encoding", survey, reading, _ENCODINGS)
