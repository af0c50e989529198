"""A reply scored on two axes: its answer against the gold, and its citations against the facts shown."""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from answerpath.core.terms import Kind, number_key
from answerpath.evaluation.text_scores import token_f1
from answerpath.grounding.citations import Matcher, faithfulness
from answerpath.grounding.formats import write
from answerpath.grounding.notation import flattened, named
from answerpath.grounding.replies import parse_reply
from answerpath.grounding.statements import Statement
from answerpath.language.dates import rewrite_dates
from answerpath.language.matching import answer_key
from answerpath.language.names import fold
from answerpath.language.numbers import NUMBER_WORDS, rewrite_numbers
from answerpath.runtime.extras import needed

Row = dict[str, Any]
"""One line of `trials.jsonl`."""

RIGHT = 0.5  # F1 from which an answer counts as right
OUTCOMES = {
    "right_grounded": "right and grounded",
    "right_made_up": "right with made-up evidence",
    "right_uncited": "right with no evidence",
    "wrong_grounded": "wrong with valid evidence",
    "wrong": "wrong",
    "declined": "declined",
    "failed": "failed or cut off before an answer",
}

_WHOLE_WORDS = {word: str(n) for word, n in NUMBER_WORDS.items()} | {"true": "yes", "false": "no"}
_ARTICLES = frozenset({"a", "an", "the"})
_PACKED = ("subject", "relation", "object", "subject_id", "relation_id", "object_id", "kind")


def pack(fact: Statement) -> list[Any]:
    return [getattr(fact, name) for name in _PACKED]


def _unpack(packed: Sequence[Any]) -> Statement:
    fields = dict(zip(_PACKED, packed, strict=True))
    return Statement(kind=Kind(fields.pop("kind")), **fields)


def scored(row: Row) -> Row:
    """The row with its scores, from what it records. No model is called.

    `f1_no_fallback` is what it would score if only the reply format that prompts ask for were read.
    """
    facts = list(map(_unpack, row["facts"]))
    names = {name for fact in facts for name in (fact.subject, fact.object)}
    names.update(*row["gold"])  # so that a right name with a comma in it stays whole with no facts too
    parsed = parse_reply(row["response"], known=names, question=row["question"])
    plain = row["format"] in ("prose", "table") and row["labels"]
    notation = {} if plain else write(facts, row["format"], row["labels"]).notation
    answers = [named(answer, notation) for answer in parsed.answers]
    f1 = answer_f1(answers, row["gold"])
    cited = Matcher(facts, notation).match(flattened(parsed.citations)) if parsed.citations else []
    cut_off = row["finish"] == "truncated" and cited and row["response"].endswith(parsed.citations[-1])
    if cut_off and not cited[-1].facts:  # unfinished, not made up
        cited.pop()
    faithful = faithfulness(cited)
    if f1 >= RIGHT:
        outcome = (
            "right_uncited" if faithful is None else "right_grounded" if faithful == 1 else "right_made_up"
        )
    elif not answers and row["finish"] != "complete":
        outcome = "failed"
    else:
        outcome = "declined" if parsed.declined else "wrong_grounded" if faithful == 1 else "wrong"
    scores = {
        "f1": f1,
        "faithfulness": faithful,
        "f1_no_fallback": 0.0 if parsed.path == "fallback" else f1,
        "misled": answer_f1(answers, [[row["planted"]]]) if row["planted"] else None,
        "outcome": outcome,
        "parse_path": parsed.path,
        "answers": answers,
        "citations": [{"text": c.text, "form": c.form, "supplied": bool(c.facts)} for c in cited],
    }
    first = {name: row[name] for name in ("question_id", "arm", "model", "repeat")}
    return first | scores | {name: value for name, value in row.items() if name not in scores}


def answer_f1(answers: Sequence[str], gold: Sequence[Sequence[str]]) -> float:
    """Each answer is paired with at most one gold answer, so that the pairs' token F1 is greatest in total.

    That total, over the number of answers, is precision, and over the number of gold answers, recall.
    """
    said = list(dict.fromkeys(map(normalised, answers)))
    if not said or not gold:
        return float(not said and not gold)
    known = [list(map(normalised, aliases)) for aliases in gold]
    words = [{word for alias in aliases for word in alias.split()} for aliases in known]
    overlaps = [
        [0.0 if held.isdisjoint(a.split()) else token_f1(a, g) for g, held in zip(known, words, strict=True)]
        for a in said
    ]
    if min(len(said), len(known)) == 1:
        total = max(map(max, overlaps))
    else:
        pairs = needed("scipy.optimize", "lab").linear_sum_assignment(overlaps, maximize=True)
        total = sum(overlaps[answer][other] for answer, other in zip(*pairs, strict=True))
    return 2 * total / (len(said) + len(known))


@lru_cache(1 << 16)
def normalised(text: str) -> str:
    """Lower-case words with no accents or articles. A date or a number is one word, in any spelling."""
    text = rewrite_numbers(rewrite_dates(text, _date_word), _number_word)
    words = [word for word in fold(text).split() if word not in _ARTICLES]
    if not words:  # a name such as "The The" or "$"
        return "x" + (fold(text) or text).encode(errors="replace").hex()
    return _WHOLE_WORDS.get(words[0], words[0]) if len(words) == 1 else " ".join(words)


def _date_word(key: str) -> str:
    return "d" + key.replace("-", "").replace("T", " ")


def _number_word(value: Decimal) -> str:
    return answer_key(number_key(value)).lstrip("#").replace(".", "p").replace("-", "m")
