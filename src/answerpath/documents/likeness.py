"""How alike single words are in meaning."""

from collections.abc import Iterable
from functools import lru_cache

from answerpath.models.encoder import Encoder, Floats


def likeness(encoder: Encoder, word: str, others: Iterable[str]) -> float:
    """The cosine between a word and the closest of some others."""
    return max((float(_vector(encoder, word) @ _vector(encoder, other)) for other in others), default=0.0)


@lru_cache(maxsize=20_000)
def _vector(encoder: Encoder, word: str) -> Floats:
    vector: Floats = encoder.embed([word])[0]
    return vector
