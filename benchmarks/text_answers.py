"""Answers read from text, offline: F1, calibration, abstention, and whether every quote slices exactly.

python -m benchmarks.text_answers [--sets 2wiki hotpotqa musique news] [--sample 300] [--half tuning]
"""

import argparse
import statistics

from answerpath.evaluation.calibration import calibration_error
from answerpath.evaluation.text_scores import exact_match, token_f1
from benchmarks.text_sets import MULTI_HOP, documents, gold, questions, workspace


def report(name: str, half: str, sample: int) -> None:
    texts = {document.id: document for document in documents(name)}
    asked = questions(name, half)[:sample]
    with workspace(texts.values()) as opened:
        answers = [opened.ask(question["question"]) for question in asked]
    quotes = [quote for answer in answers for evidence in answer.evidence for quote in evidence.quotes]
    exact = sum(texts[q.document].text[q.start : q.end] == q.quote for q in quotes)
    pairs = [(answer, ", ".join(answer.answers), gold(q)) for answer, q in zip(answers, asked, strict=True)]
    answerable = [pair for pair in pairs if pair[2]]
    figures = {
        "F1": statistics.mean(token_f1(text, right) for _, text, right in answerable),
        "exact match": statistics.mean(exact_match(text, right) for _, text, right in answerable),
        "unanswered": statistics.mean(not text for _, text, _ in answerable),
        "calibration error": calibration_error(
            [answer.confidence for answer, text, _ in pairs if text],
            [exact_match(text, right) for _, text, right in pairs if text],
        ),
        "median seconds": statistics.median(answer.usage.seconds for answer in answers),
    }
    print(
        f"{name}, {len(answerable)} questions:",
        ", ".join(f"{label} {value:.3f}" for label, value in figures.items() if value is not None),
    )
    print(
        f"  {exact} of {len(quotes)} quotes slice exactly; {sum(a.status == 'error' for a in answers)} errors"
    )
    if silent := [answer.status == "no_answer" for answer, _, right in pairs if not right]:
        print(f"  abstains on {sum(silent)} of {len(silent)} questions that have no answer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*MULTI_HOP, "news"])
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--half", choices=("tuning", "reporting"), default="reporting")
    args = parser.parse_args()
    for name in args.sets:
        report(name, args.half, args.sample)


if __name__ == "__main__":
    main()
