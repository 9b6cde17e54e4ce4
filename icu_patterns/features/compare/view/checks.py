"""The views under the scatter. Each takes the bases in the order of `compare`."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from icu_patterns.dashboard import state
from icu_patterns.dashboard.text_table import text_table
from icu_patterns.dashboard.waiting import on_request, wait_for
from icu_patterns.dashboard.widgets import note
from icu_patterns.display.text import markdown
from icu_patterns.errors import InputError
from icu_patterns.study.outcomes import usable_outcomes

from ..analysis import robustness
from ..analysis.comparison import RankedBase, by_rank, leaders
from ..analysis.spec import ComparisonSpec
from ..presentation import ranking, ranking_checks
from ..presentation.evidence_plane import q_against_support
from .opening import base_chart


def all_figures(spec: ComparisonSpec, bases: Sequence[RankedBase]) -> None:
    text_table(partial(ranking.ranking_rows, bases, None), "Every base's figures")
    _glossary(ranking.COLUMNS)


def support_curves(spec: ComparisonSpec, bases: Sequence[RankedBase]) -> None:
    study = state.study()
    curves = wait_for("curves", lambda: robustness.across_supports(study, spec))
    alt = "Q against support, as a curve for each discretization"
    base_chart(q_against_support(curves), alt, "compare.curves", curves)
    note(
        "Where curves cross, the support decides which discretization has the higher Q. A curve "
        "ends where its base gets too small to rank. The largest point has the highest Q of "
        "all these supports; the ranking covers only the chosen ones. Click a point to browse it."
    )


def without_each_variable(spec: ComparisonSpec, bases: Sequence[RankedBase]) -> None:
    _need_a_leader(bases)
    note("A lead may rest on one variable. This ranks the bases again without each in turn.")
    work = partial(robustness.omissions, state.study(), spec)
    if found := on_request("Drop each variable in turn", "omissions", spec, work):
        st.markdown(f"**{markdown(ranking_checks.omissions_finding(bases, found))}**")
        rows = [ranking_checks.omission_row(bases, omission) for omission in found]
        text_table(rows, "The highest Q without each variable")


def prediction(spec: ComparisonSpec, bases: Sequence[RankedBase]) -> None:
    _need_a_leader(bases)
    note(ranking_checks.AUROC)
    usable_outcomes(state.study(), spec.scope)
    work = partial(robustness.aurocs, state.study(), spec)
    if found := on_request("Measure each base's AUROC", "aurocs", spec, work):
        st.markdown(f"**{markdown(ranking_checks.aurocs_finding(bases, found))}**")
        text_table(ranking_checks.auroc_rows(bases, found), "Each base's Q and held-out AUROC")


def further_measures(spec: ComparisonSpec, bases: Sequence[RankedBase]) -> None:
    note("Other measures of a base's uncertainty. Lower is better for each; none affects the rank.")
    text_table([ranking.further_measures_row(b) for b in by_rank(bases)], "Further measures")
    _glossary(ranking.FURTHER_MEASURES)


VIEWS = {
    "What Q rests on": all_figures,
    "Q against support": support_curves,
    "Without each variable": without_each_variable,
    "Q and the outcome": prediction,
    "Further measures": further_measures,
}


def _need_a_leader(bases: Sequence[RankedBase]) -> None:
    if not leaders(bases):
        raise InputError("This check needs a ranked base.")


def _glossary(terms: Mapping[str, str]) -> None:
    st.caption("  \n".join(f"**{term}:** {markdown(text)}." for term, text in terms.items()))
