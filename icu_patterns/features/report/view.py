"""The report on the page, in the dashboard's theme."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from icu_patterns.dashboard.widgets import chart
from icu_patterns.display.blocks import PAGE_PIXELS, Block, FigureBlock, Text
from icu_patterns.display.html import STYLE, blocks_html

from .document import ReportSection


def preview_box() -> DeltaGenerator:
    st.html(f"<style>{STYLE}</style>")
    return st.container(border=True, gap="xsmall")


def show_sections(sections: Sequence[ReportSection]) -> None:
    run: list[Block] = []
    blocks = ((own.title, *block) for own in sections for block in enumerate(own.with_heading))
    for title, at, block in blocks:
        if isinstance(block, FigureBlock):
            st.html(blocks_html([*run, Text(block.alt, "note")]))
            width = max(PAGE_PIXELS, block.min_width)
            chart(block.figure, block.alt, f"report.{title}.{at}", width)
            run = []
        else:
            run.append(block)
    st.html(blocks_html(run))
