"""The report's figures, as inline SVG and HTML. Colours and type come from the page's style sheet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

COLOURS = 7  # that the style sheet has for series

_WIDTH, _HEIGHT = 440, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 24, 12, 46
_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5)


@dataclass(frozen=True, slots=True)
class Series:
    """A value at each place on the axis, or None. `band` is its interval at each."""

    name: str
    values: Sequence[float | None]
    band: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True, slots=True)
class Scale:
    """The axis that a set of effects shares. It always holds zero."""

    low: float
    high: float
    step: float

    @classmethod
    def around(cls, effects: Sequence[Mapping[str, Any]], margin: float) -> "Scale":
        low = min(-margin, *(effect["low"] for effect in effects))
        high = max(margin, *(effect["high"] for effect in effects))
        step = next((step for step in _STEPS if (high - low) / step <= 5), _STEPS[-1])
        return cls(step * math.floor(low / step), step * math.ceil(high / step), step)

    def at(self, value: float) -> str:
        return f"{6 + 88 * (value - self.low) / (self.high - self.low):.2f}%"

    def axis(self) -> str:
        ticks = (self.low + self.step * at for at in range(round((self.high - self.low) / self.step) + 1))
        labels = (
            f'<text x="{self.at(tick)}" y="14" text-anchor="middle">{signed(tick, 2)}</text>'
            for tick in ticks
        )
        return f'<svg class="axis" height="20" aria-hidden="true">{"".join(labels)}</svg>'

    def interval(self, effect: Mapping[str, Any], margin: float, style: str) -> str:
        """One row of a forest plot: the margin as a band, zero, the interval and the estimate."""
        width = 88 * 2 * margin / (self.high - self.low)
        low, high = self.at(effect["low"]), self.at(effect["high"])
        said = f"{signed(effect['delta'])}, from {signed(effect['low'])} to {signed(effect['high'])}"
        return (
            f'<svg class="interval {style}" role="img" aria-label="{said}">'
            f'<rect class="margin" x="{self.at(-margin)}" width="{width:.2f}%" height="100%"/>'
            f'<line class="zero" x1="{self.at(0)}" x2="{self.at(0)}" y2="100%"/>'
            f'<line class="span" x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
            f'<circle cx="{self.at(effect["delta"])}" cy="50%" r="5"/></svg>'
        )


def signed(value: float, digits: int = 3) -> str:
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else f"{0:.{digits}f}"


def line_chart(title: str, axis: str, places: Sequence[tuple[float, str]], series: Sequence[Series]) -> str:
    """Scores from 0 to 1. `places` are the positions along the axis, in order, each with its label."""
    first, last = places[0][0], places[-1][0]

    def x(at: int) -> float:
        along = (places[at][0] - first) / (last - first) if last > first else 0.5
        return round(_LEFT + 20 + along * (_WIDTH - _LEFT - _RIGHT - 40), 1)

    def y(value: float) -> float:
        return round(_TOP + (1 - value) * (_HEIGHT - _TOP - _BOTTOM), 1)

    parts = [
        f'<line class="grid" x1="{_LEFT}" x2="{_WIDTH - _RIGHT}" y1="{y(tick)}" y2="{y(tick)}"/>'
        f'<text x="{_LEFT - 8}" y="{y(tick) + 4}" text-anchor="end">{tick:.1f}</text>'
        for tick in (0, 0.2, 0.4, 0.6, 0.8, 1)
    ]
    parts += [
        f'<text x="{x(at)}" y="{y(0) + 18}" text-anchor="middle">{escape(label)}</text>'
        for at, (_, label) in enumerate(places)
    ]
    middle = (_LEFT + _WIDTH - _RIGHT) / 2
    parts.append(f'<text x="{middle}" y="{_HEIGHT - 6}" text-anchor="middle">{escape(axis)}</text>')
    legend = []
    for number, line in enumerate(series):
        style = f"series s{number % COLOURS}" + " dashed" * (number >= COLOURS)
        points = [(x(at), value) for at, value in enumerate(line.values) if value is not None]
        edge = [f"{x(at)},{y(high)}" for at, (_, high) in enumerate(line.band)]
        edge += [f"{x(at)},{y(low)}" for at, (low, _) in enumerate(line.band)][::-1]
        dots = "".join(
            f'<circle cx="{at}" cy="{y(value)}" r="3.5"><title>{value:.3f}</title></circle>'
            for at, value in points
        )
        path = " ".join(f"{at},{y(value)}" for at, value in points)
        parts.append(
            f'<g class="{style}"><polygon points="{" ".join(edge)}"/><polyline points="{path}"/>{dots}</g>'
        )
        legend.append(f'<li class="{style}">{escape(line.name)}</li>')
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">'
        f"{''.join(parts)}</svg>"
        f'<ul class="legend">{"".join(legend)}</ul></figure>'
    )


def heat_cell(value: float) -> str:
    return f'<td class="heat" style="--heat:{value:.0%}">{value:.3f}</td>'


def stacked_bar(counts: Mapping[str, int], names: Mapping[str, str]) -> str:
    parts = (
        f'<span class="{key}" style="flex:{count}" title="{names[key]}: {count:,}"></span>'
        for key, count in counts.items()
        if count
    )
    said = "; ".join(f"{names[key]}: {count:,}" for key, count in counts.items() if count)
    return f'<div class="stack" role="img" aria-label="{said}">{"".join(parts)}</div>'
