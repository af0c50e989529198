"""Finding nodes by name."""

from random import Random

import pytest
from rapidfuzz.distance import OSA

from answerpath.language.names import fold
from answerpath.store.index.build_names import fold_all
from answerpath.store.index.encode import binary_array
from answerpath.store.query import lookup
from tests.store.building import Statement, stored, text

CITY = "http://example.org/city/"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    rows = [
        ("Inception", "director", "Christopher Nolan"),
        ("Memento", "director", "Christopher Nolan"),
        ("Memento", "writer", "Jonathan Nolan"),
        ("Amélie", "genre", text("Romantic comedy")),
        ("Amélie", "about", text("A waitress")),
        ("東京物語", "director", "Yasujirō Ozu"),
        Statement(CITY + "1", "label", text("München"), language="de"),
        Statement(CITY + "1", "label", text("Munich"), language="en"),
        Statement(CITY + "1", "alias", text("Minga")),
        (CITY + "1", "twin", CITY + "New_York"),
        (CITY + "1", "twin", CITY + "SaintPaul"),
        ("_:b1", "twin", "_:b2"),
        ("_:b1", "label", text("Somewhere")),
        Statement("row:7", "label", text("7"), language="zxx"),
        Statement("row:7", "label", text("Siebte"), language="de"),
    ]
    return stored(tmp_path_factory.mktemp("names"), films=rows).snapshot().graph()


@pytest.mark.parametrize(
    ("phrase", "how", "expected"),
    [
        ("AMELIE", "exact", ["Amélie"]),
        ("yasujiro  ozu!", "exact", ["Yasujirō Ozu"]),
        ("東京物語", "exact", ["東京物語"]),
        ("romantic comedy", "exact", ["Romantic comedy"]),
        ("Munchen", "exact", ["Munich"]),
        ("Minga", "exact", ["Munich"]),
        ("new york", "exact", ["New York"]),
        ("saint paul", "exact", ["SaintPaul"]),
        ("Somewhere", "exact", ["Somewhere"]),
        ("7", "exact", ["Siebte"]),
        ("b2", "exact", []),
        ("A waitress", "exact", []),
        ("Nolan", "exact", []),
        ("Nolan", "part", ["Christopher Nolan", "Jonathan Nolan"]),
        ("Nola", "part", []),
        ("Nolan Christopher", "part", []),
        ("Incepton", "near", ["Inception"]),
        ("Mmeento", "near", ["Memento"]),
        ("Cristopher Nolen", "near", ["Christopher Nolan"]),
        ("Mimenta", "near", []),
    ],
)
def test_finds(graph, phrase, how, expected):
    assert [match.name for match in graph.lookup([phrase], how)[0]] == expected


@pytest.mark.parametrize("how", ["exact", "part", "near"])
def test_odd_phrases_find_nothing(graph, how):
    assert graph.lookup(["", "?!", "\ud800", "x" * 10_000], how) == [[]] * 4
    assert graph.lookup([], how) == []


def test_a_match_gives_the_name_as_stored_and_leaves_names_out_of_the_degree(graph):
    ((match,),) = graph.lookup(["munchen"])
    assert (match.term.key, match.matched, match.degree) == (CITY + "1", "München", 2)


def test_the_limit_keeps_the_best_connected(graph):
    assert [match.name for match in graph.lookup(["nolan"], "part", limit=1)[0]] == ["Christopher Nolan"]


def test_names_are_folded_in_bulk_as_they_are_one_by_one():
    random = Random(0)
    names = ["".join(random.choices("aB9 _-'.\n\tÉß東", k=random.randint(0, 8))) for _ in range(3000)]
    folded = fold_all(binary_array([name.encode() for name in names])).to_pylist()
    assert folded == [fold(name).encode() + b"\n" for name in names]


@pytest.mark.parametrize("crowd", [0, 10_000])
def test_part_and_near_agree_with_a_scan(tmp_path, monkeypatch, crowd):
    monkeypatch.setattr(lookup, "_CROWD", crowd)
    random = Random(1)
    names = {fold("".join(random.choices("abcdé ", k=random.randint(1, 15)))) for _ in range(600)} - {""}
    graph = stored(tmp_path, names=[(name, "is", name) for name in names]).snapshot().graph()

    def slip(name):
        at, letter = random.randrange(len(name)), random.choice("abz")
        left, right = name[:at], name[at + 1 :]
        swapped = left + right[:1] + name[at] + right[1:]
        return random.choice([left + right or "a", left + letter + right, left + letter + name[at:], swapped])

    phrases = [phrase for name in sorted(names) if (phrase := fold(slip(slip(name))))]
    near, part = (graph.lookup(phrases, how, limit=1000) for how in ("near", "part"))
    for phrase, close, holding in zip(phrases, near, part, strict=True):
        allowed = 2 if len(phrase.replace(" ", "")) >= 9 else 1
        assert {match.name for match in close} == {
            name for name in names if OSA.distance(phrase, name) <= allowed
        }
        distances = [OSA.distance(phrase, match.name) for match in close]
        assert distances == sorted(distances)
        assert {match.name for match in holding} == {name for name in names if f" {phrase} " in f" {name} "}
