"""Mapping free-form relations onto a fixed schema, as they are or reversed."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from answerpath.core.errors import InputError
from answerpath.grounding.deciders import Choice, Decider
from answerpath.grounding.prose import relation_words
from answerpath.models.encoder import Encoder
from answerpath.sources.decoding import read_text

EXAMPLES = 3  # edges shown for each relation

GENERAL = {
    "father": "has father; father of",
    "mother": "has mother; mother of",
    "child": "has child; son or daughter of",
    "sibling": "brother or sister of; brother or sister of",
    "spouse": "married to; married to",
    "born_in": "born in; birthplace of",
    "died_in": "died in; place of death of",
    "born_on": "born on; date of birth of",
    "died_on": "died on; date of death of",
    "citizen_of": "citizen of; has citizen",
    "occupation": "works as; occupation of",
    "educated_at": "studied at; educated",
    "employer": "works for; employs",
    "member_of": "member of; has member",
    "position_held": "served as; office held by",
    "award_received": "won; awarded to",
    "directed_by": "directed by; directed",
    "written_by": "written by; wrote",
    "produced_by": "produced by; produced",
    "composed_by": "composed by; composed",
    "performed_by": "performed by; performed",
    "cast_member": "stars; starred in",
    "published_by": "published by; published",
    "released_on": "released in; release date of",
    "genre": "has genre; genre of",
    "based_on": "based on; adapted as",
    "created_by": "created by; created",
    "founded_by": "founded by; founded",
    "founded_on": "founded in; founding date of",
    "owned_by": "owned by; owns",
    "led_by": "led by; leader of",
    "headquarters": "headquartered in; headquarters of",
    "located_in": "located in; contains",
    "capital": "has capital; capital of",
    "part_of": "part of; includes",
    "succeeded_by": "succeeded by; succeeded",
    "participated_in": "participated in; has participant",
    "named_after": "named after; gave its name to",
}
"""General relations, after Wikidata's commonest properties: how each reads forwards, then backwards."""

# For the local engine's prior, in cosines.
_LEAST_ALIKE, _SAME_ENDING, _SHARPNESS = 0.85, 0.1, 30.0
_AUXILIARY = re.compile(r"^(?:is|are|was|were|has been|had been) (?:an? |the )?")
_SURE = 0.5


def read_schema(path: str | PathLike[str]) -> dict[str, str]:
    """A user's schema: a relation a line, perhaps followed by a colon and how it reads."""
    lines = (line.partition(":") for line in read_text(Path(path)).splitlines() if not line.startswith("#"))
    schema = {name.strip(): wording.strip() for name, _, wording in lines if name.strip()}
    if not schema:
        raise InputError(
            "holds no relations; write one a line, as in `supplier: is supplied by`", path=str(path)
        )
    return schema


def map_relations(
    examples: Mapping[str, Sequence[tuple[str, str]]], schema: Mapping[str, str], decider: Decider
) -> dict[str, tuple[str, bool]]:
    """For each relation that has a place in the schema, its name there and whether it is reversed.

    `examples` gives each relation's subjects and objects.
    """
    targets = [(name, backwards) for name in schema for backwards in (False, True)]
    phrases, options = [], []
    for name, wording in schema.items():
        forwards, _, backwards = (part.strip() for part in wording.partition(";"))
        forwards = forwards or relation_words(name)
        phrases += [forwards, backwards or f"{relation_words(name)} of"]
        options += [f"{name}: X {forwards} Y", f"{name}, reversed: Y {forwards} X"]
    unmapped = [relation for relation in examples if relation not in schema]
    worded = [_AUXILIARY.sub("", relation_words(relation)) for relation in unmapped]
    encoder = Encoder.load()
    choices = []
    cosines = encoder.embed(worded) @ encoder.embed(phrases).T
    for relation, words, alike in zip(unmapped, worded, cosines, strict=True):
        alike = alike + _SAME_ENDING * np.array([_ending(phrase) == _ending(words) for phrase in phrases])
        alike[1::2] -= _SAME_ENDING / 2  # a relation that reads the same both ways is left as it is
        prior = np.exp(_SHARPNESS * (np.append(alike, _LEAST_ALIKE + _SAME_ENDING) - 1))
        shown = "; ".join(f"X = {subject}, Y = {target}" for subject, target in examples[relation][:EXAMPLES])
        question = f'Which option means the same as "X {relation_words(relation)} Y"? Examples: {shown}'
        situation = "Relations that were extracted from text are being mapped onto a fixed schema."
        choices.append(Choice(situation, question, [*options, "None means the same"], prior.tolist()))
    mapped = {}
    for relation, chances in zip(unmapped, decider.decide(choices), strict=True):
        best = chances.index(max(chances))
        if best < len(targets) and chances[best] >= _SURE:
            mapped[relation] = targets[best]
    return mapped


def _ending(phrase: str) -> str:
    """The preposition that gives a phrase its direction, if it has one."""
    last = phrase.rpartition(" ")[2]
    return last if last in ("by", "of", "in", "on", "to", "at", "for", "as", "after") else ""
