"""How names and values are written in a plan, and in its plain words."""

import json
from collections.abc import Iterable, Sequence

from answerpath.core.plan.tokens import BARE_DATE, WORD
from answerpath.core.terms import Kind, Term

_RESERVED = frozenset({"self", "not", "in", "contains"})  # a relation of such a name is quoted


def print_name(name: str) -> str:
    """A relation or type as a plan writes it: bare if it is one word, else quoted."""
    return name if WORD.fullmatch(name) and name not in _RESERVED else quote(name)


def quote(text: str) -> str:
    """Text in double quotes, with JSON's escapes for whatever a terminal would not show."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def print_term(term: Term) -> str:
    match term.kind:
        case Kind.ENTITY:
            return quote(term.key)
        case Kind.TEXT:
            return f"text({quote(term.key)})"
        case Kind.DATE if not BARE_DATE.fullmatch(term.key):
            return f"date({quote(term.key)})"
    return term.key


def print_terms(terms: Iterable[Term]) -> str:
    return ", ".join(map(print_term, terms))


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return items[0] if items else "nothing"
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def say_terms(terms: Iterable[Term], conjunction: str = "and") -> str:
    return listed([f"“{term.key}”" if term.kind is Kind.TEXT else term.key for term in terms], conjunction)
