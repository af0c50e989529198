"""The lab's results as text."""

import shutil
import textwrap
from collections.abc import Mapping
from typing import Any

from answerpath.interfaces.cli.output.terminal import clean, note, say, say_table
from answerpath.lab.report.guards import p_text
from answerpath.language.phrases import plural

_WIDEST = 110


def show_report(report: Mapping[str, Any]) -> None:
    counts = f"{plural(report['questions'], 'question')}, {plural(report['trials'], 'trial')}"
    say(clean(f"{report['study']}: {counts}, {', '.join(report['run']['models'])}"), bold=True)
    for text in filter(None, [report["description"], *(f"! {warning}" for warning in report["warnings"])]):
        _wrapped(text)
    _arms(report)
    shared = [
        g for g in report["contrasts"][0]["guards"] if all(g in c["guards"] for c in report["contrasts"])
    ]
    for contrast in report["contrasts"]:
        say()
        say(clean(f"{contrast['second']}  against  {contrast['first']}: {contrast['verdict']}"), bold=True)
        _wrapped(f"{_effect(contrast)}, {p_text(contrast['p_holm'])} after Holm's correction", "  ")
        _wrapped(contrast["summary"], "  ")
        for guard in (guard for guard in contrast["guards"] if guard not in shared):
            _wrapped(f"! {guard['text']}", "  ")
    if shared:
        say()
        say("For every contrast", bold=True)
    for guard in shared:
        _wrapped(f"! {guard['text']}", "  ")
    if spread := report["format_spread"]:
        rows = [(by, level, f"{gap:.3f}") for by, gaps in spread.items() for level, gap in gaps.items()]
        say_table(rows, ("by", "", "best format minus worst"))


def _arms(report: Mapping[str, Any]) -> None:
    outcomes = {"grounded": "right_grounded", "made up": "right_made_up", "misread": "wrong_grounded"}
    rows = [
        (
            arm["name"],
            f"{arm['f1']:.3f}",
            f"{arm['low']:.3f} to {arm['high']:.3f}",
            "-" if arm["faithfulness"] is None else f"{arm['faithfulness']:.3f}",
            *(arm["outcomes"][name] for name in outcomes.values()),
            round(arm["input_tokens"]),
            arm["errors"],
            arm["truncated"],
        )
        for arm in report["arms"]
    ]
    say_table(rows, ("arm", "F1", "95% interval", "faithful", *outcomes, "tokens", "errors", "cut"))
    say("grounded: right, on valid evidence; made up: right, on false; misread: wrong, on valid")


def show_estimate(manifest: Mapping[str, Any], done: int, cost: Mapping[str, Any]) -> None:
    arms = list(manifest["study"]["arms"])
    say(f"{plural(manifest['questions'], 'question')} in {plural(len(arms), 'arm')}: {'; '.join(arms)}")
    for reason, count in manifest["left_out"].items():
        say(f"{count:,} left out because {reason}")
    say(f"{plural(cost['trials'], 'trial')} to run" + (f"; {done:,} are done" if done else ""))
    counts = ("trials", "calls", "input_tokens", "output_tokens")
    rows = [
        (
            model,
            *(totals[name] for name in counts),
            *map(_dollars, (totals["cost_usd"], totals["max_cost_usd"])),
        )
        for model, totals in cost["models"].items()
    ]
    say_table(rows, ("model", "trials", "calls", "tokens in", "tokens out", "cost", "at most"))
    if cost["cost_usd"] is None:
        note("For a cost, give each model's prices under [models.prices] in answerpath.toml.")


def _dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.{2 if cost >= 1 else 4}f}"


def show_difference(comparison: Mapping[str, Any]) -> None:
    say(f"{plural(comparison['n'], 'question')}: " + "F1 {first:.3f}, then {second:.3f}".format(**comparison))
    say(f"difference {_effect(comparison)}" + (" (exact)" if comparison["exact"] else ""))


def _effect(effect: Mapping[str, Any]) -> str:
    interval = f"95% interval {effect['low']:+.3f} to {effect['high']:+.3f}"
    return f"{effect['delta']:+.3f} ({interval}), {p_text(effect['p'])}"


def _wrapped(text: str, indent: str = "") -> None:
    width = min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns)
    hanging = indent + "  " * text.startswith("! ")
    say(textwrap.fill(clean(text), width, initial_indent=indent, subsequent_indent=hanging))
