"""The numbers that a browser shows before list items and headings, by their attributes and CSS counters."""

import re
from collections import defaultdict
from dataclasses import dataclass

from answerpath.sources.documents.counters import written
from answerpath.sources.documents.html.css import Element, Style, generated

_ITEM = "list-item"
_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_LIST_STYLE = re.compile(r"decimal\S*|(?:lower|upper)-\w+|disc|circle|square|none")
_COUNTED = re.compile(r"(-*[a-z_][\w-]*)(?:\s+([-+]?\d{1,9}))?")


@dataclass(slots=True)
class _Counter:
    depth: int  # it lasts while elements are at least this deep
    value: int
    step: int = 1
    style: str = ""


def integer(element: Element, name: str, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,8})", element.get(name, ""))
    return int(found[1]) if found else default


class Numbering:
    """Elements must come in order."""

    def __init__(self) -> None:
        self._counters: dict[str, list[_Counter]] = defaultdict(list)

    def marker(self, element: Element, style: Style, depth: int) -> str:
        """What is shown before the element: its number, a dash for a bullet, or nothing."""
        for stack in self._counters.values():
            while stack and stack[-1].depth > depth:
                stack.pop()
        marker = self._of_list(element, style, depth)
        for prefix in ("", "before ") if style else ():
            for action, default in (("reset", 0), ("increment", 1), ("set", 0)):
                for name, number in _COUNTED.findall(style.get(f"{prefix}counter-{action}", "")):
                    self._count(name, action, int(number or default), depth)
        content = style.get("before content", "")
        if "counter" in content:
            return "".join(p if isinstance(p, str) else self._shown(*p) for p in generated(content)).strip()
        return marker

    def _of_list(self, element: Element, style: Style, depth: int) -> str:
        if element.tag not in ("ol", "ul", "li"):
            return ""
        declared = _LIST_STYLE.search(style.get("list-style-type") or style.get("list-style", ""))
        kind = declared[0] if declared else _TYPES.get(element.get("type", ""), "")
        lists = self._counters[_ITEM]
        if element.tag != "li":
            step = -1 if "reversed" in element.attrib else 1
            start = integer(element, "start", 1 if step > 0 else len(element.findall("li")))
            lists.append(
                _Counter(depth + 1, start - step, step, kind or ("decimal" if element.tag == "ol" else ""))
            )
            return ""
        if not lists:
            return "-"
        lists[-1].value = integer(element, "value", lists[-1].value + lists[-1].step)
        kind = kind or lists[-1].style
        return f"{written(lists[-1].value, kind)}." if "-" in kind or kind == "decimal" else "-"

    def _count(self, name: str, action: str, number: int, depth: int) -> None:
        stack = self._counters[name]
        if name == _ITEM:
            return
        if not stack or (action == "reset" and stack[-1].depth < depth):
            stack.append(_Counter(depth, 0))
        stack[-1].value = number + (stack[-1].value if action == "increment" else 0)

    def _shown(self, function: str, name: str = "", *more: str) -> str:
        values = [counter.value for counter in self._counters[name.lower()]] or [0]
        if function == "counter":
            return written(values[-1], "".join(more))
        return "".join(more[:1]).join(written(value, "".join(more[1:])) for value in values)
