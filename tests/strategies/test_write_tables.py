"""`write` with groups, expressions, order and connections."""

import pytest

from answerpath import Workspace
from answerpath.grounding.plan_prompt import WORKED_PLANS, find_plan

WRITE = {"model": "openai:m", "strategy": "write"}
ORDERS = """\
order,buyer,placed,due,delivered,price,quantity,weight_kg
O1,Ann,2024-01-05,2024-01-10,2024-01-20,10,2,1.5
O2,Bo,2024-01-20,2024-01-25,2024-01-24,30,1,2.5
O3,Ann,2024-02-02,2024-02-09,2024-02-09,5,1,4
O4,Cy,2024-02-11,2024-02-15,2024-02-16,3,1,1
"""


@pytest.fixture
def orders(tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    with Workspace(tmp_path / "db") as workspace:
        workspace.add(tmp_path / "orders.csv", type="Order")
        yield workspace


def test_each_worked_plan_of_the_prompt_is_run_and_remembered(stub, orders):
    expected = [["50", "8"], ["Bo", "Ann"], ["O1"], ["O2"], ["O3"], ["0.5"]]
    for (question, plan), answers in zip(list(WORKED_PLANS.items())[1:], expected, strict=False):
        stub.script(f"Here it is: {plan} - that should do.")
        assert orders.ask(question, remember=True, **WRITE).answers == answers
    assert len(orders.examples()) == len(expected)
    assert "-> number in kg (" in stub.calls[0].prompt


@pytest.mark.parametrize(
    ("plan", "answers"),
    [
        ('calculate((from("O2") | sum(price)) - (from("O1") | sum(price)))', ["20"]),
        ("all(Order) | group(year(placed)) | where(count() > 3)", ["2024"]),
        ("all(Order) | table(buyer) | distinct | count", ["3"]),
        ("all(Order) | group(buyer) | where(count() > 9) | table(self, count())", []),
        ('from("O1") | next | follow(buyer)', ["Bo"]),
        ('from("O1") | distance("O3", via(buyer))', ["2"]),
        ("all(Order) | summary(\n  count(),\n  sum(price)\n)", ["48"]),
    ],
)
def test_a_plan_with_any_operator_passes_the_checks(stub, orders, plan, answers):
    stub.script(plan)
    answer = orders.ask("What of O1, O2 and O3?", **WRITE)
    assert (answer.status, answer.answers, len(stub.calls)) == ("answered", answers, 1)


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("all(Order) | sum(buyer)", "buyer"),
        ("all(Order) | where(weight_kg > 3 hours) | count", "kg"),
        ("calculate(40 + 8)", "only names nodes"),
        ('from("Ann") | table(self)', "only names nodes"),
    ],
)
def test_a_wrong_kind_or_a_stated_answer_goes_back_to_the_model(stub, orders, first, told):
    stub.script(first, "all(Order) | sum(price)")
    assert orders.ask("What came in?", **WRITE).answers == ["48"]
    assert told in stub.calls[1].prompt.partition("could not be used")[2]


def test_a_clash_that_only_the_run_finds_goes_back_too(stub, tmp_path):
    (tmp_path / "fees.csv").write_text("subject,relation,object,unit\nA,fee,5,EUR\nB,fee,7,USD\n")
    with Workspace(tmp_path / "db") as workspace:
        workspace.add(tmp_path / "fees.csv")
        stub.script("having(fee) | sum(fee)", "NONE")
        assert workspace.ask("What do the fees come to?", **WRITE).status == "no_answer"
    assert "no fixed rate" in stub.calls[1].prompt.partition("could not be used")[2]


def test_a_plan_past_a_limit_is_an_error_and_is_not_narrowed(stub, orders):
    (orders.folder / "answerpath.toml").write_text("[limits]\nrows = 2\n")
    stub.script("all(Order) | table(self, price)")
    assert "raise rows" in orders.ask("What did each cost?", **WRITE).reason
    assert len(stub.calls) == 1


@pytest.mark.parametrize("strategy", ["local", "walk", "read-facts"])
def test_terms_may_use_any_operator(stub, orders, strategy):
    (orders.folder / "answerpath.toml").write_text("""[vocabulary.terms]
        "late order" = "all(Order) | where(delivered > due)"
        "regular" = "all(Order) | group(buyer) | where(count() > 1)"
        "recent order" = "all(Order) | order(placed descending) | first(2)"
    """)
    stub.script("Ann")
    how = {"strategy": strategy, "model": "openai:m" if strategy == "read-facts" else None}
    questions = ["How many late orders are there?", "Which recent orders has Ann?", "List the regulars"]
    answers = [orders.ask(question, min_confidence=0, **how) for question in questions]
    assert not [answer.reason for answer in answers if answer.status == "error"]
    if strategy == "local":
        assert [answer.answers for answer in answers] == [["2"], ["O3"], ["Ann"]]


def test_words_after_a_plan_that_is_cut_short_do_not_hide_the_next():
    assert find_plan('Not from("A"\nbut all(B) | count. Done') == "all(B) | count"
