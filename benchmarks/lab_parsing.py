"""How well the answer parser reads real replies, in list style and in prose.

The labels in lab_reply_labels.jsonl are model-labelled: for a seeded sample of replies in each style, the
spans that are the reply's answers, right or wrong. A remark in brackets is no part of an answer, and
where a reply ends with a conclusion, that is its answer. The parser was written with the `tuning` replies in
view. The `held-out` ones were labelled afterwards: to keep them so, mend faults on other replies.

    python -m benchmarks.lab_parsing
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from answerpath.grounding.replies import parse_reply
from answerpath.lab.trials.scoring import answer_f1, normalised
from answerpath.sources.decoding import read_text
from benchmarks.data import DATA

LABELS = Path(__file__).with_name("lab_reply_labels.jsonl")
FILES = {"list": "gnnrag-webqsp-rog", "prose": "gnnrag-webqsp-llama2chat"}


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in read_text(path).split("\n") if line]


def measure(data: Path, style: str, split: str) -> dict[str, float]:
    """`agreement` is the F1 of whole answers, parsed against labelled; `score_error` is the bias in F1."""
    replies = {reply["id"]: reply for reply in lines(data / "responses" / f"{FILES[style]}.jsonl.gz")}
    rows = []
    for label in (label for label in lines(LABELS) if (label["style"], label["split"]) == (style, split)):
        reply = replies[label["id"]]
        labelled = [reply["response"][start:end] for start, end in label["answers"]]
        parsed = parse_reply(reply["response"], question=reply["question"]).answers
        ours, theirs = set(map(normalised, parsed)), set(map(normalised, labelled))
        gold = [[answer] for answer in reply["answers"]]
        rows.append(
            {
                "agreement": 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1,
                "same_set": ours == theirs,
                "score_error": answer_f1(parsed, gold) - answer_f1(labelled, gold),
            }
        )
    return {"replies": len(rows)} | {name: round(fmean(row[name] for row in rows), 3) for name in rows[0]}


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for split in ("held-out", "tuning"):
        for name in FILES:
            print(split, name, measure(DATA, name, split))
