"""Facts that are kept as a table's columns give what the same facts give when they are loose."""

from dataclasses import replace
from itertools import groupby
from random import Random

import pyarrow as pa
import pytest

from answerpath.core import columns
from answerpath.core.plan import Edge
from answerpath.core.terms import Kind, Term
from answerpath.store import Store, fact_file
from answerpath.store.index import encode, stack
from answerpath.store.index.values import measure
from tests.store.building import Statement, date, number, source, text
from tests.store.random_graphs import ENTITIES, LABELS, GeneralPlans, RandomPlans, random_graph


def statements(seed):
    """Runs of one relation: a random graph's, and columns that have at most one fact for each row."""
    random = Random(seed)
    runs = [
        [Statement(key, "type", Term("T0")) for key in ENTITIES],
        [Statement(key, "label", text(key[1:]), language="zxx") for key in ENTITIES],
        [Statement(key, "size", number(at), (("share", text("kg")),)) for at, key in enumerate(ENTITIES)],
        [Statement(key, "cell", random.choice([text("7"), number(7)])) for key in ENTITIES[::2]],
        [Statement(key, "alias", Term(random.choice(LABELS))) for key in ENTITIES[3:]],
    ]
    ordered = sorted(random_graph(seed), key=lambda statement: statement.relation)
    runs += [list(run) for _, run in groupby(ordered, lambda statement: statement.relation)]
    return [statement for run in runs for statement in run]


def in_columns(data, random):
    """The same source, with most runs of one relation as a column. Some values of each go unused."""
    (whole,) = data.facts
    ids = pa.array(["unused", *sorted(set(whole["subject"].to_pylist()))])
    batches, start = [], 0
    for _, run in groupby(whole["relation"].to_pylist()):
        batch = whole.slice(start, len(list(run)))
        start += len(batch)
        if random.random() < 0.8:
            fields = {name: batch[name] for name in batch.schema.names}
            fields |= {name: batch[name].dictionary_encode() for name in ("object", "language", "qualifiers")}
            fields["subject"] = columns.coded(pa.compute.index_in(batch["subject"], ids), ids)
            fields["relation"] = columns.constant(batch["relation"][:1], len(batch))
            batch = pa.RecordBatch.from_pydict(fields)
        batches.append(batch)
    return replace(data, facts=batches)


@pytest.fixture(scope="module", params=range(4))
def pair(request, tmp_path_factory):
    """In turn: one source; three in a segment, one not allowed; a segment each; sources cut in pieces."""
    seed, every = request.param, statements(request.param)
    sources = {"hidden": statements(seed + 50), "a": every[:150], "b": every[20:]} if seed else {"a": every}
    snapshots = []
    with pytest.MonkeyPatch.context() as patch:
        if seed > 1:
            patch.setattr(stack, "SMALL_ROWS", 0)
            patch.setattr(stack, "GROWTH", 0)
        if seed == 3:
            patch.setattr(stack, "SEGMENT_ROWS", 30)
            patch.setattr(encode, "WAITING_BYTES", 300)
            patch.setattr(encode, "COLUMNS_OF_RELATION", 1)
        for form in (lambda data: data, lambda data: in_columns(data, Random(seed))):
            store = Store(tmp_path_factory.mktemp("columns"))
            for name, rows in sources.items():
                with store.write() as writer:
                    writer.put(form(source(name, rows)))
            snapshots.append(store.snapshot())
    graphs = [snapshot.graph(sources.keys() - {"hidden"}) for snapshot in snapshots]
    assert [any(segment.ways for segment in graph._stated.segments) for graph in graphs] == [False, True]
    return seed, snapshots, graphs


def test_the_stored_facts_come_back_as_given(pair):
    loose, kept = (
        [row for each in snapshot.sources for batch in snapshot.read_facts(each) for row in batch.to_pylist()]
        for snapshot in pair[1]
    )
    assert kept == loose
    assert len({(snapshot.facts, *(each.facts for each in snapshot.sources)) for snapshot in pair[1]}) == 1


def test_plans_reach_the_same_and_cite_stated_facts(pair):
    seed, _, (loose, kept) = pair
    simple, general = RandomPlans(seed), GeneralPlans(seed)
    stated = {fact for facts in loose.facts([Term(key) for key in ENTITIES], 1000) for fact in facts}
    places = {(fact.subject_id, fact.relation, fact.object) for fact in stated}
    for plan in [maker.plan() for maker in (simple, simple, general) for _ in range(25)]:
        (ours,), (theirs,) = kept.run([plan], 3), loose.run([plan], 0)
        assert sorted(ours.names) == sorted(theirs.names), plan.text()
        assert sorted(map(repr, ours.rows)) == sorted(map(repr, theirs.rows)), plan.text()
        cited = {fact for evidence in ours.evidence for fact in evidence.facts if fact.relation != "subtype"}
        assert {(fact.subject_id, fact.relation, fact.object) for fact in cited} <= places


def test_the_planner_sees_the_same_graph(pair):
    seed, _, graphs = pair
    maker = RandomPlans(seed)
    plans = [maker.open_plan() for _ in range(30)]
    edges = [
        Edge(id, inverse, qualifier)
        for id, relation in graphs[0].schema().relations.items()
        for inverse in (False, True)
        for qualifier in ("", *relation.qualifiers)
    ]
    terms = [*map(Term, [*ENTITIES, "unused"]), number(7), text("7"), text("kg")]
    loose, kept = (
        (
            graph.schema(),
            graph.profiles(edges),
            graph.explore(plans),
            [sorted(facts, key=repr) for facts in graph.facts(terms, 1000)],
            [
                graph.lookup([*ENTITIES, *LABELS, "kg", "7", "unused"], how)
                for how in ("exact", "part", "near")
            ],
        )
        for graph in graphs
    )
    for ours, theirs in zip(kept, loose, strict=True):
        assert ours == theirs


def test_what_the_columns_of_a_table_share_is_written_once(tmp_path):
    random = Random(0)
    ids = pa.array([random.randbytes(20).hex() for _ in range(2000)])
    subjects = columns.coded(pa.array(range(len(ids)), pa.int32()), ids)

    def column(name):
        one = columns.constant(pa.array([name]), len(ids))
        return pa.RecordBatch.from_pydict({"subject": subjects, "relation": one, "object": one})

    fact_file.write_batches(tmp_path / "facts", map(column, "abcdefgh"), "table")
    assert (tmp_path / "facts").stat().st_size < 1.1 * ids.nbytes
    assert [batch["subject"].dictionary for batch in fact_file.read_batches(tmp_path / "facts")] == [ids] * 8


def test_an_array_of_empty_strings_has_an_address_too():
    empty = pa.repeat("", 3)
    assert len({columns.address(empty), columns.address(empty[:]), columns.address(empty[1:])}) == 2


def test_dates_are_measured_in_bulk_as_they_are_one_by_one(tmp_path):
    keys = ["1995-12-15", "0001-01-01", "2024-02-29T23:59:58", "1995", "1995-12", "2024-02-29T23:59:58+09:00"]
    keys += ["-044-03-15", "1995-12-15T20:30", "12345-1-1x"]
    store = Store(tmp_path)
    with store.write() as writer:
        writer.put(source("dates", [("a", "on", date(key)) for key in keys]))
    nodes = store.snapshot().graph()._nodes
    for key in keys:
        node = nodes.find_all([date(key)])
        stored = tuple(nodes.column(node, name).item() for name in ("magnitudes", "precisions"))
        assert repr(stored) == repr(measure(key, Kind.DATE))
