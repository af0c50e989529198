"""People's questions about tables, given as CSV files, with no examples and the default settings.

python -m benchmarks.tables [spider reworded wikitables] [--limit 100]
"""

import argparse
from statistics import fmean

from answerpath.evaluation.calibration import calibration_error
from benchmarks.data import sample
from benchmarks.table_sets import answered, is_right, questions

SPLITS = {
    "spider": ("spider", "dev"),
    "reworded": ("spider", "reworded"),
    "wikitables": ("wikitables", "dev"),
}
SURE = 0.8


def report(name: str, split: str, limit: int | None) -> None:
    asked = sample(questions(name, split), limit)
    results = [(answer, is_right(question, answer)) for question, answer in answered(name, asked)]
    judged = [(answer.confidence, right) for answer, right in results if answer.status == "answered"]
    sure = [right for confidence, right in judged if confidence >= SURE]
    cells = [
        f"{name} `{split}` ({len(asked):,})",
        f"{fmean(right for _, right in results):.3f}",
        f"{fmean(answer.status in ('no_answer', 'ambiguous') for answer, _ in results):.0%}",
        f"{fmean(sure):.0%} of {len(sure):,}" if sure else "",
        f"{calibration_error(*zip(*judged, strict=True)):.3f}" if judged else "",
        str(sum(answer.status == "error" for answer, _ in results)),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SPLITS), help=", ".join(SPLITS))
    parser.add_argument("--limit", type=int, help="questions drawn from each set")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(SPLITS):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    print(
        f"| Set (questions) | Exact rows | Refused | Right, at {SURE} or more | Calibration error | Errors |"
    )
    print("|---|---|---|---|---|---|")
    for name in options.sets:
        report(*SPLITS[name], options.limit)


if __name__ == "__main__":
    main()
