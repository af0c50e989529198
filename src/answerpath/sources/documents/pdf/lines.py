"""Fragments of text, which no wide gap parts, and the lines that they make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from answerpath.language.units import CURRENCY
from answerpath.sources.documents.pdf.geometry import Box, around
from answerpath.sources.documents.pdf.page.words import GAP

_LINE = 0.4  # ems by which the baselines of one line may differ
BULLET = re.compile(r"[•◦▪▫■●○‣⁃∙·➢►\uf0a7\uf0b7]")
_SIGN = re.compile(CURRENCY)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile("[A-Za-z]")


@dataclass(slots=True, eq=False)
class Fragment(Box):
    text: str
    baseline: float
    size: float
    bold: bool
    order: float


@dataclass(slots=True, eq=False)
class Line(Box):
    fragments: list[Fragment]  # from left to right
    size: float

    @property
    def bold(self) -> bool:
        return all(fragment.bold for fragment in self.fragments)

    @property
    def text(self) -> str:
        """A tab stands for a gap that is no mere space, so that two numbers never read as one."""
        if len(self.fragments) == 1:
            return self.fragments[0].text
        backwards = is_right_to_left("".join(fragment.text for fragment in self.fragments))
        before, *rest = self.fragments[::-1] if backwards else self.fragments
        text = before.text
        for fragment in rest:
            gap = -fragment.shares(before) / self.size
            ends = text[-1] + fragment.text[0]
            wide = (
                gap > (GAP if ends.isdigit() or ": " in fragment.text else 3)
                and text[-1] not in ":,."
                and not (ends.isalpha() and ends.islower())
            )
            text, before = text + ("\t" if wide else " ") + fragment.text, fragment
        return text


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))


def line_of(fragments: list[Fragment]) -> Line:
    fragments.sort(key=attrgetter("left"))
    return Line(*around(fragments), fragments, max(fragments, key=lambda one: len(one.text)).size)


def lines_of(fragments: Iterable[Fragment]) -> list[Line]:
    """From the top down."""
    groups: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=attrgetter("baseline")):
        last = groups[-1][0] if groups else None
        if last and fragment.baseline - last.baseline <= _LINE * min(last.size, fragment.size):
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    return [line_of(group if len(group) == 1 else _mended(group)) for group in groups]


def _mended(fragments: list[Fragment]) -> list[Fragment]:
    """Puts a bullet with its item and a currency's sign with its amount. Text painted twice counts once."""
    before, *rest = sorted(fragments, key=attrgetter("left"))
    mended = [before]
    for fragment in rest:
        before = mended[-1]
        if fragment.text == before.text and fragment.left - before.left < fragment.size / 4:
            continue
        is_sign = (
            len(before.text) == 1
            and _SIGN.fullmatch(before.text)
            and fragment.text.lstrip("(-")[:1].isdigit()
        )
        is_bullet = (
            len(mended) == 1
            and BULLET.fullmatch(before.text)
            and fragment.left - before.right < 4 * before.size
        )
        if is_sign or is_bullet:
            text = before.text + " " * (not is_sign) + fragment.text
            style = fragment.baseline, fragment.size, fragment.bold
            mended[-1] = Fragment(*around([before, fragment]), text, *style, before.order)
        else:
            mended.append(fragment)
    return mended
