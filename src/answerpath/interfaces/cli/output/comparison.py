"""Strategies side by side, as `eval` prints them."""

from answerpath.interfaces.cli.output.terminal import plural, say, table
from answerpath.lab.side_by_side import Comparison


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
    say()
    say(
        table(
            rows,
            ("system", *titles.values(), "$/1k q", "p50 s", "errors", "difference", "better/level/worse"),
        )
    )
    for field, groups in baseline.groups.items():
        by_group = [
            (name, *(f"{group.scores[measure].mean:.3f}" for group in scored.groups[field].values()))
            for name, scored in systems.items()
        ]
        say()
        say(table(by_group, (f"{titles[measure]} by {field}", *groups)))
    show_extraction(comparison)


def show_extraction(comparison: Comparison) -> None:
    if not comparison.ingestion:
        return
    calls, cost = int(comparison.ingestion["model_calls"] or 0), comparison.ingestion["cost_usd"]
    held = [f"{share:.1%} of gold {what}" for what, share in comparison.graph.items() if share is not None]
    lines = [
        ("ingestion", f"{plural(calls, 'call')}, " + ("cost unknown" if cost is None else f"${cost:.4f}"))
    ]
    say()
    say(table([*lines, ("graph holds", ", ".join(held))] if held else lines))
