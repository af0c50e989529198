"""What a column's heading says of the table that it refers to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import combinations, pairwise

from answerpath.language.units import read_unit
from answerpath.sources.vocabulary import (
    HANDLE_WORDS,
    PEOPLE_WORDS,
    TRAIT_WORDS,
    holds_quantities,
    key_stem,
    singular,
    words,
)

_KEPT = 50_000
_SHORTEST, _LONGEST = 3, 5  # letters of an abbreviation that names another table
_ABBREVIATED = 12  # letters of a name, from which its first three are taken
_CONSONANTS = "bcdfghjklmnpqrstvwxyz"


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RUN_TOGETHER = re.compile(r"(\w+?)(?:id|no|nr|num|number|code|key)")
_ONLY_ENDS_SO = re.compile(
    r".*(?:oid|paid|valid|acid|fluid|brid)|grid|liquid|solid|rapid|humid|lipid|madrid|david|raid|maid|"
    r"said|laid|covid|squid|rigid|orchid|pyramid|casino|piano|volcano|latino|mono|platinum|aluminum|"
    r"hockey|jockey|turkey|monkey|whiskey|unicode"
)
_PREPOSITIONS = _set("via of in from to for at by on with used")
_ROW_COUNTERS = _set("id ids key no nr num number pk fk ref uuid guid")  # any table may call its key so
_PERSONAL_HANDLES = _set("ssn email ean upc gtin barcode vin issn doi")
_TABLE_PREFIXES = _set("ref dim lookup lu tb")
_TABLE_SUFFIXES = _set("code list master data dataset table info dim export dump raw clean final copy")
_OF_ANYTHING = _set("status type category code kind level group class detail item")
_ELSEWHERE = _set("legacy external ext")  # another system's numbering
_WHOLE_NOUNS = _set(
    "car part plan port bus art book pet class work test train cast count state line show ship"
)
_POSTAL = re.compile(r"\b(?:zip|zipcode|post ?code|postal|postalcode|plz|pin ?code|cep)\b")
_OWN_CODES = _set("phone telephone tel mobile fax version serial pin seat gate size grade sex gender")
_SCALES = _set(
    "level grade floor storey priority star tier step stage round position pos place order seq sequence "
    "index month week day hour quarter season episode page line row column avg mean sum min max num pct "
    "goal point win loss time flag yn is has"
)
_PROSE = _set("description desc detail details note notes comment comments remark remarks summary")
_TRAITS = TRAIT_WORDS | _set("area county province district continent")
_ANYONE = _set("person user employee staff member agent account contact emp worker personnel")
_ROLES_OF = {
    **dict.fromkeys(("customer", "client"), _set("buyer owner by")),
    "author": _set("writer creator by"),
}


class Fit(IntEnum):
    """How plainly a heading refers to a table."""

    NONE = 0
    SHARED = 1  # it heads the key of a table that only says more about another's rows
    LOOSE = 2  # `cust_no` for `customers`: the values must bear it out
    PART = 3  # `billing_address_id` for `addresses`, `coupon_id` for `discount_coupons`
    NAMED = 4  # it heads the key of a table whose rows have names
    KEY = 5  # it heads a key that is named after its table
    NAME = 6  # `supplier_id` for `suppliers`


@dataclass(frozen=True, slots=True)
class Title:
    """What a table can be called by. `nouns` are singular, and `key` is a heading."""

    nouns: tuple[str, ...]
    key: str
    named: bool

    @property
    def is_primary(self) -> bool:
        """False for a table that only says more about another's rows, as `prices` does by `product_id`."""
        return self.named or not key_of(self.key) or any(_is_after(self.key, noun) for noun in self.nouns)


@lru_cache(_KEPT)
def key_of(heading: str) -> str | None:
    """As `key_stem`, but also for `stuid`, `deptno` and `Cust#`, which only a table's name can confirm."""
    if (stem := key_stem(heading)) is not None:
        return singular(stem)
    *first, last = words(heading).split() or [""]
    if heading.endswith("#") or (first and last in ("cd", "nbr")):
        return singular(" ".join([*first, last] if heading.endswith("#") else first))
    found = None if _ONLY_ENDS_SO.fullmatch(last) else _RUN_TOGETHER.fullmatch(last)
    return singular(" ".join([*first, found[1]])) if found else None


@lru_cache(_KEPT)
def nouns_of(table: str) -> tuple[str, ...]:
    """Its name, and that without the words that warehouses put around it: `dim_product`, `country_codes`."""
    parts = words(table).split()
    bare = parts[len(parts) > 1 and parts[0] in _TABLE_PREFIXES :]
    while len(bare) > 1 and (singular(bare[-1]) in _TABLE_SUFFIXES or re.fullmatch(r"v?\d+", bare[-1])):
        bare = bare[:-1]
    names = [" ".join(noun) for noun in (parts, bare) if noun]
    # `campuses` and `heroes` lose two letters, and `cookies` only one.
    others = (re.sub(r"(?<=[soz])es$|(?<=ie)s$", "", name) for name in names)
    return tuple(dict.fromkeys(map(singular, (*names, *others))))


def squashed(heading: str) -> str:
    """`StuID`, `stu_id` and `stuid` are one heading, and so are the words for a postal code."""
    text = words(heading)
    return "postcode" if _POSTAL.fullmatch(text.removesuffix(" code")) else text.replace(" ", "")


@lru_cache(_KEPT)
def _stem(heading: str) -> str:
    """The thing that a heading names: `team` for `team_id`, `teams` and `team_name`."""
    stem = key_of(heading) or words(heading).removesuffix(" name").removesuffix(" title")
    return singular(stem)


@lru_cache(_KEPT)
def _endings(heading: str) -> tuple[str, ...]:
    """The tables that a heading may name among other words: `team` in `home_team` and in `team_2_id`."""
    parts = re.sub(r"(?<=[a-z]{3}) ?\d$", "", _stem(heading)).split()
    if not _ELSEWHERE.isdisjoint(parts):
        return ()
    heads = [parts, *(parts[:at] for at, word in enumerate(parts) if at and word in _PREPOSITIONS)]
    return tuple(singular("".join(head[at:])) for head in heads for at in range(len(head)))


def _shortens(short: str, word: str) -> bool:
    """Whether it is the word's start, and then perhaps some of its consonants: `cust`, `dept`, `mgr`."""
    same = next((at for at, (a, b) in enumerate(zip(short, word, strict=False)) if a != b), len(short))
    rest = short[min(same, len(word)) :]
    follows = re.search(".*".join(map(re.escape, rest)), word[same:])
    return same > 0 and bool(follows) and not re.search("[aeiou]", rest)


def _abbreviates(stem: str, noun: str) -> bool:
    short, long = stem.split(), noun.split()
    if len(short) == len(long) and all(map(_shortens, short, long)):
        return True
    return len(short) == 1 and (_shortens(stem, "".join(long)) or stem in _initials(noun))


def _initials(noun: str) -> list[str]:
    return ["".join(word[0] for word in noun.split() if word not in left) for left in ((), _PREPOSITIONS)]


def _head(noun: str) -> str:
    """`product` in `products for hire`, and `coupon` in `discount coupon`."""
    parts = noun.split()
    return singular(next((one for one, two in pairwise(parts) if two in _PREPOSITIONS), parts[-1]))


@lru_cache(_KEPT)
def _is_after(key: str, noun: str) -> bool:
    """Whether a key is named after its table."""
    stem = key_of(key) or _stem(key)
    if not stem or not noun:
        return False
    return f" {noun}".endswith(f" {stem}") or _abbreviates(stem, noun) or _abbreviates(stem, _head(noun))


def may_be_key(heading: str, nouns: tuple[str, ...], *, first: bool) -> bool:
    """Whether other tables may refer to a table by this column, should its cells all differ."""
    stem, parts = key_of(heading), words(heading).split() or [""]
    if stem == "" or words(heading) in HANDLE_WORDS:
        return True
    if parts[-1] in _PERSONAL_HANDLES:  # `emp_ssn` in `employees`, but not `manager_ssn`
        return len(parts) == 1 or any(_abbreviates(parts[0], noun) for noun in nouns)
    if parts[0] in ("code", "iso", "alpha") or re.fullmatch(r"code\d", parts[0]):
        return True
    if stem is None:
        return False
    return (first and key_stem(heading) is None) or any(_is_after(heading, noun) for noun in nouns)


@lru_cache(_KEPT)
def fit(heading: str, title: Title) -> Fit:
    own, stem, endings = squashed(heading), _stem(heading), _endings(heading)
    nouns = [noun.replace(" ", "") for noun in title.nouns]
    same = bool(title.key) and own == squashed(title.key) and own not in _ROW_COUNTERS
    if not title.is_primary:
        return Fit.SHARED if same else Fit.NONE
    if stem.replace(" ", "") in nouns:
        # `customers_export` gives way to `customers`.
        return (
            Fit.KEY
            if len(stem.split()) < len(title.nouns[0].split()) and stem.replace(" ", "") != nouns[0]
            else Fit.NAME
        )
    if same and own != "code":
        after = not key_of(heading) or any(_is_after(heading, noun) for noun in title.nouns)
        return Fit.KEY if after else Fit.NAMED
    if same or not endings:
        return Fit.LOOSE if same else Fit.NONE
    key = "" if words(title.key) in (*_ROW_COUNTERS, "code") else _stem(title.key).replace(" ", "")
    if any(name in endings for name in (*nouns, key)) or (is_postal(heading) and is_postal(title.key)):
        return Fit.PART
    if any(noun.endswith(f" {stem}") or _head(noun) == stem for noun in title.nouns):
        return Fit.PART
    return Fit.LOOSE if any(_is_loosely(heading, noun) for noun in title.nouns) else Fit.NONE


def _is_loosely(heading: str, noun: str) -> bool:
    stem = _stem(heading)
    last = stem.rpartition(" ")[2]
    if last == _head(noun):  # `home_team_id` for `football_teams`, but an order's status is not a ticket's
        return last not in _OF_ANYTHING
    shorts = [stem] if key_of(heading) is None else [stem, last]
    return any(
        _is_short(short.partition(" ")[0])
        and short not in _WHOLE_NOUNS
        and not read_unit(short)
        and _abbreviates(short, noun)
        for short in shorts
    )


def marks_sought(heading: str) -> Iterator[str]:
    """A heading fits only a table that has one of these among its `marks`."""
    stem = _stem(heading)
    yield from (f"key {squashed(heading)}", f"end {stem.replace(' ', '')}")
    yield from (f"noun {ending}" for ending in (stem.replace(" ", ""), *_endings(heading)))
    yield f"end {stem.rpartition(' ')[2]}"
    if is_postal(heading):
        yield "key postcode"


def shorts_sought(heading: str) -> list[str]:
    """As `marks_sought`, for abbreviations."""
    parts = _stem(heading).split()
    return [f"short {word[:_SHORTEST]}" for word in (*parts[:1], *parts[-1:]) if _is_short(word)]


def _is_short(word: str) -> bool:
    return _SHORTEST <= len(word) <= _LONGEST


def shorts(title: Title) -> Iterator[str]:
    """The ways in which an abbreviation of its name can start."""
    for noun in title.nouns:
        letters = noun.replace(" ", "")[:_ABBREVIATED]
        starts = [letters[:1] + "".join(two) for two in combinations(letters[1:], _SHORTEST - 1)]
        usual = (start for start in starts if letters.startswith(start.rstrip(_CONSONANTS)))
        yield from (f"short {short[:_SHORTEST]}" for short in (*usual, *_initials(noun)))


def marks(title: Title) -> Iterator[str]:
    if title.key and squashed(title.key) not in _ROW_COUNTERS:
        yield f"key {'postcode' if is_postal(title.key) else squashed(title.key)}"
        yield f"key {squashed(title.key)}"
        if title.is_primary:
            yield f"noun {_stem(title.key).replace(' ', '')}"
    for noun in title.nouns:
        parts = noun.split()
        yield f"noun {''.join(parts)}"
        yield from (f"end {''.join(parts[at:])}" for at in range(1, len(parts)))
        yield f"end {_head(noun)}"


def is_postal(heading: str) -> bool:
    return bool(_POSTAL.search(words(heading)))


def has_own_codes(heading: str) -> bool:
    """Whether its cells come from a code list of their own, as postal codes, sizes and seats do."""
    return is_postal(heading) or (key_of(heading) or words(heading)).rpartition(" ")[2] in _OWN_CODES


def may_hold_keys(heading: str) -> bool:
    """Whether whole numbers under this heading could be another table's keys, and not amounts or steps."""
    if has_own_codes(heading) or key_of(heading) == "":
        return False
    parts = words(heading).split()
    if key_of(heading) is not None:
        return parts[-1] in ("id", "ids", "key", "fk") or _stem(heading).split()[-1] not in _SCALES
    return is_singular_thing(heading) and _SCALES.isdisjoint(parts)


def is_singular_thing(heading: str) -> bool:
    return singular(heading) == heading and not holds_quantities(heading)


def points_elsewhere(heading: str) -> bool:
    """`ship_via`, `billed_to`."""
    return words(heading).rpartition(" ")[2] in _PREPOSITIONS


def is_trait(heading: str) -> bool:
    return _stem(heading).rpartition(" ")[2] in _TRAITS


def is_prose(heading: str) -> bool:
    return words(heading).rpartition(" ")[2] in _PROSE


def holds_people(title: Title) -> bool:
    return not (PEOPLE_WORDS | _ANYONE).isdisjoint(_kinds(title))


def can_play(title: Title, role: str) -> bool:
    """Staff may be anything. A customer buys and owns, but is no one's `sales_rep`."""
    parts = words(role).split()
    return any(
        kind in _ANYONE or not _ROLES_OF.get(kind, frozenset()).isdisjoint(parts) for kind in _kinds(title)
    )


def _kinds(title: Title) -> list[str]:
    return [*(word for noun in title.nouns[:1] for word in noun.split()), key_of(title.key) or ""]
