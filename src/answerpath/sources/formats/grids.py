"""Read each grid by its shape."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from answerpath.core.records import Document
from answerpath.sources.reading import Reading, shown
from answerpath.sources.series.find import traits
from answerpath.sources.tables.grid import LIST_MARK, Grid, tidy
from answerpath.sources.tables.shapes import INSIDE, Shape, decide
from answerpath.sources.tables.triples import read_edges, read_triples
from answerpath.sources.vocabulary import key_stem, relation_for, words

_TITLES = ("title", "name", "headline", "heading", "subject", "metadata title")
_DOCUMENT_STEMS = ("", "doc", "document", "passage", "chunk", "article")


def read_grids(grids: Iterable[Grid], reading: Reading) -> Iterator[pa.RecordBatch]:
    shape = None
    headings: set[str] | None = set()
    for grid in grids:
        if not any(map(any, grid.sample)) or (grid.inner and shape and shape.name == "documents"):
            continue
        shape = Shape("table", why=INSIDE) if grid.inner else decide(grid, reading)
        # In triples and Neo4j's files, an option may name a relation or a property.
        if shape.name not in ("table", "edges"):
            headings = None
        elif headings is not None:
            headings.update(map(relation_for, grid.header))
        if shape.name == "triples":
            yield from read_triples(grid, shape, reading)
        elif shape.name == "edges":
            yield from read_edges(grid, shape, reading)
        elif shape.name == "documents":
            reading.documents.append(_documents(grid, shape.columns[0], shape.why, reading))
        elif shape.name == "table":
            from answerpath.sources.tables.entities import read_table

            parts = reading.account["parts"]
            count = len(parts)
            yield from read_table(grid, shape.why, reading)
            if len(parts) > count and parts[-1]["shape"] == "table" and not grid.inner and grid.named:
                parts[-1]["traits"] = traits(grid, parts[-1])
        elif shape.name == "export":
            from answerpath.sources.formats.export import read_exported

            yield from read_exported(grid, reading)
        elif shape.name == "gremlin":
            from answerpath.sources.formats.graphs.gremlin import read_gremlin

            yield from read_gremlin(grid, reading)
        else:
            from answerpath.sources.formats.graphs.neo4j import read_neo4j

            yield from read_neo4j(grid, reading)
    if headings:
        _check_headings(headings, reading)


def _check_headings(headings: set[str], reading: Reading) -> None:
    for option in ("link", "split", "keep_text"):
        for name in getattr(reading.options, option):
            if relation_for(name) not in headings:
                flag = "--" + option.replace("_", "-")
                reading.warn(f"{flag} names {shown(name)}, which is not one of its columns")


def _documents(grid: Grid, text_at: int, why: str, reading: Reading) -> Iterator[Document]:
    """A document for each row. Its text is the cell exactly, so that offsets count the user's characters."""
    options, names = reading.options, [words(name) for name in grid.header]
    keys = [at for at, name in enumerate(names) if key_stem(name) in _DOCUMENT_STEMS and "id" in name]
    titles = [names.index(title) for title in _TITLES if title in names]
    id_at = grid.chosen(options.id_column, "--id-column", reading, keys)
    title_at = grid.chosen(options.name_column, "--name-column", reading, titles)
    used = {"text": text_at, "id": id_at, "name": title_at}
    unused = [name for at, name in enumerate(grid.header) if at not in used.values() and grid.cells(at)]
    columns = {role: None if at is None else grid.header[at] for role, at in used.items()}
    reading.part("documents", grid.locator, why=why, unused=unused, **columns)
    if len(unused) > 1 and not (options.read_as or options.text_column) and names[text_at] != "text":
        reading.warn(
            f"each row was read as a document, without {', '.join(unused[:10])}; "
            "to ask about those columns, use --read-as table"
        )
    prefix = f"{reading.name}#{grid.locator}-" if grid.locator else f"{reading.name}#"
    seen: set[str] = set()
    count = empty = 0
    for chunk in grid.chunks:
        blank = [""] * len(chunk)
        ids, heads = (
            blank if at is None else tidy(chunk.columns[at]).to_pylist() for at in (id_at, title_at)
        )
        for id, title, text in zip(ids, heads, chunk.columns[text_at].to_pylist(), strict=True):
            if not text.strip():
                empty += bool(id or title)
                continue
            count += 1
            if id in seen:
                if not any("share an id" in warning for warning in reading.source.warnings):
                    reading.warn(f"some records share an id, such as {shown(id)}; all of them were kept")
            elif id:
                seen.add(id)
            yield Document(id or f"{prefix}{count}", text.replace(LIST_MARK, "\n"), title)
    if empty:
        reading.warn(f"records with no text were left out: {empty:,}")
