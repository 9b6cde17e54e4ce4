"""From a formula's text to a tree of terms. Nothing in a formula is ever executed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from icu_patterns.errors import InputError
from icu_patterns.study.units import parse_hours

MAX_LENGTH, MAX_DEPTH, MAX_HOURS = 1000, 30, 720
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
STRETCHED = ("lowest", "highest", "mean")
FUNCTIONS = (*STRETCHED, "first", "count")
KEYWORDS = ("and", "or", "not", "for", "where", "on")
TOO_DEEP = f"It is nested more than {MAX_DEPTH} deep. Give a part of it a name of its own."

_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "×": "*", "÷": "/", "−": "-"}
_WORD = r"[^\W\d]\w*"
UNIT = rf"%|°?{_WORD}(?:/{_WORD})*"
_TOKEN = re.compile(
    rf"""(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
        (?:\ *(?!(?i:{"|".join(KEYWORDS)})\b)(?P<unit>{UNIT}))?
    | (?P<name>{_WORD}) | (?P<quoted>"[^"]+"|'[^']+'|“[^”]+”)
    | (?P<sign><=|>=|==|!=|[-+*/<>=(),≤≥≠×÷−]) | (?P<other>\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Term:
    """`op` is a sign, a keyword, a function, "number" or "name". Checking resolves the names."""

    op: str
    parts: tuple["Term", ...] = ()
    text: str = ""  # a name, or the unit after a number
    number: float = 0.0  # or the hours of a stretch
    start: int = field(default=0, compare=False)  # where it stands in the formula
    end: int = field(default=0, compare=False)


def walk(term: Term) -> Iterator[Term]:
    """In the order in which they are written."""
    yield term
    for part in term.parts:
        yield from walk(part)


class Misplaced(Exception):
    """What is wrong with the characters of a formula from `start` up to `end`."""

    def __init__(self, cause: str, start: int, end: int) -> None:
        self.cause, self.start, self.end = cause, start, end

    def within(self, name: str, formula: str) -> InputError:
        found = formula[self.start : self.end]
        found = found if len(found) <= 40 else f"{found[:39]}…"
        place = f"character {self.start + 1:,}, “{found}”" if found else "its end"
        return InputError(f"The formula of {name} has a mistake at {place}. {self.cause}")


class _Token(NamedTuple):
    kind: str  # a sign or keyword as such; or else "number", "name", "other" or "end"
    text: str
    start: int
    end: int
    unit: str = ""


def parse(formula: str) -> Term:
    if len(formula) > MAX_LENGTH:
        cause = f"A formula has at most {MAX_LENGTH:,} characters."
        raise Misplaced(f"{cause} Give a part of it a name of its own.", MAX_LENGTH, len(formula))
    end = _Token("end", "", len(formula), len(formula))
    parser = _Parser([*map(_token, _TOKEN.finditer(formula)), end])
    term = parser.whole()
    parser.expect("end", "A sign such as < or +, or one of the words and, or and for, is missing.")
    return term


def _token(match: re.Match[str]) -> _Token:
    if match["number"]:
        return _Token("number", match["number"], *match.span(), match["unit"] or "")
    if match["quoted"]:
        return _Token("name", match[0][1:-1], *match.span())
    if match["sign"] or match[0].lower() in KEYWORDS:
        return _Token(_SPELLINGS.get(match[0], match[0].lower()), match[0], *match.span())
    return _Token("name" if match["name"] else "other", match[0], *match.span())


class _Parser:
    """A method for each level, from the one that binds most loosely."""

    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens, self.at, self.depth = tokens, 0, 0

    def take(self, *kinds: str) -> _Token | None:
        if (token := self.tokens[self.at]).kind not in kinds:
            return None
        self.at += 1
        return token

    def expect(self, kind: str, cause: str) -> _Token:
        if token := self.take(kind):
            return token
        found = self.tokens[self.at]
        if found.kind == "other":
            cause = "This sign has no meaning in a formula."
        elif (found.kind, kind) == (",", "end"):
            cause = "Write decimals with a point, as in 0.5."
        elif (found.kind, kind) == (")", "end"):
            cause = "This bracket closes nothing."
        elif found.kind in COMPARISONS and kind in ("end", ")"):
            cause = "Compare two things at a time, and join the comparisons with the word and."
        raise Misplaced(cause, found.start, found.end)

    def term(self, op: str, start: int, *parts: Term, number: float = 0) -> Term:
        return Term(op, parts, number=number, start=start, end=self.tokens[self.at - 1].end)

    def nested(self, read: Callable[[], Term]) -> Term:
        if self.depth == MAX_DEPTH:
            raise Misplaced(TOO_DEEP, self.tokens[self.at - 1].start, self.tokens[-1].end)
        self.depth += 1
        term = read()
        self.depth -= 1
        return term

    def whole(self) -> Term:
        term = self.joined("or")
        return (
            self.term("where", term.start, term, self.joined("or")) if self.take("where") else term
        )

    def joined(self, word: str) -> Term:
        parts: list[Term] = []
        while not parts or self.take(word):
            parts.append(self.joined("and") if word == "or" else self.condition())
        return self.term(word, parts[0].start, *parts) if parts[1:] else parts[0]

    def condition(self) -> Term:
        if word := self.take("not"):
            return self.term("not", word.start, self.nested(self.condition))
        term = self.arithmetic("+", "-")
        if sign := self.take(*COMPARISONS):
            term = self.term(sign.kind, term.start, term, self.arithmetic("+", "-"))
        return self.term("for", term.start, term, number=self.hours()) if self.take("for") else term

    def arithmetic(self, *signs: str) -> Term:
        term = self.arithmetic("*", "/") if "+" in signs else self.value()
        while sign := self.take(*signs):
            other = self.arithmetic("*", "/") if "+" in signs else self.value()
            term = self.term(sign.kind, term.start, term, other)
        return term

    def value(self) -> Term:
        if token := self.take("-", "on"):
            op = "minus" if token.kind == "-" else "on"
            return self.term(op, token.start, self.nested(self.value))
        if token := self.take("("):
            term = self.nested(self.whole)
            return replace(term, start=token.start, end=self.closing())
        if token := self.take("number"):
            return Term("number", (), token.unit, float(token.text), token.start, token.end)
        token = self.expect("name", "A variable or a number is missing.")
        if self.take("("):
            return self.call(token)
        return Term("name", text=token.text, start=token.start, end=token.end)

    def call(self, name: _Token) -> Term:
        if (function := name.text.lower()) not in FUNCTIONS:
            cause = f"There is no such function. Choose from: {', '.join(FUNCTIONS)}."
            raise Misplaced(cause, name.start, name.end)
        parts, hours = [self.nested(self.whole)], 0.0
        while function == "count" and self.take(","):
            parts.append(self.nested(self.whole))
        if function in STRETCHED:
            self.expect(",", f"Say how far back to look, as in {function}(creatinine, 48h).")
            hours = self.hours()
        self.closing()
        return self.term(function, name.start, *parts, number=hours)

    def closing(self) -> int:
        return self.expect(")", "A closing bracket is missing.").end

    def hours(self) -> float:
        cause = f"Give whole hours or days, from 1h to {MAX_HOURS // 24}d."
        token = self.expect("number", cause)
        try:
            hours = parse_hours(token.text + token.unit)
        except InputError:
            hours = 0
        if not 1 <= hours <= MAX_HOURS or round(hours, 9) % 1:
            raise Misplaced(cause, token.start, token.end)
        return round(hours)
