"""The hierarchy: its picture, its editor, and loading another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.shell.uploads import drop_box
from icu_patterns.dashboard.widgets import chart, note, on_screen, setting
from icu_patterns.errors import Cure, InputError, Notice
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.slotting import variables_of

from ..analysis.link_file import read_links
from ..analysis.links import checked
from ..analysis.outline import Outline, parts_of, splits_sums
from ..analysis.results import FuzzyResult
from ..presentation.figures import hierarchy_picture
from ..settings import Fuzzy, Link

_REFUSAL = "fuzzy.refusal"


def hierarchy_view(result: FuzzyResult) -> None:
    study, settings = state.study(), state.settings()
    chart(
        partial(hierarchy_picture, result),
        "The concepts that were mined or dropped",
        "fuzzy.picture",
    )
    shown = "an abnormal state" if Fuzzy.of(settings).abnormal_only else "a measurement"
    note(
        f"Each figure is the share of patients with {shown} in some slot. The filter drops a "
        "concept whose share is under the support of its level, and everything below it. A parent "
        "is as deranged as the worst of its children, unless it is their sum.",
        "This hierarchy was compiled by a language model and not reviewed by a clinician."
        * (Fuzzy.of(settings).hierarchy is None),
    )
    splittable = any(parts_of(study.cohort, name) for name in variables_of(study, settings.scope))
    if splittable and (Fuzzy.of(settings).hierarchy is None or settings.scope.variables):
        label = "Mine fluid intake as the sum of its parts"
        setting(st.toggle, label, "fuzzy.split_sums", splits_sums(settings))
    editor, loader = st.columns([3, 2], gap="medium")
    with editor:
        _editor(result.graded.outline)
    with loader:
        refusal = st.container()
        if notice := state.memory().pop(_REFUSAL, None):
            with refusal:
                _refuse(notice)
        drop_box(
            "Or load a CSV or Excel file with the columns child, parent and, if wanted, sum",
            "fuzzy.upload",
            _load,
            max_upload_size=1,
        )
        if Fuzzy.of(settings).hierarchy is not None and st.button("Use the default hierarchy"):
            state.update("fuzzy", hierarchy=None)
            st.rerun()


def _load(sources: Sequence[Source]) -> None:
    try:
        links = read_links(sources[0], state.study().cohort, state.settings().reading.encoding)
    except InputError as refusal:
        notice = refusal.notice
        if any(cure.setting for cure in notice.cures):  # those settings are the data's, not its
            notice = replace(notice, cures=(Cure("Save it as an Excel workbook or as CSV UTF-8"),))
        state.memory()[_REFUSAL] = notice
    else:
        state.update("fuzzy", hierarchy=links)


def _refuse(notice: Notice) -> None:
    st.warning(f"{on_screen(notice)} Nothing was changed.", icon=":material/block:")


def _editor(outline: Outline) -> None:
    rows = pd.DataFrame([dict(link) for link in outline.links])
    rows.index += 1
    with st.form("fuzzy.editor", border=False):
        edited = st.data_editor(
            rows,
            key=f"fuzzy.links.{hash(outline.links)}",
            num_rows="dynamic",
            hide_index=False,
            column_config={
                "child": "Child",
                "parent": "Parent (empty at the top)",
                "summed": st.column_config.CheckboxColumn(
                    "Sum", help="The parent is the sum of its children."
                ),
            },
            alt="The hierarchy, one row per child",
        )
        if not st.form_submit_button("Use this hierarchy"):
            return
    typed = edited.fillna({"child": "", "parent": "", "summed": False})
    links = {
        number: Link(child=child.strip(), parent=parent.strip(), summed=summed)
        for number, child, parent, summed in typed.itertuples()
        if (child + parent).strip()
    }
    try:
        checked(links, state.study().cohort)
    except InputError as refusal:
        _refuse(refusal.notice)
    else:
        state.update("fuzzy", hierarchy=tuple(links.values()))
        st.rerun()
