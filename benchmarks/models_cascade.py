"""How often `auto` still calls a model as `--remember` teaches the local planner, on a stream of MetaQA.

The teacher is a stand-in, not a language model: a loopback server that returns each question's gold plan.

    python -m benchmarks.models_cascade
"""

import argparse
import gzip
import json
import os
import random
import time
from statistics import fmean

from answerpath import Workspace
from answerpath.core.model_settings import ModelSettings
from answerpath.core.plan.spelling import quote
from answerpath.core.settings import Settings
from answerpath.language.matching import match_answers
from benchmarks import text_sets
from tests.models.scripted import ScriptedServer

BLOCK = 500


def gold_plan(question):
    """MetaQA's answers leave out the start entity from the second hop on."""
    hops = (f"follow({edge}{', others' * (hop == 1)})" for hop, edge in enumerate(question["path"]))
    return " | ".join([f"from({quote(question['topic'][0])})", *hops])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=2000)
    parser.add_argument("--split", choices=("dev", "train"), default="dev")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    folder = text_sets.DATA / "graphs" / "metaqa"
    with gzip.open(folder / f"{args.split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        stream = random.Random(args.seed).sample([json.loads(line) for line in lines], args.questions)
    plans = {" ".join(question["question"].split()): gold_plan(question) for question in stream}
    with (
        ScriptedServer(lambda call: plans[call.prompt.rpartition("\nQuestion: ")[2]]) as server,
        Workspace.temporary(Settings(models=ModelSettings(default="openai:gold-plans"))) as workspace,
    ):
        os.environ.update(server.environment)
        workspace.add(next(folder.glob("graph.*")))
        rows, started = [], time.perf_counter()
        answers = workspace.ask_many([question["question"] for question in stream], evidence=0, remember=True)
        for question, answer in zip(stream, answers, strict=True):
            f1 = match_answers(answer.answers, answer.ids, question["answers"]).f1
            rows.append((answer.strategy != "local" or answer.usage.model_calls > 0, f1))
            if len(rows) % BLOCK == 0:
                escalated, scores = zip(*rows[-BLOCK:], strict=True)
                print(
                    f"questions {len(rows) - BLOCK + 1}-{len(rows)}: escalated {fmean(escalated):.1%}, "
                    f"F1 {fmean(scores):.3f}, {time.perf_counter() - started:.0f} s so far",
                    flush=True,
                )
        print(f"examples remembered: {len(workspace.examples())}")


if __name__ == "__main__":
    main()
