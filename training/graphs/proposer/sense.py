"""The map from the encoder's vectors to senses, trained to bring together the wordings of one relation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from answerpath.models.encoder import DIMENSION, Floats
from answerpath.planner.graphs.search.lexicon import Vectors, examples_text
from answerpath.planner.words import FUNCTION_WORDS, words_of
from training.graphs.grammar.english import pick, rng
from training.graphs.worlds import Entry, Side, World

Group = list[tuple[str, ...]]
"""Phrases that mean the same, each as the texts whose vectors add up to it."""

_STEPS, _PAIRS, _SHARPNESS, _NOISE = 700, (144, 80), 12.0, 0.015


def _keys(phrases: Iterable[str]) -> Group:
    cut = (words_of(phrase.replace("{}", " ")) for phrase in phrases)
    return [keys for words in cut if (keys := tuple(word for word in words if word not in FUNCTION_WORDS))]


def _wordings(side: Side) -> Iterator[str]:
    yield from side.labels + side.nouns + side.asks + side.real_asks[:4]
    for verb in side.verbs:
        yield verb.rest if verb.is_be else verb.form(pick(("VB", "VBD", "VBZ", "VBN")))


def world_groups(world: World) -> Iterator[Group]:
    for side in world.sides[::2]:
        degrees = [pick(entry.split("/")) for entry in side.words("high") + side.words("low")]
        yield _keys(
            [*_wordings(side), *_wordings(side.back), *degrees, *side.words("counts"), *side.words("unit")]
        )
    for kind in world.classes:
        yield [*_keys(kind.nouns), (examples_text(kind.names),), (examples_text(kind.names[2:]),)]


def fit_sense(vectors: Vectors, worlds: Sequence[World], properties: Sequence[Entry]) -> Floats:
    """A contrastive fit that starts from the centred vectors and is held near them by weight decay."""
    pools = [
        [group for world in worlds for group in world_groups(world) if len(group) > 1],
        [group for _, entry in properties if len(group := _keys(entry["labels"].split("|")[1:])) > 1],
    ]
    texts = sorted({text for pool in pools for group in pool for phrase in group for text in phrase})
    rows = {text: at for at, text in enumerate(texts)}
    table = torch.from_numpy(np.array([vectors.of(text) for text in texts]))
    mean = table.mean(dim=0)
    change = torch.zeros(DIMENSION, DIMENSION, requires_grad=True)
    optimiser = torch.optim.AdamW([change], 1e-3, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, _STEPS)
    for _ in range(_STEPS):
        groups = [
            group for pool, count in zip(pools, _PAIRS, strict=True) for group in rng.sample(pool, count)
        ]
        phrases = [phrase for group in groups for phrase in rng.sample(group, 2)]
        owners = torch.tensor([at for at, phrase in enumerate(phrases) for _ in phrase])
        words = table[[rows[text] for phrase in phrases for text in phrase]] - mean
        words = words + torch.randn_like(words) * _NOISE
        senses = functional.normalize(words + words @ change, dim=-1)
        sums = functional.normalize(torch.zeros(len(phrases), DIMENSION).index_add(0, owners, senses), dim=-1)
        logits, partners = sums[::2] @ sums[1::2].T * _SHARPNESS, torch.arange(len(groups))
        optimiser.zero_grad()
        (functional.cross_entropy(logits, partners) + functional.cross_entropy(logits.T, partners)).backward()
        optimiser.step()
        schedule.step()
    matrix = torch.eye(DIMENSION) + change.detach()
    return torch.cat([matrix, -(mean @ matrix)[None]]).numpy()
