"""Choosing two subgroups: by a fixed trait, or by typical course."""

from functools import partial
from typing import Any

import streamlit as st

from icu_patterns.cohort.model import Trait
from icu_patterns.dashboard import state
from icu_patterns.dashboard.waiting import wait_for
from icu_patterns.dashboard.widgets import remembered
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.features.overview.analysis import shown_courses
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.scope import CourseFilter
from icu_patterns.study.units import capitalised

from ..analysis.subgroups import Subgroups, course_subgroups, subgroups, usual_split, usual_trait

_COURSE, _ALL_OTHERS = "", "All the others"  # no trait has an empty name


def chosen_subgroups(settings: Settings) -> tuple[Subgroups, dict[str, Any]]:
    """With the choices that a saved summary needs to make them again."""
    study = state.study()
    traits = study.cohort.traits
    labels = {name: capitalised(trait.label) for name, trait in traits.items()}
    labels |= {} if study.cohort.preslotted else {_COURSE: "Typical course"}
    with st.container(horizontal=True):
        name = remembered(
            st.selectbox,
            "Split the patients by",
            "subgroups.trait",
            usual_trait(study.cohort) if traits else _COURSE,
            options=list(labels),
            format_func=labels.get,
            width=240,
        )
        if name == _COURSE:
            first, second = _two_courses(settings)
            work = partial(course_subgroups, study, settings, first, second)
            choices: dict[str, Any] = {"courses": [first, second] if second else [first]}
        else:
            at, categories = _split_at(traits[name]), traits[name].categories
            work = partial(subgroups, study, settings, name, at)
            choices = (
                {"names": [name, categories[int(at)]]}
                if categories
                else {"names": [name], "number": at}
            )
    return wait_for("subgroups", work), choices


def _two_courses(settings: Settings) -> tuple[CourseFilter, CourseFilter | None]:
    """Among the courses that the Overview shows."""
    study = state.study()
    found = wait_for("courses", lambda: shown_courses(study, settings))
    courses = {own.name: own for own in found.courses}
    if len(courses) < 2:
        raise InputError("No steady courses were found in these patients, so none can be compared.")
    select = partial(remembered, st.selectbox, width=280)
    first = select("First subgroup", "subgroups.course", found.found[-1].name, options=[*courses])
    others = [_ALL_OTHERS, *(name for name in courses if name != first)]
    second = courses.get(select("Against", "subgroups.other", _ALL_OTHERS, options=others))
    return found.filter(courses[first]), found.filter(second) if second else None


def _split_at(trait: Trait) -> float:
    key, usual = f"subgroups.at.{trait.name}", usual_split(trait)
    if trait.categories:
        named = {
            "options": range(len(trait.categories)),
            "format_func": lambda n: trait.categories[n],
        }
        return remembered(st.selectbox, "First subgroup", key, usual, width=260, **named)
    label = markdown(f"At ({trait.unit})" if trait.unit else "At")
    return remembered(st.number_input, label, key, usual, step=1.0, format="%g", width=160)
