"""Answers a question from text, by the route that its wording calls for."""

import math
from dataclasses import replace

from answerpath.documents.choices import choose, offered
from answerpath.documents.fan_out import as_members, fan_out, list_members
from answerpath.documents.findings import Outcome
from answerpath.documents.inquiry import Inquiry, chance
from answerpath.documents.sections import section_title
from answerpath.documents.verdicts import is_yes_or_no, judge
from answerpath.documents.weights import Weights
from answerpath.store.passages.words import terms

_SURE_LIST = 0.8  # a list that fits this well is taken without reading further


def answer(inquiry: Inquiry) -> Outcome | None:
    """The best answer, however unlikely, with its confidence not yet calibrated."""
    if not inquiry.root.passages:
        return None
    if is_yes_or_no(inquiry.wording.masked):
        return judge(inquiry)
    if (
        outcome := section_title(inquiry.searcher, inquiry.root.question)
        or fan_out(inquiry)
        or choose(inquiry)
    ):
        return outcome
    listed = list_members(inquiry)
    if listed and listed.confidence >= _SURE_LIST:
        return listed
    findings = [finding for finding, _ in inquiry.answers()]
    if (sides := offered(inquiry)) is not None:
        findings = [f for f in findings if any(set(terms(side)) & set(terms(f.text)) for side in sides)]
    read = None
    if findings:
        best, *rivals = findings
        read = Outcome("span", best.confidence, as_members(inquiry.wording, best), rivals=rivals)
    return max(filter(None, (read, listed)), key=lambda outcome: outcome.confidence, default=None)


def calibrated(weights: Weights, outcome: Outcome) -> Outcome:
    """With the chance that it is exactly right. Lists keep their own estimate: no open set has any."""
    if outcome.kind not in weights:
        return outcome
    slope, shift = weights[outcome.kind].tolist()
    return replace(outcome, confidence=chance(slope * log_odds(outcome.confidence) + shift))


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 0.99)
    return math.log(bounded / (1 - bounded))
