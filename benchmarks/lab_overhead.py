"""The lab's own CPU time for each trial, with a stand-in model that answers at once and cites three facts.

It counts building subgraphs and prompts, scoring, writing the run and reporting. Importing the graph and the
model client's own work are left out.

    python -m benchmarks.lab_overhead
"""

import argparse
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from answerpath import Workspace
from answerpath.lab.design import load_study
from answerpath.lab.experiment import RunOptions, prepare
from answerpath.lab.report.data import report_on, save
from answerpath.lab.trials.runs import execute
from answerpath.models.calls import Reply
from answerpath.models.client import Client
from benchmarks.data import DATA
from benchmarks.lab_studies import GRAPHS


class Instant(Client):
    def complete(self, model, request):
        return Reply("\n".join(["Answer: Paris; Rome", "Evidence:", *request.prompt.splitlines()[8:11]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", action="append")
    args = parser.parse_args()
    files = [DATA / "graphs" / name / "dev.jsonl.gz" for name in GRAPHS]
    with Workspace.temporary() as workspace:
        workspace.add(*(DATA / "graphs" / name / file for name, file in GRAPHS.items()))
        for name in args.study or ("precision", "format", "order"):
            with tempfile.TemporaryDirectory() as folder:
                marks = [time.process_time()]
                planned = prepare(
                    load_study(name), workspace, files, RunOptions(["openai:instant"], limit=125)
                )
                marks.append(time.process_time())
                execute(Path(folder), planned.manifest, planned.trials, Instant())
                marks.append(time.process_time())
                save(report_on(Path(folder)), Path(folder))
                marks.append(time.process_time())
            parts = [1000 * (end - start) / len(planned.trials) for start, end in pairwise(marks)]
            detail = "plan {:.1f}, run and score {:.1f}, report {:.1f}".format(*parts)
            print(f"{name}: {len(planned.trials):,} trials, {sum(parts):.1f} ms each ({detail})", flush=True)


if __name__ == "__main__":
    main()
