import json

import pytest

from answerpath import Example, InputError, Workspace

KILNS = [f"Kiln{n}" for n in range(12)]
FACTS = [
    (kiln, code, f"{name}{n}")
    for n, kiln in enumerate(KILNS)
    for code, name in (("q1", "Ash"), ("q2", "Elm"), ("q3", "Oak"))
]
EXAMPLES = [{"question": f"Who tends {kiln}?", "answers": [f"Elm{n}"]} for n, kiln in enumerate(KILNS[:10])]


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "db") as workspace:
        workspace.add(FACTS, name="kilns")
        yield workspace


def test_what_is_learned_is_stored_survives_new_data_and_can_be_forgotten(workspace):
    untaught = workspace.ask("Who tends Kiln11?")
    assert workspace.learn(EXAMPLES).examples == 10
    workspace.add([("Kiln99", "q1", "Ash99"), ("Kiln99", "q2", "Elm99"), *FACTS], name="kilns")
    reopened = Workspace(workspace.folder)
    assert [reopened.ask(f"Who tends Kiln{n}?").answers for n in (11, 99)] == [["Elm11"], ["Elm99"]]
    assert (workspace.forget("Who tends Kiln0?"), len(workspace.examples()), workspace.info().learned) == (
        1,
        9,
        True,
    )
    workspace.add(FACTS, name="kilns")
    assert (workspace.forget(), workspace.info().learned) == (9, False)
    assert workspace.ask("Who tends Kiln11?").confidence == untaught.confidence


def test_an_example_stored_during_a_fit_is_learned_too(workspace):
    def interrupt(done, total):
        if not workspace.examples():
            Workspace(workspace.folder).add_examples([Example("Who tends Kiln10?", ("Elm10",))])

    assert workspace.learn(EXAMPLES[:3], progress=interrupt).examples == len(workspace.examples()) == 4


def test_one_bad_example_stores_none(workspace):
    with pytest.raises(InputError, match="example 2: the question is empty"):
        workspace.learn([EXAMPLES[0], {"question": " ", "answers": []}])
    with pytest.raises(InputError, match="no examples"):
        workspace.learn()


def test_the_command_lists_the_examples_that_no_plan_explains(cli, workspace, tmp_path):
    records = [*EXAMPLES[:3], {"question": "Who built Kiln4?", "answers": ["Nobody Known"]}]
    (tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, records)))
    out = cli("learn", "--db", workspace.folder, tmp_path / "examples.jsonl").out
    assert ("4 examples" in out, "  Who built Kiln4?" in out) == (True, True)
    assert len(cli("learn", "--db", workspace.folder, "--list", "--json").json) == 4
