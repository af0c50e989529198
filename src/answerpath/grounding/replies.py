"""Reading a reply: its answers, its citations, and which way it had to be read."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from answerpath.grounding.free_text import BULLET, free_answers, verdict
from answerpath.language.dates import read_date
from answerpath.language.names import fold

ParsePath = Literal["answer_line", "json", "fallback", "none"]

_HEADING = re.compile(
    r"^[\s>#*_-]*(?:final\s+)?(answer|evidence|search|title|explanation|reasoning|note)s?[\s*_]*[:：][*_]*\s*(.*)",
    re.IGNORECASE,
)
_EVIDENCE_IN_LINE = re.compile(r"(?<=\S)[ \t]+(?=\**Evidence\**:)")
_FENCE = re.compile(r"```[a-z]*\s*(.*?)```", re.DOTALL | re.IGNORECASE)
_DECLINE = re.compile(
    r"^\W*(?:unknown|unsure|n/a|no answer|not (?:sure|known|found|available|stated|specified|provided))"
    r"\W*(?:$|[(.,:;-])"
    r"|\b(?:i (?:do not|don't) know|i(?: am|'m) (?:not sure|unsure|unable|sorry)"
    r"|(?:cannot|can't|can not|unable to|not possible to) (?:be )?(?:answer|determine|provide|find)"
    r"|(?:not enough|insufficient|no(?: specific| relevant)?) (?:information|facts)"
    r"|(?:do|does) not (?:contain|provide|say|give|mention|include))",
    re.IGNORECASE,
)
_RESTATED = re.compile(r"^the answers? (?:is|are):?\s+", re.IGNORECASE)
_CONCLUDES = re.compile(r"\banswer is\b|\{(?!Yes\}|No\})|\bhowever\b", re.IGNORECASE)
_LIST_GAP = re.compile(r",\s+(?:and\s+)?|\s+and\s+")


@dataclass(frozen=True, slots=True)
class Parsed:
    """`path` is `answer_line` for the format that was asked for, and `fallback` for free text."""

    answers: tuple[str, ...]
    citations: tuple[str, ...]
    path: ParsePath
    declined: bool = False  # the model says that it cannot answer


def parse_reply(
    text: str, *, known: Collection[str] = (), question: str = "", fallback: bool = True
) -> Parsed:
    """Read a reply. `known` are names that the model was shown, which are never split in two.

    The `question` lets the fallback tell the answer in a sentence from the words that repeat the question.
    """
    parts = sections(text)
    names = {fold(name) for name in known}
    cited = tuple(line for line in parts.get("evidence", ()) if fold(line) not in ("", "none", "n a"))
    path: ParsePath
    if "answer" in parts:
        path, said = "answer_line", [_RESTATED.sub("", line) for line in parts["answer"]]
        opening, itemised = "".join(said[:1]), len(said) != 1
        said = [yes_or_no] if (yes_or_no := verdict(opening, question)) else said
    elif (data := _json_answer(text)) is not None:
        return data
    elif fallback and (found := free_answers(text, question))[0]:
        path, (said, itemised) = "fallback", found
        lines = text.strip().splitlines()
        opening = lines[0] if len(lines) == 1 and not _CONCLUDES.search(text) else said[0]
    else:
        return Parsed((), cited, "none", bool(_DECLINE.search(text)))
    if _DECLINE.search(opening) and fold(opening) not in names - {"unknown"}:
        return Parsed((), cited, path, True)
    answers = [_bare(item) for item in said] if itemised else split_answers(said[0], names)
    return Parsed(tuple(dict.fromkeys(filter(None, answers))), cited, path)


def sections(text: str) -> dict[str, list[str]]:
    """The lines under each heading such as `Answer:`, without bullets."""
    found: dict[str, list[str]] = {}
    name, listing = "", False
    for line in _EVIDENCE_IN_LINE.sub("\n", text).splitlines():
        heading = _HEADING.match(line)
        if heading and not (name == "evidence" and BULLET.match(line)):  # a cited line may say "Answer:"
            name, rest = heading[1].lower(), heading[2].strip()
            found[name] = [*found.get(name, ())] if name in ("search", "title") else []
            found[name] += [rest] if rest else []
            listing = not rest or name == "evidence"
        elif not line.strip():
            listing = listing and (name == "evidence" or not found[name])
        elif listing and not line.lstrip().startswith("```"):
            found[name].append(BULLET.sub("", line).strip())
    return found


def split_answers(text: str, names: Collection[str] = ()) -> list[str]:
    """One line as its answers: at semicolons, or else at commas and "and". `names` are folded."""
    if fold(text) in names:
        return [_bare(text)]
    if re.search(r";|\s\|\s", text):
        return [_bare(part) for part in re.split(r";|\s\|\s", text)]
    gaps = list(_LIST_GAP.finditer(text))
    starts, ends = [0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(text)]
    answers, first = [], 0
    while first < len(starts):
        spans = ((last, text[starts[first] : ends[last]]) for last in range(first, len(ends))[:8][::-1])
        whole = (last for last, span in spans if fold(span) in names or _is_date(span.strip(" .")))
        last = next(whole, first)
        answers.append(_bare(text[starts[first] : ends[last]]))
        first = last + 1
    return answers


def _is_date(text: str) -> bool:
    return (dated := read_date(text)) is not None and not dated.short_year


def find_json(text: str) -> Any:
    """The whole JSON object or list that a reply holds, bare, fenced or among words, else None."""
    fenced = _FENCE.search(text)
    for body in (text, fenced[1]) if fenced else (text,):
        for opening in (re.match(r"\s*([\[{])", body), re.search(r"(\{\s*\"|\[\s*[\[{\"])", body)):
            try:
                if opening:
                    return json.JSONDecoder(strict=False).raw_decode(body, opening.start(1))[0]
            except (ValueError, RecursionError):
                continue
    return None


def _json_answer(text: str) -> Parsed | None:
    data = find_json(text)
    if isinstance(data, list) and text.lstrip().startswith(("[", "```")):
        data = {"answer": data}
    if not isinstance(data, dict):
        return None
    fields = {key.lower().removesuffix("s"): value for key, value in data.items()}
    if "answer" not in fields:
        return None
    answers, cited = _texts(fields["answer"]), _texts(fields.get("evidence") or fields.get("citation"))
    declined = not answers or bool(_DECLINE.search(answers[0]))
    return Parsed(() if declined else answers, cited, "json", declined)


def _texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        return tuple(f"{key}: {', '.join(_texts(item))}" for key, item in value.items())
    texts = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict | list):
            parts = item.values() if isinstance(item, dict) else item
            quoted = item.get("quote") if isinstance(item, dict) else None
            texts.append(str(quoted or " -> ".join(map(str, parts))))
        elif item is not None:
            texts.append(("yes" if item else "no") if isinstance(item, bool) else str(item).strip())
    return tuple(filter(None, texts))


def _bare(text: str) -> str:
    """Without emphasis, quotes and a closing full stop. `Jr.` and `U.S.` keep theirs."""
    text = text.strip().strip("*`").strip()
    if not re.search(r"\b(?:[A-Z]|Jr|Sr|Inc|Ltd|Co)\.$", text):
        text = text.removesuffix(".").strip("*`")
    if len(text) > 1 and text[0] + text[-1] in ('""', "“”", "''", "[]", "{}"):
        return _bare(text[1:-1])
    return text
