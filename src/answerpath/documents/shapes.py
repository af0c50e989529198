"""What an answer must look like: "when" is not answered by a town, nor "how many" by a name."""

import re

from answerpath.language.dates import ENGLISH_MONTHS
from answerpath.language.numbers import GROUP_WORDS, NUMBER_WORDS

_FIGURE = (
    rf"\d|\b(?:{'|'.join(NUMBER_WORDS | GROUP_WORDS)}|hundred|thousand|million|half|free|no|none"
    r"|an? (?:year|week|day|month|hour))\b"
)
_TIME = (
    rf"{_FIGURE}|day\b|ly\b|\b(?:after|before|during|when|once|every|each|at|on)\b"
    rf"|\b(?:{'|'.join(month[:3] for month in ENGLISH_MONTHS)}|spring"
    r"|summer|autumn|winter|tomorrow|next|last|centur)"
)
_AMOUNTS = (
    "price|cost|pay|salary|wage|revenue|turnover|budget|fee"
    "|age|weight|height|time|length|population|elevation"
)
_SHAPES = {
    r"^(?:when|(?:in )?what year)\b": _TIME,
    rf"^how (?:many|much|long|old)\b|^what\b.*\b(?:(?:{_AMOUNTS})(?: of\b|$)|the area of\b)": _FIGURE,
    r"^(?:who|where)\b": r"[^\W\d_]",
}


def has_shape(masked: str, answer: str) -> bool:
    """Whether these words could answer the question at all."""
    shape = next((shape for kind, shape in _SHAPES.items() if re.search(kind, masked)), "")
    return re.search(shape, answer, re.I) is not None
