import pytest

from benchmarks import accuracy
from benchmarks.text_sets import holds


def test_every_public_set_has_a_level_that_can_be_missed(data):
    checks = accuracy.read_checks()
    public = {file.parent.name for file in data.glob("*/*/dev.jsonl.gz")}
    assert public
    assert public <= set(checks)
    assert [name for name, check in checks.items() if check.score not in accuracy.SCORES] == []
    assert [name for name, check in checks.items() if check.level <= 0] == []


def test_a_score_below_its_level_fails_the_run(data, tmp_path, capsys):
    levels = tmp_path / "levels.toml"
    levels.write_text(
        "margin = { share = 0.02, questions = 0 }\n"
        'sets.geoquery = { score = "set F1", questions = 5, measured = 0.1 }\n'
        'sets.wikitables = { score = "exact rows", questions = 2, measured = 1.1 }\n'
    )
    with pytest.raises(SystemExit, match=r"^Below the recorded level: wikitables$"):
        accuracy.main(["--levels", str(levels)])
    assert "| geoquery (5) | set F1 |" in capsys.readouterr().out


def test_missing_data_fails_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(accuracy, "DATA", tmp_path / "absent")
    with pytest.raises(SystemExit, match="ANSWERPATH_DATA"):
        accuracy.main([])


def test_a_passage_holds_an_answer_with_half_of_its_runs_near_the_start():
    answer = "Press the Home button, then Settings."
    assert holds("First press the HOME button.", answer)
    assert not holds("Press the Home key.", answer)
    assert not holds("word " * 400 + answer, answer)
    assert holds("It is in Oslo.", "Oslo")
    assert not holds("It is in Oslo.", "Bergen")
