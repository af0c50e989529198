"""What `eval` prints: one strategy's scores, or several side by side."""

from answerpath.evaluation.report import Evaluation, Group
from answerpath.interfaces.cli.output.terminal import say, say_table, spent
from answerpath.lab.side_by_side import Comparison
from answerpath.language.phrases import plural

_TITLES = {"f1": "F1", "exact": "exact match", "hits_at_1": "Hits@1", "all_support": "all support found"}


def show_comparison(comparison: Comparison) -> None:
    systems, measure = comparison.systems, comparison.measure
    first, baseline = next(iter(systems.items()))
    titles = {"loose": "loose", "strict": "strict"} if measure == "loose" else {"f1": "F1", "exact": "EM"}
    rows = []
    for name, scored in systems.items():
        gap, cost = comparison.difference(name), comparison.cost_per_1000(name)
        paired = (
            f"{gap.delta:+.3f} ({gap.low:+.2f} to {gap.high:+.2f})",
            "/".join(map(str, comparison.record(name))),
        )
        rows.append(
            (
                name,
                *(f"{scored.scores[score].mean:.3f}" for score in titles),
                "unknown" if cost is None else f"{cost:.2f}",
                f"{scored.median_seconds:.2f}",
                str(scored.errors),
                *(("", "") if name == first else paired),
            )
        )
    if comparison.ceiling is not None:
        rows.append(("ceiling", f"{comparison.ceiling:.3f}", *[""] * 6))
    say(f"{plural(baseline.questions, 'question')}; paired differences from {first}, with 95% intervals")
    header = ("system", *titles.values(), "$/1k q", "p50 s", "errors", "difference", "better/level/worse")
    say_table(rows, header)
    for field, groups in baseline.groups.items():
        by_group = [
            (name, *(f"{group.scores[measure].mean:.3f}" for group in scored.groups[field].values()))
            for name, scored in systems.items()
        ]
        say_table(by_group, (f"{titles[measure]} by {field}", *groups))
    show_extraction(comparison)


def show_extraction(comparison: Comparison) -> None:
    if not comparison.ingestion:
        return
    calls, cost = int(comparison.ingestion["model_calls"] or 0), comparison.ingestion["cost_usd"]
    held = [f"{share:.1%} of gold {what}" for what, share in comparison.graph.items() if share is not None]
    say_table([("ingestion", spent(calls, cost)), *([("graph holds", ", ".join(held))] if held else [])])


def show_evaluation(evaluation: Evaluation, k: int) -> None:
    statuses = evaluation.statuses
    say(
        f"{plural(evaluation.questions, 'question')}: {statuses['answered']:,} answered, "
        f"{statuses['no_answer']:,} with no answer, {statuses['ambiguous']:,} ambiguous, "
        f"{plural(evaluation.errors, 'error')}"
    )
    groups = {"all": Group(evaluation.questions, evaluation.errors, evaluation.scores)}
    groups |= {
        f"{by} {value}": group for by, some in evaluation.groups.items() for value, group in some.items()
    }
    titles = {**_TITLES, "recall": f"recall@{k}"}
    rows = [
        (label, group.questions, group.errors, *(_estimate(group, name) for name in evaluation.scores))
        for label, group in groups.items()
    ]
    say_table(rows, ("", "questions", "errors", *(titles.get(name, name) for name in evaluation.scores)))
    median, slow = 1000 * evaluation.median_seconds, 1000 * evaluation.p95_seconds
    lines = [("latency", f"median {median:,.0f} ms, 95th percentile {slow:,.0f} ms")]
    if evaluation.model_calls:
        lines.append(("model", spent(evaluation.model_calls, evaluation.cost_usd)))
    if evaluation.calibration_error is not None:
        auroc = "" if evaluation.auroc is None else f"AUROC {evaluation.auroc:.3f}, "
        lines.append(("confidence", f"{auroc}calibration error {evaluation.calibration_error:.3f}"))
    say_table(lines)
    if points := [(point, point.accuracy) for point in evaluation.coverage if point.accuracy is not None]:
        curve = [
            ("confidence from", *(f"{point.threshold:.2f}" for point, _ in points)),
            ("share answered", *(f"{point.coverage:.2f}" for point, _ in points)),
            ("exactly right", *(f"{accuracy:.2f}" for _, accuracy in points)),
        ]
        say_table(curve)


def _estimate(group: Group, name: str) -> str:
    estimate = group.scores.get(name)
    return f"{estimate.mean:.3f} ({estimate.low:.2f}-{estimate.high:.2f})" if estimate else ""
