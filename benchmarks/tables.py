"""People's questions about tables, with no examples and the default settings.

python -m benchmarks.tables [spider-sqlite reworded-sqlite spider reworded wikitables removed speed]
                            [--limit 100] [--workers 2]

`spider` and `reworded` give the databases as CSV files. `removed` asks each question of Spider once a column
that it needs is gone. `speed` runs last and alone.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

from answerpath.evaluation.calibration import calibration_error
from answerpath.models.encoder import Encoder
from benchmarks.data import sample
from benchmarks.table_sets import answered, by_source, columns_to_remove, is_right, questions, workspace

SPLITS = {
    "spider-sqlite": ("spider", "dev", True),
    "reworded-sqlite": ("spider", "reworded", True),
    "spider": ("spider", "dev", False),
    "reworded": ("spider", "reworded", False),
    "wikitables": ("wikitables", "dev", False),
}
MEASURES = [*SPLITS, "removed", "speed"]
SURE = 0.8
_DECLINED = ("no_answer", "ambiguous")
_TIMED = 200  # questions


class Judged(NamedTuple):
    status: str
    confidence: float
    right: bool


def _judged(name: str, sqlite: bool, asked: list[dict]) -> list[Judged]:
    pairs = answered(name, asked, sqlite=sqlite)
    return [
        Judged(answer.status, answer.confidence, is_right(question, answer)) for question, answer in pairs
    ]


def report(name: str, split: str, sqlite: bool, limit: int | None, pool: Executor) -> None:
    groups = by_source(name, sample(questions(name, split), limit)).values()
    results = [one for some in pool.map(partial(_judged, name, sqlite), groups) for one in some]
    judged = [(one.confidence, one.right) for one in results if one.status == "answered"]
    sure = [right for confidence, right in judged if confidence >= SURE]
    cells = [
        f"{name} `{split}`, as {'SQLite' if sqlite else 'CSV'} ({len(results):,})",
        f"{fmean(one.right for one in results):.3f}",
        f"{fmean(one.status in _DECLINED for one in results):.1%}",
        f"{fmean(sure):.1%} of {len(sure):,}" if sure else "",
        f"{calibration_error(*zip(*judged, strict=True)):.3f}" if judged else "",
        str(sum(one.status == "error" for one in results)),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def _without_columns(database: str, asked: list[dict]) -> list[Judged]:
    results = []
    for column, group in columns_to_remove(database, asked).items():
        with workspace("spider", database, sqlite=True, without=column) as opened:
            answers = [opened.ask(question["question"], evidence=0) for question in group]
        results += [Judged(answer.status, answer.confidence, False) for answer in answers]
    return results


def removed(limit: int | None, pool: Executor) -> None:
    """Questions that need nothing but keys are left out. One that another column can answer stays in."""
    groups = by_source("spider", sample(questions("spider"), limit))
    results = [one for some in pool.map(_without_columns, groups, groups.values()) for one in some]
    if results:
        print(
            f"\nspider `dev`, as SQLite, with a needed column removed ({len(results):,}):",
            f"{fmean(one.status in _DECLINED for one in results):.1%} declined,",
            f"{fmean(one.status == 'answered' and one.confidence >= SURE for one in results):.1%} answered",
            f"at {SURE} or more, {sum(one.status == 'error' for one in results)} errors",
            flush=True,
        )


def speed(limit: int | None) -> None:
    """Warm questions, each timed beside one bare pass of the encoder over it."""
    encoder, ours, passes = Encoder.load(), [], []
    asked = sample(questions("spider"), min(limit or _TIMED, _TIMED))
    for database, group in by_source("spider", asked).items():
        with workspace("spider", database, sqlite=True) as opened:
            for text in (question["question"] for question in group):
                for times, work in ((ours, opened.ask), (passes, lambda text: encoder.embed([text]))):
                    work(text)
                    started = time.thread_time()
                    work(text)
                    times.append(time.thread_time() - started)
    middle = median(ours)
    print(f"\nspider speed: median {middle * 1000:.1f} ms, {middle / median(passes):.1f} encoder passes")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", default=MEASURES, help=", ".join(MEASURES))
    parser.add_argument("--limit", type=int, help="questions drawn from each set")
    parser.add_argument("--workers", type=int, default=1, help="processes")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(MEASURES):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    if options.workers < 1:
        parser.error("--workers must be at least 1")
    with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn")) as pool:
        if chosen := [SPLITS[name] for name in options.sets if name in SPLITS]:
            print(f"| Set (questions) | Exact rows | Refused | Right, at {SURE} or more |", end=" ")
            print("Calibration error | Errors |\n|---|---|---|---|---|---|")
        for split in chosen:
            report(*split, options.limit, pool)
        if "removed" in options.sets:
            removed(options.limit, pool)
    if "speed" in options.sets:
        speed(options.limit)


if __name__ == "__main__":
    main()
