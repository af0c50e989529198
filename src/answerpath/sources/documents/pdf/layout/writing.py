"""Writes paragraphs and tables out as one text, with a mark wherever the page changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from answerpath.core.records import Document
from answerpath.sources.documents.pdf.layout.hyphens import Hyphens
from answerpath.sources.documents.pdf.layout.paragraphs import Paragraph, goes_on
from answerpath.sources.documents.pdf.prose import joint
from answerpath.sources.documents.pdf.tables.grid import Grid
from answerpath.sources.documents.pdf.tables.rows import as_read
from answerpath.sources.documents.tables import Content, Table

Block = Paragraph | Grid
Piece = tuple[str, str]  # a locator and its text

_CONTEXT = 300  # characters of whole sentences that stay with a sentence that crosses a page, on each side
_LONGEST_SENTENCE = 700
_NOTE = 0.92  # of a paragraph's size, for the notes under it
_CAPTION = re.compile(r"(?i)(?:table|tab\.|tabelle|tableau|tabla|exhibit) ?[A-Z]?[\dIVX]+\b[^\n]{0,150}$")
_SENTENCE = re.compile(r"(?<=[a-z)][.!?]) (?=[A-Z])|\n|(?<=。)")


def write(
    regions: Sequence[Sequence[Block]], apart: Sequence[tuple[int, str]], id: str, title: str
) -> Content:
    """`apart` is the text that belongs to no paragraph, with its page. It comes last."""
    blocks = [block for region in regions for block in region]
    hyphens = Hyphens(text for block in blocks for text in _texts(block))
    pieces = [*_pieces(regions), *((f"page {number}", text) for number, text in apart)]
    marks: list[tuple[int, str]] = []
    texts: list[str] = []
    offset, first_apart = 0, len(pieces) - len(apart)
    for at, (locator, text) in enumerate(pieces):
        if not marks or marks[-1][1] != locator or at == first_apart:
            marks.append((offset, locator))
        texts.append(hyphens.mended(text))
        offset += len(texts[-1]) + 2
    return Content(Document(id, "\n\n".join(texts), title, tuple(marks)), list(_tables(blocks, hyphens)))


def _texts(block: Block) -> Sequence[str]:
    return [block.text] if isinstance(block, Paragraph) else [cell for row in block.rows for cell in row]


def _pieces(regions: Sequence[Sequence[Block]]) -> list[Piece]:
    """A sentence that crosses a page is put together, and cites both. Notes that cut it come before it."""
    written: list[tuple[str, Block]] = []
    for region in regions:
        for index, block in enumerate(region):
            cut = _cut_paragraph(written, block) if index == 0 and isinstance(block, Paragraph) else None
            if cut is not None and isinstance(block, Paragraph):
                written[cut:] = _joined(written[cut], block, written[cut + 1 :])
            else:
                written.append((f"page {block.page}", block))
    pieces: list[Piece] = []
    was_item = False
    for locator, block in written:
        if isinstance(block, Grid):
            pieces += _table_pieces(block)
        elif was_item and block.is_item and pieces[-1][0] == locator:
            pieces[-1] = locator, f"{pieces[-1][1]}\n{block.text}"
        else:
            pieces.append((locator, block.text))
        was_item = isinstance(block, Paragraph) and block.is_item
    return pieces


def _cut_paragraph(written: list[tuple[str, Block]], following: Paragraph) -> int | None:
    for at in range(len(written) - 1, -1, -1):
        block = written[at][1]
        if isinstance(block, Grid) or block.page < following.page - 1:
            return None
        if block.size >= _NOTE * following.size:
            return at if goes_on(block, following) else None
    return None


def _joined(
    cut: tuple[str, Block], following: Paragraph, notes: list[tuple[str, Block]]
) -> list[tuple[str, Block]]:
    locator, paragraph = cut
    assert isinstance(paragraph, Paragraph)
    start = "".join(joint(paragraph.text, following.text))
    whole = replace(following, text=start + following.text, is_item=paragraph.is_item)
    if paragraph.page == following.page:
        return [*notes, (locator, whole)]
    first, last = _around_break(whole.text, len(start))
    since = locator.split()[1].split("-")[0] if first == 0 else paragraph.page
    before = [(locator, replace(paragraph, text=start[:first].strip()))] * (first > 0)
    across = [(f"pages {since}-{following.page}", replace(whole, text=whole.text[first:last].strip()))]
    after = [(f"page {following.page}", replace(following, text=whole.text[last:].strip()))]
    return [*before, *notes, *across, *after * bool(whole.text[last:].strip())]


def _around_break(text: str, at: int) -> tuple[int, int]:
    """The whole sentences near a place. One that never ends is cut between words."""
    stops = [stop.end() for stop in _SENTENCE.finditer(text)]
    opens, closes = (
        [0, *(stop for stop in stops if stop < at)],
        [*(stop for stop in stops if stop > at), len(text)],
    )
    first = next((stop for stop in opens if stop >= at - _CONTEXT), opens[-1])
    last = next((stop for stop in reversed(closes) if stop <= at + _CONTEXT), closes[0])
    if at - first > _LONGEST_SENTENCE:
        first = max(text.rfind(" ", first, at - _CONTEXT), at - _LONGEST_SENTENCE)
    if last - at > _LONGEST_SENTENCE:
        last = max(text.rfind(" ", at, at + _LONGEST_SENTENCE), at + _CONTEXT)
    return first, last


def _table_pieces(grid: Grid) -> Iterator[Piece]:
    """As in Markdown, with the header as one row, which stands again on each page."""
    depth = grid.header_rows or int(grid.has_header)
    top = grid.rows[:depth]
    header = [" ".join(dict.fromkeys(filter(None, words))) for words in zip(*top, strict=True)]
    body = [
        (page, row) for page, row in list(zip(grid.pages, grid.rows, strict=True))[depth:] if row not in top
    ]
    if grid.doubt:  # its cells may be in the wrong columns, so it is written line by line, as it stands
        for page, lines in grid.parts:
            yield (
                f"page {page}",
                "\n".join("\t".join(one.text for one in line.fragments) for line in as_read(lines)),
            )
        return
    for page, group in groupby(body or [(grid.page, [])], key=lambda pair: pair[0]):
        rows = ([cell.replace("|", "¦") for cell in row] for row in (header, *(row for _, row in group)))
        yield f"page {page}", "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row))


def _tables(blocks: Sequence[Block], hyphens: Hyphens) -> Iterator[Table]:
    heading, taken = "", None
    for at, block in enumerate(blocks):
        if isinstance(block, Paragraph):
            if block.is_heading and not _CAPTION.match(block.text):
                heading = hyphens.mended(block.text)
            continue
        beside = (blocks[near] for near in (at - 1, at + 1) if 0 <= near < len(blocks))
        captions = (one for one in beside if isinstance(one, Paragraph) and _CAPTION.match(one.text))
        taken = next((one for one in captions if one is not taken), None)
        yield Table(
            [[hyphens.mended(cell) for cell in row] for row in block.rows],
            caption=hyphens.mended(taken.text) if taken else "",
            heading=heading,
            pages=block.pages,
            header_rows=block.header_rows or None,
            merged=frozenset(block.merged),
            doubt=block.doubt,
        )
