"""Questions that a graph's schema invites, for someone who has not seen the data."""

from collections.abc import Iterator

from more_itertools import roundrobin

from answerpath.core.graph import Graph, Profile, Relation, Schema
from answerpath.core.plan import Edge
from answerpath.core.records import Role
from answerpath.core.terms import Kind
from answerpath.language.names import split_humps

_RELATIONS = 12
_MOSTLY = 0.5
_LONGEST_NAME = 40
_PREPOSITIONS = frozenset({"by", "in", "at", "of", "to", "on", "with", "from", "for"})
_PARTICIPLE_ENDS = ("ed", "en", "born", "made", "built", "sold", "held")


def suggest_questions(graph: Graph) -> list[str]:
    """Wordings made from the commonest relations, of each sort in turn. Not all need have an answer."""
    schema = graph.schema()
    plain = [relation for relation in schema.relations.values() if relation.role is Role.PLAIN]
    relations = sorted(plain, key=lambda relation: (-relation.facts, relation.id))[:_RELATIONS]
    objects = graph.profiles([Edge(relation.id) for relation in relations])
    subjects = graph.profiles([Edge(relation.id, inverse=True) for relation in relations])
    sorts: dict[str, list[str]] = {}
    for turn, (relation, *ends) in enumerate(zip(relations, subjects, objects, strict=True)):
        for sort, wording in _wordings(relation, ends[0], ends[1], schema, turn):
            sorts.setdefault(sort, []).append(wording)
    return list(dict.fromkeys(roundrobin(*sorts.values())))


def _wordings(
    relation: Relation, subjects: Profile, objects: Profile, schema: Schema, turn: int
) -> Iterator[tuple[str, str]]:
    words = _words(relation.name)
    subject, target = _example(subjects, turn), _example(objects, turn)
    if not words or not subject or not target or objects.blank > _MOSTLY:
        return
    phrase, first, last = " ".join(words), words[0], words[-1]
    kinds = _plural_type(subjects, schema)
    if _is_noun(words):
        yield "noun", f"What is the {phrase} of {subject}?"
        if kinds and objects.kind is Kind.NUMBER:
            yield "ranking", f"Which of the {kinds} has the highest {phrase}?"
        for edge, share in objects.onward.items():
            onward = schema.relations[edge.relation]
            plain = not edge.inverse and not edge.qualifier and onward.role is Role.PLAIN
            if plain and share > _MOSTLY and _is_noun(further := _words(onward.name)):
                yield "chain", f"What is the {' '.join(further)} of the {phrase} of {subject}?"
                break
    elif first.endswith(_PARTICIPLE_ENDS) and len(words) == 2 and objects.kind is Kind.ENTITY:
        verb = "was" if first == "born" or last == "by" else "is"
        if last in ("in", "at"):
            yield "place", f"Where {verb} {subject} {first}?"
        elif kinds:
            yield "members", f"Which {kinds} {'were' if verb == 'was' else 'are'} {phrase} {target}?"
            yield "count", f"How many {kinds} {'were' if verb == 'was' else 'are'} {phrase} {target}?"
        else:
            yield "members", f"What {verb} {phrase} {target}?"
    elif first.endswith("s") and objects.kind is Kind.ENTITY:
        yield "verb", f"Who or what {phrase} {target}?"


def _words(name: str) -> list[str]:
    words = split_humps(name).lower().replace("_", " ").split()
    if not all(word.isalpha() for word in words):
        return []
    words = words[1:] if words[:1] in (["has"], ["is"]) else words
    return words[:-1] if words[-1:] == ["id"] else words


def _is_noun(words: list[str]) -> bool:
    verb = len(words) == 1 and words[0].endswith(("s", "ing", "ed")) and not words[0].endswith(("ss", "us"))
    return bool(words) and words[-1] not in _PREPOSITIONS and not verb


def _example(profile: Profile, turn: int) -> str | None:
    names = [name for name in profile.examples if len(name) <= _LONGEST_NAME]
    return names[turn % len(names)] if names else None


def _plural_type(profile: Profile, schema: Schema) -> str | None:
    common = [schema.types[key] for key, share in profile.types.items() if share > _MOSTLY]
    name = " ".join(_words(min(common, key=lambda type_: type_.size).name)) if common else ""
    if not name or name.endswith("s"):
        return name or None
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("ch", "sh", "x")) else f"{name}s"
