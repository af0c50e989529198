import bz2
import csv
import gzip
import io
import json
import lzma
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from answerpath import InputError
from answerpath.sources import decoding
from answerpath.sources.read import read_file

ROWS = [
    ("Heat", "directed_by", "Michael Mann"),
    ("Heat", "year", "1995"),
    ("Amélie", "seen_on", "2001-04-25"),
]
FACTS = {ROWS[0], ("Heat", "year", 1995), ("Amélie", "seen_on", "date 2001-04-25")}
HEADER = ("subject", "relation", "object")
FIELDS = Path(__file__).parents[3] / "benchmarks" / "fields"


def joined(rows, mark=","):
    return "".join(mark.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", joined([HEADER, *ROWS])),
        ("a.csv", joined(ROWS)),
        ("a.tsv", joined(ROWS, "\t")),
        ("a.txt", joined(ROWS, "|")),
        ("a", joined(ROWS, "\t")),
        ("a.csv", joined([("Head", "Predicate", "Tail"), *ROWS], " ; ")),
        ("a.csv", joined((o, s, r) for s, r, o in [HEADER, *ROWS])),
        ("a.csv", "```csv\n" + joined([HEADER, *ROWS]) + "```\n"),
        ("a.jsonl", "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS)),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("a.jsonl", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"triples": ROWS})),
        *(
            (f"a.csv.{m.__name__}".replace("gzip", "gz"), m.compress(joined(ROWS).encode()))
            for m in (gzip, bz2)
        ),
        ("a.csv.xz", lzma.compress(joined(ROWS).encode())),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_form_of_triples_gives_the_same_facts(read, name, content):
    assert read(name, content).facts == FACTS


def test_a_lone_quote_swallows_no_row(read):
    facts = read(
        "a.txt", '12" Single|made_by|Vexa\n"Weird Al|sang|Eat It\nKit|has_size|7 inch"\nA|made_by|B\n'
    ).facts
    assert {subject for subject, _, _ in facts} == {'12" Single', '"Weird Al', "Kit", "A"}


def test_lines_count_blank_rows_and_cells_that_span_lines(read):
    rows = read("a.csv", 'subject,relation,object\n\na,r,"b\nc"\nd,r,e\n').rows
    assert {(row["object"], row["line"]) for row in rows} == {("b\nc", 3), ("e", 5)}


def test_a_file_of_many_blocks_reads_as_one(read, monkeypatch):
    rows = [(f"né {n}", ("knows", "age")[n % 2], (f'the "n,\n{n}"', str(n))[n % 2]) for n in range(900)]
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *rows])
    whole = read("a.csv", text.getvalue())
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 301)
    pieces = read("a.csv", text.getvalue())
    assert pieces.facts == {(s, r, float(o) if r == "age" else o) for s, r, o in rows}
    assert sorted(row["line"] for row in pieces.rows) == sorted(row["line"] for row in whole.rows)


CELLS = st.text('ab ,"\n|;\té', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])
    found = [
        tuple(row[name] for name in HEADER) for batch in read_file(path).facts for row in batch.to_pylist()
    ]
    assert sorted(found) == sorted(rows)


def test_a_title_that_is_a_number_stays_an_entity(read):
    facts = read("a.csv", "1917,directed_by,Sam Mendes\nSam Mendes,made,1917\n1917,release_year,2019\n").facts
    assert {("Sam Mendes", "made", "1917"), ("1917", "release_year", 2019)} <= facts


def test_further_columns_are_properties_of_the_edge(ws, write, answers):
    ws.add(write("a.csv", "source,relation,target,since\nAnn,works_at,Acme,2019\nBo,works_at,Acme,\n"))
    assert answers('from("Ann") | follow(works_at@since)') == ["2019"]


@pytest.mark.parametrize(
    ("content", "shape", "option"),
    [
        ("id,name,category\nP1,Widget,Tools\nP2,Pump,Tools\n", "table", ""),
        (
            "who,did,what\nAnn,works_at,Acme\nBo,works_at,Acme\nAcme,based_in,Tarn\nAnn,works_at,Co\n",
            "triples",
            "",
        ),
        ("product,category,maker\nA,Tools,X\nB,Tools,Y\nC,Toys,X\nD,Toys,Z\n", "table", "--read-as triples"),
        ("product,category,price\nA,tools,3\nB,tools,4\nC,tools,5\nD,toys,2\n", "table", "--read-as triples"),
        ("x,y,z\nA,Owns,B\nB,Owns,C\nC,Owns,D\nD,Likes,A\n", "triples", "--read-as table"),
        ("Heat,Directed By,Mann\nAlien,Written By,Dan\nUp,Genre,Family\n", "triples", "--read-as table"),
        ("source,target\nAnn,Bo\nBo,Cy\n", "edges", ""),
        ("id,title,text,lang\nd1,Mill,Mill Oru grinds rye.,en\n", "documents", ""),
    ],
)
def test_the_shape_is_decided_and_a_close_call_names_its_option(read, content, shape, option):
    result = read("a.csv", content)
    assert result.shapes == [shape]
    assert option in result.warnings


def test_options_override_the_shape(read):
    content = "maker,product,verb\nVexa,Kit,makes\n"
    assert read("a.csv", content, columns="maker,verb,product").facts == {("Vexa", "makes", "Kit")}
    assert read("a.csv", content, read_as="triples", header_row=1).facts == {("Vexa", "Kit", "makes")}
    assert read("a.csv", joined([HEADER, *ROWS]), read_as="table").shapes == ["table"]
    with pytest.raises(InputError, match="the columns are: maker, product, verb"):
        read("a.csv", content, columns="maker,verb,thing")


def test_prose_with_commas_is_a_document(read):
    text = "Ann, Bo, and Cy met.\r\nThey ate rye, oats, and figs.\r\n"
    assert [document.text for document in read("note.txt", text).documents] == [text]


@pytest.mark.parametrize("path", sorted(FIELDS.glob("*/graph.*")), ids=lambda path: path.parent.name)
def test_the_held_out_graphs_read_as_graphs_with_typed_values(read, path):
    result = read(path)
    assert result.shapes in (["triples"], ["rdf"])
    assert {2, 3} <= {row["kind"] for row in result.rows}
    assert not result.warnings
