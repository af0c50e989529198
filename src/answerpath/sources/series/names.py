"""What the names of sheets and files say: which period or branch each holds, and of what."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from answerpath.core.terms import Kind
from answerpath.language.dates import is_month, read_date
from answerpath.sources.vocabulary import PEOPLE_WORDS, singular, words

Columns = dict[str, tuple[str, int]]  # by relation, a term's key and kind
_DEFAULT = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист|シート|工作表|data) ?\d*", re.I)
_SUMMARY = re.compile(
    r"\b(?:totals?|summary|overview|all|combined|consolidated|master|annual|ytd|gesamt|summe|template)\b|^year$"
)
_VERSION = re.compile(
    r"\(\d+\)$|\b(?:copy|kopie|final|draft|backup|bak|fixed|corrected|updated|clean(?:ed)?|"
    r"orig(?:inal)?|(?:v|ver|version|rev) ?\d+)\b|\b(?:old|new)$",
    re.IGNORECASE,
)
_AGED = re.compile(r"^(?:old|new) ")
_MEASURE = re.compile(
    r"(?:actual|budget(?:ed)?|forecast|plan(?:ned)?|target|estimate|income|expense|expenditure|spending|revenue|"
    r"cost|sale|purchase|asset|liabilitie|debit|credit|receipt|payment|ist|soll|einnahmen|ausgaben)s?"
)
_GRAINS = ("date", "week", "month", "quarter", "half", "year")
_COMPASS = re.compile(r"(?:north|south|east|west|central|nord|sud|ost|emea|apac|\s)+(?:ern)?")
_BRANCH = re.compile(r"\b(?:branch|store|shop|site|office|region|depot|plant|part|page|batch|day|month)$")
_YEAR = r"(?:FY ?)?(?P<year>(?:19|20)\d\d)"
_WITHIN = r"(?P<quarter>Q[1-4])|(?P<half>H[12])|(?:week|wk|w|kw) ?(?P<week>\d\d?)|(?P<month>[^\W\d]{3,10})"
_PERIODS = [  # each looks ahead, so that a word that is no month does not hide the period after it
    re.compile(rf"(?=(?<![^\W_])(?P<all>{pattern})(?![^\W_]))", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-. ]?(?P<number>0[1-9]|1[0-2])(?:[-. ]?(?P<day>[0-3]\d))?",
        rf"(?P<number>0[1-9]|1[0-2])[-. ]{_YEAR}",
        rf"(?:{_WITHIN})[-. ]*{_YEAR}",
        rf"{_YEAR}[-. ]*(?:{_WITHIN})",
        rf"(?:{_WITHIN})(?:[-. ']?\d\d)?",
        rf"{_YEAR}",
        r"(?P<span>FY ?\d\d)",
    )
]
_SPAN = re.compile(r"(?<!\d)(?:FY ?)?((?:19|20)\d\d)[-–](?:19|20)?(\d\d)(?![\d-])")
_GAP = " -.,"


class Named(NamedTuple):
    """A name in two parts: `Sales 2024` has the `stem` Sales and the `label` 2024."""

    stem: str
    label: str
    period: Columns


def is_default_name(name: str) -> bool:
    return _DEFAULT.fullmatch(name) is not None


def is_summary(name: str) -> bool:
    """Whether a table of this name would repeat the others' figures."""
    return _SUMMARY.search(words(name)) is not None


def is_version(name: str, others: Container[str] = ()) -> bool:
    """`new_sales` is one only beside `sales`, as `new_york` is not. `others` are in plain words."""
    rest, aged = _AGED.subn("", words(name))
    return _VERSION.search(name.replace("_", " ")) is not None or (aged > 0 and rest in others)


def is_measure(label: str) -> bool:
    """Whether it says what the figures are, as Budget and Actual do. Their sum would mean nothing."""
    return _MEASURE.fullmatch(words(label)) is not None


def covering(periods: Mapping[str, Named]) -> list[str]:
    """The names whose periods may hold others of these: Q1 beside Jan."""
    by_length: dict[tuple[int, object], list[str]] = defaultdict(list)
    for name, named in periods.items():
        grain = min(map(_GRAINS.index, named.period))
        dated = (key[:4] for key, kind in named.period.values() if kind == Kind.DATE)
        by_length[grain, next(dated, named.period.get("year", ("",))[0])].append(name)
    return [
        name
        for (grain, year), some in by_length.items()
        if any(finer < grain and (its == year or not its or not year) for finer, its in by_length)
        for name in some
    ]


def is_kind(name: str) -> bool:
    """Whether it names a kind of thing, as Customers does, and not a place."""
    last = words(name).rpartition(" ")[2]
    return singular(last) != last or last in PEOPLE_WORDS


def is_branch(named: Named) -> bool:
    return bool(_COMPASS.fullmatch(words(named.label)) or _BRANCH.search(words(named.stem)))


@lru_cache(50_000)
def with_period(name: str) -> Named | None:
    if not re.search(r"\d", name) and not any(map(is_month, re.findall(r"[^\W_]+", name))):
        return None
    name = re.sub(r"(?<=[^\W\d]{3})(?=(?:19|20)\d\d)", " ", name.replace("_", " "))
    span = _SPAN.search(name)
    if span and int(span[2]) > 12 and int(span[2]) == (int(span[1]) + 1) % 100:  # 2023-24
        return _without(name, *span.span(), {"year": (span[0], Kind.ENTITY)})
    for found in (found for pattern in _PERIODS for found in pattern.finditer(name)):
        if columns := _columns(found.groupdict()):
            return _without(name, *found.span("all"), columns)
    return None


def _without(name: str, start: int, end: int, columns: Columns) -> Named:
    stem = f"{name[:start].strip(_GAP)} {name[end:].strip(_GAP)}".strip()
    return Named(re.sub(r"^\d\d?$", "", stem), name[start:end], columns)  # the 01 of `01 Jan` only sorts it


def _columns(parts: dict[str, str | None]) -> Columns:
    year, month = parts.get("year"), parts.get("month")
    columns: Columns = {"year": (year, Kind.NUMBER)} if year else {}
    if number := parts.get("number"):
        day = parts.get("day")
        date = read_date("-".join(filter(None, (year, number, day))))
        return {"date" if day else "month": (date.dmy, Kind.DATE)} if date and date.dmy else {}
    if month and not is_month(month):
        return {}
    if week := parts.get("week"):
        columns["week"] = (str(int(week)), Kind.NUMBER)
    for name, column in (("month", "month"), ("quarter", "quarter"), ("half", "half"), ("span", "year")):
        if text := parts.get(name):
            whole = (not year and parts["all"]) or text  # the 24 of `Jan 24` is a year or a day
            columns[column] = (whole.title() if name == "month" else whole.upper(), Kind.ENTITY)
    return columns


def by_period(names: Iterable[str]) -> Iterator[dict[str, Named]]:
    """The sets of names that differ only in their period."""
    found: dict[str, dict[str, Named]] = defaultdict(dict)
    numbered = set()
    for name in names:
        if named := with_period(name):
            found[words(named.stem)][name] = named
        elif (counted := re.fullmatch(r"(.*?)\d{3,}", name)) is not None:
            numbered.add(words(counted[1]))  # beside `batch 1899`, `batch 1900` is no year
    found = {stem: some for stem, some in found.items() if stem not in numbered}
    return (some for some in found.values() if len({named.label for named in some.values()}) > 1)


def by_stem(names: Sequence[str]) -> Iterator[dict[str, Named]]:
    """The sets of names that start alike, then those that end alike, then the rest."""
    parts = {name: re.findall(r"[^\W\d_]+|\d+", name) or [name] for name in names}
    keys: list[Callable[[list[str]], str]] = [lambda its: its[0], lambda its: its[-1], lambda _: ""]
    for key in keys:
        groups = defaultdict(list)
        for name, its in parts.items():
            if not key(its) or (len(its) > 1 and not _COMPASS.fullmatch(key(its).lower())):
                groups[key(its).lower()].append(name)
        for group in (group for group in groups.values() if len(group) > 1):
            yield _split({name: parts.pop(name) for name in group})


def _split(parts: dict[str, list[str]]) -> dict[str, Named]:
    def shared(lists: Iterable[Sequence[str]]) -> int:
        alike = [len({word.lower() for word in same}) == 1 for same in zip(*lists, strict=False)]
        return [*alike[:-1], False].index(False)

    start = shared(parts.values())
    end = shared(its[start:][::-1] for its in parts.values())
    return {
        name: Named(" ".join(its[:start] + its[len(its) - end :]), " ".join(its[start : len(its) - end]), {})
        if start or end
        else Named("", name, {})
        for name, its in parts.items()
    }
