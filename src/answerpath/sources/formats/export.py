"""Writing facts as CSV or Turtle, each once, and reading that CSV back."""

import gzip
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox
from pyarrow import csv

from answerpath.core.errors import InputError
from answerpath.core.rdf import OWN_ID, OWN_ROLE, OWN_STATEMENT, RDF, XSD, datatype_of
from answerpath.core.records import Role, SourceData
from answerpath.core.terms import Kind
from answerpath.language.names import is_iri
from answerpath.sources.batches import BATCH_ROWS, batch, flags
from answerpath.sources.decoding import suffix_of
from answerpath.sources.reading import Reading, shown
from answerpath.sources.tables.grid import Grid, filled
from answerpath.sources.tables.shapes import EXPORT_HEADER
from answerpath.sources.vocabulary import RDF_ROLES

_FORMAT_OF = {".csv": "csv", ".ttl": "turtle", ".turtle": "turtle"}
_KINDS = [kind.name.lower() for kind in Kind]
_IDENTITY = ["subject", "relation", "object", "kind", "language", "qualifiers"]
_KEYS = {
    Kind.ENTITY: ".",
    Kind.NUMBER: r"^-?(0|[1-9]\d*)(\.\d*[1-9])?$",
    Kind.DATE: r"^-?\d{4,}(-\d\d){0,2}(T\S+)?$",
    Kind.BOOLEAN: "^(true|false)$",
}
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_LIVE = r"^(\s*[-=+@＝＋－＠]|['\t\r])"


def write_export(
    sources: Sequence[SourceData], target: str | os.PathLike[str] | BinaryIO, format: str | None
) -> int:
    path = Path(target).expanduser() if isinstance(target, str | os.PathLike) else None
    format = format or (_FORMAT_OF.get(suffix_of(path)) if path and suffix_of(path) else "csv")
    if format not in _FORMAT_OF.values():
        raise InputError("facts are exported as csv or turtle; name a .csv or .ttl file, or use --format")
    roles = {relation: role for source in sources for relation, role in source.roles.items()}
    batches = [facts.select([*_IDENTITY, "datatype"]) for source in sources for facts in source.facts]
    if not batches:
        raise InputError("there are no facts to export; documents are not exported")
    grouped = pa.Table.from_batches(batches).group_by(_IDENTITY, use_threads=False)
    facts = grouped.aggregate([("datatype", "first")])
    write = _write_csv if format == "csv" else _write_turtle
    if path is None:
        write(facts, roles, target)
        return len(facts)
    # An earlier export stays whole until the new one is. A pipe or a device cannot be replaced.
    special = path.exists() and not path.is_file()
    path = path if special else Path(os.path.realpath(path))
    draft = path if special else path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path=str(path)) from error
    try:
        with file, gzip.GzipFile("", "wb", 6, file) if path.suffix == ".gz" else nullcontext(file) as stream:
            write(facts, roles, stream)
        if draft != path:
            draft.replace(path)
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)
    return len(facts)


def _write_csv(facts: pa.Table, roles: dict[str, Role], stream: Any) -> None:
    relations = pa.array(list(roles), pa.string())
    their_roles = pa.array(list(map(str, roles.values())), pa.string())
    stream.write(",".join(EXPORT_HEADER).encode() + b"\n")
    for some in facts.to_batches(BATCH_ROWS):
        columns = {name: some[name] for name in _IDENTITY}
        columns.update(
            kind=pa.array(_KINDS).take(some["kind"]),
            role=their_roles.take(pc.index_in(some["relation"], relations)),
            datatype=some["datatype_first"],
        )
        inert = {name: pc.replace_substring_regex(columns[name], _LIVE, r"'\1") for name in EXPORT_HEADER}
        numbers = pc.equal(some["kind"], int(Kind.NUMBER))
        inert["object"] = pc.if_else(numbers, some["object"], inert["object"])
        sink = pa.BufferOutputStream()
        csv.write_csv(pa.table(inert), sink, csv.WriteOptions(include_header=False))
        stream.write(sink.getvalue().to_pybytes())


def read_exported(grid: Grid, reading: Reading) -> Iterator[pa.RecordBatch]:
    """Nothing is guessed: each row says what kind its object is."""
    reading.part("export", grid.locator)
    for chunk in grid.chunks:
        columns = zip(EXPORT_HEADER, chunk.columns, strict=False)
        cells = {name: pc.replace_substring_regex(column, "^'", "") for name, column in columns}
        cells["kind"] = pc.index_in(cells["kind"], pa.array(_KINDS)).cast(pa.int8())
        good = filled(cells["subject"]) & filled(cells["relation"]) & flags(cells["kind"].is_valid())
        for row in np.flatnonzero(~good & np.logical_or.reduce(list(map(filled, chunk.columns)))).tolist():
            problem = f"a fact needs a subject, a relation and a kind ({', '.join(_KINDS)})"
            reading.bad_row(problem, chunk.line(row), grid.locator)
        for kind, pattern in _KEYS.items():
            matches = flags(pc.match_substring_regex(cells["object"], pattern))
            wrong = flags(pc.equal(cells["kind"], int(kind))) & ~matches
            for row in np.flatnonzero(good & wrong).tolist():
                good[row] = False
                problem = f"the {_KINDS[kind]} {shown(cells['object'][row].as_py())} is not as exported"
                reading.bad_row(problem, chunk.line(row), grid.locator)
        for row in np.flatnonzero(good & filled(cells["qualifiers"])).tolist():
            if not _are_qualifiers(text := cells["qualifiers"][row].as_py()):
                good[row] = False
                problem = f"the qualifiers {shown(text)} are not as exported"
                reading.bad_row(problem, chunk.line(row), grid.locator)
        roles = cells.pop("role")
        for role in set(Role) - {Role.PLAIN}:
            relations = cells["relation"].filter(pc.equal(roles, str(role))).unique().to_pylist()
            reading.roles.update(dict.fromkeys(relations, role))
        for name in ("datatype", "language", "qualifiers"):
            cells[name] = pc.if_else(pc.equal(cells[name], ""), None, cells[name])
        yield batch(**cells, line=chunk.lines, locator=grid.locator).filter(pa.array(good))


def _are_qualifiers(text: str) -> bool:
    try:
        return all(
            type(key) is str and type(kind) is int and kind in tuple(Kind)
            for key, kind in json.loads(text).values()
        )
    except (ValueError, TypeError, AttributeError):
        return False


def _write_turtle(facts: pa.Table, roles: dict[str, Role], stream: Any) -> None:
    prefixes = {"id": OWN_ID, "rdf": RDF, "xsd": XSD}
    ox.serialize(_triples(facts, roles), stream, ox.RdfFormat.TURTLE, prefixes=prefixes)


def _triples(facts: pa.Table, roles: dict[str, Role]) -> Iterator[ox.Triple]:
    """The properties of an edge go in a reified statement, which every RDF tool can read."""
    for relation, role in roles.items():
        if RDF_ROLES.get(relation) != role:
            yield ox.Triple(_named(relation), ox.NamedNode(OWN_ROLE), ox.Literal(str(role)))
    rows = (row for some in facts.to_batches(BATCH_ROWS) for row in some.to_pylist())
    for number, row in enumerate(rows, 1):
        end = _term(row["object"], row["kind"], row["datatype_first"], row["language"])
        triple = ox.Triple(_entity(row["subject"]), _named(row["relation"]), end)
        if row["qualifiers"]:
            statement = ox.NamedNode(f"{OWN_STATEMENT}{number}")
            for part in ("subject", "predicate", "object"):
                yield ox.Triple(statement, ox.NamedNode(RDF + part), getattr(triple, part))
            for name, (key, kind) in json.loads(row["qualifiers"]).items():
                yield ox.Triple(statement, _named(name), _term(key, kind))
        yield triple


@lru_cache(1 << 16)
def _named(id: str) -> ox.NamedNode:
    with suppress(ValueError):  # it only looks like an IRI
        if is_iri(id) and not id.startswith("urn:answerpath:"):
            return ox.NamedNode(id)
    return ox.NamedNode(OWN_ID + quote(id, safe=""))


def _entity(id: str) -> ox.NamedNode | ox.BlankNode:
    if id.startswith("_:"):
        return ox.BlankNode("b" + hashlib.sha256(id.encode()).hexdigest()[:20])
    return _named(id)


def _term(key: str, kind: int, datatype: str | None = None, language: str | None = None) -> Any:
    if kind == Kind.ENTITY:
        return _entity(key)
    if language:
        return ox.Literal(key, language=language)
    stated = datatype if kind != Kind.BOOLEAN else None
    return ox.Literal(key, datatype=ox.NamedNode(stated or datatype_of(key, kind)))
