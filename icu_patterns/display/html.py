"""Blocks as HTML, for the report, its preview and notebooks."""

from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from icu_patterns.display.blocks import Block

STYLE = (files(__package__) / "report.css").read_text("utf-8")
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def blocks_html(blocks: Sequence[Block]) -> str:
    """Figures are left to the caller, since they need Plotly."""
    shown = [block for block in blocks if block.kind != "figure"]
    return TEMPLATES.get_template("preview.html").render(blocks=shown)
