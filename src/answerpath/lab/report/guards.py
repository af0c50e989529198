"""What could make a contrast say something other than it seems to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from answerpath.evaluation.paired import Difference
from answerpath.lab.design import Contrast
from answerpath.lab.report.results import TRAITS, Results, by_question, grouped, mean_score, share
from answerpath.lab.trials.scoring import Row

ALPHA = 0.05
FEW = 20  # questions, below which a bootstrap interval is too narrow
_UNEVEN = 0.02  # a gap between two arms in the share of trials that failed, or were cut off
_OFTEN = 0.2
_ALIASED = 0.9  # the share of a variable's uncertainty that another removes (Goodman and Kruskal's lambda)
_QUESTION_TRAITS = ("hops", "source", "coverage", "shape")
_FAILURES = {"errors": ("error", "refused"), "truncation": ("truncated", "empty")}


@dataclass(frozen=True, slots=True)
class Caution:
    code: str
    text: str


def parser_guard(
    results: Results, contrast: Contrast, scored: Difference, strictly: Difference
) -> Caution | None:
    """Both differences are of the same trials, with and without the fallback parser."""
    flipped = scored.delta * strictly.delta < 0
    if scored.delta == strictly.delta or not (flipped or (scored.p < ALPHA) != (strictly.p < ALPHA)):
        return None
    first, second = (
        share(results.rows[arm], lambda row: row["parse_path"] == "fallback")
        for arm in (contrast.first, contrast.second)
    )
    return Caution(
        "parser",
        f"The {'sign' if flipped else 'significance'} depends on the parser: {scored.delta:+.3f} "
        f"({p_text(scored.p)}) with the fallback for free text, {strictly.delta:+.3f} ({p_text(strictly.p)}) "
        f"without it. It read {first:.0%} of the replies in “{contrast.first}”, "
        f"and {second:.0%} in “{contrast.second}”.",
    )


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def design_guards(results: Results, contrast: Contrast) -> Iterator[Caution]:
    study = results.study
    if others := study.confounds(contrast):
        yield Caution(
            "unmatched_arms",
            f"The arms differ in {' and '.join(others)} as well as in {contrast.factor}.",
        )
    parts = study.arms[contrast.first].differences(study.arms[contrast.second])
    if len(bundled := [part for part in parts if part not in others]) > 1:
        yield Caution(
            "bundled", f"The prompts differ in both {' and '.join(bundled)}; the effect is their sum."
        )
    if results.unmatched:
        first, second = (by_question(results.everything[arm]) for arm in (contrast.first, contrast.second))
        naive = fmean(second.values()) - fmean(first.values())
        yield Caution(
            "unmatched_questions",
            f"Only the {len(results.questions):,} questions common to all arms are compared. "
            f"These two arms have {len(first):,} and {len(second):,}, whose unmatched means differ "
            f"by {naive:+.3f}.",
        )
    if len(results.questions) < FEW:
        yield Caution("small", f"With fewer than {FEW} questions the interval is too narrow; go by p.")


def trial_guards(results: Results, contrast: Contrast) -> Iterator[Caution]:
    arms = results.rows[contrast.first], results.rows[contrast.second]
    for code, finishes in _FAILURES.items():
        hit = [[row for row in rows if row["finish"] in finishes] for rows in arms]
        if abs(len(hit[0]) / len(arms[0]) - len(hit[1]) / len(arms[1])) >= _UNEVEN:
            yield Caution(code, _uneven(results, contrast, code, hit))
    prompts = [{(row["question_id"], row["prompt"]) for row in rows} for rows in arms]
    same = len(prompts[0] & prompts[1]) / len(prompts[0])
    if same >= _OFTEN and contrast.factor not in ("temperature", "repeats"):
        yield Caution("same_prompts", f"For {same:.0%} of the questions both arms have the very same prompt.")
    means, margin = [mean_score(rows) or 0.0 for rows in arms], results.study.margin
    if max(means) < margin or min(means) > 1 - margin:
        end = "floor" if max(means) < margin else "ceiling"
        yield Caution(end, f"Both arms are at the {end}, where a difference has no room to show.")
    if dropped := sorted({name for rows in arms for row in rows for name in row["dropped"]}):
        yield Caution("dropped", f"The server refused {' and '.join(dropped)}, so its own default was used.")
    for model, rows in grouped([*arms[0], *arms[1]], "model").items():
        if len(versions := sorted({row["model_version"] for row in rows if row["model_version"]})) > 1:
            yield Caution("versions", f"{model} changed during the run: {', '.join(versions)}.")


def _uneven(results: Results, contrast: Contrast, code: str, hit: Sequence[Sequence[Row]]) -> str:
    what = "failed" if code == "errors" else "were cut off or empty"
    spoilt = {(row["question_id"], row["model"]) for rows in hit for row in rows}
    rest = results.differences(contrast, keep=lambda row: (row["question_id"], row["model"]) not in spoilt)
    counts = f"{len(hit[0]):,} in “{contrast.first}”, {len(hit[1]):,} in “{contrast.second}”"
    return f"Trials that {what}: {counts}. " + (
        f"On the {len(rest):,} questions with none, the difference is {fmean(rest):+.3f}."
        if rest
        else "No question is free of that."
    )


def aliases(results: Results) -> Iterator[Caution]:
    """Pairs of variables of which one all but gives the other."""
    rows = list({row["question_id"]: row for row in next(iter(results.rows.values()))}.values())
    for first, second in combinations(_QUESTION_TRAITS, 2):
        if max(_told(rows, first, second), _told(rows, second, first)) >= _ALIASED:
            names = f"{TRAITS[first].capitalize()} and {TRAITS[second]}"
            yield Caution(
                "aliased", f"{names} are aliased: a breakdown by one is also a breakdown by the other."
            )


def _told(rows: Sequence[Row], known: str, guessed: str) -> float:
    """The share of wrong guesses at one variable that knowing the other saves."""

    def misses(some: Sequence[Row]) -> int:
        return len(some) - max(Counter(row[guessed] for row in some).values())

    return 1 - sum(map(misses, grouped(rows, known).values())) / misses(rows) if misses(rows) > 1 else 0.0
