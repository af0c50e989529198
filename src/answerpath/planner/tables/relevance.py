"""Cutting a large schema to the tables and columns that a question may need, with recall before precision."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from answerpath.models.encoder import Encoder, Floats
from answerpath.planner.network.inputs import WORD, Match, name_matches, name_words
from answerpath.planner.network.schema import TableInfo, ValueMention
from answerpath.planner.tables.catalog import Catalog

MOST_ITEMS = 90
"""Tables and columns that the network is shown."""
_MOST_TABLES = 12
_COMPARED = 300  # names whose meaning is compared with the question's, after those that match its words
_LINKED, _HOLDS_VALUE = 0.6, 2.0  # beside a name's match, which is at most 3, and its likeness, at most 1
_FEW = 8  # names
_VECTORS_KEPT = 20_000


class Relevance:
    def __init__(self, catalog: Catalog, encoder: Encoder) -> None:
        self._catalog, self._encoder = catalog, encoder
        self._vector = lru_cache(_VECTORS_KEPT)(self._embed)

    def tables(self, question: str, mentions: Sequence[ValueMention]) -> list[TableInfo]:
        catalog, names = self._catalog, self._catalog.names()
        tables = list(map(catalog.table, names)) if len(names) <= _MOST_TABLES else []
        if tables and sum(1 + len(table.columns) for table in tables) <= MOST_ITEMS:
            return tables
        relations = {id: relation.name for id, relation in catalog.graph.schema().relations.items()}
        scores = self._scores(question, [*names.values(), *relations.values()])
        held = {mention.item for mention in mentions}
        worth = {
            id: 1.5 * scores[name] + _HOLDS_VALUE * any(i.table == id for i in held)
            for id, name in names.items()
        }
        best = sorted(relations, key=lambda id: -scores[relations[id]])[:_MOST_TABLES]
        for relation, owners in zip(best, catalog.owners(best), strict=True):
            for owner in owners:
                worth[owner] += scores[relations[relation]] / len(owners) / 2
        leading = sorted(worth, key=lambda id: -worth[id])[:_MOST_TABLES]
        for id in leading[:3]:
            linked = {c.target for c in catalog.table(id).columns} | {
                c.item.table for c in catalog.links_to(id)
            }
            worth |= {other: worth[other] + _LINKED for other in linked if other in worth}
        chosen, room = [], MOST_ITEMS
        for place, id in enumerate(sorted(worth, key=lambda id: -worth[id])[:_MOST_TABLES]):
            table = catalog.table(id)
            most = room - 1 if place == len(names) - 1 else min(max(room // 2, 4), room - 1)
            if unscored := [c.name for c in table.columns if c.name not in scores]:  # no relation's name
                scores |= self._scores(question, unscored)
            weights = {
                c: scores[c.name] + _HOLDS_VALUE * (c.item in held or c.is_name) for c in table.columns
            }
            kept = set(sorted(table.columns, key=lambda c: -weights[c])[:most])
            chosen.append(replace(table, columns=tuple(c for c in table.columns if c in kept)))
            if (room := room - 1 - len(kept)) < 3:
                break
        return chosen

    def _scores(self, question: str, names: Sequence[str]) -> dict[str, float]:
        words = WORD.findall(question.lower())
        matches = np.array([name_matches(words, name_words(name)) for name in names], float)
        # A word that many names hold says little of each, unless the question has the whole name.
        common = np.sqrt(np.maximum((matches > 0).sum(0) / _FEW, 1))
        lexical = np.where(matches == Match.NAME, matches, matches / common).max(1, initial=0)
        scores = dict(zip(names, lexical.tolist(), strict=True))
        asked = self._vector(question)
        for name in sorted(scores, key=lambda name: -scores[name])[:_COMPARED]:
            scores[name] += float(self._vector(" ".join(name_words(name))) @ asked)
        return scores

    def _embed(self, text: str) -> Floats:
        vector: Floats = self._encoder.embed([text])[0]
        return vector
