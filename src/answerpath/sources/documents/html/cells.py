"""A page's tables as cells, and telling them from tables that only lay the page out."""

from collections import deque
from itertools import takewhile

from lxml import etree

from answerpath.sources.documents.html.css import Element
from answerpath.sources.documents.html.numbering import integer
from answerpath.sources.documents.tables import Table

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
LINE = "answerpath-line"  # the attribute in which a row that was made from Markdown has its line
_WIDEST_SPAN = 50
_MOST_FILLED = 200  # columns in which a merged cell may stand again in the rows below


def flat(element: Element) -> str:
    """All of an element's text, with a space wherever a block or line ends."""
    parts = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        gap = " " if inner.tag in BLOCKS or inner.tag == "br" else ""
        parts.append(gap + ((inner.text if event == "start" else inner is not element and inner.tail) or ""))
    return "".join(parts)


def holds_data(table: Element) -> bool:
    """False for a table that only lays the page out, or whose text is not all in cells of rows."""
    if table.get("role") in ("presentation", "none"):
        return False
    if next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
        return False
    cells = [cell for row in table.iter("tr") for cell in _cells(row)]
    held = sum(len("".join(flat(part).split())) for part in (*cells, *table.iter("caption")))
    return len(cells) > 1 and held == len("".join(flat(table).split()))


def read_table(table: Element) -> Table:
    """A merged cell stands in each row and column that it covers. The head is first, and the foot last."""
    lines = sorted(table.iter("tr"), key=lambda line: {"thead": 0, "tfoot": 2}.get(_section(line), 1))
    rows: list[list[str]] = []
    merged: set[tuple[int, int]] = set()
    above: dict[int, tuple[str, int]] = {}  # column: its text, and how many more rows it fills
    for at, line in enumerate(lines):
        if at and _section(line) and line.getparent() is not lines[at - 1].getparent():
            above.clear()  # no cell reaches beyond its group of rows
        cells, last = deque(_cells(line)), max(above, default=-1)
        row: list[str] = []
        while cells or len(row) <= last:
            first, width = len(row), 1
            if first in above:
                text, left = above.pop(first)
            elif cells:
                cell = cells.popleft()
                text, left = " ".join(flat(cell).split()), integer(cell, "rowspan", 1) or len(lines)
                first, width = first + 1, max(min(integer(cell, "colspan", 1), _WIDEST_SPAN), 1)
            else:
                text, left, first = "", 1, first + 1
            if left > 1:
                above |= dict.fromkeys(range(len(row), min(len(row) + width, _MOST_FILLED)), (text, left - 1))
            row += [text] * width
            merged.update((at, column) for column in range(first, len(row)))
        rows.append(row)
    numbers = [integer(line, LINE, 0) for line in lines]
    caption = " ".join(" ".join(map(flat, table.iter("caption"))).split())
    return Table(
        rows, caption, header_rows=_header_rows(lines), merged=frozenset(merged), lines=numbers * all(numbers)
    )


def _cells(line: Element) -> list[Element]:
    return [cell for cell in line if cell.tag in ("td", "th")]


def _section(line: Element) -> str:
    parent = line.getparent()
    return parent.tag if parent is not None and parent.tag in ("thead", "tbody", "tfoot") else ""


def _header_rows(lines: list[Element]) -> int | None:
    """0 where the headings stand beside the rows, and not above them."""
    if head := sum(_section(line) == "thead" for line in lines):
        return head

    def is_header(line: Element) -> bool:
        return all(cell.tag == "th" or not flat(cell).strip() for cell in _cells(line))

    top = list(takewhile(is_header, lines))
    while len(top) > 1 and len(_cells(top[-1])) == 1:  # the label of the first group of rows
        top.pop()
    if any(len(_cells(line)) > 1 for line in top):
        return len(top)
    first = next((cells for line in lines if len(cells := _cells(line)) > 1), None)
    return 0 if first and first[0].tag == "th" else None
