"""Questions for a study: the product's own files, and those of QALD and LC-QuAD as they are published."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from answerpath.core.errors import InputError
from answerpath.evaluation.questions import Question, as_questions, load_questions
from answerpath.language.names import name_from_id
from answerpath.sources.decoding import read_text

Record = dict[str, Any]


def read_questions(paths: Sequence[Path]) -> list[Question]:
    """Each has a `source` field: its own, else its file's name. Ids that two files share get a prefix."""
    files = []
    for number, path in enumerate(paths, 1):
        name = path.name.partition(".")[0]
        if sum(other.name.partition(".")[0] == name for other in paths) > 1:
            siblings = sum(other.parent.name == path.parent.name for other in paths)
            name = path.parent.name if siblings == 1 and path.parent.name else f"{name}-{number}"
        files.append((name, _read(path)))
    uses = Counter(str(question.id) for _, questions in files for question in questions)
    return [
        replace(
            question,
            id=question.id if uses[str(question.id)] == 1 else f"{name}:{question.id}",
            fields={**question.fields, "file": name, "source": str(question.fields.get("source") or name)},
        )
        for name, questions in files
        for question in questions
    ]


def _read(path: Path) -> list[Question]:
    records = None if str(path) == "-" else _json_records(read_text(path))
    if records is None:
        return load_questions(path)
    try:
        return as_questions(map(_ours, records))
    except (KeyError, TypeError, AttributeError):
        raise InputError("its questions are not laid out as in QALD or LC-QuAD", path=str(path)) from None
    except InputError as error:
        raise InputError(str(error), path=str(path)) from None


def _json_records(text: str) -> list[Record] | None:
    """The records, if some have a gold query or path. Those may lack answers, as other files may not."""
    try:
        try:
            data = json.loads(text)
        except json.JSONDecodeError:
            data = [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        return None
    records = data.get("questions", [data]) if isinstance(data, dict) else data
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        return None
    gold = {"query", "sparql", "sparql_wikidata", "sparql_query", "path"}
    return records if any(gold & record.keys() for record in records) else None


def _ours(record: Record) -> Record:
    if isinstance(record.get("question"), list) and "query" in record:
        return _qald(record)
    if "sparql_wikidata" in record or "sparql_query" in record:
        wordings = ("question", "corrected_question", "paraphrased_question", "NNQT_question")
        texts = (record.get(key) for key in wordings)  # a missing one is null, [] or "n/a"
        return {
            "id": record.get("uid", record.get("_id")),
            "question": next((t for t in texts if isinstance(t, str) and len(t.strip()) > len("n/a")), ""),
            "sparql": record.get("sparql_wikidata") or record.get("sparql_query"),
            "answers": record.get("answers") or record.get("answer") or [],
        }
    return record if "answer" in record else {"answers": [], **record}


def _qald(record: Record) -> Record:
    wordings = {wording.get("language"): wording["string"] for wording in record["question"]}
    values: list[Mapping[str, Any]] = []
    for result in record.get("answers") or ():
        if result.get("boolean") is not None:
            values.append({"value": result["boolean"]})
        rows = (result.get("results") or {}).get("bindings") or ()
        values += [next(iter(row.values())) for row in rows if row]
    return {
        "id": record.get("id"),
        "question": wordings.get("en") or next(iter(wordings.values()), ""),
        "sparql": record["query"].get("sparql"),
        "answers": [name_from_id(v["value"]) if v.get("type") == "uri" else v["value"] for v in values],
        "answer_ids": [v["value"] if v.get("type") == "uri" else None for v in values],
    }
