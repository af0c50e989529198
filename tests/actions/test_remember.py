import re

import pytest

from answerpath import Example, InputError, Workspace

KITS = [f"Kit{n}" for n in range(60)]


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "db") as opened:
        facts = [
            (kit, r, f"{r.title()}{n}") for n, kit in enumerate(KITS) for r in ("maker", "seller", "colour")
        ]
        opened.add(facts, name="kits")
        yield opened


def asked(kit):
    return f"Who is the wrangler of {kit}?"


def teacher(relation):
    return lambda call: (
        f'from("{re.search(r"wrangler of (Kit[0-9]+)", call.prompt)[1]}") | follow({relation})'
    )


def test_asking_is_read_only_without_remember(stub, workspace):
    stub.script(teacher("seller"))
    workspace.ask(asked("Kit1"), model="openai:m", strategy="write")
    assert workspace.examples() == []


def test_like_questions_stop_escalating_and_can_be_forgotten(stub, workspace):
    stub.script(teacher("seller"))
    answers = list(workspace.ask_many(map(asked, KITS[:35]), model="openai:m", remember=True))
    assert [answer.answers for answer in answers] == [[f"Seller{n}"] for n in range(35)]
    assert (answers[0].strategy, {answer.strategy for answer in answers[25:]}) == ("write", {"local"})
    plan = 'from("Kit0") | follow(seller)'
    assert workspace.examples()[0] == Example(asked("Kit0"), ("Seller0",), plan, "model")
    workspace.forget()
    assert workspace.ask(asked("Kit50"), model="openai:m").strategy == "write"


def test_a_refit_that_does_worse_on_the_users_examples_is_not_kept(stub, workspace):
    workspace.learn([{"question": asked(kit), "answers": [f"Maker{n}"]} for n, kit in enumerate(KITS[:2])])
    stub.script(teacher("seller"))
    list(workspace.ask_many(map(asked, KITS[:25]), model="openai:m", strategy="write", remember=True))
    assert [example.origin for example in workspace.examples()] == ["user"] * 2 + ["model"] * 23
    assert workspace.ask(asked("Kit1")).answers == ["Maker1"]
    workspace.learn()
    assert workspace.ask(asked("Kit1")).answers == ["Maker1"]


def test_answers_from_part_of_the_data_are_not_remembered(workspace):
    with pytest.raises(InputError, match="whole workspace"):
        workspace.ask(asked("Kit1"), sources="kits", remember=True)
