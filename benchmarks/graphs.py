"""The local planner on the public graphs and on those from other fields: `python -m benchmarks.graphs`.

Every question is asked as plain text, with the default settings, so a refusal scores zero.
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, median

import numpy as np

from answerpath import Workspace
from answerpath.evaluation.calibration import auroc, calibration_error
from answerpath.models.encoder import Encoder
from benchmarks.data import read_records, sample
from benchmarks.graph_gaps import gaps
from benchmarks.graph_proofs import Proofs
from benchmarks.graph_sets import (
    CHOOSING,
    PUBLIC,
    REPORTING,
    agreement,
    folder,
    graph_file,
    questions,
    workspace,
)
from benchmarks.table_sets import exact_rows

EXAMPLES = {
    "metaqa": (100, 1000),
    "pathquestion": (100, 1000),
    "geoquery": (445,),
    "freebase": (282,),
    "wikidata": (930,),
}
_POOLED = 220  # answers drawn from each set
_GAP_QUESTIONS, _TIMED, _TAUGHT = 150, 300, 4

Judged = list[tuple[float, bool]]


@dataclass
class Totals:
    """Across the sets: confidence and rightness before and after learning, and what was refused."""

    judged: dict[str, dict[str, Judged]] = field(default_factory=lambda: defaultdict(dict))
    refused: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    proofs: list[bool] = field(default_factory=list)


def measure(
    name: str, split: str, opened: Workspace, examples: int, limit: int, proofs: Proofs, totals: Totals
) -> None:
    asked = sample(questions(name, split), limit)
    scores: dict[str, list[float]] = defaultdict(list)
    judged: Judged = []
    for question in asked:
        answer = opened.ask(question["question"])
        matched = agreement(question, answer)
        by_hops = name in ("metaqa", "pathquestion") and split == "dev"
        part = f" {question['hops']}-hop" if by_hops else ""
        scores[f"F1{part}"].append(matched.f1)
        if question.get("type") in ("chain", "two-entity") and name not in PUBLIC:
            scores[f"F1 {question['type']}"].append(matched.f1)
        scores["exact"].append(matched.exact)
        if answer.status == "answered":
            judged.append((answer.confidence, matched.exact))
            totals.proofs.append(proofs.hold(answer))
        if question["answers"]:
            scores["refused"].append(answer.status == "no_answer")
    stage = "after learning" if examples else "with no examples"
    if split == "dev":
        totals.judged[stage][name] = judged
        totals.refused["answerable"] += scores["refused"][:_POOLED] if not examples else []
    figures = ", ".join(f"{key} {fmean(values):.3f}" for key, values in sorted(scores.items()))
    print(
        f"{name} {split}, {examples} examples, {len(asked)} questions: {figures}, {calibration(judged)}",
        flush=True,
    )


def calibration(judged: Judged) -> str:
    confidences, right = [c for c, _ in judged], [r for _, r in judged]
    sure = [is_right for confidence, is_right in judged if confidence >= 0.8]
    return (
        f"right {sum(sure)} of {len(sure)} at 0.8 or more, "
        f"calibration error {calibration_error(confidences, right) or 0:.3f}, AUROC "
        f"{auroc(confidences, right) or 0:.3f}"
    )


def speed(name: str, opened: Workspace) -> None:
    """Warm questions, each timed beside one bare pass of the encoder over it."""
    encoder, asked = Encoder.load(), [q["question"] for q in questions(name)]
    asked = random.Random(0).sample(asked, min(_TIMED, len(asked)))
    ours, passes = [], []
    for question in asked:
        opened.ask(question)
    for question in asked:
        for times, work in ((ours, opened.ask), (passes, lambda text: encoder.embed([text]))):
            started = time.thread_time()
            work(question)
            times.append(time.thread_time() - started)
    middle, slow, unit = median(ours), np.percentile(ours, 99), median(passes)
    print(
        f"{name} speed: median {middle * 1000:.1f} ms, {middle / unit:.1f} encoder passes; slowest "
        f"1% {slow / unit:.0f} passes"
    )


def refusals(name: str, opened: Workspace, totals: Totals) -> None:
    asked = [question for question in questions(name) if question["answers"]]
    refused: dict[str, list[bool]] = defaultdict(list)
    for what, copy, needing in gaps(opened, random.Random(0).sample(asked, min(_GAP_QUESTIONS, len(asked)))):
        refused[what] += [
            copy.ask(question["question"], evidence=0).status != "answered" for question in needing
        ]
    for what, found in refused.items():
        totals.refused[f"{what} removed"] += found
    print(
        f"{name} unanswerable, no answer given: "
        + ", ".join(f"{what} removed {fmean(found):.3f}" for what, found in refused.items() if found)
    )


def with_tables(opened: Workspace) -> None:
    """All of CK25: F1 where one column is wanted, and exact rows where a table is."""
    scores, judged = [], []
    for question in read_records(folder("ck25") / "dev.jsonl.gz"):
        answer = opened.ask(question["question"], evidence=0)
        matched = agreement(question, answer)
        right = exact_rows(answer.rows, question["rows"]) if question.get("rows") else matched.exact
        scores.append(right if question.get("rows") else matched.f1)
        judged += [(answer.confidence, right)] * (answer.status == "answered")
    print(f"ck25, all {len(scores)} questions: {fmean(scores):.3f}, {calibration(judged)}")


def spoiling(name: str, opened: Workspace) -> None:
    """Learn one example at a time, from the least sure to the surest, and ask the right ones again."""
    asked = [(one, opened.ask(one["question"], evidence=0)) for one in questions(name)]
    right, broken = [one for one, answer in asked if agreement(one, answer).exact], []
    for taught, _ in sorted(asked, key=lambda pair: pair[1].confidence)[:: len(asked) // _TAUGHT]:
        opened.learn([{"question": taught["question"], "answers": taught["answers"]}])
        broken.append(sum(not agreement(one, opened.ask(one["question"], evidence=0)).exact for one in right))
        opened.forget()
    print(f"{name}: of {len(right)} right answers, each of {len(broken)} single examples broke {broken}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[*PUBLIC, *REPORTING], help=f"also: {', '.join(CHOOSING)}")
    parser.add_argument("--limit", type=int, default=10_000, help="questions drawn from each set")
    parser.add_argument("--skip", nargs="*", default=[], choices=["learning", "refusals", "speed"])
    options = parser.parse_args()
    totals = Totals()
    for name in options.sets:
        proofs = Proofs(graph_file(name))
        with workspace(name) as opened:
            for examples in (0, *(() if "learning" in options.skip else EXAMPLES.get(name, ()))):
                if examples:
                    pairs = [
                        {"question": q["question"], "answers": q["answers"]}
                        for q in questions(name, "train")[:examples]
                    ]
                    started = time.process_time()
                    opened.learn(pairs)
                    print(
                        f"{name} learning: {(time.process_time() - started) / examples * 1000:.0f} "
                        "ms of CPU an example"
                    )
                for split in ("dev", "paraphrased") if name == "metaqa" else ("dev",):
                    measure(name, split, opened, examples, options.limit, proofs, totals)
                if not examples and "speed" not in options.skip:
                    speed(name, opened)
                if not examples and "refusals" not in options.skip:
                    refusals(name, opened, totals)
            if name == "ck25":
                with_tables(opened)
            if name in REPORTING and "learning" not in options.skip:
                spoiling(name, opened)
    for stage, sets in totals.judged.items():
        public = [judged for name, judged in sets.items() if name in PUBLIC]
        pooled = [
            pair for judged in public for pair in random.Random(0).sample(judged, min(_POOLED, len(judged)))
        ]
        print(f"Pooled {stage}, {len(pooled)} answers: {calibration(pooled)}")
    for what, refused in totals.refused.items():
        print(f"No answer given, {what}: {fmean(refused):.3f} of {len(refused)}")
    print(f"Evidence holds for {sum(totals.proofs)} of {len(totals.proofs)} answers")


if __name__ == "__main__":
    main()
