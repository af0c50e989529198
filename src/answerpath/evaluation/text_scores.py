"""Scores for answers read from text, as SQuAD and FanOutQA define them."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_VERDICTS = (["yes"], ["no"])


def _tokens(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def exact_match(prediction: str, aliases: Sequence[str]) -> bool:
    """Whether the prediction is one of the aliases, but for case, punctuation, articles and spacing.

    With no aliases the question has no answer, and only an empty prediction matches.
    """
    return _tokens(prediction) in map(_tokens, aliases or [""])


def token_f1(prediction: str, aliases: Sequence[str]) -> float:
    """Overlap in words with the closest alias. As in HotpotQA, yes and no earn no part marks."""
    predicted = _tokens(prediction)
    best = 0.0
    for gold in map(_tokens, aliases or [""]):
        if gold == predicted:
            return 1.0
        if gold not in _VERDICTS and predicted not in _VERDICTS:
            shared = (Counter(gold) & Counter(predicted)).total()
            best = max(best, 2 * shared / (len(gold) + len(predicted)))
    return best


def parts_found(prediction: str, reference: Any) -> float:
    """The share of the reference's items, or keys and values, that the prediction holds as whole words.

    This is FanOutQA's loose accuracy, without its lemmatiser. Strict accuracy is whether it is 1.
    """
    text = _plain(prediction)
    found = [re.search(rf"(?<!\w){re.escape(_plain(part))}(?!\w)", text) for part in _parts(reference)]
    return sum(match is not None for match in found) / len(found) if found else float(not text)


def _parts(reference: Any) -> Iterator[str]:
    if isinstance(reference, dict):
        reference = [*reference, *reference.values()]
    if isinstance(reference, list | tuple):
        for item in reference:
            yield from _parts(item)
    else:
        yield ("yes" if reference else "no") if isinstance(reference, bool) else str(reference)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[,.?!:;]", "", text.lower()).split())
