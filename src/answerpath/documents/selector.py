"""Weighs the possible answers against each other and against "the text does not say"."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from answerpath.core.answer import Quote
from answerpath.documents.chains import Option, SpanReader, Stage, gather, sentence_quote
from answerpath.documents.findings import Finding
from answerpath.documents.option_features import describe
from answerpath.documents.weights import Weights
from answerpath.store.passages.corpus import Floats
from answerpath.store.passages.words import name_key, terms

_NEEDED = 0.5  # the chance at which a second passage is quoted as part of the proof
_NEARLY = 0.5  # what an answer gains from one that holds it or that it holds
_PRONOUNS = ("He", "She", "It", "They", "Its")


def probabilities(weights: Weights, features: Floats) -> Floats:
    """Each option's chance, averaged over several small networks. What is left is that of no answer."""
    hidden = np.maximum(np.einsum("of,nhf->noh", features, weights["hidden"]) + weights["bias"][:, None], 0)
    direct = weights["direct"] @ features.T
    logits = np.einsum("noh,nh->no", hidden, weights["out"]) + direct + weights["shift"]
    odds = np.exp(np.clip(logits, -40, 40))
    chances: Floats = (odds / (1 + odds.sum(axis=1, keepdims=True))).mean(axis=0)
    return chances


def pooled(texts: Sequence[str], chances: Sequence[float]) -> list[tuple[int, float]]:
    """Each distinct answer's likeliest option and its chance, best first. Routes to one answer add up."""
    groups = defaultdict(list)
    for index, text in enumerate(texts):
        groups[name_key(text)].append(index)
    totals = {
        max(group, key=lambda i: chances[i]): sum(chances[i] for i in group) for group in groups.values()
    }
    stems = {index: set(terms(texts[index])) for index in totals}

    def overlap(one: int, other: int) -> float:
        nested = stems[one] <= stems[other] or stems[other] <= stems[one]
        return 2 * len(stems[one] & stems[other]) / max(len(stems[one]) + len(stems[other]), 1) * nested

    backed = {
        one: total + _NEARLY * sum(overlap(one, other) * totals[other] for other in totals if other != one)
        for one, total in totals.items()
    }
    return sorted(backed.items(), key=lambda pair: -pair[1])


def select(weights: Weights, reader: SpanReader, root: Stage) -> list[tuple[Finding, Option]]:
    """The answers that can be read for a question, best first."""
    options = gather(reader, root)
    if not options:
        return []
    chances = probabilities(weights, describe(options)).tolist()
    ranked = pooled([option.place.text for option in options], chances)
    return [(_finding(options[index], chance), options[index]) for index, chance in ranked[:5]]


def _finding(option: Option, chance: float) -> Finding:
    stage, place = option.stage, option.place
    quotes = [sentence_quote(hop.place.passage, hop.place.sentence) for hop in stage.hops]
    quotes += [] if stage.hops else _leading_to(option)
    start = place.passage.sentences[place.sentence][0]
    if place.sentence and place.passage.text[start : start + 6].split(" ")[0] in _PRONOUNS:
        quotes.append(sentence_quote(place.passage, _antecedent(option)))
    quotes.append(sentence_quote(place.passage, place.sentence))
    steps = [*((hop.question, hop.place.text) for hop in stage.hops), (stage.question, place.text)]
    return Finding(place.text, min(chance, 1), tuple(dict.fromkeys(quotes)), tuple(steps))


def _antecedent(option: Option) -> int:
    """The sentence before the answer's that best says whom its pronoun means."""
    passage, query = option.place.passage, option.stage.query
    return max(range(option.place.sentence), key=lambda n: (query.share(passage.sentence_terms[n]), n))


def _leading_to(option: Option) -> list[Quote]:
    """For an answer read in one go, the sentences that cover the rest of the question."""
    stage, own = option.stage, option.place.passage
    covered = own.sentence_terms[option.place.sentence] | own.subject_terms
    quotes = []
    for passage in stage.passages[:3]:
        if passage is own or stage.walk.chances.get(passage.row, 0) >= _NEEDED:
            naming = own.subject_terms | set(terms(option.place.text)) if passage is not own else frozenset()
            size, subject = len(naming) or 1, passage.subject_terms
            gains = [
                (stage.query.share((stems | subject) - covered), len(stems & naming) / size)
                for stems in passage.sentence_terms
            ]
            best = max(range(len(gains)), key=lambda n: sum(gains[n]))
            if gains[best][0] > 0.2:
                quotes.append(sentence_quote(passage, best))
                covered |= passage.sentence_terms[best] | passage.subject_terms
    return quotes
