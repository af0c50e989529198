"""A graph extracted from MuSiQue's passages, beside the graph of their mentions.

A loopback server replays the triples that gpt-3.5-turbo once extracted from each passage. No other reply was
recorded, so the local engine is the decider for routing, normalising and walking.

    python -m benchmarks.models_extraction
"""

import argparse
import json
import os
import tempfile
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean

from answerpath import Workspace
from answerpath.actions.ask.asker import Asker
from answerpath.actions.ask.options import AskOptions
from answerpath.actions.ask.strategy import answer_in, choose_job
from answerpath.actions.extract.statements import extract_request
from answerpath.core.settings import Settings
from answerpath.core.strategy_settings import StrategySettings
from answerpath.evaluation.holdings import graph_holds
from answerpath.evaluation.questions import as_questions
from answerpath.evaluation.text_scores import token_f1
from answerpath.store import Store
from answerpath.store.passages.mentions import short_title
from answerpath.store.passages.split import split
from answerpath.strategies.gathering import walk_from_names, walked_passages
from benchmarks import text_sets
from tests.models.scripted import ScriptedServer

MODEL, K = "openai:replayed", 5
SETTINGS = Settings(strategies=StrategySettings(decider="local"))


def replay(documents):
    recorded = {record["id"]: record for record in text_sets.records("musique", "extracted-triples")}
    replies = {
        extract_request(passage).prompt: json.dumps(recorded[document.id])
        for document in documents
        for passage in split(document, "")
    }
    return lambda call: replies[call.body["messages"][-1]["content"]]


def recall(question, passages):
    found = list(dict.fromkeys(passage.document for passage in passages if passage))[:K]
    return len(set(question.support) & set(found)) / len(set(question.support))


def mention_graph(scope, questions):
    """Its graph-only answer is the name of the best passage that was reached by a link."""
    scores = []
    for question in questions:
        hits = scope.search(question.question, K, "links")
        reached = next((hit.passage.title for hit in hits if hit.via), "")
        passages = [hit.passage for hit in hits]
        words = [hit.passage for hit in scope.search(question.question, K, "words")]
        scores.append(
            {
                "recall@5": recall(question, passages),
                "with BM25": recall(question, chain(*zip_longest(passages, words))),
                "BM25 alone": recall(question, words),
                "graph-only F1": token_f1(short_title(reached) or reached, question.answers),
            }
        )
    return scores


def extracted_graph(scope, questions):
    scores = []
    for question in questions:
        job = choose_job(
            scope, question.question, AskOptions(model=MODEL, strategy="read-source:planner=false")
        )
        passages = list(dict.fromkeys(walked_passages(job, walk_from_names(job))))
        words = [hit.passage for hit in scope.search(question.question, K, "words")]
        row = {
            "recall@5": recall(question, passages),
            "with BM25": recall(question, chain(*zip_longest(passages, words))),
        }
        for name, strategy in (("graph-only F1", "walk"), ("with beam 3", "walk:beam=3")):
            answer = answer_in(
                scope, question.question, AskOptions(evidence=0, min_confidence=0, strategy=strategy)
            )
            if answer.status == "error":
                raise SystemExit(answer.reason)
            row[name] = token_f1(", ".join(answer.answers), question.answers)
        scores.append(row)
    return scores


def show(name, scores, **more):
    means = {key: round(fmean(row[key] for row in scores), 3) for key in scores[0]}
    print(name, json.dumps(means | more), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, help="keep the workspace here")
    args = parser.parse_args()
    documents, questions = text_sets.documents("musique"), as_questions(text_sets.records("musique", "dev"))
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(replay(documents)) as server:
        os.environ.update(server.environment)
        with Workspace(args.db or Path(scratch) / "db", settings=SETTINGS) as workspace:
            workspace.add(text_sets.write_records(Path(scratch) / "musique.jsonl", documents), name="musique")
            asker = Asker(Store(workspace.folder), lambda: SETTINGS)
            searcher = asker.scope().searcher
            links = sum(len(searcher.analysed(row).links) for row in range(searcher.corpus.rows))
            show("mentions", mention_graph(asker.scope(), questions), nodes=searcher.corpus.size, edges=links)
            for name, normalise in (("extracted", False), ("normalised", True)):
                report = workspace.extract(model=MODEL, normalise=normalise, skip_bad_rows=True)
                held = graph_holds(asker.scope().graph, questions)
                show(name, extracted_graph(asker.scope(), questions), **held, **report.to_dict())


if __name__ == "__main__":
    main()
