"""The account of how a source was read: `SourceData.reading`, and its wording."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from answerpath.core.records import IN_DOCUMENT
from answerpath.core.spans import EXTRACTION
from answerpath.language.names import name_from_id
from answerpath.language.phrases import first_few

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "pipes"}
_LISTED = 12
JOINS = "it joins two tables"
Account = Mapping[str, Any]


def needs_linking(readings: Iterable[Account]) -> bool:
    """Whether any source has rows that others may refer to, or was linked to some."""
    return any(
        reading.get("linked")
        or any(part["shape"] in ("table", "rows", "nodes") for part in reading.get("parts", ()))
        for reading in readings
    )


def name_headings(readings: Iterable[Account]) -> dict[str, str | tuple[str, ...] | None]:
    """The types that were read from tables, each with the one heading that its rows' names stood under.

    A table that joins two of them goes by its relation, and has the ids of its two key columns.
    """
    parts = [part for reading in readings for part in reading.get("parts", ())]
    tables = [part for part in parts if part["shape"] in ("table", "rows", IN_DOCUMENT)]
    joining = {part["relation"]: tuple(part["ends"]) for part in parts if tables and part.get("why") == JOINS}
    return joining | {
        _whole(part): None if " + " in (part["name"] or "") else part["name"] for part in tables
    }


def _whole(part: Account) -> str:
    """A table's type, or that of the longer table which it continues."""
    return str(part["series"]["plan"]["type"] if "series" in part else part["type"])


def only_tables(readings: Sequence[Account]) -> bool:
    """Whether all facts came from tables, those that only join two others included."""
    return all(reading.get("parts") and EXTRACTION not in reading for reading in readings) and all(
        part["shape"] in ("table", "rows", "empty", "documents", "document", IN_DOCUMENT)
        or part.get("why") == JOINS
        for reading in readings
        for part in reading["parts"]
    )


def document_tables(reading: Account) -> list[Account]:
    return [part for part in reading.get("parts", ()) if part["shape"] == IN_DOCUMENT]


def is_header(reading: Account) -> bool:
    """Whether it is the header of a graph's rows, which lie in other files."""
    return [part["shape"] for part in reading.get("parts", ())] == ["header"]


def link_warnings(reading: Account) -> list[str]:
    return list(reading.get("link_warnings", ()))


def describe(reading: Account) -> list[str]:
    """A line for the file, then a few for each table, sheet or graph in it."""
    facts = [reading.get("format", "")]
    if delimiter := reading.get("delimiter"):
        facts.append(f"separated by {_DELIMITERS.get(delimiter, repr(delimiter))}")
    if reading.get("encoding", "utf-8") != "utf-8":
        facts.append(reading["encoding"])
    if titles := reading.get("titles"):
        facts.append(f"title rows passed over: {titles}")
    if header := reading.get("header"):
        facts.append(f"header from {header}")
    lines = [f"format: {', '.join(facts)}"] if facts[0] else []
    for part in reading.get("parts", ()):
        own = (link for link in reading.get("links", ()) if link.get("table") in (None, part.get("type")))
        head, *details = _part(part, {link["column"] for link in own})
        why = f" ({part['why']})" if part.get("why") else ""
        lines.append(f"{part['locator'] or 'read as'}: {head}{why}")
        lines.extend(f"  {detail}" for detail in details)
    for part in reading.get("parts", ()):
        if "series" in part and not (plan := part["series"]["plan"])["apart"]:
            columns = ", ".join(f"{name} {key}" for name, (key, _) in plan["columns"].items())
            lines.append(f"link: {part['locator'] or 'it'} continues the table {plan['type']}, as {columns}")
    for link in reading.get("links", ()):
        column = f"{link['table']}.{link['column']}" if "table" in link else link["column"]
        lines.append(f"link: {column} to {link['to']}, by {link['by']}")
    return lines


def _part(part: Account, linked: set[str]) -> Iterator[str]:
    shape: str = part["shape"]
    if shape in ("table", "rows", "nodes", IN_DOCUMENT):
        yield "nodes" if shape == "nodes" else f"a table of {name_from_id(part['type'])}"
        yield f"id: {part['id'] or 'none'}; name: {part['name'] or 'none'}"
        for key in part.get("references", ()):
            columns = "" if key["columns"] == [key["relation"]] else f" ({', '.join(key['columns'])})"
            yield f"link: {key['relation']}{columns} to {key['to']}, as declared"
    elif shape == "empty":
        yield "a table with no rows"
    elif shape == "documents":
        yield "a document for each row"
        yield f"text: {part['text']}; id: {part['id'] or 'none'}; title: {part['name'] or 'none'}"
    elif shape == "edges":
        yield f"edges called {part['relation']}"
    else:
        yield {"rdf": "an RDF graph", "document": "one document", "export": "exported facts"}.get(
            shape, shape
        )
    lists = {key: part.get(key, ()) for key in ("columns", "lists", "units")}
    for name, kind in part.get("values", {}).items():
        if name not in linked:
            lists.setdefault(f"{kind}s".replace("texts", "text"), []).append(name)
    lists.update({"edge properties": part.get("qualifiers", ()), "not read": part.get("unused", ())})
    for title, names in lists.items():
        if names:
            yield f"{title}: {first_few(names, _LISTED)}"
