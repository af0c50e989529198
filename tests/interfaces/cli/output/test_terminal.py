import sys

import pytest

from answerpath.interfaces.cli.output import terminal
from answerpath.interfaces.cli.output.terminal import ProgressBar, table


def test_text_stays_text_and_only_counts_stand_to_the_right():
    rows = [("007", "1e3", 1200), ("[b]x[/b]", "\x1b[2J\n\\1", 5), (" y", None, None)]
    assert table(rows, ("id", "id", "facts")).split("\n") == [
        "id        id            facts",
        "007       1e3           1,200",
        "[b]x[/b]  \\u001b[2J \\1      5",
        " y",
    ]


def test_wide_and_combining_characters_align():
    assert table([("東京", "a"), ("e\u0301", "b")], indent=" ") == " 東京  a\n e\u0301     b"


def test_a_long_cell_overhangs_its_column():
    assert table([("x" * 500, "a"), ("y", "b")]) == f"{'x' * 500}  a\n{'y':72}  b"


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 0)


def test_a_log_gets_whole_lines(at_once, capsys):
    with ProgressBar("asking") as progress, ProgressBar("unseen", hidden=True) as hidden:
        progress(1000, 3000)
        hidden(1, 2)
    assert capsys.readouterr() == ("", "asking: 1,000 of 3,000\n")


@pytest.mark.parametrize("total", [8, None])
def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(at_once, capsys, monkeypatch, total):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with ProgressBar("reading {a}\x1b.csv") as progress:
        progress(2, total)
    *_, drawn, wiped, end = capsys.readouterr().err.split("\r")
    assert drawn.startswith("reading {a}\\u001b.csv: ")
    assert ("2/8" if total else ": 2 ") in drawn
    assert not wiped.strip() + end
