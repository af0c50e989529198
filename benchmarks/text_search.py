"""Retrieval: recall@5 of each search mode, and its cost beside bm25s and the encoder in the same run.

python -m benchmarks.text_search recall [--modes words fast full] [--half tuning]
python -m benchmarks.text_search speed
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import bm25s
import Stemmer

from answerpath.core.passages import SEARCH_MODES
from answerpath.documents.search import Searcher
from answerpath.models.encoder import Encoder
from benchmarks.text_sets import MULTI_HOP, documents, indexed, questions, write_records

K = 5


def recall(modes: list[str], half: str, conditions: list[str], sets: list[str]) -> None:
    print("| Mode | Titles |", " | ".join(f"{n} ({len(questions(n, half))})" for n in sets), "|")
    for condition in conditions:
        cells = {mode: [] for mode in modes}
        for name in sets:
            with indexed(documents(name, condition == "shown")) as corpus:
                searcher = Searcher(corpus, Encoder.load())
                for mode in modes:
                    shares = []
                    for question in questions(name, half):
                        found = {h.passage.document for h in searcher.search(question["question"], K, mode)}
                        shares.append(len(found & set(question["support"])) / len(set(question["support"])))
                    cells[mode].append(f"{statistics.mean(shares):.3f}")
        for mode, row in cells.items():
            print(f"| `{mode}` | {condition} |", " | ".join(row), "|", flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def peer_tokens(texts: list[str], stemmer: Stemmer.Stemmer):
    return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)


def peer_index(texts: list[str]) -> bm25s.BM25:
    engine = bm25s.BM25()
    engine.index(peer_tokens(texts, Stemmer.Stemmer("english")), show_progress=False)
    return engine


def speed(name: str) -> None:
    from answerpath import Workspace
    from answerpath.store.passages.words import word

    corpus = documents(name)
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            many = [replace(d, id=f"{d.id}-{copy}") for copy in range(copies) for d in corpus]
            file = write_records(Path(scratch) / f"corpus{copies}.jsonl", many)
            texts = [f"{d.title}\n{d.text}" for d in many]
            ours, peers = [], []
            for repeat in range(3 if copies == 1 else 1):
                word.cache_clear()
                with Workspace(Path(scratch) / f"{copies}-{repeat}") as workspace:
                    ours.append(seconds(partial(workspace.add, file)))
                peers.append(seconds(partial(peer_index, texts)))
            print(f"add, {len(many):,} passages: {min(ours):.2f} s, {min(ours) / min(peers):.1f} times bm25s")
        engine, stemmer = peer_index(texts[: len(corpus)]), Stemmer.Stemmer("english")
        encoder = Encoder.load()
        peers = {
            "bm25s": lambda text: engine.retrieve(peer_tokens([text], stemmer), k=K, show_progress=False),
            "encoder pass": lambda text: encoder.embed([text]),
        }
        asked = [question["question"] for question in questions(name, "reporting")]
        for mode in ("words", "links", "fast", "full"):
            with Workspace(Path(scratch) / "1-0") as workspace:
                rivals = {mode: partial(workspace.search, k=K, mode=mode), **peers}
                times = [[seconds(partial(run, text)) for run in rivals.values()] for text in asked]
            own, lexical, encoding = map(statistics.median, zip(*times, strict=True))
            print(
                f"{mode}: {own * 1000:.2f} ms, {own / lexical:.1f} times bm25s, {own / encoding:.1f} passes"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("recall", "speed"), help="default: both")
    parser.add_argument("--modes", nargs="+", choices=SEARCH_MODES, default=list(SEARCH_MODES))
    parser.add_argument("--titles", nargs="+", choices=("shown", "hidden"), default=["shown", "hidden"])
    parser.add_argument("--sets", nargs="+", choices=MULTI_HOP, default=list(MULTI_HOP))
    parser.add_argument("--half", choices=("tuning", "reporting"), default="reporting")
    args = parser.parse_args()
    if args.what != "speed":
        recall(args.modes, args.half, args.titles, args.sets)
    if args.what != "recall":
        speed("hotpotqa")


if __name__ == "__main__":
    main()
