"""Each contrast's effect, its guards and breakdowns, and a verdict in plain words."""

from dataclasses import asdict, replace
from typing import Any

from answerpath.evaluation.paired import Difference, equivalence_bound, holm, paired_difference
from answerpath.lab.design import Contrast
from answerpath.lab.report import guards
from answerpath.lab.report.guards import ALPHA, FEW, Caution
from answerpath.lab.report.results import TRAITS, Results, grouped


def judge_contrasts(results: Results, seed: int) -> list[dict[str, Any]]:
    """The study's contrasts are one family for Holm's correction. Breakdowns are not corrected."""
    contrasts = results.study.contrasts
    scored = [paired_difference(results.differences(contrast), seed) for contrast in contrasts]
    strictly = [paired_difference(results.differences(c, "f1_no_fallback"), seed) for c in contrasts]
    aliased = list(guards.aliases(results))
    judged = []
    for contrast, effect, other, p_holm, other_holm in zip(
        contrasts, scored, strictly, holm([d.p for d in scored]), holm([d.p for d in strictly]), strict=True
    ):
        parser = guards.parser_guard(
            results, contrast, replace(effect, p=p_holm), replace(other, p=other_holm)
        )
        raised = [*filter(None, [parser]), *guards.design_guards(results, contrast)]
        raised += [*guards.trial_guards(results, contrast), *aliased]
        bound = equivalence_bound(results.differences(contrast), seed)
        verdict, summary = _verdict(contrast, effect, p_holm, bound, results.study.margin, raised)
        cited = results.differences(contrast, "faithfulness")
        judged.append(
            {
                **asdict(contrast),
                **asdict(effect),
                "p_holm": p_holm,
                "bound": bound,
                "verdict": verdict,
                "summary": summary,
                "guards": list(map(asdict, raised)),
                "no_fallback": asdict(other) | {"p_holm": other_holm},
                "faithfulness": asdict(paired_difference(cited, seed)) if cited else None,
                "breakdowns": _breakdowns(results, contrast, seed),
            }
        )
    return judged


def _verdict(
    contrast: Contrast, effect: Difference, p: float, bound: float, margin: float, raised: list[Caution]
) -> tuple[str, str]:
    codes = {guard.code for guard in raised}
    if "parser" in codes:
        return "not measurable", "The result changes with how replies are parsed, so it measures the parser."
    if "unmatched_arms" in codes:
        return "confounded", f"Whatever the difference, it cannot be put down to {contrast.factor}."
    if p < ALPHA:
        way = "higher" if effect.delta > 0 else "lower"
        slight = f" That is real, but within the margin of ±{margin:g}." if bound < margin else ""
        arms = f"with “{contrast.second}” than with “{contrast.first}”"
        return way, f"F1 is {abs(effect.delta):.3f} {way} {arms}.{slight}"
    if bound < margin:
        return "equivalent", f"No difference: any effect on F1 is within ±{bound:.3f}."
    return "inconclusive", f"No difference was shown, but one of up to ±{bound:.3f} is not ruled out."


def _breakdowns(results: Results, contrast: Contrast, seed: int) -> dict[str, list[dict[str, Any]]]:
    breakdowns = {}
    for trait in TRAITS:
        # Splitting by an arm's own scores would make it regress to the mean, and pass that off as an effect.
        if trait == "unaided" and results.probe in (contrast.first, contrast.second):
            continue
        if levels := grouped(results.rows[contrast.first], trait):
            breakdowns[trait] = [_cell(results, contrast, trait, level, seed) for level in levels]
    return breakdowns


def _cell(results: Results, contrast: Contrast, trait: str, level: str, seed: int) -> dict[str, Any]:
    scored, strictly = (
        results.differences(contrast, score, lambda row: str(row[trait]) == level)
        for score in ("f1", "f1_no_fallback")
    )
    effect = paired_difference(scored, seed)
    other = effect if strictly == scored else paired_difference(strictly, seed)
    measurable = guards.parser_guard(results, contrast, effect, other) is None
    return {"level": level, **asdict(effect), "small": effect.n < FEW, "measurable": measurable}
