"""Fits the answer selector and the calibration of confidence.

    python -m training.text.selector --cache FILE    # writes src/answerpath/documents/weights/selector.npz

It learns from the tuning halves of 2Wiki, HotpotQA, MuSiQue and the news set, and from notes.json, a small
model-written and model-labelled set of office notes, and from `invented`.
Some questions are also asked of a corpus that lacks their answer's passage, so that it learns when the text
does not say. The figures that it prints, and the calibration, come from cross-validation.
"""

import argparse
import json
import random
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch

from answerpath.core.records import Document
from answerpath.documents.answering import answer, log_odds
from answerpath.documents.chains import Stage, gather
from answerpath.documents.inquiry import Inquiry
from answerpath.documents.option_features import describe
from answerpath.documents.search import Searcher
from answerpath.documents.selector import pooled, probabilities
from answerpath.documents.verdicts import is_yes_or_no
from answerpath.documents.wording import tidied
from answerpath.evaluation.text_scores import exact_match, token_f1
from answerpath.models.encoder import Encoder
from answerpath.models.reader import Reader, Span
from benchmarks.text_sets import MULTI_HOP, documents, gold, indexed, questions, single_hops
from training.text.invented import worlds

TARGET = Path(__file__).resolve().parents[2] / "src/answerpath/documents/weights/selector.npz"
NETWORKS, HIDDEN, STEPS, FOLDS = 5, 24, 150, 4
WORLDS = 50
DECAY = 0.0015
GROUP_WEIGHTS = {"notes": 2.0, "notes, no answer": 5.0, "invented, no answer": 2.5, "news": 0.5}


class CachedReader:
    """Keeps every reading in a file, so that a second run needs no model."""

    def __init__(self, file: str) -> None:
        self._kept = sqlite3.connect(file, isolation_level=None, timeout=60)
        self._kept.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS spans (key PRIMARY KEY, value)"
        )

    def read(self, question: str, text: str) -> list[Span]:
        key = json.dumps([question, text])
        if row := self._kept.execute("SELECT value FROM spans WHERE key = ?", [key]).fetchone():
            return [Span(*fields) for fields in json.loads(row[0])]
        spans = Reader.load().read(question, text)
        self._kept.execute("REPLACE INTO spans VALUES (?, ?)", [key, json.dumps(list(map(astuple, spans)))])
        return spans


@dataclass
class Case:
    group: str
    searcher: Searcher
    question: str
    answers: list[str]  # none if the text does not say
    origin: str  # cases from one question share a fold


@dataclass
class Example:
    group: str
    answers: list[str]
    fold: int
    texts: list[str]
    features: np.ndarray


def cases(stack: ExitStack) -> Iterator[Case]:
    def searcher(texts) -> Searcher:
        return Searcher(stack.enter_context(indexed(texts)), Encoder.load())

    for number, notes in enumerate(json.loads(Path(__file__).with_name("notes.json").read_bytes())):
        texts = [Document(str(id), text, title) for id, (title, text) in enumerate(notes["documents"])]
        whole = searcher(texts)
        for question, right in notes["questions"]:
            group, answers = ("notes", [right]) if right else ("notes, no answer", [])
            yield Case(group, whole, question, answers, f"notes {number}")
    for number, world in enumerate(worlds(WORLDS)):
        whole = searcher(world.documents)
        for question, answers in world.questions:
            yield Case(
                "invented" if answers else "invented, no answer", whole, question, answers, str(number)
            )
    for name in (*MULTI_HOP, "news"):
        texts, asked = documents(name), questions(name, "tuning")
        whole = searcher(texts)
        for question in asked:
            group = name if gold(question) else f"{name}, no answer"
            yield Case(group, whole, question["question"], gold(question), question["id"])
            for hop, right, _ in single_hops(question):
                yield Case("one hop", whole, hop, [right], question["id"])
        if name in MULTI_HOP:
            robbed = [
                q for q in random.Random(0).sample(asked, len(asked) // 6) if "comparison" not in q["type"]
            ]
            by_id = {text.id: text for text in texts}
            gone = {id for q in robbed for id in q["support"] if q["answers"][0] in by_id[id].text}
            lacking = searcher(text for text in texts if text.id not in gone)
            for question in robbed:
                if gone & set(question["support"]):
                    yield Case("passage removed", lacking, question["question"], [], question["id"])


def example(reader: CachedReader, case: Case) -> Example | None:
    root = Stage(case.searcher, tidied(case.searcher, case.question))
    options = [] if is_yes_or_no(root.wording.masked) else gather(reader, root)
    fold = int(case.origin[-1]) if case.origin.startswith("notes") else zlib.crc32(case.origin.encode())
    texts = [option.place.text for option in options]
    return Example(case.group, case.answers, fold % FOLDS, texts, describe(options)) if options else None


def fit(examples: list[Example]) -> dict[str, np.ndarray]:
    """Raises the total chance of the right options; of no option, where none is right."""
    features = torch.from_numpy(np.concatenate([e.features for e in examples]))
    owner = torch.tensor([index for index, e in enumerate(examples) for _ in e.texts])
    credit = torch.tensor(
        [token_f1(text, e.answers) ** 3 if e.answers else 0.0 for e in examples for text in e.texts]
    )
    best = torch.zeros(len(examples)).scatter_reduce(0, owner, credit, "amax")
    null_credit = (1 - 4 * best).clamp(min=0)
    weight = torch.tensor([GROUP_WEIGHTS.get(e.group, 1.0) for e in examples])
    torch.manual_seed(0)
    count = features.shape[1]
    weights = {
        "hidden": torch.randn(NETWORKS, HIDDEN, count) * 0.1,
        "bias": torch.zeros(NETWORKS, HIDDEN),
        "out": torch.randn(NETWORKS, HIDDEN) * 0.1,
        "direct": torch.zeros(NETWORKS, count),
        "shift": torch.zeros(NETWORKS, 1),
    }
    optimiser = torch.optim.Adam([w.requires_grad_() for w in weights.values()], 0.03)
    for _ in range(STEPS):
        hidden = torch.relu(features @ weights["hidden"].flatten(0, 1).T + weights["bias"].flatten())
        logits = (hidden.view(-1, NETWORKS, HIDDEN) * weights["out"]).sum(2) + features @ weights["direct"].T
        odds = (logits + weights["shift"].T).clamp(-30, 30).exp()
        total = torch.ones(len(examples), NETWORKS).index_add(0, owner, odds)
        right = null_credit[:, None].repeat(1, NETWORKS).index_add(0, owner, odds * credit[:, None])
        loss = ((total.log() - (right + 1e-12).log()).mean(1) * weight).sum() / weight.sum()
        penalty = (
            weights["hidden"].square().sum()
            + weights["out"].square().sum()
            + weights["direct"].square().sum() / 4
        )
        optimiser.zero_grad()
        (loss + DECAY * penalty / NETWORKS).backward()
        optimiser.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def cross_validate(examples: list[Example]) -> list[tuple[float, bool]]:
    """The confidence of each held-out answer, and whether it was exactly right."""
    results, scores = [], defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([e for e in examples if e.fold != fold])
        for e in (e for e in examples if e.fold == fold):
            index, confidence = pooled(e.texts, probabilities(weights, e.features).tolist())[0]
            results.append((confidence, bool(e.answers) and exact_match(e.texts[index], e.answers)))
            reachable = max(token_f1(text, e.answers) for text in e.texts)
            scores[e.group].append(
                (token_f1(e.texts[index], e.answers), reachable, confidence, confidence < 0.2)
            )
    for group, rows in sorted(scores.items()):
        print(
            group,
            len(rows),
            "F1 {:.3f}, at best {:.3f}, confidence {:.2f}, unsure {:.2f}".format(*np.mean(rows, 0)),
        )
    return results


def calibration(results: list[tuple[float, bool]]) -> np.ndarray:
    """The slope and shift of a logistic fit, drawn a little towards leaving the confidence as it is."""
    x = torch.tensor([log_odds(confidence) for confidence, _ in results])
    y = torch.tensor([float(right) for _, right in results])
    unchanged = torch.tensor([1.0, 0.0])
    line = unchanged.clone().requires_grad_()
    optimiser = torch.optim.Adam([line], 0.02)
    for _ in range(500):
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(line[0] * x + line[1], y, reduction="sum")
        (loss + 2 * (line - unchanged).square().sum()).backward()
        optimiser.step()
    return line.detach().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", default=":memory:", help="a file in which to keep the reader's readings")
    reader = CachedReader(parser.parse_args().cache)
    torch.set_num_threads(1)
    with ExitStack() as stack:
        every = list(cases(stack))
        by_rule = [c for c in every if c.answers in (["yes"], ["no"]) or " or " in c.question]
        spans = [c for c in every if c not in by_rule or c.group == "hotpotqa"]
        examples = list(filter(None, (example(reader, case) for case in spans)))
        weights = fit(examples) | {"span": calibration(cross_validate(examples))}
        results = defaultdict(list)
        for case in by_rule:
            outcome = answer(Inquiry(case.searcher, reader, weights, case.question))
            if outcome and outcome.kind in ("choice", "verdict"):
                results[outcome.kind].append(
                    (outcome.confidence, token_f1(outcome.findings[0].text, case.answers) > 0.5)
                )
    weights |= {kind: calibration(pairs) for kind, pairs in results.items()}
    print({kind: weights[kind].round(2).tolist() for kind in ("span", *results)})
    np.savez(TARGET, **weights)


if __name__ == "__main__":
    main()
