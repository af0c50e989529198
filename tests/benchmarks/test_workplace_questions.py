"""The scoring and the shape of the held-out set. None of its questions is asked here."""

import pytest

from answerpath import Answer
from benchmarks.workplace_questions import Result, data_sets, is_right, questions, totals

NAMED = {"type": "group", "rows": [["Ada", 12.3456]], "rows_by_id": [["E1", 12.3456]]}
SHARE = {"type": "share", "rows": [[0.256789]]}
YES = {"type": "yes_no", "rows": [["yes"]]}
UNANSWERABLE = {"type": "unanswerable", "rows": None}


def answered(*row, confidence=0.9):
    return Answer(question="?", status="answered", rows=[list(row)], confidence=confidence)


def unanswered(status):
    return Answer(question="?", status=status)


@pytest.mark.parametrize(
    ("question", "answer", "right"),
    [
        (NAMED, answered("Ada", "12.35"), True),
        (NAMED, answered("12.3456", "E1"), True),
        (NAMED, answered("E1", "Ada", "12.3456"), True),
        (NAMED, answered("Ada", "12.34"), False),
        (NAMED, answered("E2", "12.35"), False),
        (NAMED, answered("Ada"), False),
        (NAMED, unanswered("no_answer"), False),
        (SHARE, answered("0.26"), True),
        (SHARE, answered("25.68"), True),
        (SHARE, answered("26"), False),
        ({"type": "count", "rows": [[3]]}, answered("300"), False),
        (YES, answered("true"), True),
        (YES, answered("no"), False),
        (UNANSWERABLE, unanswered("no_answer"), True),
        (UNANSWERABLE, unanswered("error"), False),
        (UNANSWERABLE, answered("0"), False),
    ],
)
def test_an_answer_is_right_in_any_accepted_form_and_no_other(question, answer, right):
    assert is_right(question, answer) is right


def test_each_total_has_its_own_denominator():
    pairs = [
        (YES, answered("yes")),
        (YES, answered("no", confidence=0.5)),
        (YES, unanswered("ambiguous")),
        (UNANSWERABLE, answered("0", confidence=0.8)),
        (UNANSWERABLE, unanswered("no_answer")),
    ]
    cells = totals([Result(*pair, is_right(*pair)) for pair in pairs])
    assert cells == [
        "40.0% (2/5)",
        "33.3% (1/3)",
        "50.0% (1/2)",
        "33.3% (1/3)",
        "20.0% (1/5)",
        "50.0% (1/2)",
        "0",
    ]


def test_each_of_five_sets_has_sixty_questions_and_twelve_to_decline():
    shapes = [
        (len({it["id"] for it in asked}), sum(it["rows"] is None for it in asked))
        for asked in map(questions, data_sets())
    ]
    assert shapes == [(60, 12)] * 5
