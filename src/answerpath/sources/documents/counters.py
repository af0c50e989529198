"""The number of a heading, item or note, in the style in which it is shown. Styles go by their CSS names."""

from answerpath.language.numbers import NUMBER_WORDS

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),  # noqa: SIM905
        strict=True,
    )
)
_LARGEST = 3999  # that letters and Roman numerals are written for
_LATIN, _GREEK = "abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω"
_WORDS = {value: word for word, value in NUMBER_WORDS.items()}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}


def written(number: int, style: str) -> str:
    """In digits, if the style is not known or has no way to write it."""
    if style.startswith("upper-"):
        return written(number, style.replace("upper", "lower")).upper()
    match style if 0 < number <= _LARGEST else "":
        case "decimal-leading-zero":
            return f"{number:02}"
        case "lower-roman":
            return _roman(number)
        case "lower-alpha" | "lower-latin":
            return _alphabetic(number, _LATIN)
        case "lower-greek":
            return _alphabetic(number, _GREEK)
        case "lower-repeated" | "symbols":  # as Word goes on: z, aa, bb
            signs = "*†‡§" if style == "symbols" else _LATIN
            return signs[(number - 1) % len(signs)] * ((number - 1) // len(signs) + 1)
        case "ordinal":
            ending = 0 if 10 < number % 100 < 14 else number % 10
            return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(ending, 'th') }"
        case "words" | "ordinal-words" if number < 100:
            return _in_words(number, ordinal=style != "words").capitalize()
    return str(number)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        text += letters * times
    return text


def _alphabetic(number: int, letters: str) -> str:
    before, last = divmod(number - 1, len(letters))
    return (_alphabetic(before, letters) if before else "") + letters[last]


def _in_words(number: int, *, ordinal: bool) -> str:
    *tens, last = (
        [_WORDS[number]] if number in _WORDS else [_WORDS[number - number % 10], _WORDS[number % 10]]
    )
    if ordinal:
        last = _ORDINALS.get(last) or f"{last}th".replace("yth", "ieth")
    return "-".join([*tens, last])
