"""Numbers as shown, and users' text kept as text."""

import html
import math
import re

# Screen readers read out a label's escapes, so commas, brackets and the like go without. A bracket
# means something only after "]", which is escaped, or in a list's "1)".
_PUNCTUATION = re.compile(r"[!#$&*+\-.:<=>@\[-`{-~]|(?<=\d)\)")
# Links, e-mail addresses and emoji codes are found after escapes are undone, so break them up.
_LINK_JOINTS = re.compile(r"(?<=:)(?=[^\s\d])|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

WITHHELD = "withheld"  # in place of a figure that rests on too few people


def markdown(text: str) -> str:
    """Text that Markdown shows as written."""
    return _PUNCTUATION.sub(r"\\\g<0>", _LINK_JOINTS.sub("\u2060", " ".join(text.split())))


def chart_text(text: str) -> str:
    """Text that Plotly shows as written."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def xml_text(text: str) -> str:
    """Without the characters that SVG and Office files cannot hold."""
    return _NOT_XML.sub(" ", text)


def shortened(name: str, letters: int = 26) -> str:
    """For a label that has only so much room."""
    return name if len(name) <= letters else f"{name[: letters - 1]}…"


def cell(value: object) -> object:
    """A CSV cell that no spreadsheet takes for a formula."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if risky else value


def number(value: float, decimals: int = 3) -> str:
    return "–" if math.isnan(value) else "∞" if math.isinf(value) else f"{value:.{decimals}f}"


def share(value: float | str) -> str:
    """A measured share, which is never rounded to none or all. Words stand as they are."""
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "–"
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def rate(events: int, patients: int) -> str:
    return share(events / patients if patients else math.nan)


def p_value(p: float) -> str:
    return "–" if math.isnan(p) else "< 0.001" if p < 0.001 else f"= {p:.3f}"


def ratio(value: float, low: float, high: float) -> str:
    return number(value, 2) + ("" if math.isnan(low) else f" ({low:.2f} to {high:.2f})")
