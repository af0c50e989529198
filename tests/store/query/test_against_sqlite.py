"""The executor, on random related tables with nulls, ties and repeated values, against SQLite."""

import json
import os
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby, islice

import pytest

from answerpath.core.graph import Graph
from answerpath.core.plan.text import parse_plan
from answerpath.planner.signature import GraphSignature
from answerpath.store.index import stack
from tests.store.building import stored
from tests.store.query.random_tables import RandomQuestions, database, random_tables

SEEDS = range(int(os.environ.get("ANSWERPATH_TEST_SEEDS", 6)))
QUESTIONS = 120


@dataclass
class Case:
    seed: int
    graph: Graph
    statements: list
    sources: dict

    def run(self, text, evidence):
        plan = parse_plan(text)
        plan.check(GraphSignature(self.graph))
        return self.graph.run([plan], evidence)[0]

    def statement(self, fact):
        return self.sources[fact.source][fact.line - 1]


@pytest.fixture(scope="module", params=SEEDS)
def case(request, tmp_path_factory):
    """In turn: one source; two that overlap, in one segment; three that overlap, in a segment each."""
    seed, statements = request.param, random_tables(request.param)
    sources = [
        {"a": statements},
        {"a": statements[:150], "b": statements[90:]},
        {"a": statements[:90], "b": statements[60:170], "c": statements[120:]},
    ][seed % 3]
    with pytest.MonkeyPatch.context() as patch:
        if len(sources) == 3:
            patch.setattr(stack, "SMALL_ROWS", 0)
            patch.setattr(stack, "GROWTH", 0)
        graph = stored(tmp_path_factory.mktemp("tables"), **sources).snapshot().graph()
    return Case(seed, graph, statements, sources)


def cell(value):
    with suppress(TypeError, ValueError):
        return float(f"{float(value):.11g}")
    return value


def counted(rows):
    return Counter(tuple(map(cell, row)) for row in rows)


def test_rows_and_their_order_agree_and_evidence_is_stated_facts(case):
    questions, sizes = RandomQuestions(case.seed), []
    with closing(database(case.statements)) as sqlite:
        for _ in range(QUESTIONS):
            (text, sql), ranked = questions.question()
            result, expected = case.run(text, 3), sqlite.execute(sql).fetchall()
            rows = result.rows if result.columns else [result.names or [None]]
            assert len(rows) == len(expected), text
            runs = (
                [[json.loads(row[0]) for row in run] for _, run in groupby(expected, lambda row: row[1])]
                if ranked
                else [expected]
            )
            ours = iter(rows)
            for ties in runs:
                assert counted(islice(ours, len(ties))) == counted(ties), text
            assert [evidence.answer for evidence in result.evidence] == list(result.names[:3]), text
            for fact in {fact for evidence in result.evidence for fact in evidence.facts}:
                stated = case.statement(fact)
                assert (fact.subject, fact.relation, fact.object) == (
                    stated.subject,
                    stated.relation,
                    stated.object.key,
                )
            sizes.append(len(rows))
    assert sizes.count(0) > 2
    assert sum(size > 1 for size in sizes) > QUESTIONS / 4


def test_sqlite_reaches_an_answer_from_its_evidence_alone(case):
    questions, checked = RandomQuestions(case.seed, positive=True), 0
    for _ in range(QUESTIONS // 2):
        (text, sql), _ = questions.question()
        for evidence in case.run(text, None).evidence[:2]:
            with closing(database(map(case.statement, evidence.facts))) as sqlite:
                assert cell(evidence.answer) in {cell(row[-1]) for row in sqlite.execute(sql)}, text
            checked += 1
    assert checked > QUESTIONS / 4
