"""Worlds: classes of things and the relations between them, each with the words that people use for it.

They come from the lexicons in this folder, from SimpleQuestions' wordings, and from Wikidata's properties.
"""

from __future__ import annotations

import gzip
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from answerpath.language.names import fold
from answerpath.planner.graphs.search.moves import Sort
from answerpath.planner.words import PREPOSITIONS
from training.graphs.grammar.english import Verb, chance, pick, rng, verb_lemma

Entry = tuple[str | None, dict[str, Any]]
"""A property's sort of value, or None for an entity, and its lexicon entry."""

_VALUE_SORTS = {"number": Sort.NUMBER, "year": Sort.TIME, "date": Sort.TIME, "text": Sort.TEXT}
_PROPERTY_SORTS = {"quantity": "number", "time": "date", "string": "text", "url": "text"}


@dataclass(eq=False)
class Class:
    """A class of entities, or the values of one relation. `nature` is person, group, place, thing or kind."""

    nouns: list[str]
    names: list[str]
    nature: str
    sort: Sort = Sort.ENTITY
    sides: list[Side] = field(default_factory=list)
    key: str = ""  # in its lexicon


@dataclass(eq=False)
class Side:
    """A relation read in one direction. A noun names the target; a verb has the source as its subject."""

    source: Class
    target: Class
    labels: list[str]
    nouns: list[str]
    verbs: list[Verb]
    preps: list[str]
    asks: list[str]
    all_nouns: list[str]
    many: bool
    forward: bool
    entry: dict[str, Any]  # the lexicon's entry, which both sides share
    real_asks: list[str] = field(default_factory=list)
    back: Side = field(init=False)

    def words(self, key: str) -> list[str]:
        return _split(self.entry, key)

    @property
    def is_scale(self) -> bool:
        return self.target.sort in (Sort.NUMBER, Sort.TIME)


@dataclass(eq=False)
class World:
    classes: list[Class]
    sides: list[Side] = field(default_factory=list)

    def relate(self, source: Class, target: Class | str, cardinality: str, entry: dict[str, Any]) -> None:
        if isinstance(target, str):
            target = Class([], [], target, _VALUE_SORTS[target])
        many_sources, many_targets = (end == "n" for end in cardinality.split(":"))
        forward = _side(source, target, entry, "", many_targets)
        backward = _side(target, source, entry, "back_", many_sources)
        forward.back, backward.back = backward, forward
        self.sides += [forward, backward]


def _split(entry: dict[str, Any], key: str) -> list[str]:
    return [item for item in entry.get(key, "").split("|") if item]


def _side(source: Class, target: Class, entry: dict[str, Any], prefix: str, many: bool) -> Side:
    labels, nouns, verbs, preps, asks = (
        _split(entry, prefix + key) for key in ("labels", "nouns", "verbs", "preps", "asks")
    )
    all_nouns = _split(entry, f"all_{prefix}nouns")
    side = Side(
        source, target, labels, nouns, [*map(Verb.of, verbs)], preps, asks, all_nouns, many, not prefix, entry
    )
    source.sides.append(side)
    return side


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def lexicon_worlds() -> dict[str, World]:
    """By the lexicon's name."""
    worlds = {}
    for path in sorted((Path(__file__).parent / "lexicons").glob("*.toml")):
        lexicon = tomllib.loads(path.read_text(encoding="utf-8"))
        classes = {
            key: Class(_split(entry, "nouns"), _split(entry, "names"), entry["is"], key=key)
            for key, entry in lexicon["types"].items()
        }
        world = worlds[path.stem] = World(list(classes.values()))
        for entry in lexicon["r"]:
            source, target, cardinality = entry["link"].split()
            world.relate(classes[source], classes.get(target, target), cardinality, entry)
    return worlds


def written_worlds(data: Path) -> dict[str, World]:
    """The worlds of the lexicons, with SimpleQuestions' wordings on the relations that are Wikidata's."""
    wordings, worlds = _real_wordings(data), lexicon_worlds()
    for side in (side for world in worlds.values() for side in world.sides if "property" in side.entry):
        side.real_asks = wordings["^" * (not side.forward) + side.entry["property"]]
    return worlds


def _real_wordings(data: Path) -> dict[str, list[str]]:
    """SimpleQuestions by property, with `{}` for the topic, but for those in the Wikidata benchmark."""
    reported = {
        fold(record["question"])
        for path in (data / "graphs" / "wikidata").glob("*.jsonl.gz")
        for record in _records(path)
    }
    wordings: dict[str, list[str]] = defaultdict(list)
    for record in _records(data / "questions" / "simplequestions-train.jsonl.gz"):
        question, topic = record["question"].lower(), (record["topic"] or [""])[0].lower()
        if topic and fold(question) not in reported and "{" not in question:
            wording, found = re.subn(rf"(?<!\w){re.escape(topic)}(?!\w)", "{}", question)
            if found == 1:
                wordings[record["path_ids"][0]].append(wording)
    return wordings


def property_entries(data: Path) -> list[Entry]:
    """A lexicon entry for each Wikidata property, guessed from its label and aliases."""
    entries = []
    for record in _records(data / "questions" / "wikidata-properties.jsonl.gz"):
        if record["datatype"] != "wikibase-item" and record["datatype"] not in _PROPERTY_SORTS:
            continue
        names = [
            name
            for name in (record["label"], *record["aliases"])
            if re.fullmatch(r"[a-z]+( [a-z]+){0,4}", name)
        ]
        if names and names[0] == record["label"]:
            found: dict[str, list[str]] = defaultdict(list, labels=[names[0], *names])
            for name in names:
                key, wording = _wording(name.split())
                found[key].append(wording)
            entries.append(
                (_PROPERTY_SORTS.get(record["datatype"]), {k: "|".join(v) for k, v in found.items()})
            )
    return entries


def _wording(words: list[str]) -> tuple[str, str]:
    """Which of a lexicon's lists a property's name belongs in, and its form there."""
    if words[0] in ("has", "is", "was") and len(words) > 1:
        words = words[1:]
    lemma, last = verb_lemma(words[0]), words[-1]
    if lemma and last == "by" and len(words) == 2:
        return "back_verbs", lemma
    if lemma and words[0].endswith("s") and (len(words) == 1 or last in PREPOSITIONS):
        return "verbs", " ".join([lemma, *words[1:]])
    if last == "of" and not lemma and len(words) > 1:
        return "back_nouns", " ".join(words[:-1])
    if last in PREPOSITIONS:
        return "verbs", " ".join(["be", *words])
    return ("unused" if lemma else "nouns"), " ".join(words)


def property_world(entries: list[Entry], classes: list[Class]) -> World:
    """Random properties between random classes.

    It makes no sense, so only the labels can explain a question.
    """
    world = World([Class(model.nouns, model.names, model.nature) for model in rng.sample(classes, 4)])
    for value, entry in rng.sample(entries, 22):
        source = pick(world.classes)
        target = value or (source if chance(0.25) else pick(world.classes))
        world.relate(source, target, "n:1" if value or chance(0.5) else "n:n", entry)
    return world
