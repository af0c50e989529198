"""Changing a workspace: replacing and removing sources, segments, examples, state and caches."""

from random import Random

import pytest

from answerpath.core.errors import InputError
from answerpath.core.examples import Example
from answerpath.core.plan import Edge, Having, Plan
from answerpath.core.records import Document, SourceData
from answerpath.store import Store
from answerpath.store.index import encode, stack
from tests.store.building import answers, chain, source, stored

GAS, BLUE = ("Kiln2", "burns", "gas"), ("Kiln2", "colour", "blue")


def test_a_fact_outlives_one_of_the_sources_that_state_it(tmp_path):
    store = stored(tmp_path, a=[GAS, BLUE], b=[("x", "y", "z"), GAS])
    assert (store.snapshot().facts, store.snapshot().facts_by_relation["burns"]) == (3, 1)
    with store.write() as writer:
        writer.drop("a")
    burns, colour = store.snapshot().graph().run([chain("Kiln2", "burns"), chain("Kiln2", "colour")])
    assert [(fact.source, fact.line) for fact in burns.evidence[0].facts] == [("b", 2)]
    assert not colour.names


def test_putting_a_source_again_replaces_it_for_every_reader(tmp_path):
    reader = stored(tmp_path, a=[BLUE], b=[GAS])
    earlier = reader.snapshot()
    stored(tmp_path, a=[("Kiln2", "colour", "red")])
    assert answers(reader.snapshot().graph(), chain("Kiln2", "colour")) == ["red"]
    assert answers(reader.snapshot().graph(), chain("Kiln2", "burns")) == ["gas"]
    assert answers(earlier.graph(), chain("Kiln2", "colour")) == ["blue"]


def test_a_write_that_raises_changes_nothing(tmp_path):
    def broken():
        yield from source("b", [GAS]).facts
        raise InputError("bad row")

    def write(store):
        with store.write() as writer:
            writer.put(source("c", [GAS]))
            writer.put(SourceData("b", "b", broken()))

    store = stored(tmp_path / "used", a=[BLUE])
    files = sorted(tmp_path.rglob("*"))
    for target in (store, Store(tmp_path / "new" / "db")):
        with pytest.raises(InputError, match="bad row"):
            write(target)
    assert sorted(tmp_path.rglob("*")) == files


def test_an_unknown_source_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"no source 'c'.*a, b"):
        stored(tmp_path, a=[BLUE], b=[GAS]).snapshot().graph(["c"])


def test_namesakes_get_as_many_folders_as_tell_them_apart(tmp_path):
    store = Store(tmp_path)
    with store.write() as writer:
        for key in ("/x/2023/sales.csv", "/x/2024/sales.csv"):
            writer.put(SourceData(key, "sales.csv"))
    assert [item.name for item in store.snapshot().sources] == ["2023/sales.csv", "2024/sales.csv"]


def test_a_small_write_leaves_a_large_segment_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(stack, "SMALL_ROWS", 10)
    stored(tmp_path, large=[(f"n{n}", "next", f"n{n + 1}") for n in range(1000)])
    (large,) = (tmp_path / "index").iterdir()
    store = stored(tmp_path, **{f"s{n}": [(f"n{1000 + n}", "next", f"n{1001 + n}")] for n in range(20)})
    assert large.exists()
    assert len(list((tmp_path / "index").iterdir())) <= 3
    assert answers(store.snapshot().graph(), chain("n998", *["next"] * 22)) == ["n1020"]


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_writes_leaves_the_facts_of_the_sources_that_remain(tmp_path, monkeypatch, seed):
    """The limits are tiny, so that sources are cut in pieces and segments are merged and compacted."""
    monkeypatch.setattr(stack, "SMALL_ROWS", 3)
    monkeypatch.setattr(stack, "SEGMENT_ROWS", 40)
    monkeypatch.setattr(encode, "WAITING_BYTES", 100)
    monkeypatch.setattr(encode, "PARTS_FROM_ROWS", 20)
    monkeypatch.setattr("answerpath.store.fact_file.BATCH_ROWS", 16)
    random, store, model = Random(seed), Store(tmp_path), {}
    for _ in range(25):
        name = random.choice("abcde")
        with store.write() as writer:
            if name in model and random.random() < 0.4:
                del model[name]
                writer.drop(name)
            else:
                size = random.choice([1, 2, 10, 100])
                model[name] = [
                    (f"n{random.randrange(30)}", "r", f"n{random.randrange(30)}") for _ in range(size)
                ]
                writer.put(source(name, model[name]))
        facts, snapshot = {row for rows in model.values() for row in rows}, store.snapshot()
        graph = snapshot.graph()
        subjects = answers(graph, Plan(Having(Edge("r"))))
        assert {(start, "r", end) for start in subjects for end in answers(graph, chain(start, "r"))} == facts
        assert snapshot.facts == len(facts)


def test_documents_come_back_as_given(tmp_path):
    documents = [Document("d1", "Café ☕\r\nrye", "Notes", ((0, "page 1"),)), Document("d2", "")]
    store = Store(tmp_path)
    with store.write() as writer:
        writer.put(source("notes", [], documents))
    assert list(store.snapshot().read_documents("notes")) == documents


def test_examples_and_state_survive_changes_to_the_data(tmp_path):
    store = stored(tmp_path, a=[BLUE])
    mine, models = Example("q", ("blue",)), Example("q", ("red",), "plan", "model")
    with store.write() as writer:
        writer.add_examples([mine, models])
        writer.set_state("lessons", b"\0\1")
    snapshot = stored(tmp_path, a=[GAS]).snapshot()
    assert (snapshot.examples(), snapshot.state("lessons"), snapshot.state("other")) == (
        (mine,),
        b"\0\1",
        None,
    )
    with store.write() as writer:
        assert writer.remove_examples(["q"]) == 1
    assert store.snapshot().examples() == ()


def test_a_derived_folder_is_built_once_rebuilt_if_damaged_and_goes_with_its_source(tmp_path):
    builds = []

    def build(folder):
        builds.append((folder / "terms").write_text("whole"))

    stored(tmp_path, a=[BLUE])
    place = Store(tmp_path).snapshot().derived("terms", "1", build)
    assert (Store(tmp_path).snapshot().derived("terms", "1", build), len(builds)) == (place, 1)
    (place / "terms").write_text("wrong")
    assert (Store(tmp_path).snapshot().derived("terms", "1", build) / "terms").read_text() == "whole"
    stored(tmp_path, a=[GAS])
    assert not place.exists()


def test_the_cache_keeps_namespaces_apart_and_recovers_from_damage(tmp_path):
    cache = stored(tmp_path, a=[BLUE]).cache
    cache.put("one", {"k'; DROP TABLE entries; --": b"1", "k": b"2"})
    assert (cache.within("one").get("k"), cache.within("two").get("k")) == (b"2", None)
    (tmp_path / "cache.sqlite").write_bytes(b"nonsense" * 1000)
    assert cache.get("one", ["k"]) == {}
    cache.put("one", {"k": b"3"})
    assert cache.get("one", ["k"]) == {"k": b"3"}
