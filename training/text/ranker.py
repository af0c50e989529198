"""Fits the passage ranker on the tuning halves of 2Wiki, HotpotQA and MuSiQue.

    python -m training.text.ranker            # writes src/answerpath/documents/weights/ranker.npz
    python -m training.text.ranker --check    # holds a quarter out, prints its recall, writes nothing

Each question is seen with titles and without. Some are also seen in lower case, or against their own few
passages only, so that the ranker suits hasty typing and small workspaces.
"""

import argparse
import random
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from answerpath.documents.analysis import Analysed, Query
from answerpath.documents.ranker import ROUNDS, SEEDS, Inputs, Walk, score
from benchmarks.text_sets import MULTI_HOP, documents, indexed, questions, single_hops

TARGET = Path(__file__).resolve().parents[2] / "src/answerpath/documents/weights/ranker.npz"
HIDDEN = 64
EPOCHS = 14
BATCH = 32
SMALL_SET_WEIGHT = 2.0  # MuSiQue has a tenth of the others' questions


@dataclass
class Case:
    group: str
    walk: Walk
    support: set[str]
    held_out: bool

    def labels(self) -> list[float]:
        """Of a long document's passages, only the first is known to be needed."""
        passages = [self.walk.analysed(row).passage for row in self.walk.rows]
        return [0 if p.document not in self.support else 1 if p.start < 5 else -1 for p in passages]

    def recall(self) -> float:
        found = {self.walk.analysed(row).passage.document for row in self.walk.ranked()[:5]}
        return len(found & self.support) / len(self.support)


class Network(torch.nn.Module):
    """The twin of `ranker.score`."""

    def __init__(self, own: int, pair: int) -> None:
        super().__init__()
        self.own, self.out = torch.nn.Linear(own, HIDDEN), torch.nn.Linear(HIDDEN, 1)
        self.linked = bool(pair)
        if pair:
            self.pair, self.beside = torch.nn.Linear(pair, HIDDEN), torch.nn.Linear(own, HIDDEN)
            self.pooled = torch.nn.Linear(HIDDEN, HIDDEN)

    def forward(self, own, pairs, usable):
        hidden = self.own(own)
        if self.linked:
            links = torch.relu(self.pair(pairs) + self.beside(own)[:, None])
            hidden = hidden + self.pooled((links * usable[..., None]).amax(dim=1))
        return self.out(torch.nn.functional.dropout(torch.relu(hidden), 0.1, self.training))[:, 0]


def gather(stack: ExitStack, check: bool) -> list[Case]:
    cases, chance = [], random.Random(0)
    for name in MULTI_HOP:
        for titles in (True, False):
            texts = {document.id: document for document in documents(name, titles)}
            whole = stack.enter_context(indexed(texts.values()))
            analysed = cache(partial(Analysed, whole))
            for number, question in enumerate(questions(name, "tuning")):
                text, held_out = question["question"], check and number % 4 == 0
                group = f"{name}, titles {'shown' if titles else 'hidden'}"
                asked = [(group, whole, analysed, text, question["support"])]
                if chance.random() < 0.12:
                    asked.append(("lower case", whole, analysed, text.lower(), question["support"]))
                if chance.random() < 0.08:
                    few = stack.enter_context(indexed(texts[id] for id in question["context"]))
                    asked.append(
                        ("few passages", few, cache(partial(Analysed, few)), text, question["support"])
                    )
                asked += [("one hop", whole, analysed, hop, [id]) for hop, _, id in single_hops(question)]
                cases += [Case(g, Walk(Query(c, t), a), set(s), held_out) for g, c, a, t, s in asked]
    return [case for case in cases if case.walk.rows]


def example(case: Case, inputs: Inputs) -> tuple[torch.Tensor, ...]:
    labels = np.array(case.labels(), np.float32)
    weights = (labels >= 0) * np.float32(SMALL_SET_WEIGHT if case.group.startswith("musique") else 1)
    pairs, usable = inputs.pairs, inputs.usable
    if usable.shape[1]:
        missing = (0, SEEDS - usable.shape[1])
        pairs, usable = np.pad(pairs, ((0, 0), missing, (0, 0))), np.pad(usable, ((0, 0), missing))
    return tuple(map(torch.from_numpy, (inputs.own, pairs, usable, labels.clip(0), weights)))


def fit(examples: list[tuple[torch.Tensor, ...]], epochs: int) -> Network:
    torch.manual_seed(0)
    own, pairs = examples[0][:2]
    network = Network(own.shape[1], pairs.shape[-1])
    random.Random(0).shuffle(examples)
    batches = [
        [torch.cat(column) for column in zip(*examples[first : first + BATCH], strict=True)]
        for first in range(0, len(examples), BATCH)
    ]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=epochs * len(batches))
    for epoch in range(epochs):
        for *inputs, labels, weights in random.Random(epoch).sample(batches, len(batches)):
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(network(*inputs), labels, weights).backward()
            optimiser.step()
            schedule.step()
    return network


def train(cases: list[Case], check: bool) -> dict[str, np.ndarray]:
    """Round by round: the later rounds share one network, which sees the inputs of all of them."""
    weights, examples = {}, []
    for number in range(ROUNDS):
        inputs = [case.walk.inputs() for case in cases]
        fresh = [example(case, given) for case, given in zip(cases, inputs, strict=True) if not case.held_out]
        examples = examples + fresh if number > 1 else fresh
        prefix = "later" if number else "first"
        network = fit(examples, EPOCHS // max(number, 1))
        weights |= {f"{prefix}.{key}": value.numpy() for key, value in network.state_dict().items()}
        recalls = defaultdict(list)
        for case, given in zip(cases, inputs, strict=True):
            case.walk.accept(score(weights, number, given))
            if case.held_out == check:
                recalls[case.group].append(case.recall())
        print(
            f"round {number}:",
            "; ".join(f"{g} {np.mean(r):.3f}" for g, r in sorted(recalls.items())),
            flush=True,
        )
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    torch.set_num_threads(1)
    with ExitStack() as stack:
        weights = train(gather(stack, check), check)
    if not check:
        np.savez(TARGET, **weights)


if __name__ == "__main__":
    main()
