"""The words and signs of a written plan, and errors that point at one of them."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from answerpath.core.errors import InputError

MAX_PLAN_LENGTH = 100_000  # characters
_CONTEXT = 50  # characters shown on each side of a fault

WORD = re.compile(r"[^\W\d][\w.\-]*")
BARE_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:T[0-9]{2}:[0-9]{2}(?::[0-9]{2})?(?:Z|[-+][0-9]{2}:[0-9]{2})?)?)?"
)
_DATE = re.compile(r"-?[0-9]{4,}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01])(?:T[0-9:.Z+-]+)?)?)?")
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    | (?P<string>"(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | “[^”]*”)
    | (?P<date>{BARE_DATE.pattern})(?![\w.\-])
    | (?P<number>[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?)(?![\w.\-])
    | (?P<word>{WORD.pattern})
    | (?P<unit>[%$€£¥₹₩₽₺₪฿]|°[CF])
    | (?P<sign><=|>=|!=|==|[<>=|(),/^@\[\]+*-])""",
    re.VERBOSE | re.DOTALL,
)

_T = TypeVar("_T")


class PlanError(InputError):
    """A plan's text cannot be read. `position` is the offset of the fault."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        first = max(0, position - _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in text[first : position + _CONTEXT])
        pointer = " " * (position - first) + "^"
        super().__init__(f"in the plan at character {position + 1}: {problem}\n  {shown}\n  {pointer}")
        self.position = position


def is_date(text: str) -> bool:
    """Whether this is a date's key: ISO 8601, to any precision."""
    return _DATE.fullmatch(text) is not None


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # string, date, number, word, unit, sign or end
    text: str  # as written
    value: str  # a string without its quotes and escapes; else the same as `text`
    position: int


class Tokens:
    """A cursor over a plan's tokens."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_PLAN_LENGTH:
            raise InputError(f"the plan has {len(text):,} characters; the limit is {MAX_PLAN_LENGTH:,}")
        self._text = text
        self._tokens = _split(text)
        self._next = 0

    def peek(self) -> Token:
        return self._tokens[self._next]

    def ahead(self, count: int = 1) -> Token:
        return self._tokens[min(self._next + count, len(self._tokens) - 1)]

    def is_spaced(self) -> bool:
        """Whether white space comes before the next token."""
        return self._text[self.peek().position - 1].isspace()

    def take(self) -> Token:
        self._next += 1
        return self._tokens[self._next - 1]

    def at(self, text: str) -> bool:
        """Whether this word or sign comes next. A quoted string is never one."""
        token = self.peek()
        return token.kind != "string" and token.value == text

    def at_call(self, *words: str) -> bool:
        """Whether one of these words comes next, and then an opening bracket."""
        return any(map(self.at, words)) and self._tokens[self._next + 1].text == "("

    def accept(self, text: str) -> bool:
        """Pass over this word or sign if it comes next."""
        found = self.at(text)
        self._next += found
        return found

    def expected(self, what: str) -> NoReturn:
        token = self.peek()
        self.fail(f"expected {what}, found {'nothing more' if token.kind == 'end' else token.text}")

    def need(self, text: str) -> None:
        if not self.accept(text):
            self.expected(text)

    def keyword(self, words: Sequence[str], what: str) -> str:
        for word in words:
            if self.accept(word):
                return word
        self.expected(f"{what} ({', '.join(words)})")

    def bracketed(self, read: Callable[[], _T]) -> _T:
        self.need("(")
        inner = read()
        self.need(")")
        return inner

    def several(self, read: Callable[[], _T], separator: str = ",") -> tuple[_T, ...]:
        items = [read()]
        while self.accept(separator):
            items.append(read())
        return tuple(items)

    def name(self, what: str) -> str:
        if self.peek().kind not in ("word", "string"):
            self.expected(what)
        return self.take().value

    def whole_number(self, least: int) -> int:
        token = self.peek()
        if not (
            token.kind == "number" and re.fullmatch(r"\d{1,18}", token.text) and int(token.text) >= least
        ):
            self.expected(f"a whole number from {least} up")
        return int(self.take().text)

    def fail(self, problem: str) -> NoReturn:
        raise PlanError(problem, self._text, self.peek().position)


def _split(text: str) -> list[Token]:
    tokens = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            unclosed = text[position] in "\"'“"
            problem = "this quote is never closed" if unclosed else "cannot read this; put names in quotes"
            if text[position].isdigit():
                problem += ", and a space between a number and its unit or a minus sign"
            raise PlanError(problem, text, position)
        kind, written = match.lastgroup or "", match.group()
        if kind == "string":
            try:
                tokens.append(Token(kind, written, _unquote(written), position))
            except ValueError:
                raise PlanError("this text has a bad escape; write \\\\ for \\", text, position) from None
        elif kind != "space":
            tokens.append(Token(kind, written, "=" if written == "==" else written, position))
        position = match.end()
    return [*tokens, Token("end", "", "", len(text))]


def _unquote(written: str) -> str:
    if written[0] == "“":
        return written[1:-1]
    as_json = re.sub(r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), written[1:-1])
    value: str = json.loads(f'"{as_json}"', strict=False)
    value.encode()  # half a surrogate pair is not text
    return value
