"""An answer as HTML for notebooks, each path drawn as a chain of names and arrows.

Styles are inline and colours follow the text's: notebooks drop scripts and style sheets, and may be dark.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from answerpath.core.answer import Answer, Evidence
from answerpath.core.terms import Fact
from answerpath.interfaces.places import fact_place
from answerpath.interfaces.wording import headings, with_unit

_PATHS = 10
_FACTS_OF_PATH = 12
_NAMES = 50
_ROWS = 20

_QUIET = "opacity:.7;font-size:12px"
_NODE = "padding:4px 12px;border:1px solid rgba(128,128,128,.5);border-radius:14px"
_ANSWER = "padding:4px 12px;border:1px solid #0f6b5c;border-radius:14px;background:#0f6b5c;color:#fff"
_CHAIN = "display:flex;flex-wrap:wrap;align-items:center;gap:4px;margin:6px 0"
_HEADINGS = {"ambiguous": "Ambiguous", "no_answer": "No answer", "error": "Error"}


class _Node(NamedTuple):
    id: str | None
    name: str


class _Hop(NamedTuple):
    fact: Fact
    start: _Node
    end: _Node
    forwards: bool


def answer_html(answer: Answer) -> str:
    """A self-contained fragment. Every name, quote and plan in it is escaped."""
    parts = [_text("div", answer.question, "opacity:.7")]
    if answer.status == "answered":
        parts.append(
            _table(headings(answer), answer.rows) if answer.rows else _names(answer.answers, answer.unit)
        )
        parts += map(_evidence, answer.evidence[:_PATHS])
        parts.append(_more(len(answer.evidence) - _PATHS, "paths in .evidence"))
    else:
        parts.append(_text("div", f"{_HEADINGS[answer.status]}: {answer.reason}", "font-weight:600"))
        if answer.candidates:
            rows = [(one.name, one.description, one.id) for one in answer.candidates]
            parts.append(_table(("name", "description", "id"), rows))
    if answer.understood:
        parts.append(_text("div", f"Understood as: {answer.understood}", "font-size:13px;margin-top:8px"))
    if answer.plan:
        parts.append(_text("div", answer.plan, f"{_QUIET};font-family:monospace;margin-top:8px"))
    if answer.status == "answered" and answer.strategy != "query":
        parts.append(_text("div", f"confidence {answer.confidence:.2f}", _QUIET))
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="font-family:system-ui,sans-serif">'
    return f"{opening}{''.join(parts)}</div>"


def _text(tag: str, text: str, style: str = "") -> str:
    return f'<{tag} style="{style}">{escape(text)}</{tag}>'


def _more(count: int, what: str) -> str:
    return _text("div", f"and {count:,} more {what}", _QUIET) if count > 0 else ""


def _names(names: Sequence[str], unit: str | None) -> str:
    shown = " · ".join(with_unit(name, unit) for name in names[:_NAMES]) or "Nothing matches"
    style = f"font-size:{20 if len(names) <= _PATHS else 14}px;font-weight:600;margin:4px 0 10px"
    return _text("div", shown, style) + _more(len(names) - _NAMES, "in .answers")


def _table(columns: Sequence[str], rows: Sequence[Sequence[str | None]]) -> str:
    def line(tag: str, cells: Iterable[str | None]) -> str:
        return f"<tr>{''.join(_text(tag, cell or '', 'text-align:left') for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows[:_ROWS])
    return f"<table>{line('th', columns)}{body}</table>{_more(len(rows) - _ROWS, 'rows')}"


def _evidence(evidence: Evidence) -> str:
    def node(one: _Node) -> str:
        return _text("span", one.name, _ANSWER if one.name == evidence.answer else _NODE)

    parts = []
    for chain in _chains(evidence.facts[:_FACTS_OF_PATH]):
        hops = "".join(_arrow(hop) + node(hop.end) for hop in chain)
        parts.append(f'<div style="{_CHAIN}">{node(chain[0].start)}{hops}</div>')
    parts.append(_more(len(evidence.facts) - _FACTS_OF_PATH, "facts"))
    for quote in evidence.quotes:
        place = ", ".join(dict.fromkeys(filter(None, (quote.source, quote.document, quote.locator))))
        words = _text("div", quote.quote) + _text("div", place, _QUIET)
        parts.append(
            f'<div style="margin:6px 0;padding-left:10px;border-left:3px solid #0f6b5c">{words}</div>'
        )
    return "".join(parts)


def _chains(facts: Sequence[Fact]) -> list[list[_Hop]]:
    """The facts in their order, joined wherever one starts at the node that the one before it reached."""
    ends = [(_Node(fact.subject_id, fact.subject), _Node(fact.object_id, fact.object)) for fact in facts]
    chains: list[list[_Hop]] = []
    for index, (fact, (subject, object_)) in enumerate(zip(facts, ends, strict=True)):
        reached = chains[-1][-1].end if chains else None
        if reached in (subject, object_):
            forwards = reached == subject
        else:
            following = ends[index + 1] if index + 1 < len(ends) else ()
            forwards = object_ in following or subject not in following
            chains.append([])
        chains[-1].append(_Hop(fact, *((subject, object_) if forwards else (object_, subject)), forwards))
    return chains


def _arrow(hop: _Hop) -> str:
    fact = hop.fact
    label = fact.relation + "".join(f", {name}: {value}" for name, value in fact.qualifiers.items())
    above = _text("span", label, "font-size:12px;padding:0 10px;border-bottom:1px solid")
    below = _text("span", fact_place(fact), "font-size:10px;line-height:18px;padding:0 10px;opacity:.6")
    shaft = f'<span style="display:inline-grid;text-align:center;line-height:18px">{above}{below}</span>'
    head = "<span style='font-size:9px;margin:0 -5px'>{}</span>"
    return shaft + head.format("►") + "&nbsp;" if hop.forwards else "&nbsp;" + head.format("◄") + shaft
