"""Cutting questions and labels into words, and the little that is fixed about English."""

import re
import threading
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from answerpath.language.names import fold, split_humps

NAME, NUMBER, TIME, TEXT = "<name>", "<number>", "<time>", "<text>"
OPENING = "<start>"
SLOTS = (NAME, NUMBER, TIME, TEXT)
"""What the planner reads in place of a linked name, a number, a year or date, and quoted text."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = word_set(
    "about across after against along among around as at before behind between by during for from in inside "
    "into near of off on onto over since through to under until upon via with within"
)
FUNCTION_WORDS = PREPOSITIONS | word_set(
    "'s , a all also am an and any are be been being but can could did do does each every give "
    "had has have he "
    "her his how i if is it its list me my not one ones or our please s she show so some tell than that the "
    "their them there these they this those us was we were what when where which who whom "
    "whose will would you"
)
OPERATOR_WORDS = word_set(
    "also average both called co count each else exactly except fellow fewer fewest grand highest "
    "kind kinds least "
    "less lowest many more most much name named names no non number or other others same share "
    "shared shares sort "
    "sum together top total type types without"
)
_LOW_END = word_set(
    "below bottom brief cheap close cold cool dim early few least less light little low min "
    "minimum minor narrow "
    "near poor quiet shallow short slight slim slow small soft soon sparse thin tiny under weak "
    "worse worst young"
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        "began:begin begun:begin born:birth bought:buy brought:bring built:build children:child "
        "dealt:deal died:death "
        "die:death dies:death drawn:draw drew:draw driven:drive drove:drive flew:fly flown:fly "
        "fought:fight gave:give "
        "given:give grew:grow grown:grow held:hold kept:keep knew:know known:know led:lead "
        "lent:lend lost:lose made:make "
        "men:man met:meet paid:pay people:person ran:run sang:sing sent:send sold:sell "
        "spoke:speak spoken:speak "
        "stood:stand sung:sing taken:take taught:teach took:take wives:wife women:woman won:win "
        "written:write wrote:write"
    )
)
# Prefixes that stand for a hop of their own: a grandparent is a parent's parent, a coauthor an author's
# fellow.
_HOP_PREFIX = re.compile(
    r"(grand)(?=(?:child|daughter|son|father|mother|parent|kid|dad|mom|mum))"
    r"|(co)(?=(?:author|star|work|found|writ|wrote|direct|own|host|produc))"
)
_WORD = r"[^\s!-/:-@\[-`{-~‘’“”«»–—…¿¡？。，\x00-\x1f\x7f]+"
_TOKEN = re.compile(
    rf"\d[\d,.]*\d(?!{_WORD})|[<>]=?|=|,|(?<=\w)['’]s\b|(?<=\s)['’]s\b|n['’]t\b|{_WORD}?(?=n['’]t\b)|{_WORD}",
    re.IGNORECASE,
)
_SPELLED = {"n't": "not", "ca": "can", "wo": "will", "whats": "what is", "cannot": "can not", "#": "number"}
_SYMBOLS = {">": "more than", "<": "less than", ">=": "at least", "<=": "at most", "=": "equal to"}
_stemmers = threading.local()


@dataclass(frozen=True, slots=True)
class Token:
    """A word or sign as typed: `question[start:end] == text`."""

    text: str
    start: int
    end: int


def tokens(question: str) -> list[Token]:
    return [Token(found.group(), found.start(), found.end()) for found in _TOKEN.finditer(question)]


@lru_cache(maxsize=50_000)
def plain(token: str) -> tuple[str, ...]:
    """The lower-case words that the planner reads for one token."""
    lower = token.lower().replace("’", "'")
    if lower in ("'s", ","):
        return (lower,)
    if spelled := _SYMBOLS.get(lower) or _SPELLED.get(lower):
        return tuple(spelled.split())
    words: list[str] = []
    for word in fold(split_humps(token)).split():
        prefix = _HOP_PREFIX.match(word)
        words += [prefix.group(), word[prefix.end() :]] if prefix else [word]
    return tuple(words)


@lru_cache(maxsize=50_000)
def words_of(text: str) -> tuple[str, ...]:
    """The words of a label: `hasBirthDate`, `BIRTH_DATE` and `birth date` all end in birth, date."""
    text = re.sub(r"(?<=[A-Z]{2})(?=[a-z]{3,})(?<![A-Z]{3})", " ", text)  # `HPvalue`, but not `HTTPServer`
    return tuple(word for token in tokens(text) for word in plain(token.text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A form shared by a word's inflections and its agent noun: direct, directed and director."""
    if not hasattr(_stemmers, "english"):  # a stemmer keeps state, so threads cannot share one
        _stemmers.english = Stemmer.Stemmer("english")
    root: str = _stemmers.english.stemWord(_IRREGULAR.get(word, word))
    if len(root) > 4:
        root = re.sub(r"(?<=\w{3})(?:er|or|est|e)$", "", root)
    return root


def is_low(word: str) -> bool:
    """Whether the word, in any degree, names the low end of a scale."""
    base = re.sub(r"(?:er|est)$", "", word)
    return not _LOW_END.isdisjoint((word, base, base + "e", base[:-1], base[:-1] + "y"))
