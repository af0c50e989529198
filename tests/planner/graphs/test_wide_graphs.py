"""A question costs no more on a graph of very many relations than on one of many."""

import itertools
import random

import pytest

from answerpath.planner.graphs.search import menus, options
from answerpath.store.query.graph import StoredGraph

MOST = 24
NAMES = [
    "_".join(words)
    for words in itertools.product(
        ["former", "annual", "legal", "senior", "joint"],
        ["north", "south", "east", "west"],
        ["partner", "rival", "client", "lender", "tenant", "broker"],
    )
]


@pytest.fixture
def profiled(monkeypatch):
    """The edges that the store has profiled, with a low cap so that a small graph is a wide one."""
    for module in (menus, options):
        monkeypatch.setattr(module, "MAX_EDGES", MOST)
    edges, profile = [], StoredGraph._profile
    monkeypatch.setattr(
        StoredGraph, "_profile", lambda graph, edge: edges.append(edge) or profile(graph, edge)
    )
    return edges


@pytest.fixture
def wide(graph_of):
    rng = random.Random(0)
    lines = [f"Firm{rng.randrange(40)},{name},Firm{rng.randrange(40)}" for name in NAMES for _ in range(6)]
    types = [f"Firm{number},type,{'Company' if number < 30 else 'Charity'}" for number in range(40)]
    return graph_of("\n".join([*lines, *types, "Firm3,auditor,Vexa"]))


def test_the_work_does_not_grow_with_the_number_of_relations(wide, profiled):
    assert wide.ask("How many companies are there?").answers == ["30"]
    assert 0 < len(profiled) <= 4 * MOST < 2 * len(NAMES)


def test_a_rare_relation_is_found_by_its_name_or_by_what_it_leads_to(wide, profiled):
    assert wide.ask("Which companies have an auditor?").answers == ["Firm3"]
    assert wide.ask("Which companies are checked by Vexa?", min_confidence=0).answers == ["Firm3"]
