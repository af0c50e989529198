"""Tables that the file declares. Its tags give the cells and the rows; the columns come from their places."""

import itertools
from collections import defaultdict

from answerpath.sources.documents.pdf.fragments import fragments_of
from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.lines import Fragment, lines_of
from answerpath.sources.documents.pdf.page.tags import TaggedTable
from answerpath.sources.documents.pdf.page.words import GAP, TextLayer, Word
from answerpath.sources.documents.pdf.tables.grid import Cell, Placed, cell_text, holds_prose, placed
from answerpath.sources.documents.pdf.tables.placing import tabulate


def may_have_tagged(words: list[Word]) -> bool:
    """Whether differently tagged words stand side by side with more than a space between them."""
    return any(
        word.style.tag != before.style.tag and word.left - before.right > GAP * word.style.size / 2
        for before, word in itertools.pairwise(words)
    )


def find_tagged(
    tables: list[TaggedTable], words: list[Word], rules: list[Box], layer: TextLayer, page: int
) -> tuple[list[Placed], set[Box]]:
    """The tables, and the words that are in them."""
    tagged: defaultdict[int, list[Word]] = defaultdict(list)
    for word in words:
        tagged[word.style.tag].append(word)
    found: list[Placed] = []
    taken: set[Box] = set()
    for table in tables:
        rows: list[list[Cell]] = []
        inside: list[Word] = []
        fragments: list[Fragment] = []
        headers: list[bool] = []
        for declared in table:
            row = []
            for cell in declared:
                if held := sorted((w for tag in cell.tags for w in tagged[tag]), key=lambda word: word.order):
                    own = fragments_of(held, layer)
                    row.append(
                        Cell(*around(own), cell_text(own), all(one.bold for one in own), max(cell.rows, 1))
                    )
                    inside += held
                    fragments += own
            if row:
                rows.append(sorted(row, key=lambda cell: cell.left))
                headers.append(all(cell.is_header for cell in declared if cell.tags))
        if sum(len(row) > 1 for row in rows) < 2 or holds_prose([cell.text for row in rows for cell in row]):
            continue
        grid = tabulate(rows, lines_of(fragments), page, rules)
        grid.drawn = True
        if headers[0] and False in headers:
            grid.header_rows = headers.index(False)
        found.append(placed(grid, Box(*around(fragments)), fragments))
        taken.update(inside)
    return found, taken
