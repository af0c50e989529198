"""Reading a reply: its answers, its citations, and which way it had to be read."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from answerpath.core.names import fold

ParsePath = Literal["answer_line", "json", "fallback", "none"]

_BULLET = re.compile(r"^\s*(?:[-*•+]|\d{1,3}[.)])\s+")
_HEADING = re.compile(
    r"^[\s>#*_-]*(?:final\s+)?(answer|evidence|search|title|explanation|reasoning|note)s?[\s*_]*[:：][*_]*\s*(.*)",
    re.IGNORECASE,
)
_EVIDENCE_IN_LINE = re.compile(r"(?<=\S)[ \t]+(?=\**Evidence\**:)")
_FENCE = re.compile(r"```[a-z]*\s*(.*?)```", re.DOTALL | re.IGNORECASE)
_DECLINE = re.compile(
    r"^\W*(?:unknown|n/a|no answer|not (?:known|found|available|stated|specified|provided))\W*(?:$|[(.,:;-])"
    r"|\b(?:i (?:do not|don't) know|i(?: am|'m) (?:not sure|unsure|unable|sorry)"
    r"|(?:cannot|can't|can not|unable to|not possible to) (?:be )?(?:answer|determine|provide|find)"
    r"|(?:not enough|insufficient|no(?: specific| relevant)?) (?:information|facts)"
    r"|(?:do|does) not (?:contain|provide|say|give|mention|include))",
    re.IGNORECASE,
)
_STATED = re.compile(
    r"\banswers?\b(?:[^\n\"“]|[\"“][^\n\"”]*[\"”])*?\b(?:is|are)\b:?[ \t]*(.*)", re.IGNORECASE
)
_PREAMBLE = re.compile(r"^(?:based on|according to|from) the [^,\n]*,\s*", re.IGNORECASE)
_LIST_GAP = re.compile(r",\s+(?:and\s+)?|\s+and\s+")
_DATE = re.compile(r"\w+\.? \d{1,2}(?:st|nd|rd|th)?, \d{4}")
_SHORT = 12  # words: a longer line is a sentence, not a name


@dataclass(frozen=True, slots=True)
class Parsed:
    """`path` is `answer_line` for the format that was asked for, and `fallback` for free text."""

    answers: tuple[str, ...]
    citations: tuple[str, ...]
    path: ParsePath
    declined: bool = False  # the model says that it cannot answer


def parse_reply(text: str, *, known: Collection[str] = (), fallback: bool = True) -> Parsed:
    """Read a reply. `known` are names that the model was shown, which are never split in two."""
    parts = sections(text)
    names = {fold(name) for name in known}
    cited = tuple(line for line in parts.get("evidence", ()) if fold(line) not in ("", "none", "n a"))
    path: ParsePath
    if "answer" in parts:
        path, said = "answer_line", parts["answer"]
    elif (data := _json_answer(text)) is not None:
        return data
    elif fallback and (said := _free_text(text)):
        path = "fallback"
    else:
        return Parsed((), cited, "none", bool(_DECLINE.search(text)))
    if said and _DECLINE.search(said[0]) and fold(said[0]) not in names - {"unknown"}:
        return Parsed((), cited, path, True)
    answers = split_answers(said[0], names) if len(said) == 1 else [_bare(item) for item in said]
    return Parsed(tuple(dict.fromkeys(filter(None, answers))), cited, path)


def sections(text: str) -> dict[str, list[str]]:
    """The lines under each heading such as `Answer:`, without bullets."""
    found: dict[str, list[str]] = {}
    name, listing = "", False
    for line in _EVIDENCE_IN_LINE.sub("\n", text).splitlines():
        heading = _HEADING.match(line)
        if heading and not (name == "evidence" and _BULLET.match(line)):  # a cited line may say "Answer:"
            name, rest = heading[1].lower(), heading[2].strip()
            found[name] = [*found.get(name, ())] if name in ("search", "title") else []
            found[name] += [rest] if rest else []
            listing = not rest or name == "evidence"
        elif not line.strip():
            listing = listing and (name == "evidence" or not found[name])
        elif listing and not line.lstrip().startswith("```"):
            found[name].append(_BULLET.sub("", line).strip())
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
        whole = (last for last, span in spans if fold(span) in names or _DATE.fullmatch(span.strip(" .")))
        last = next(whole, first)
        answers.append(_bare(text[starts[first] : ends[last]]))
        first = last + 1
    return answers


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


def _free_text(text: str) -> list[str]:
    """The words of a free reply that most likely are its answer."""
    text = re.split(r"(?im)^\W*evidence\W*:", text)[0].strip()
    lines = [line for line in text.splitlines() if line.strip()]
    if braced := re.findall(r"\{([^{}\n]+)\}", re.sub(r"^\{(?:Yes|No)\}\.\s+(?=\S)", "", text)):
        return braced[-1:]
    stated = [match[1] for match in _STATED.finditer(text) if fold(match[1])]
    if stated:
        return stated[-1:]
    if listed := [_BULLET.sub("", line) for line in lines if _BULLET.match(line)]:
        return [re.split(r":\s|\s\(|\s[-–]\s", item.split("->")[-1])[0] for item in listed]
    if len(lines) > 1 and all(len(line.split()) <= _SHORT for line in lines):
        return lines
    return [_PREAMBLE.sub("", lines[0])] if lines else []


def _bare(text: str) -> str:
    """Without emphasis, quotes and a closing full stop. `Jr.` and `U.S.` keep theirs."""
    text = text.strip().strip("*`").strip()
    if not re.search(r"\b(?:[A-Z]|Jr|Sr|Inc|Ltd|Co)\.$", text):
        text = text.removesuffix(".").strip("*`")
    if len(text) > 1 and text[0] + text[-1] in ('""', "“”", "''", "[]", "{}"):
        return _bare(text[1:-1])
    return text
