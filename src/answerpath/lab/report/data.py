"""A run's report as JSON data. The terminal tables and the HTML page only show it."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from answerpath.core.errors import InputError
from answerpath.evaluation.statistics import bootstrap_interval
from answerpath.lab.design import Study
from answerpath.lab.report.contrasts import judge_contrasts
from answerpath.lab.report.page import page
from answerpath.lab.report.results import Results, by_question, grouped, mean_score, share
from answerpath.lab.trials.runs import read_run
from answerpath.lab.trials.scoring import OUTCOMES, Row

Report = dict[str, Any]

_OFTEN_CUT = 0.1


def report_on(folder: Path) -> Report:
    manifest, rows = read_run(folder)
    study = msgspec.convert(manifest["study"], Study)
    results = Results(study, rows)
    if not results.questions:
        raise InputError("no question has been run in every arm yet; resume the run", path=str(folder))
    costs = [row["cost_usd"] for row in rows]
    return {
        "study": study.name,
        "description": study.description,
        "margin": study.margin,
        "questions": len(results.questions),
        "trials": len(rows),
        "errors": sum(row["finish"] == "error" for row in rows),
        "input_tokens": sum(row["input_tokens"] for row in rows),
        "output_tokens": sum(row["output_tokens"] for row in rows),
        "cost_usd": None if None in costs else sum(costs),
        "warnings": [*_warnings(manifest, rows), *_uncovered(results)],
        "arms": [_arm(results, name, manifest["seed"]) for name in study.arms],
        "contrasts": judge_contrasts(results, manifest["seed"]),
        "format_spread": _format_spread(results, manifest["tiers"]),
        "run": {name: value for name, value in manifest.items() if name != "study"},
    }


def save(report: Report, folder: Path, html: Path | None = None) -> str:
    """Write the page and the JSON, and say where. A read-only run can still be reported on."""
    target = html or folder / "report.html"
    try:
        target.write_text(page(report), encoding="utf-8", errors="xmlcharrefreplace")
    except OSError as error:
        if html:
            raise InputError(f"cannot be written: {error.strerror}", path=str(html)) from None
        return f"The page cannot be written in {folder} ({error.strerror}); name a file with --html."
    if not html:
        (folder / "report.json").write_text(json.dumps(report, indent=1) + "\n", encoding="ascii")
    return f"The report is in {target}"


def _warnings(manifest: Mapping[str, Any], rows: Sequence[Row]) -> Iterator[str]:
    if len(rows) < manifest["trials"]:
        yield f"The run is not finished: it has {len(rows):,} of {manifest['trials']:,} trials."
    if errors := [row["error"] for row in rows if row["finish"] == "error"]:
        yield f"{len(errors):,} of {len(rows):,} trials failed, and count as wrong. The first: {errors[0]}"
    cut = [row for row in rows if row["finish"] in ("truncated", "empty")]
    if len(cut) >= _OFTEN_CUT * len(rows) or any(row["outcome"] == "failed" for row in cut):
        yield (
            f"{len(cut):,} of {len(rows):,} replies were truncated at {manifest['max_tokens']:,} tokens "
            "or empty, and are scored as they stand. A higher --max-tokens lets them finish."
        )
    for reason, count in manifest["left_out"].items():
        yield f"{count:,} left out: {reason}."


def _uncovered(results: Results) -> Iterator[str]:
    rows = next(iter(results.rows.values()))
    if short := {row["question_id"] for row in rows if row["coverage"] != "reachable"}:
        yield (
            f"For {len(short):,} of {len(results.questions):,} questions the correct subgraph does not lead "
            "to every answer: the graph lacks the facts, or they exceed --budget."
        )


def _arm(results: Results, name: str, seed: int) -> dict[str, Any]:
    rows = results.rows[name]
    f1 = bootstrap_interval(list(by_question(rows).values()), seed=seed)
    outcomes, finishes = (Counter(row[field] for row in rows) for field in ("outcome", "finish"))
    answered = [row for row in rows if row["finish"] != "error"] or rows
    return {
        "name": name,
        "factors": asdict(results.study.arms[name]),
        "trials": len(rows),
        "f1": f1.mean,
        "low": f1.low,
        "high": f1.high,
        "f1_no_fallback": mean_score(rows, "f1_no_fallback"),
        "faithfulness": mean_score(rows, "faithfulness"),
        "citing": share(rows, lambda row: row["citations"]),
        "misled": mean_score(rows, "misled"),
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
        "parse_paths": dict(Counter(row["parse_path"] for row in rows).most_common()),
        "errors": finishes["error"] + finishes["refused"],
        "truncated": finishes["truncated"] + finishes["empty"],
        "facts": fmean(row["size"] for row in rows),
        "present": share(rows, lambda row: row["present"]),
        "reachable": share(rows, lambda row: row["reachable"]),
        "input_tokens": fmean(row["input_tokens"] for row in answered),
        "by_model": _means(rows, "model"),
        "by_hops": _means(rows, "hops"),
    }


def _means(rows: Sequence[Row], trait: str) -> dict[str, dict[str, Any]]:
    return {
        level: {"n": len(by_question(some)), "f1": mean_score(some)}
        for level, some in grouped(rows, trait).items()
    }


def _format_spread(results: Results, tiers: Mapping[str, str]) -> dict[str, dict[str, float]] | None:
    """The best format's F1 minus the worst's, among the arms that differ from the first in nothing else."""
    arms = results.study.arms
    first = next(iter(arms.values()))
    formats = [results.rows[name] for name, arm in arms.items() if first.differences(arm) in ([], ["format"])]
    if len({rows[0]["format"] for rows in formats}) < 2:
        return None

    def spreads(trait: str, renamed: Mapping[str, str] | None = None) -> dict[str, float]:
        means: dict[str, list[float]] = {}
        for rows in formats:
            if renamed is not None:
                rows = [row | {trait: renamed[row[trait]]} for row in rows if row[trait] in renamed]
            for level, some in grouped(rows, trait).items():
                means.setdefault(level, []).append(mean_score(some) or 0.0)
        return {level: max(values) - min(values) for level, values in means.items()}

    return {"model": spreads("model"), "tier": spreads("model", tiers), "hops": spreads("hops")}
