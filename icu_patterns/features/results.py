"""What a command gives, on the command line and in Python."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from icu_patterns.display.blocks import Block, Description, FigureBlock, Slide, Text, note
from icu_patterns.display.charts import Figure
from icu_patterns.display.terminal import blocks_text
from icu_patterns.errors import InputError, Notice

if TYPE_CHECKING:
    import pandas as pd

SHOWN = 25  # rows of a list that is read, unless a limit is given


@dataclass(repr=False)
class Result:
    """The result of a command. In a notebook or a terminal it shows itself readably.

    Attributes
    ----------
    notices : list of Notice
        What the command would say on standard error, the gravest first.

    Examples
    --------
    >>> import icu_patterns
    >>> result = icu_patterns.load("demo").mine(support=0.5, abnormal_only=True)
    >>> print(result.notices[0])
    These data are synthetic.
    """

    describe: Callable[[int], Description]  # given how many rows a list may have
    data: Callable[[], dict[str, Any]]  # a list that can be long is given as an iterator
    rows: Callable[[], Iterable[Mapping[str, Any]]]
    columns: Sequence[str] = ()  # the header where there are no rows
    figure: Callable[[], Figure] | None = None  # if not the description's first
    verdict: Sequence[str] = ()  # what must be said where only the rows are shown
    caution: str = ""  # on the treatments in its findings, which the JSON holds too
    limit: int | None = None
    used: dict[str, Any] = field(default_factory=dict)  # the window, slot and variables
    notices: list[Notice] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON.

        Returns
        -------
        dict
            Numbers are unrounded, and an undefined one is None.

        Examples
        --------
        >>> import icu_patterns
        >>> icu_patterns.load("demo").inspect().to_dict()["patients"]
        363
        """
        return finite(members(self))

    def to_frame(self) -> "pd.DataFrame":
        """The command's CSV.

        Returns
        -------
        pandas.DataFrame
            Its figures are exact, so treat it as patient-level data.

        Examples
        --------
        >>> import icu_patterns
        >>> bases = icu_patterns.load("demo").compare().to_frame()
        >>> bases.loc[0, ["discretization", "rank"]].tolist()
        ['mean-sd', np.int64(1)]
        """
        import pandas as pd

        rows = list(self.rows())
        return pd.DataFrame(rows, columns=None if rows else list(self.columns))

    def plot(self) -> Figure:
        """The result's main figure.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import icu_patterns
        >>> icu_patterns.load("demo").compare().plot().layout.xaxis.title.text
        'E: conflict between patterns'
        """
        figures = (block.make for block in self.blocks() if isinstance(block, FigureBlock))
        if make := self.figure or next(figures, None):
            return make()
        raise InputError("This result has no figure.")

    def blocks(self) -> list[Block]:
        """What is shown of it.

        Examples
        --------
        >>> import icu_patterns
        >>> icu_patterns.load("demo").inspect().blocks()[0].text[:22]
        '363 synthetic patients'
        """
        finding, blocks = self.describe(SHOWN if self.limit is None else self.limit)
        own = (block for block in blocks if not (isinstance(block, Text) and block.aside))
        own = (block for block in own if not isinstance(block, Slide))
        return [Text(finding, "finding"), *own]

    def _shown(self) -> list[Block]:
        finding, *rest = self.blocks()
        return [finding, *(note(str(notice)) for notice in self.notices), *rest]

    def __repr__(self) -> str:
        return blocks_text(self._shown(), "to_frame() has them all")

    def _repr_html_(self) -> str:
        from icu_patterns.display.html import STYLE, blocks_html

        return f"<style>{STYLE}</style>{blocks_html(self._shown())}"


def members(result: Result) -> dict[str, Any]:
    """Of its JSON."""
    return result.used | ({"caution": result.caution} if result.caution else {}) | result.data()


def finite(value: Any) -> Any:
    """As JSON and CSV hold it, with None for an undefined or infinite number."""
    if isinstance(value, dict):
        return {key: finite(part) for key, part in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [finite(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
