"""The precision, context and format studies on SmolLM2-135M, over MetaQA and Wikidata questions.

It needs `llama-server` on the path or in ANSWERPATH_LLAMA_SERVER. Run it again to resume.

    python -m benchmarks.lab_studies
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from answerpath import Workspace
from answerpath.evaluation.questions import load_questions
from benchmarks.data import DATA
from tests.models.llama import MODEL, llama_server

GRAPHS = {"metaqa": "graph.tsv.gz", "wikidata": "graph.nt.gz"}
STUDIES = {"precision": 100, "context": 100, "format": 30}  # questions
BUDGET, REPLY_TOKENS = 6, 24
MOST_ANSWERS = 2  # so that the whole chain fits the budget, and the whole answer the reply
AT_ONCE = 8


def write_questions(data: Path, name: str, out: Path) -> Path:
    questions = load_questions(data / "graphs" / name / "dev.jsonl.gz")
    kept = [{**q.fields, "source": name} for q in questions if len(q.answers) <= MOST_ANSWERS]
    path = out / f"{name}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in kept))
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks/lab_studies"))
    parser.add_argument("--study", choices=STUDIES, action="append")
    parser.add_argument("--gguf", type=Path, help="the model's file (default: written with 8-bit weights)")
    args = parser.parse_args()
    with Workspace(args.out / "workspace") as workspace:
        workspace.add(*(DATA / "graphs" / name / file for name, file in GRAPHS.items()))
    common = ["--db", workspace.folder, "--model", MODEL, "--budget", BUDGET, "--max-tokens", REPLY_TOKENS]
    common += ["--concurrency", AT_ONCE, "--unaided"]
    for name in GRAPHS:
        common += ["--questions", write_questions(DATA, name, args.out)]
    status = 0
    serving = ["--parallel", AT_ONCE, "--ctx-size", 2048 * AT_ONCE, "--cache-ram", 128]
    with llama_server(*serving, *(["--model", args.gguf] if args.gguf else [])) as url:
        environment = {**os.environ, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused"}
        for study in args.study or STUDIES:
            command = ["lab", "run", study, "--limit", STUDIES[study], "--out", args.out / study, *common]
            status |= subprocess.call(
                [sys.executable, "-m", "answerpath", *map(str, command)], env=environment
            )
    return status


if __name__ == "__main__":
    sys.exit(main())
