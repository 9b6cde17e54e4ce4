"""The card's items in words, and its table from points to risk."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, FLAG_STATES
from icu_patterns.cohort.grid import Grid
from icu_patterns.cohort.model import Cohort, Variable
from icu_patterns.cohort.treatments import caution
from icu_patterns.display.sentences import capitalised
from icu_patterns.display.spreadsheets import Rows
from icu_patterns.display.text import share
from icu_patterns.study.units import after_the, during, gap_name, in_full, stretch_name, window_name

from ..analysis.learning import LearntScore
from ..analysis.measures import Measure, MeasureTable, Origin, is_rate, late_slot
from ..analysis.risk_table import row_starts
from ..analysis.rules import Item, ItemRule

_TESTS = {"<": "under {}", "<=": "{} or less", ">=": "{} or more", ">": "over {}"}
COMPARISON_WORDS = {">=": "at least", ">": "over", "<=": "at most", "<": "under"}
_UNSPOKEN_UNITS = ("points", "fraction")


class CardLine(NamedTuple):
    item: Item
    condition: str
    points: int


def card_lines(score: LearntScore) -> list[CardLine]:
    """The items of one variable stand together, and the weightiest variable comes first."""
    table, points = score.data.table, score.card.points.tolist()
    lines = [CardLine(i, condition(i, table), n) for i, n in zip(score.items, points, strict=True)]

    def place(line: CardLine) -> tuple[object, ...]:
        measure, threshold = line.item.measure, line.item.threshold
        weight = sum(own.points for own in lines if own.item.measure.name == measure.name)
        severity = threshold if line.item.above else -threshold
        return -weight, measure.name, table.measures.index(measure), severity

    return sorted(lines, key=place)


def condition(item: Item, table: MeasureTable) -> str:
    measure, grid = item.measure, table.grid
    origin = table.origin_of(measure)
    when = f" {_late(grid)}" if measure.late else ""
    if measure.category:
        times = {"any": when or " at any time", "last": " at the end"}
        return capitalised(_state(item, origin, times.get(measure.kind, "")))
    label, test = origin.label, _test(item.comparison, item.threshold, origin)
    slot = after_the(gap_name(grid, 1))
    if measure.kind == "change":
        text = _change(item, origin, " from the first half to the second" * is_rate(origin))
    elif measure.kind in ("lowest", "highest"):
        always = item.above == (measure.kind == "lowest")
        often = "at every reading" if always else "at any reading"
        if is_rate(origin):
            often = f"in {'every' if always else 'any'} {slot}{' slot' * slot[0].isdigit()}"
        text = f"{label} {test} {often}{when}"
    elif measure.kind == "last" and is_rate(origin):
        text = f"{label} {test} in the last charted {slot}"
    else:
        text = f"{'' if measure.kind == 'trait' else measure.kind} {label} {test}{when}"
    return capitalised(text.strip())


def measure_name(measure: Measure, table: MeasureTable) -> str:
    label = table.origin_of(measure).label
    kind = {"trait": "", "any": "any ", "change": "change in "}.get(measure.kind)
    when = f" {_late(table.grid)}" if measure.late else ""
    return capitalised(f"{f'{measure.kind} ' if kind is None else kind}{label}{when}")


def labels_of(cohort: Cohort) -> dict[str, str]:
    labels = {name: own.variable.label for name, own in cohort.series.items()}
    return labels | {name: own.label for name, own in cohort.traits.items()}


def rule_words(rule: ItemRule, labels: dict[str, str], table: MeasureTable | None) -> str:
    """What is banned or forced."""
    covered = list(filter(rule.covers, table.measures)) if table else []
    if table and covered and rule.comparison:
        return condition(Item(covered[0], rule.comparison, rule.threshold), table)
    if table and covered and rule.kind:
        return measure_name(covered[0], table)
    test = f"{COMPARISON_WORDS[rule.comparison]} {rule.threshold:g}" if rule.comparison else ""
    kind = rule.kind if rule.kind != "trait" else ""
    parts = kind, "late" * rule.late, labels[rule.name], rule.category or test
    return capitalised(" ".join(filter(None, parts)))


def _state(item: Item, origin: Origin, when: str) -> str:
    category = item.measure.category
    if category in FLAG_STATES and origin.categories == FLAG_STATES:
        return f"{'no ' * (item.above != (category == FLAG_STATES[1]))}{origin.label}{when}"
    return f"{origin.label}: {'not ' * (not item.above)}{category}{when}"


def _change(item: Item, origin: Origin, when: str) -> str:
    if item.above and item.threshold > 0:
        return f"{origin.label} rose by {_test(item.comparison, item.threshold, origin)}{when}"
    if not item.above and item.threshold < 0:
        size = _test(item.comparison.replace("<", ">"), -item.threshold, origin)
        return f"{origin.label} fell by {size}{when}"
    return f"change in {origin.label} {_test(item.comparison, item.threshold, origin)}{when}"


def _test(comparison: str, threshold: float, origin: Origin) -> str:
    unit = "" if origin.unit in _UNSPOKEN_UNITS else origin.unit
    joint = "" if unit in ("", "%") else " × " if unit[0].isdigit() else " "
    unit = unit.replace("10^9", "10⁹")
    return _TESTS[comparison].format(f"{in_full([threshold])[0]}{joint}{unit}")


def _late(grid: Grid) -> str:
    span = stretch_name(grid, range(late_slot(grid), grid.slots))
    return f"on {span}" if span.startswith("day") else during(span).replace("during", "in")


def item_rows(score: LearntScore) -> Rows:
    return [{"Item": line.condition, "Points": line.points} for line in card_lines(score)]


def total_names(starts: np.ndarray) -> list[str]:
    """The totals in each row, given its lowest."""
    spans = ((low, above - 1) for low, above in pairwise(starts.tolist()))
    return [
        *(f"{low}" if low == high else f"{low}–{high}" for low, high in spans),
        f"{starts[-1]}+",
    ]


def risk_rows(score: LearntScore, outcome: str) -> Rows:
    """Only of totals that the card's points can add up to."""
    card, possible, rows = score.card, np.zeros(1, int), []
    for points in card.points:
        possible = np.union1d(possible, possible + points)
    *closed, top = np.split(possible, np.searchsorted(possible, row_starts(score)[1:]))
    for ends in (np.unique(own[[0, -1]]) for own in closed if len(own)):
        risks = dict.fromkeys(map(share, card.risk(ends)))
        rows.append(("–".join(map(str, ends)), " to ".join(risks)))
    if len(top):
        more = len(top) > 1
        rows.append((f"{top[0]}{'+' * more}", share(card.risk(top)[0]) + " or more" * more))
    return [{"Total": total, f"Risk of {outcome}": risk} for total, risk in rows]


def score_caution(score: LearntScore) -> str:
    origins = (score.data.table.origin_of(item.measure) for item in score.items)
    return caution(own for own in origins if isinstance(own, Variable))


def how_to_score(score: LearntScore) -> str:
    grid = score.data.table.grid
    window = window_name(grid) + " of the stay" * (not grid.counts_back)
    table = score.data.table
    origins = (table.origin_of(i.measure) for i in score.items if i.measure.kind == "change")
    changes = not all(map(is_rate, origins))
    pressures = any(f"{item.measure.name}_cuff" in ENTRIES for item in score.items)
    return (
        f"Score once, at the end of {window}. Add the "
        "points of every item that holds, also where several are about one variable. What was not "
        "measured scores 0."
        + " A rise or fall is the last reading against the first." * changes
        + " While there is an arterial line, ignore the cuff." * pressures
        + f" {score_caution(score)}".rstrip()
    )
