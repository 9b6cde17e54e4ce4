"""Blocks as HTML, for the report, its preview and notebooks."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from icu_patterns.display.blocks import Block
from icu_patterns.display.charts import point_rows
from icu_patterns.display.spreadsheets import csv_file, lines_of

STYLE = (files(__package__) / "report.css").read_text("utf-8")
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


TEMPLATES.filters |= {
    "address": _address,
    "points": point_rows,
    "csv": lambda rows: csv_file(lines_of(rows)),
}


def blocks_html(blocks: Sequence[Block]) -> str:
    """Figures are left to the caller."""
    shown = [block for block in blocks if block.kind not in ("figure", "slide")]
    return TEMPLATES.get_template("preview.html").render(blocks=shown)
