"""Names that are kept as a stem and numbers are found as they are when each has its own text."""

from random import Random

import pytest

from answerpath.core.terms import Term
from answerpath.language.names import fold, name_from_id, split_humps
from answerpath.store.index import build_names, node_keys
from tests.store.building import stored, text

STEMS = [
    "",
    "orders:",
    "SO-24-",
    "Éclair No. ",
    "http://e.org/BigItem_",
    "http://e.org/a%2",
    "_:row-",
    "1'",
    "x",
]


def rows(seed):
    random = Random(seed)
    numbers = [f"{random.randrange(300):0{width}}" for width in (1, 3, 3, 3, 9, 19) for _ in range(6)]
    keys = [stem + number for stem in STEMS for number in numbers]
    facts = [(random.choice(keys), "likes", random.choice(keys)) for _ in range(400)]
    for relation in ("label", "alias", "code"):
        facts += [(random.choice(keys), relation, text(random.choice(keys))) for _ in range(120)]
    return facts + [(random.choice(keys), "alias", random.choice(keys)) for _ in range(40)]


def slipped(name, random):
    at, letter = random.randrange(len(name) or 1), random.choice("0123 sx")
    swapped = name[:at] + name[at : at + 2][::-1] + name[at + 2 :]
    return random.choice(
        [
            name[:at] + name[at + 1 :],
            name[:at] + letter + name[at:],
            name[:at] + letter + name[at + 1 :],
            swapped,
        ]
    )


@pytest.fixture(scope="module", params=[["a"], ["a", "hidden"]], ids=str)
def graphs(request, tmp_path_factory):
    sources, made = {name: rows(seed) for seed, name in enumerate(request.param)}, []
    for fewest in (node_keys.SERIAL_KEYS, 3):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(node_keys, "SERIAL_KEYS", fewest)
            patch.setattr(build_names, "BEST_KEPT", 2)
            made.append(stored(tmp_path_factory.mktemp("serials"), **sources).snapshot().graph(["a"]))
    assert [len(graph._stated.segments[0].serials) > 20 for graph in made] == [False, True]
    return made


def terms():
    return sorted({end if isinstance(end, Term) else Term(end) for row in rows(0) for end in row[::2]})


def test_every_key_is_found(graphs):
    plain, serial = (graph.facts(terms()) for graph in graphs)
    assert serial == plain
    assert all(serial)


@pytest.mark.parametrize("how", ["exact", "part", "near"])
def test_lookups_agree(graphs, how):
    random = Random(0)
    names = [fold(split_humps(name_from_id(term.key))) for term in random.sample(terms(), 40)]
    phrases = [*names, *(slipped(name, random) for name in names), "orders", "so 24", "item", "orders ²"]
    phrases += [slipped(slipped(name, random), random) for name in names[:10]]
    phrases += [name.partition(" ")[2] for name in names]
    for limit in (1000, 3) if how != "near" else (1000,):
        plain, serial = (graph.lookup(phrases, how, limit) for graph in graphs)
        assert dict(zip(phrases, serial, strict=True)) == dict(zip(phrases, plain, strict=True))
        assert sum(map(bool, serial)) > 30
