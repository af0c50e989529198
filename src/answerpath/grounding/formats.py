"""The seven formats in which facts can be shown, each with or without the labels of relations."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from answerpath.core.terms import Kind
from answerpath.grounding import rdf_formats
from answerpath.grounding.prose import prose, relation_words
from answerpath.grounding.statements import Statement, Written, bare_id, printable
from answerpath.language.names import local_name

Format = Literal["prose", "table", "turtle", "ntriples", "cypher", "jsonld", "rdfxml"]

_CYPHER_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")


def write(facts: Sequence[Statement], format: Format = "prose", labels: bool = True) -> Written:
    """Turtle, JSON-LD and RDF/XML group facts by subject; the others keep the order given.

    Entities are always named. Without `labels` a relation is a bare code, whatever the format.
    """
    if not facts:
        return Written("")
    if labels:
        return _WRITERS[format](facts, True)
    ids = {fact.relation_id: bare_id(fact.relation_id) for fact in facts}
    bare = [
        replace(f, relation=local_name(ids[f.relation_id]), relation_id=ids[f.relation_id]) for f in facts
    ]
    written = _WRITERS[format](bare, False)
    meant = {shown.relation: fact.relation for shown, fact in zip(bare, facts, strict=True)}
    return Written(written.text, {token: meant.get(n, n) for token, n in written.notation.items()} | meant)


def _table(facts: Sequence[Statement]) -> Written:
    rows = [("subject", "relation", "object")]
    rows += [(fact.subject, relation_words(fact.relation), fact.object) for fact in facts]
    return Written("\n".join(" | ".join(printable(c).replace("|", "\\|") for c in row) for row in rows))


def _cypher(facts: Sequence[Statement]) -> Written:
    """One CREATE. A value is a node too, so that every fact is a relationship and stands in its turn."""
    variables: dict[tuple[str, Kind], str] = {}
    nodes, links, notation = [], [], {}

    def variable(key: str, name: str, kind: Kind) -> str:
        if (key, kind) not in variables:
            variables[key, kind] = new = f"n{len(variables) + 1}"
            notation[new] = name
            plain = kind == Kind.BOOLEAN or (kind == Kind.NUMBER and _CYPHER_NUMBER.fullmatch(name))
            text = name if plain else '"' + re.sub(r'["\\]', r"\\\g<0>", printable(name)) + '"'
            nodes.append(f"({new} {{{'name' if kind == Kind.ENTITY else 'value'}: {text}}})")
        return variables[key, kind]

    for fact in facts:
        kind = re.sub(r"\W+", "_", relation_words(fact.relation)).strip("_").upper() or "RELATED"
        notation[kind] = fact.relation
        kind = kind if re.fullmatch(r"[A-Z]+[_\d][A-Z_\d]*", kind) else f"`{kind}`"  # a word may be reserved
        subject = variable(fact.subject_id, fact.subject, Kind.ENTITY)
        end = variable(fact.object_id or fact.object, fact.object, fact.kind)
        links.append(f"({subject})-[:{kind}]->({end})")
    return Written("CREATE\n" + ",\n".join([*nodes, *links]), notation)


_WRITERS: dict[Format, Callable[[Sequence[Statement], bool], Written]] = {
    "prose": lambda facts, _: Written(prose(facts)),
    "table": lambda facts, _: _table(facts),
    "turtle": rdf_formats.turtle,
    "ntriples": rdf_formats.ntriples,
    "cypher": lambda facts, _: _cypher(facts),
    "jsonld": rdf_formats.jsonld,
    "rdfxml": rdf_formats.rdfxml,
}
