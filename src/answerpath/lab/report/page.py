"""The report as one HTML page, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from more_itertools import chunked

from answerpath.lab.design import level_name
from answerpath.lab.report.figures import Scale, Series, heat_cell, line_chart, signed, stacked_bar
from answerpath.lab.report.guards import FEW, p_text
from answerpath.lab.report.results import TRAITS
from answerpath.lab.trials.scoring import OUTCOMES, RIGHT
from answerpath.language.phrases import plural

Data = Mapping[str, Any]

_SWEEPS = {
    "noise": ("The precision sweep", "Share of the other facts that come from unrelated questions"),
    "recall": ("The recall sweep", "Share of the chain that is kept"),
    "size": ("The size sweep", "Facts shown"),
}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LINES_A_CHART = 7
_OFTEN_CITING = 0.2  # with a smaller share of replies citing anything, faithfulness is not drawn


def page(report: Data) -> str:
    style = (files("answerpath.lab.report") / "page.css").read_text(encoding="utf-8")
    sections = (_effects, _charts, _by_model, _arms, _verdicts, _record)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(report['study'])} · answerpath lab</title>"
        f"<style>\n{style}</style></head>\n<body><main>"
        + "\n".join([_header(report), *(section(report) for section in sections)])
        + "</main></body></html>\n"
    )


def _header(report: Data) -> str:
    cost = "unknown" if report["cost_usd"] is None else f"${report['cost_usd']:,.2f}"
    numbers = {
        "Questions": f"{report['questions']:,}",
        "Trials": f"{report['trials']:,}",
        "Errors": f"{report['errors']:,}",
        "Cost": cost,
        "Models" if len(report["run"]["models"]) > 1 else "Model": ", ".join(report["run"]["models"]),
    }
    verdicts = Counter(contrast["verdict"] for contrast in report["contrasts"])
    tally = " ".join(_badge(verdict, f"{count} {verdict}") for verdict, count in verdicts.most_common())
    return (
        f'<header><p class="eyebrow">answerpath lab · {escape(report["study"])}</p>'
        f"<h1>{escape(report['description'] or report['study'])}</h1><p>{tally}</p>"
        f"{_terms(numbers, 'numbers')}{_notes(report['warnings'])}</header>"
    )


def _effects(report: Data) -> str:
    contrasts, margin = report["contrasts"], report["margin"]
    scale = Scale.around(contrasts, margin)
    rows = (
        f'<th scope="row"><a href="#c{number}">{_versus(c)}</a></th>'
        f'<td class="plot">{scale.interval(c, margin, _style(c["verdict"]))}</td>'
        f'<td>{signed(c["delta"])}</td><td>{_p(c["p_holm"])}</td><td class="text">{_badge(c["verdict"])}'
        f"{_flag(number, len(c['guards']))}</td>"
        for number, c in enumerate(contrasts, 1)
    )
    return _section(
        "Effects",
        "The change in answer F1, paired by question, with its 95% interval. Inside the shaded band, "
        f"±{margin:g}, a change is too small to matter. Each p has Holm’s correction; the intervals do not.",
        _table(["", scale.axis(), "Change", "p", ""], rows, "forest"),
    )


def _charts(report: Data) -> str:
    charts = [*_sweeps(report), *_depths(report)]
    return f'<section class="charts">{"".join(charts)}</section>' if charts else ""


def _compared(report: Data) -> list[list[Data]]:
    """The arms that contrasts join, in groups."""
    groups: list[set[str]] = []
    for contrast in report["contrasts"]:
        joined = {contrast["first"], contrast["second"]}
        groups = [g for g in groups if not g & joined] + [joined.union(*(g for g in groups if g & joined))]
    return [[arm for arm in report["arms"] if arm["name"] in group] for group in groups]


def _sweeps(report: Data) -> Iterator[str]:
    for factor, (title, axis) in _SWEEPS.items():
        lines: dict[str, list[Data]] = {}
        for arm in report["arms"]:
            lines.setdefault(repr({**arm["factors"], factor: None}), []).append(arm)
        for arms in (arms for arms in lines.values() if len(arms) > 2):
            arms.sort(key=lambda arm: arm["facts"] if factor == "size" else arm["factors"][factor])
            levels = [arm["facts"] if factor == "size" else arm["factors"][factor] for arm in arms]
            places = [(level, f"{level:.0f}" if factor == "size" else f"{level:.0%}") for level in levels]
            series = [Series("answer F1", [a["f1"] for a in arms], [(a["low"], a["high"]) for a in arms])]
            if all(arm["citing"] >= _OFTEN_CITING for arm in arms):
                faithful = [a["faithfulness"] for a in arms]
                series.append(Series("faithfulness, where evidence was cited", faithful))
            rest = arms[0]["name"].replace(level_name(factor, arms[0]["factors"][factor]), "").strip(", ")
            several = sum(len(line) > 2 for line in lines.values()) > 1
            yield line_chart(f"{title}: {rest}" if several else title, axis, places, series)


def _depths(report: Data) -> Iterator[str]:
    depths = report["arms"][0]["by_hops"]
    if len(depths) < 2:
        return
    places = [(float(hops), f"{hops} (n={cell['n']})") for hops, cell in depths.items()]
    groups = _compared(report)
    if len(groups) == 1 and len(report["arms"]) <= _LINES_A_CHART:
        groups = [report["arms"]]
    for arms in groups:
        for some in chunked(arms, _LINES_A_CHART):
            series = [Series(arm["name"], [cell["f1"] for cell in arm["by_hops"].values()]) for arm in some]
            yield line_chart("F1 by depth", "Hops", places, series)


def _by_model(report: Data) -> str:
    models, spread = list(report["arms"][0]["by_model"]), report["format_spread"]
    if len(models) < 2 and not spread:
        return ""
    longest = max(arm["input_tokens"] for arm in report["arms"]) or 1
    rows = [
        _name(arm["name"])
        + "".join(heat_cell(arm["by_model"][model]["f1"]) for model in models)
        + f'<td>{arm["input_tokens"]:,.0f}</td><td class="plot">'
        + f'<div class="bar" style="width:{arm["input_tokens"] / longest:.0%}"></div></td>'
        for arm in report["arms"]
    ]
    tiers = ""
    if spread:
        gaps = "".join(f"<td>{spread['model'][model]:.3f}</td>" for model in models)
        rows.append(f"{_name('best format minus worst')}{gaps}<td></td><td></td>")
        tiers = " The gap between the best and the worst of several overstates what choosing one gains."
        tiers += "".join(f" Spread for the {escape(t)} tier: {gap:.3f}." for t, gap in spread["tier"].items())
    table = _table(["", *map(escape, models), "Prompt tokens", ""], rows, "models")
    title = "Format by model" if spread else "Arms by model"
    return _section(title, f"Answer F1 for each model.{tiers}", table)


def _arms(report: Data) -> str:
    arms = report["arms"]
    misled = any(arm["misled"] is not None for arm in arms)
    rows = (
        f"{_name(arm['name'])}<td><b>{arm['f1']:.3f}</b> "
        f"<small>{arm['low']:.2f}–{arm['high']:.2f}</small></td>"
        f"<td>{_score(arm['faithfulness'])} <small>{arm['citing']:.0%} cite</small></td>"
        + (f"<td>{_score(arm['misled'])}</td>" if misled else "")
        + f'<td class="plot">{stacked_bar(arm["outcomes"], OUTCOMES)}</td><td>{arm["reachable"]:.0%}</td>'
        f"<td>{arm['parse_paths'].get('fallback', 0) / arm['trials']:.0%}</td>"
        f"<td>{arm['errors']:,}</td><td>{arm['truncated']:,}</td>"
        for arm in arms
    )
    header = ["", "F1", "Faithfulness", *["Misled"] * misled]
    header += ["Outcomes", "Reachable", "Fallback", "Errors", "Cut off"]
    legend = "".join(f'<li class="{key}">{name}</li>' for key, name in OUTCOMES.items())
    return _section(
        "Arms",
        f"Faithfulness is the share of cited facts that were shown. A reply is right from an F1 of {RIGHT}. "
        "Reachable: the facts shown lead to every answer. Fallback: the reply had no answer line."
        + " Misled is F1 against the planted false answer."
        * misled,
        f'{_table(header, rows, "arms")}<ul class="legend outcomes">{legend}</ul>',
    )


def _verdicts(report: Data) -> str:
    cards = []
    for number, contrast in enumerate(report["contrasts"], 1):
        measures = {"Answer F1": contrast, "Without the fallback parser": contrast["no_fallback"]}
        measures |= {"Faithfulness": contrast["faithfulness"]} if contrast["faithfulness"] else {}
        cards.append(
            f'<article id="c{number}"><h3>{_versus(contrast)} {_badge(contrast["verdict"])}</h3>'
            f"<p>{escape(contrast['summary'])}</p>"
            + _terms({name: _effect(effect) for name, effect in measures.items()}, "measures")
            + _notes(guard["text"] for guard in contrast["guards"])
            + _breakdowns(contrast, report["margin"])
            + "</article>"
        )
    return f"<section><h2>Verdicts</h2>{''.join(cards)}</section>"


def _breakdowns(contrast: Data, margin: float) -> str:
    split = {trait: cells for trait, cells in contrast["breakdowns"].items() if len(cells) > 1}
    if not split:
        return ""
    scale = Scale.around([cell for cells in split.values() for cell in cells], margin)
    rows = []
    for trait, cells in split.items():
        for cell in cells:
            remark = "not measurable" if not cell["measurable"] else "too few" if cell["small"] else ""
            tone = "inconclusive" if remark else "plain"
            rows.append(
                f'<td class="text"><small>{TRAITS[trait] if cell is cells[0] else ""}</small></td>'
                + _name(plural(int(cell["level"]), "hop") if trait == "hops" else cell["level"])
                + f'<td class="plot">{scale.interval(cell, margin, tone)}</td>'
                f"<td>{signed(cell['delta'])}</td><td>{_p(cell['p'])}</td><td>{cell['n']:,}</td>"
                f'<td class="text"><small>{remark}</small></td>'
            )
    return (
        f"<details><summary>By {', '.join(TRAITS[trait] for trait in split)}</summary>"
        + _table(["", "", scale.axis(), "Change", "p", "Questions", ""], rows, "forest")
        + f'<p class="lede">These p are uncorrected: take them as leads. Too few is under {FEW}.</p>'
        + "</details>"
    )


def _record(report: Data) -> str:
    run = report["run"]
    versions = (
        f"{model} ({', '.join(run['model_versions'].get(model) or ['unknown'])})" for model in run["models"]
    )
    record = {
        "Models, as resolved": "; ".join(versions),
        "Graph": f"{', '.join(run['graph'])} (SHA-256 {run['graph_sha256'][:16]}…)",
        "Questions": f"{', '.join(run['question_files'])} (SHA-256 {run['questions_sha256'][:16]}…)",
        "Settings": "{budget:,} facts, replies of up to {max_tokens:,} tokens, seed {seed}".format(**run),
        "Tokens": f"{report['input_tokens']:,} in, {report['output_tokens']:,} out",
        "Version": f"answerpath {run['answerpath']}",
    }
    return f"<footer><h2>The run</h2>{_terms(record, 'record')}</footer>"


def _section(title: str, lede: str, body: str) -> str:
    return f'<section><h2>{title}</h2><p class="lede">{lede}</p><div class="card">{body}</div></section>'


def _table(header: Sequence[str], rows: Iterable[str], style: str) -> str:
    """From cells and rows that are HTML already."""
    head = "".join(f'<th scope="col">{cell}</th>' if cell else "<td></td>" for cell in header)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    inside = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="scroll"><table class="{style}">{inside}</table></div>'


def _terms(terms: Mapping[str, str], style: str) -> str:
    items = (f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>" for name, value in terms.items())
    return f'<dl class="{style}">{"".join(items)}</dl>'


def _notes(texts: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return f'<ul class="notes">{items}</ul>' if items else ""


def _name(text: str) -> str:
    return f'<th scope="row">{escape(text)}</th>'


def _versus(contrast: Data) -> str:
    return f"{escape(contrast['second'])} <small>against {escape(contrast['first'])}</small>"


def _effect(effect: Data) -> str:
    interval = f"{signed(effect['low'])} to {signed(effect['high'])}"
    p = p_text(effect.get("p_holm", effect["p"]))
    return f"{signed(effect['delta'])} ({interval}), {p}, n = {effect['n']:,}"


def _badge(verdict: str, text: str = "") -> str:
    return f'<span class="badge {_style(verdict)}">{text or verdict}</span>'


def _flag(number: int, cautions: int) -> str:
    return f' <a class="flag" href="#c{number}">{plural(cautions, "caution")}</a>' if cautions else ""


def _style(verdict: str) -> str:
    return verdict.replace(" ", "-")


def _p(p: float) -> str:
    return "&lt; 0.001" if p < 0.001 else f"{p:.3f}"


def _score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
