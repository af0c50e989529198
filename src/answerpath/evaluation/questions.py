"""Question files: JSON Lines or a JSON array, a CSV of the same fields, or a public benchmark's own format.

The fields are `question`, and optionally `id`, `answers`, `answer_ids`, `rows` and `support` (the documents
that hold the answer). Any others are kept for breaking scores down.
"""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from answerpath.core.encoding import decode
from answerpath.core.errors import InputError
from answerpath.core.records import Document
from answerpath.core.terms import number_key
from answerpath.sources.decoding import read_text, suffix_of

_LINE_END = re.compile(r"\r\n|\n|\r")
_TOPIC_BRACKETS = re.compile(r"\[([^\[\]]+)\]")

Record = dict[str, Any]
_Placed = tuple[int | None, object]  # a line, and its record or the InputError that says why it has none


@dataclass(frozen=True, slots=True)
class Question:
    """A question with what is known of its answer.

    `support` is None unless the question is about documents, and then `answers` are other ways to write one
    answer. `parts` is set if the answer is a list or mapping of which every part is required. `paragraphs`
    come with the question in its file. `problem` says why a line of a batch could not be read.
    """

    id: str | int
    question: str
    answers: tuple[str, ...] = ()
    answer_ids: tuple[str | None, ...] = ()
    support: tuple[str, ...] | None = None
    parts: list[Any] | dict[str, Any] | None = None
    paragraphs: tuple[Document, ...] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    problem: str | None = None
    rows: tuple[tuple[str, ...], ...] = ()


def load_questions(path: str | PathLike[str], *, same_ids: bool = False) -> list[Question]:
    """The questions of a file, or of standard input for `-`, with their answers.

    One with no `id` gets its number, from 1. Ids must differ, unless `same_ids`.
    """
    name, text = _read(path)
    return _questions(_records(text, name, answers=True), name, same_ids)


def as_questions(records: Iterable[object], *, same_ids: bool = False) -> list[Question]:
    """As `load_questions`, from records in memory."""
    return _questions(((None, record) for record in records), None, same_ids)


def load_batch(path: str | PathLike[str]) -> list[Question]:
    """The id and text of each question in a file. A line that cannot be read is kept, with its `problem`."""
    name, text = _read(path)
    return _batch(_records(text, name, answers=False), name)


def as_batch(records: Iterable[object]) -> list[Question]:
    """As `load_batch`, from texts or records in memory."""
    if isinstance(records, str | PathLike):
        raise InputError("expected a list of questions, not one text or a file's name")
    return _batch(((None, record) for record in records), None)


def _read(path: str | PathLike[str]) -> tuple[str, str]:
    if str(path) == "-":
        return "standard input", decode(sys.stdin.buffer.read(), "standard input")
    return str(path), read_text(Path(path))


def _questions(records: Iterable[_Placed], name: str | None, same_ids: bool) -> list[Question]:
    questions: list[Question] = []
    first_seen: dict[str | int, int] = {}
    for number, (line, record) in enumerate(records, 1):
        try:
            question = record if isinstance(record, Question) else _question(_fields(record), number)
            if not same_ids and (first := first_seen.setdefault(question.id, number)) != number:
                raise InputError(f"the id {question.id} is also that of question {first}; make ids differ")
        except InputError as error:
            raise _placed(error, name, line, number) from None
        questions.append(question)
    if not questions:
        raise InputError("there are no questions", path=name)
    return questions


def _batch(records: Iterable[_Placed], name: str | None) -> list[Question]:
    questions = []
    for number, (line, record) in enumerate(records, 1):
        if isinstance(record, str | Question):
            questions.append(Question(number, record) if isinstance(record, str) else record)
            continue
        identifier: str | int = number
        try:
            fields = _fields(record)
            identifier = _id(fields, number)
            questions.append(Question(identifier, _wording(fields)))
        except InputError as error:
            questions.append(Question(identifier, "", problem=str(_placed(error, name, line, number))))
    return questions


def _placed(error: InputError, name: str | None, line: int | None, number: int) -> InputError:
    return InputError(str(error) if line else f"item {number}: {error}", path=name, line=line)


def _fields(record: object) -> Record:
    if isinstance(record, InputError):
        raise record
    if not isinstance(record, Mapping):
        raise InputError('expected an object such as {"question": "...", "answers": ["..."]}')
    return {str(key).strip().lower(): value for key, value in record.items()}


def _id(fields: Record, number: int) -> str | int:
    identifier = next((fields[key] for key in ("id", "_id") if fields.get(key) not in (None, "")), number)
    if isinstance(identifier, bool) or not isinstance(identifier, str | int):
        raise InputError('"id" must be text or a whole number')
    return identifier


def _wording(fields: Record) -> str:
    if not isinstance(text := fields.get("question"), str):
        raise InputError(f'there is no "question" text; the fields are {", ".join(fields) or "none"}')
    return text


def _question(fields: Record, number: int) -> Question:
    """A question in our format or in that of 2Wiki, HotpotQA, MuSiQue or FanOutQA."""
    text = _wording(fields)
    gold = fields.get("answers", fields.get("answer"))
    if gold is None:
        raise InputError('there is no "answers" list; write [] for a question with no answer')
    whole = fields.get("answer", gold)
    fans_out = isinstance(whole, dict) or "evidence_pages" in fields or "categories" in fields
    aliases = () if fields.get("answerable") is False else _texts(gold) + _texts(fields.get("answer_aliases"))
    paragraphs, support = _paragraphs(fields)
    ids = fields.get("answer_ids")
    return Question(
        _id(fields, number),
        text,
        aliases,
        tuple(None if i is None else _text(i) for i in ids) if isinstance(ids, list) else (),
        support,
        (whole if isinstance(whole, list | dict) else [whole]) if fans_out else None,
        paragraphs,
        fields,
        rows=_rows(fields.get("rows") or []),
    )


def _rows(rows: object) -> tuple[tuple[str, ...], ...]:
    """The rows of a table answer, each without its empty cells."""
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise InputError('"rows" must be a list of lists, such as [["Ann", 30], ["Bo", 41]]')
    return tuple(tuple(_text(cell) for cell in row if cell not in (None, "")) for row in rows)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | dict) or value is None:
        raise InputError("each answer must be text, a number, true or false")
    return number_key(value) if isinstance(value, float) else str(value)


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, dict):
        value = list(value.values())
    if value is None:
        return ()
    return tuple(map(_text, value if isinstance(value, list | tuple | set) else [value]))


def _paragraphs(fields: Record) -> tuple[tuple[Document, ...], tuple[str, ...] | None]:
    """The paragraphs that come with a question, identified by their titles, and those that support it."""
    try:
        if "supporting_facts" in fields:  # HotpotQA and 2Wiki
            texts = [(title, " ".join(map(str.strip, sentences))) for title, sentences in fields["context"]]
            support = [title for title, _ in fields["supporting_facts"]]
        elif "paragraphs" in fields:  # MuSiQue, whose ids begin with the question's shape: 2hop__…
            texts = [(item["title"], item["paragraph_text"]) for item in fields["paragraphs"]]
            support = [item["title"] for item in fields["paragraphs"] if item.get("is_supporting")]
            fields.setdefault("type", str(fields.get("id", "")).partition("__")[0])
        else:
            return (), _texts(fields["support"]) if "support" in fields else None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("its paragraphs are not laid out as in HotpotQA, 2Wiki or MuSiQue") from None
    return tuple(Document(title, text, title) for title, text in texts), tuple(dict.fromkeys(support))


def _records(text: str, name: str, *, answers: bool) -> Iterator[_Placed]:
    """Each record, with its line where the format has one."""
    suffix = suffix_of(Path(name))
    lines = [(number, line) for number, line in enumerate(_LINE_END.split(text), 1) if line.strip()]
    opening = "".join(text.lstrip()[:200].split())
    if not lines:
        return
    if opening.startswith(("[{", '["', "[]")) and text.rstrip().endswith("]"):
        if isinstance(records := _json(text), InputError):
            raise InputError(str(records), path=name)
        yield from ((None, record) for record in records)
    elif opening.startswith("{") or suffix in (".jsonl", ".ndjson", ".json"):
        yield from ((number, _json(line)) for number, line in lines)
    elif suffix == ".csv" or re.search(r"(?i)(^|\t)question(\t|$)", lines[0][1]):
        yield from _table_records(text, lines[0][1], name)
    else:  # a question on each line; in MetaQA's format a tab and its answers follow
        for number, line in lines:
            question, tab, gold = line.partition("\t")
            if answers and not tab:
                problem = (
                    'expected JSON Lines with "question" and "answers", or a question, a tab and answers'
                )
                raise InputError(problem, path=name, line=number)
            question = _TOPIC_BRACKETS.sub(r"\1", question) if tab else question
            yield number, {"question": question, "answers": _split_answers(gold)}


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if "\n" in text:
            return InputError(f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}")
        return InputError(
            f"not valid JSON: {error.msg} at column {error.colno}; write one object on each line"
        )
    except (RecursionError, ValueError):
        return InputError("the JSON is nested too deeply or holds an absurd number")


def _split_answers(cell: str) -> list[str]:
    return [answer.strip() for answer in cell.split("|") if answer.strip()]


def _table_records(text: str, header: str, name: str) -> Iterator[tuple[int, Record]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=header.count), strict=True)
    columns: list[str] = []
    try:
        for row in rows:
            if not any(map(str.strip, row)):
                continue
            if not columns:
                columns = [cell.strip().lower() for cell in row]
                continue
            if any(map(str.strip, row[len(columns) :])):
                raise csv.Error("this row has more cells than the header")
            record: Record = dict(zip(columns, row, strict=False))
            for key in record.keys() & {"answer", "answers", "answer_ids", "support"}:
                record[key] = _split_answers(record[key])
            yield rows.line_num, record
    except csv.Error as error:
        raise InputError(f"{error}; check its quotes", path=name, line=rows.line_num) from None
