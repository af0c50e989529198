import gzip
import io
import random

import openpyxl
import pytest

from answerpath import InputError
from answerpath.sources import limits

RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.org/">{}</r:RDF>'
SAYS = RDF.format('<r:Description r:about="http://e.org/a"><e:p>&x;</e:p></r:Description>')
GROWING = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(9))
BAD = {
    "short.csv": ('a,r,b\nc,r\n"d, Inc",r,e\n', "line 2.*--skip-bad-rows"),
    "long.csv": ("name,city\nAnn,Tarn\nBo,Paris,Texas\nCy,Tarn\n", "line 3.*needs quotes"),
    "gap.tsv": ("subject\trelation\tobject\na\tr\t\n", "line 2: the object is empty"),
    "cut.jsonl": ('{"name": "a"}\n{"name": \n', "line 2: not valid JSON"),
    "cut.json": ('[\n{"name": "a"},\n{"name"', "line 3: not valid JSON"),
    "half.json": ('[{"name": "a\\ud83d"}]', "half a character"),
    "deep.json": ("[" * 5000 + "]" * 5000, "limit of 100 levels"),
    "deep.rdf": (RDF.format("<e:a>" * 500 + "</e:a>" * 500), "limit of 100 levels"),
    "deep.nt": (
        "<u:a> <u:b> " + "<<( <u:a> <u:b> " * 500 + "<u:c>" + " )>>" * 500 + " .",
        "limit of 100 levels",
    ),
    "growing.rdf": (f'<!DOCTYPE r [{GROWING}<!ENTITY x "&e8;">]>{SAYS}', "expands past the limit"),
    "cut.graphml": ("<graphml>\n<graph>\n<node id=", "line 3: not valid XML"),
    "bad.ttl": ("@prefix : <http://e.org/> .\n:a :b :c .\n:a :b .\n", "line 3: not valid Turtle"),
    "mixed.csv": ("a,r,Amélie\n".encode() + "b,r,Café\n".encode("cp1252"), "line 2.*--encoding"),
    "cut.csv.gz": (gzip.compress(b"a,r,b\n" * 99)[:-9], "damaged or cut short"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not a text file"),
    "broken.xlsx": (b"PK\x03\x04 nothing", "save it again"),
    "broken.parquet": (b"PAR1\0 nothing", "export it again"),
    "empty.csv": (b"", "no facts"),
    "header.csv": ("id,name\n", "no facts"),
    "film.mkv": (b"\x1aE\xdf\xa3\0\0", "--format"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_names_its_cause_and_changes_nothing(ws, write, name):
    content, message = BAD[name]
    ws.add(write("first.csv", "Kiln,burns,gas\n"))
    before = ws.info()
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        ws.add(write("good.csv", "Kiln,painted,blue\n"), write(name, content))
    assert ws.info() == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", BAD["short.csv"][0]),
        ("a.jsonl", '["a", "r", "b"]\n["c", \n["d", "r", "e"]\n'),
        ("a.nt", "<u:a> <u:r> <u:b> .\n<u:c> <u:r> .\n<u:d> <u:r> <u:e> .\n"),
    ],
)
def test_bad_rows_can_be_skipped_and_are_counted(ws, write, name, content):
    [added] = ws.add(write(name, content), skip_bad_rows=True)
    assert added.facts == 2
    assert "skipped 1 bad row (line 2" in added.warnings[0]


def test_internal_entities_are_read_and_external_ones_refused(read, write):
    assert read("a.rdf", f'<!DOCTYPE r [<!ENTITY x "hi">]>{SAYS}').objects("http://e.org/p") == ["text hi"]
    with pytest.raises(InputError, match="external entity"):
        read("a.rdf", f'<!DOCTYPE r [<!ENTITY x SYSTEM "{write("other.txt", "hi").as_uri()}">]>{SAYS}')


def test_size_limits_refuse_and_can_be_raised(read, monkeypatch):
    with pytest.raises(InputError, match="line 1: the line is longer"):
        read("a.tsv", b"a" * (limits.LINE_BYTES + 1))
    monkeypatch.setattr(limits, "RATIO_FLOOR", 1000)
    packed = gzip.compress(b"a,r,b\n" + b"\n" * 500_000)
    with pytest.raises(InputError, match="--max-gigabytes"):
        read("a.csv.gz", packed)
    assert read("a.csv.gz", packed, max_gigabytes=1).facts == {("a", "r", "b")}


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused_before_it_is_filled(read):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(data)
    with pytest.raises(InputError, match="stray cells"):
        read("a.xlsx", data.getvalue())


SOUND = {
    "a.csv": 'id,name,price,tags,day\n1,"A, b",1.5,x|y,2024-01-31\n2,C,3,z,2024-02-01\n',
    "b.csv": ":ID,name,:LABEL,:START_ID,:END_ID\n1,A,P,,\n,,,1,1\n",
    "c.csv": "subject,relation,object,kind,role,datatype,language,qualifiers\n"
    'a,r,1,number,,,,"{""s"": [""1"", 2]}"\n',
    "a.tsv": "a\tis_a\tb\nb\tage\t3\n",
    "a.json": '{"things": [{"id": 1, "to": {"name": "x"}, "n": [1, 2.5e3]}], "more": [[1, "r", 2]]}',
    "b.json": '{"nodes": [{"id": 1, "name": "a"}], "links": [{"source": 1, "target": 1, "w": 2}]}',
    "a.jsonl": '{"id": "a", "text": "b"}\n{"id": "c", "text": "d"}\n',
    "a.ttl": '@prefix : <u:> .\n:a :b [ :c 1.0, "x"@en ] .\n',
    "a.graphml": '<graphml><key id="k"/><graph><node id="a"><data key="k">1</data></node></graph></graphml>',
}


@pytest.mark.parametrize("name", SOUND)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, name):
    chance, outcomes = random.Random(name), set()
    for _ in range(100):
        content = list(SOUND[name])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 1, 8, 40])] = chance.choice(["", "", *',"\n\t:[]{}1é '])
        try:
            read(name, "".join(content))
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
