import pytest

from answerpath.grounding.replies import find_json, parse_reply


@pytest.mark.parametrize(
    ("text", "answers", "path"),
    [
        ("Answer: Michael Mann\nEvidence:\n- x", ["Michael Mann"], "answer_line"),
        ("**Answer:** Heat; Ali.", ["Heat", "Ali"], "answer_line"),
        ("Answer: Heat, Ali and Thief", ["Heat", "Ali", "Thief"], "answer_line"),
        ("Answer: I, Robot, Ali", ["I, Robot", "Ali"], "answer_line"),
        ("Answer: April 21, 1980", ["April 21, 1980"], "answer_line"),
        ("Answer: 1,500", ["1,500"], "answer_line"),
        ("Answer:\n1. Heat\n2. Ali\n\nI hope this helps.", ["Heat", "Ali"], "answer_line"),
        ("Evidence:\n- x\nAnswer: Heat", ["Heat"], "answer_line"),
        ("Answer: Heat\nEvidence:\n- Answer: Ali", ["Heat"], "answer_line"),
        ("Answer: Heat Evidence: x", ["Heat"], "answer_line"),
        ('```json\n{"answer": ["Heat"], "evidence": []}\n```', ["Heat"], "json"),
        ('["Heat", "Ali"]', ["Heat", "Ali"], "json"),
        ('{"answer": false}', ["no"], "json"),
        ("{Yes}. It is so. The answer is {Arizona}.", ["Arizona"], "fallback"),
        ('So the answer to the question "who is it?" is "Ann".', ["Ann"], "fallback"),
        ("He played:\n\n* Violin (through a path)\n* Guitar", ["Violin", "Guitar"], "fallback"),
        ("Euro\nMark", ["Euro", "Mark"], "fallback"),
        ("", [], "none"),
    ],
)
def test_answers_and_the_path_that_read_them(text, answers, path):
    parsed = parse_reply(text, known=["I, Robot"])
    assert (list(parsed.answers), parsed.path, parsed.declined) == (answers, path, False)


@pytest.mark.parametrize(
    "text",
    ["Answer: unknown", "Answer: I don't know.", "I'm sorry, but I cannot answer.", '{"answer": null}'],
)
def test_declining_is_not_an_answer(text):
    parsed = parse_reply(text)
    assert (parsed.answers, parsed.declined) == ((), True)


def test_free_text_is_not_read_without_the_fallback():
    assert parse_reply("Euro", fallback=False).path == "none"


def test_citations_are_the_lines_under_evidence():
    assert parse_reply("Answer: a\nEvidence: one\n\n- two\n3. three").citations == ("one", "two", "three")


def test_json_that_was_cut_off_is_not_read_in_part():
    assert find_json('{"entities": [{"name": "A"}, {"na') is None
    assert find_json('Here you are: [{"a": 1}] Enjoy.') == [{"a": 1}]
