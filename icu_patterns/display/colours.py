"""One colour-blind-safe scale for bands, and marks that say the same without colour."""

_LEVELS = {-3: "#0b3c78", -2: "#2166ac", -1: "#8cc0e3", 0: "#c4c4c4"}
_LEVELS |= {1: "#fdbb74", 2: "#c2500a", 3: "#7f2f04"}

WITH, WITHOUT = "#9b5de5", "#8a8a8a"
FAINT = "rgba(128,128,128,0.35)"
# For series that are not bands, the first after Okabe and Ito. Each has its own symbol too.
SERIES: tuple[str, ...] = ("#009e73", "#cc79a7", "#9b5de5", "#56b4e9", "#e69f00", "#d55e00")
SERIES += ("#8a8a8a", "#8db600", "#2b6fdb", "#96603c", "#e6194b")
SYMBOLS: tuple[str, ...] = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross")
SYMBOLS += ("x", "star", "hourglass", "bowtie", "pentagon")


def band_colour(level: int) -> str:
    return _LEVELS[max(-3, min(level, 3))]


def ink_on(level: int) -> str:
    """The text colour that reads on a band's colour."""
    return "#ffffff" if abs(level) > 1 else "#1a1a1a"


def band_scale(most: int) -> list[tuple[float, str]]:
    """The bands' colours from −`most` to `most`, as a Plotly colour scale."""
    return [((level + most) / (2 * most), band_colour(level)) for level in range(-most, most + 1)]


def ink_between(level: float) -> str:
    """The text colour that reads where two bands' colours are blended."""
    return "#ffffff" if level < -1.76 or level > 1.94 else "#000000"


def band_mark(level: int, graded: bool = True) -> str:
    if not level:
        return "–"
    return ("↑" if level > 0 else "↓") * min(abs(level), 4) if graded else "●"


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
