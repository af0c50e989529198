import json

import pytest


@pytest.fixture
def records(tmp_path):
    lines = [
        {"id": "m1", "title": "Mill Oru", "text": "☕ It grinds rye."},
        {"id": "q", "text": "Quill Works makes ink."},
    ]
    (file := tmp_path / "corpus.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def test_hits_as_json(cli, records):
    ((hit,),) = [
        line["hits"] for line in cli("search", "--from", records, "Mill Oru", "-k", 1, "--json").json
    ]
    expected = {
        "source": "corpus.jsonl",
        "document": "m1",
        "quote": "☕ It grinds rye.",
        "start": 0,
        "end": 16,
    }
    assert hit.items() >= expected.items()


def test_hits_as_text(cli, records):
    assert "Quill Works makes ink." in cli("search", "--from", records, "ink").out
    assert cli("search", "--from", records, "zebra", "--mode", "words").out == "No passage matches.\n"


def test_a_batch_goes_on_past_a_bad_line(cli, records, tmp_path):
    (batch := tmp_path / "batch.jsonl").write_text(
        '{"id": 1, "question": ""}\n{"id": "b", "question": "ink"}\n'
    )
    run = cli("search", "--from", records, "--batch", batch, "--json")
    assert run.status == 1
    assert [(line["id"], len(line["hits"]), "error" in line) for line in run.json] == [
        (1, 0, True),
        ("b", 1, False),
    ]


def test_a_question_is_needed(cli, records):
    assert cli("search", "--from", records).status == 2
