import pytest

from answerpath.sources.formats.delimited import read_delimited
from answerpath.sources.options import ReadOptions
from answerpath.sources.reading import Reading


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        (' "two\nlines" , "a, b" ', ["two\nlines", "a, b"]),
        ('"said ""hi"" , and left" ,x', ['said "hi" , and left', "x"]),
        ('"Big" Joe,"Paris, France"', ['"Big" Joe', "Paris, France"]),
        ('"two\nlines","Big" Joe', ["two\nlines", '"Big" Joe']),
    ],
)
def test_a_quoted_cell_holds_beside_padding_and_stray_quotes(row, cells):
    reading = Reading("a.csv", "a.csv", "a", ReadOptions(delimiter=","))
    rows = next(read_delimited([f"name,place\n{row}\nAnn,Tarn\n".encode()], reading)).whole()
    assert [column[1].as_py() for column in rows.columns] == cells
    assert rows.lines.tolist() == [1, 2, 3 + row.count("\n")]
