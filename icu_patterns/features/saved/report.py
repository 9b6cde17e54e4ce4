"""The user's saved findings, with their names and notes, as a section of the report."""

from icu_patterns.display.blocks import (
    Block,
    Cards,
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.errors import InputError
from icu_patterns.features.chapters import Chapter, Cite, Request
from icu_patterns.features.summaries import INCIDENCE, TooFewToName, kind_of
from icu_patterns.features.what_if.summary import RUNS_METHODS
from icu_patterns.study.units import counted
from icu_patterns.study.work.saved import SavedComparison, SavedFinding, SavedSummary

from .anonymity import without_ids
from .described import described
from .presentation import CHOSEN_NOTE, not_measurable

_INCIDENCE_METHODS = (
    "Cumulative incidence from the window's end is Aalen and Johansen's estimate, which allows for "
    "a competing end such as discharge where the data have one."
)


def _blocks(request: Request, number: int, saved: SavedFinding) -> list[Block]:
    name, remark = saved.name, saved.note.strip()
    for cohort in filter(None, (request.study, request.second)):
        name, remark = without_ids(cohort, name), without_ids(cohort, remark)
    heading = [Text(f"{number}. {name}", "heading"), Text(remark, "remark")]
    try:
        finding, blocks = described(request, saved.subject)
    except TooFewToName as refusal:
        return [Text(f"{number}. Withheld", "heading"), note(refusal.notice.cause)]
    except InputError as refusal:
        return [*heading, note(not_measurable(refusal))]
    slide = next((own for own in blocks if isinstance(own, Slide)), None)
    said = [finding, *(own.text for own in blocks if isinstance(own, Text))]
    blocks = [own for own in blocks if not isinstance(own, Slide)]
    figures = [own for own in blocks if isinstance(own, FigureBlock)]
    pair = [own for own in figures[:2] if own.min_width < 500] or figures[:1]
    tables = [
        own
        for own in blocks
        if isinstance(own, Cards) or (isinstance(own, TableBlock) and own.rows)
    ]
    slide = slide or Slide("", pair or tables[:1] or [Text("\n".join(filter(None, said)))])
    caption = "\n".join(filter(None, [slide.caption or next(filter(None, said), ""), remark]))
    title = finding if finding and name == slide.title else name
    slide = Slide(title, slide.blocks, caption, list(filter(None, said[1:])))
    return [*heading, Text(finding), *blocks, slide]


def _describe(request: Request) -> Description:
    blocks = [block for own in enumerate(request.findings, 1) for block in _blocks(request, *own)]
    count = len(request.findings)
    finding = (
        f"{counted(count, 'finding')} {'was' if count == 1 else 'were'} saved while exploring."
    )
    return Description(finding, [note(CHOSEN_NOTE), *blocks])


def _records(request: Request) -> Rows:
    """Each one's name, note and headline. Its tables have sheets of their own."""
    rows = []
    for own in enumerate(request.findings, 1):
        texts = [block for block in _blocks(request, *own) if isinstance(block, Text)]
        remark = "".join(text.text for text in texts if text.kind == "remark")
        said = next((text.text for text in texts[1:] if text.text and text.kind != "remark"), "")
        rows.append({"Name": texts[0].text, "Finding": said, "Note": remark})
    return rows


def _methods(request: Request, cite: Cite) -> str:
    sentences = [
        "The saved findings were chosen after the results had been seen, so their intervals and "
        "p-values do not allow for that choice."
    ]
    for subject in (own.subject for own in request.findings):
        try:
            blocks = described(request, subject).blocks
        except InputError:
            continue
        if isinstance(subject, SavedSummary):
            sentences.append(kind_of(subject).methods)
        elif isinstance(subject, SavedComparison):
            sentences.append(RUNS_METHODS * bool(subject.pinned))
        else:
            sentences.append(
                "A saved pattern kept the cuts, slots and window that it was found with, and its "
                "ratio is from Poisson regression with robust errors."
            )
        if any(isinstance(own, FigureBlock) and own.name == INCIDENCE for own in blocks):
            sentences.append(_INCIDENCE_METHODS)
    return " ".join(dict.fromkeys(filter(None, sentences)))


_TABLES = {"Saved findings": _records}
CHAPTERS = (Chapter("Saved findings", 3, _describe, _methods, _TABLES, 20, of_saved=True),)
