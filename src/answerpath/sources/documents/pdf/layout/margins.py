"""Running headers and footers: what stands at the same place on many pages, apart from the body."""

import itertools
import re
from collections.abc import Iterator, Sequence

from answerpath.sources.documents.pdf.lines import Line, lines_of
from answerpath.sources.documents.pdf.pages import Page
from answerpath.sources.documents.pdf.prose import flows, word_count
from answerpath.sources.documents.pdf.tables.grid import Placed

_MARGIN = 0.16  # of the page's height
_LINES = 4  # that a header or a footer may have
_APART = 0.7  # ems of white between it and the body, unless its type is smaller
_NEIGHBOURS = 4  # pages on each side, among which it must recur
_DRIFT = 4.0  # points by which its place may differ from page to page
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\s]*(?:page |p\. ?|seite )?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|of|von) ?\d+)?[-–—\s]*"
)
_COUNTED = re.compile(r"(?i:\bpage \d+ (?:of|/) \d+)|\bPage \d+$")
_OFFSET = 40  # by how many the printed number of a page may differ from its place


def set_apart(pages: Sequence[Page], body_size: float) -> list[tuple[int, str]]:
    """Takes them off the pages, and gives each once with its first page. Page numbers are dropped."""
    groups = [(page, group) for page in pages for group in _in_margins(page, body_size)]
    forms = _recurring([(page, line) for page, group in groups for line in group], pages)
    found: dict[str, tuple[int, str]] = {}
    for page, group in groups:
        # A group goes whole or not at all: a line that is the body's keeps those next to it in place.
        is_outermost = bool(page.lines) and group[0] in (page.lines[0], page.lines[-1])
        if is_outermost and all(line in forms or _is_numbering(line, page) for line in group):
            page.lines = [line for line in page.lines if line not in group]
            for line in sorted(group, key=_top):
                for kept in lines_of(one for one in line.fragments if not _PAGE_NUMBER.fullmatch(one.text)):
                    form = forms.get(line, kept.text) if kept.text == line.text else kept.text
                    found.setdefault(form, (page.number, kept.text))
    return list(found.values())


def _recurring(candidates: list[tuple[Page, Line]], pages: Sequence[Page]) -> dict[Line, str]:
    """The lines that neighbouring pages have too, further out than their bodies reach. Each has its form."""
    seen = {
        (form, _place(line, page), page.number) for page, line in candidates for form in _forms(line, page)
    }
    needed = 2 if len(pages) <= _NEIGHBOURS else 3
    found: dict[Line, tuple[str, int, Page]] = {}
    for page, line in candidates:
        at, near = _place(line, page), range(page.number - _NEIGHBOURS, page.number + _NEIGHBOURS + 1)
        for form in _forms(line, page):
            count = sum((form, at + step, number) in seen for number in near for step in (-1, 0, 1))
            if count >= needed:
                found[line] = form, count, page
                break
    # The first page is left out, as its letterhead or title may stand anywhere.
    bodies = {
        page.number: (body[0].top, max(line.bottom for line in body), page.height)
        for page in pages[1:]
        if (body := [line for line in page.lines if line not in found and not _is_numbering(line, page)])
    }
    forms: dict[Line, str] = {}
    for line, (form, count, page) in found.items():
        others = (bodies.get(page.number + step) for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1))
        reaching = sum(
            top < line.y < bottom for top, bottom, height in filter(None, others) if height == page.height
        )
        if reaching < count / 2:
            forms[line] = form
    return forms


def _in_margins(page: Page, body_size: float) -> Iterator[list[Line]]:
    """Groups of lines at the top and the bottom, each parted by white from the next towards the middle."""
    for lines in (page.lines[: _LINES + 1], page.lines[: -_LINES - 2 : -1]):
        group: list[Line] = []
        for line, inner in itertools.pairwise(lines):
            in_margin = min(line.y, page.height - line.y) < _MARGIN * page.height
            if (
                not in_margin
                or line.size > 1.25 * body_size
                or (line.y < inner.y) != (line.y < page.height / 2)
            ):
                break
            group.append(line)
            white = max(inner.top - line.bottom, line.top - inner.bottom) / line.size
            if white > (0 if line.size < 0.9 * inner.size else _APART) and not _belongs(line, inner, white):
                yield group
                group = []


def _belongs(line: Line, inner: Line, white: float) -> bool:
    """Whether it is a table's header or row, or a line of prose that is set wide."""
    above, below = sorted((line, inner), key=_top)
    if white < 1.3 and line.size == inner.size and len(line.fragments) == 1 and flows(above.text, below.text):
        return True
    cells = [one for one in inner.fragments if word_count(one.text) <= 3]
    in_line = sum(any(one.shares(other) > -one.size for other in cells) for one in line.fragments)
    return white < 2.5 and in_line >= max(2, len(line.fragments) / 2)


def _top(line: Line) -> float:
    return line.top


def _place(line: Line, page: Page) -> int:
    return round((line.top if line.y < page.height / 2 else line.top - page.height) / _DRIFT)


def _forms(line: Line, page: Page) -> Iterator[str]:
    """Its text, and its text with each number that could be the page's written as an offset from that."""
    if any(isinstance(one, Placed) and len(one.grid.rows) > _LINES for one in line.fragments):
        return
    text = line.text.replace("\t", " ")
    yield text
    alone = [one.text for one in line.fragments if _PAGE_NUMBER.fullmatch(one.text)]
    for number in _NUMBER.finditer(text):
        before, offset = text[: number.start()], int(number[0]) - page.number
        is_alone = any(number[0] in one for one in alone)
        # "Day 2" at the top of the second page is that page's heading.
        is_heading = line.y < page.height / 2 and (before[-2:-1].isalpha() or not before)
        if (
            is_alone
            or before.lower().endswith(("page ", "seite "))
            or (abs(offset) <= _OFFSET and not is_heading)
        ):
            yield f"{before}\0{offset}\0{text[number.end() :]}"
        if is_alone:  # beside the name of a chapter, which changes
            yield f"\0{offset}\0"


def _is_numbering(line: Line, page: Page) -> bool:
    """On a single page, nothing recurs."""
    is_number = line.text == str(page.number) if line.text.isdigit() else _PAGE_NUMBER.fullmatch(line.text)
    return bool(is_number or _COUNTED.search(line.text))
