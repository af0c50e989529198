import gzip
import json
from collections import Counter

import pytest

from answerpath.core.errors import InputError
from answerpath.evaluation.questions import Question, load_batch, load_questions
from answerpath.evaluation.samples import pooled_paragraphs, stratified_sample

LINES = """{"id": "a", "question": "Où est Zoë?", "answers": ["Tarn", 2.50]}

{"Question": "Is it?", "answer": true}
"""


def load(tmp_path, name, content, reader=load_questions):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", LINES),
        ("q.jsonl", LINES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("q.jsonl", LINES.encode("utf-16")),
        ("q.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("q.json", json.dumps([json.loads(line) for line in LINES.split("\n\n")], indent=2)),
        (
            "q.csv",
            "ID;Question;Answers\r\na;Où est Zoë?;Tarn | 2.5\r\n;;\r\n;Is it?;yes\r\n".encode("cp1252"),
        ),
        ("q.tsv", "id\tquestion\tanswers\na\tOù est Zoë?\tTarn|2.5\n\tIs it?\tyes"),
    ],
    ids=["plain", "windows", "utf-16", "gzip", "array", "spreadsheet", "tabs"],
)
def test_a_file_gives_the_same_questions_however_it_was_saved(tmp_path, name, content):
    questions = [(q.id, q.question, q.answers) for q in load(tmp_path, name, content)]
    assert questions == [("a", "Où est Zoë?", ("Tarn", "2.5")), (2, "Is it?", ("yes",))]


@pytest.mark.parametrize(
    ("second_line", "problem"),
    [
        ('{"question": "b", "answers": [', "not valid JSON"),
        ('{"query": "b", "answers": []}', 'no "question" text; the fields are query, answers'),
        ('{"question": "b"}', 'no "answers" list'),
        ('{"question": "b", "answers": [["x"]]}', "each answer must be"),
        ('{"id": 1, "question": "b", "answers": []}', "also that of question 1"),
        ("[1]", "expected an object"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_named(tmp_path, second_line, problem):
    with pytest.raises(InputError, match=f"q.jsonl, line 2: .*{problem}"):
        load(tmp_path, "q.jsonl", '{"question": "a", "answers": []}\n' + second_line)


def test_a_batch_needs_no_answers_and_may_be_plain_lines(tmp_path):
    assert load(tmp_path, "q.txt", "Who?\n\nWhat [sic]?", load_batch) == [
        Question(1, "Who?"),
        Question(2, "What [sic]?"),
    ]


def test_a_bad_line_of_a_batch_keeps_its_place(tmp_path):
    lines = '{"id": "a", "question": "Who?"}\n{oops\n{"id": "c", "text": "What?"}\n{"question": "Why?"}'
    batch = load(tmp_path, "q.jsonl", lines, load_batch)
    assert [(q.id, q.question) for q in batch] == [("a", "Who?"), (2, ""), ("c", ""), (4, "Why?")]
    assert "line 2: not valid JSON" in batch[1].problem
    assert 'line 3: there is no "question"' in batch[2].problem


def test_metaqa_loses_its_brackets(tmp_path):
    (question,) = load(tmp_path, "qa_dev.txt", "[Kit 1] is made by whom\tVexa|Arbo Ltd\n")
    assert (question.question, question.answers) == ("Kit 1 is made by whom", ("Vexa", "Arbo Ltd"))


def test_paragraphs_that_come_with_questions_are_pooled_by_title(tmp_path):
    hotpot = {
        "_id": "h1",
        "question": "Where?",
        "answer": "Tarn",
        "supporting_facts": [["Vexa", 0], ["Vexa", 1]],
        "context": [["Vexa", ["Vexa is a firm.", " It is in Tarn."]], ["Oru", ["A mill."]]],
    }
    musique = {
        "id": "2hop__1_2",
        "question": "What?",
        "answer": "rye",
        "answer_aliases": ["rye grain"],
        "paragraphs": [
            {"title": "Oru", "paragraph_text": "A mill.", "is_supporting": False},
            {"title": "Oru", "paragraph_text": "It grinds rye.", "is_supporting": True},
        ],
    }
    first, second = load(tmp_path, "q.json", json.dumps([hotpot, musique]))
    assert (first.id, first.support, second.support) == ("h1", ("Vexa",), ("Oru",))
    assert (second.answers, second.fields["type"]) == (("rye", "rye grain"), "2hop")
    pool = {document.id: document.text for document in pooled_paragraphs([first, second])}
    assert pool == {"Vexa": "Vexa is a firm. It is in Tarn.", "Oru": "A mill.\n\nIt grinds rye."}


def test_fanoutqa_answers_keep_their_parts(tmp_path):
    records = [
        {"question": "?", "answer": answer, "categories": []} for answer in ({"Oru": 3}, ["a", "b"], 7)
    ]
    assert [q.parts for q in load(tmp_path, "q.json", json.dumps(records))] == [{"Oru": 3}, ["a", "b"], [7]]


def test_a_sample_is_seeded_and_even_across_types():
    questions = [Question(i, "?", fields={"type": kind}) for i, kind in enumerate("a" * 80 + "b" * 18 + "cc")]
    sample = stratified_sample(questions, 22)
    assert Counter(q.fields["type"] for q in sample) == {"a": 10, "b": 10, "c": 2}
    assert sample == stratified_sample(questions, 22) != stratified_sample(questions, 22, seed=1)
    assert stratified_sample(questions, 500) == questions


def test_the_public_question_files_load_whole(data):
    spider = data / "tables" / "spider" / "dev.jsonl.gz"  # it has rows and no answers: its benchmark reads it
    for path in {*data.glob("*/*/dev.jsonl.gz"), data / "questions" / "fanoutqa-dev.jsonl.gz"} - {spider}:
        assert len(load_questions(path)) == gzip.decompress(path.read_bytes()).count(b"\n")
