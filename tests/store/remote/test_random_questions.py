"""Seeded random plans with expressions, groups and order, on real servers against the local store."""

import os
from random import Random

import pytest

from answerpath.core.plan.text import parse_plan
from answerpath.store.remote import graph as remote_graph
from tests.store.query.random_tables import RandomQuestions, random_tables
from tests.store.remote.cases import check, connected

SEEDS = range(int(os.environ.get("ANSWERPATH_TEST_SEEDS", 1)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("server", "count"), [("oxigraph", 50), ("bolt", 12)])
def test_random_plans_give_the_local_result(request, server, count, seed, tmp_path, monkeypatch):
    random, statements = Random(seed), random_tables(seed)
    # Some cells get a second value.
    others = [one for one in random_tables(seed + 1000) if one.relation in ("qty", "day", "customer")]
    case = connected(request, server, statements + random.sample(others, 8), tmp_path)
    questions = RandomQuestions(seed)
    for _ in range(count):
        written = questions.question()[0].plan
        if "position()" not in written and "| next" not in written:
            monkeypatch.setattr(remote_graph, "SMALL", random.choice([1, 1, 1, 200]))
            check(case, parse_plan(written), random.choice([1, 50]))
