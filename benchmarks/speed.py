"""Speed, size and memory on a generated graph and table, as ratios to peers in the same run.

    pip install ".[benchmarks]"
    python -m benchmarks.speed [--parts add walk start large batch table large-table] [--graphwalk PYTHON]

`--graphwalk` names a Python 3.12 that has graphwalk installed. Times are medians: of wall time for the graph,
and of processor time for the table.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import DATA
from benchmarks.speed_many_tables import measures

ROOT = Path(__file__).parent.parent
GRAPH_PARTS = ("add", "walk", "start", "large")
PARTS = (*GRAPH_PARTS, "batch", "table", "large-table", "many-tables")
ORDERS = 300_000
GRAPHWALK_EDGES = 300_000
BATCH_QUESTIONS = 1000
ENCODER_ALONE = "from answerpath.models.encoder import Encoder; Encoder.load().embed(['What does it own?'])"


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    output: str


def run(*arguments: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"Failed: {child.args}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak, output)


def job(*arguments: object):
    return json.loads(run("-m", "benchmarks.speed_jobs", *arguments).output)


def command(*arguments: object) -> Run:
    return run("-m", "answerpath", *arguments)


def row(measure: str, ours: str, peer: str, ratio: str) -> None:
    print(f"| {measure} | {ours} | {peer} | {ratio} |", flush=True)


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def compared(measure: str, ours: float, peer: str, theirs: float) -> None:
    row(measure, shown(ours), f"{peer}: {shown(theirs)}", f"{ours / theirs:.3g}")


class Size:
    """The graph at one scale, in a folder, and its workspace."""

    def __init__(self, folder: Path, scale: float, repeats: int) -> None:
        self.folder, self.scale, self.repeats = folder, scale, repeats
        self.database = folder / "db"
        folder.mkdir()
        self.made = job("write_graph", folder, scale, GRAPHWALK_EDGES)

    def add(self) -> Run:
        shutil.rmtree(self.database, ignore_errors=True)
        return command("add", self.folder / "graph.csv", "--db", self.database)

    def time_add(self, graphwalk: str | None) -> None:
        pairs = [(self.add(), job("load_duckdb", self.folder / "graph.csv")) for _ in range(self.repeats)]
        seconds = statistics.median(ours.seconds for ours, _ in pairs)
        duckdb = statistics.median(theirs for _, theirs in pairs)
        compared("`add`, whole process", seconds, "DuckDB's read, encode and sort", duckdb)
        if graphwalk:
            edges = min(GRAPHWALK_EDGES, self.made["edges"])
            theirs = edges / job(
                "load_graphwalk", graphwalk, self.folder / "head.csv", self.folder / "peer.db"
            )
            rate = self.made["edges"] / seconds
            row("`add`, facts a second", f"{rate:,.0f}", f"graphwalk: {theirs:,.0f}", f"{rate / theirs:.3g}")
        self.time_small_add("Adding 100 facts, whole process", seconds)
        first, small = job("time_adds", self.folder, self.repeats)
        compared("The same in a running program", small, "first `add` there", first)

    def time_small_add(self, measure: str, first: float) -> None:
        small = []
        for _ in range(self.repeats):
            small.append(command("add", self.folder / "more.csv", "--db", self.database).seconds)
            command("remove", "more.csv", "--db", self.database)
        compared(measure, statistics.median(small), "first `add`", first)

    def time_walks(self) -> None:
        times = job("time_walks", self.folder, self.scale, "NumPy", "DuckDB", "Ladybug", "pyoxigraph")
        compared(
            f"Three hops from a hub, {times['answers']:,.0f} answers", times["set"], "NumPy", times["NumPy"]
        )
        for peer in ("DuckDB", "Ladybug", "pyoxigraph"):
            compared("The same", times["set"], peer, times[peer])
        compared("The same with 50 proofs", times["proofs"], "NumPy, set only", times["NumPy"])
        compared("The same with every name too", times["names"], "DuckDB, numbers only", times["DuckDB"])

    def time_start(self, measure: str) -> None:
        def ask() -> float:
            result = command("ask", self.made["question"], "--json", "--db", self.database)
            if sorted(json.loads(result.output)["answers"]) != self.made["answers"]:
                print(f"Timed a wrong answer: {result.output[:300]}", file=sys.stderr)
            return result.seconds

        turns = []
        for _ in range(2 * self.repeats + 1):
            (self.database / "cache.sqlite").unlink(missing_ok=True)
            turns.append((ask(), ask(), run("-c", ENCODER_ALONE).seconds))
        first, again, encoder = map(statistics.median, zip(*turns, strict=True))
        compared(measure, first, "the encoder alone", encoder)
        compared("The same once its words are cached", again, "the encoder alone", encoder)


def time_large(base: Size, folder: Path, start: bool) -> None:
    large = Size(folder, 10 * base.scale, base.repeats)
    before, ours, after = base.add().seconds, large.add(), base.add().seconds
    compared("`add` at ten times the size", ours.seconds, "first size", (before + after) / 2)
    row("Its peak memory", f"{ours.peak_bytes / 1e9:.2f} GB", "", "")
    large.time_small_add("Adding 100 facts at ten times the size, whole process", ours.seconds)
    if start:
        large.time_start("Start to first answer at ten times the size")


class Orders:
    """The table at one size, in a folder, and its workspace."""

    def __init__(self, folder: Path, rows: int) -> None:
        self.rows, self.path, self.database = rows, folder / "orders.csv", folder / "db"
        folder.mkdir()
        self._made = job("write_table", self.path, rows)

    def add(self) -> Run:
        shutil.rmtree(self.database, ignore_errors=True)
        return command("add", self.path, "--db", self.database)

    def check(self) -> None:
        """A quick import counts only if the workspace has the whole table."""
        plan, expected = self._made["plan"], self._made["answers"]
        found = json.loads(command("query", plan, "--json", "--db", self.database).output)["answers"]
        if found != expected:
            raise SystemExit(f"{plan} gave {found}, and DuckDB {expected}")

    def time_add(self, repeats: int) -> None:
        pairs = [(self.add().processor_seconds, job("load_table", self.path)) for _ in range(repeats)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        self.check()
        compared(f"`add` of {self.rows:,} orders, whole process", ours, "DuckDB's load", theirs)
        size, given = sum(file.stat().st_size for file in self.database.rglob("*")), self.path.stat().st_size
        row("Its workspace", f"{size / 1e6:.1f} MB", f"the CSV: {given / 1e6:.1f} MB", f"{size / given:.3g}")


def time_large_table(base: Orders, folder: Path) -> None:
    large = Orders(folder, 10 * base.rows)
    before, ours, after = base.add(), large.add(), base.add()
    large.check()
    first = (before.processor_seconds + after.processor_seconds) / 2
    compared(f"`add` of {large.rows:,} orders", ours.processor_seconds, "a tenth of them", first)
    row("Its peak memory", f"{ours.peak_bytes / 1e9:.2f} GB", "", "")


def time_batch(data: Path, folder: Path, repeats: int) -> None:
    metaqa, database, questions = data / "graphs" / "metaqa", folder / "metaqa", folder / "questions.jsonl"
    command("add", metaqa / "graph.tsv.gz", "--db", database)
    with gzip.open(metaqa / "train.jsonl.gz", "rt", encoding="utf-8") as file:
        asked = [json.loads(line)["question"] for line in file]
    asked = random.Random(0).sample(asked, BATCH_QUESTIONS)
    questions.write_text(
        "".join(json.dumps({"id": n, "question": text}) + "\n" for n, text in enumerate(asked))
    )
    command("ask", asked[0], "--db", database)
    pairs = [
        (
            command("ask", "--batch", questions, "--json", "--db", database).seconds,
            run("-m", "benchmarks.speed_jobs", "ask_one_by_one", database, questions).seconds,
        )
        for _ in range(repeats)
    ]
    batch, single = (len(asked) / statistics.median(times) for times in zip(*pairs, strict=True))
    measure = f"`ask --batch`, {len(asked):,} MetaQA questions, rate a second"
    row(measure, f"{batch:.0f}", f"one by one in one process: {single:.0f}", f"{batch / single:.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1, help="1 is 200,000 nodes and 1.4 million edges")
    parser.add_argument("--orders", type=int, default=ORDERS, help="the rows of the table")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--graphwalk", metavar="PYTHON")
    args = parser.parse_args()
    print("| Measure | answerpath | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # An installed package has compiled modules, so the processes timed here get them too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "compiled")
        if set(args.parts).intersection(GRAPH_PARTS):
            base = Size(folder / "base", args.scale, args.repeats)
            base.add()
        if "add" in args.parts:
            base.time_add(args.graphwalk)
        if "walk" in args.parts:
            base.time_walks()
        if "start" in args.parts:
            base.time_start("Process start to first answer")
        if "large" in args.parts:
            time_large(base, folder / "large", "start" in args.parts)
        if "batch" in args.parts:
            time_batch(DATA, folder, args.repeats)
        if {"table", "large-table"}.intersection(args.parts):
            orders = Orders(folder / "orders", args.orders)
            orders.add()
        if "table" in args.parts:
            orders.time_add(args.repeats)
        if "large-table" in args.parts:
            time_large_table(orders, folder / "large-table")
        if "many-tables" in args.parts:
            for measure in measures(
                folder / "many", lambda *it: command(*it).processor_seconds, args.repeats
            ):
                compared(*measure)


if __name__ == "__main__":
    main()
