"""Fit ranking, confidence and refusal on held-out sources: `python -m training.tables.calibrate`.

They are Spider's held-out databases, as SQLite and as CSV files and also with a needed column withheld, the
held-out invented data sets, and the held-out tables of WikiTableQuestions' `train`.
"""

import argparse
import json
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from answerpath.core.errors import InputError
from answerpath.core.graph import Result
from answerpath.models.encoder import Encoder
from answerpath.planner.logistic import chance, fit, fit_ranking
from answerpath.planner.network.decoding import WEIGHTS, Network
from answerpath.planner.network.sketch import SketchError, print_sketch
from answerpath.planner.tables.compile import Lacking, compile_sketch
from answerpath.planner.tables.confidence import features
from answerpath.planner.tables.planner import Planning, TablePlanner
from answerpath.planner.tables.ranking import UNFITTED, is_empty
from benchmarks import table_sets
from training.network.small_models import report, store
from training.sql.schema import read_database
from training.sql.sketches import sketch_of
from training.tables import invented
from training.tables.damage import withheld
from training.tables.examples import catalog_of, examples_of, is_held_out, sources, spider_questions

MOST_REFUSED = 0.045  # of the answerable questions about Spider's held-out databases
_STRENGTH = 2.0  # of the pull towards zero on each weight
_WITHHELD_SHARE = 0.25  # of those cases count for confidence: in use, most questions can be answered
_WIKITABLES = 300  # questions


class Asked(NamedTuple):
    """`gold` is None for a question that the data cannot answer."""

    origin: str
    planning: Planning
    gold: table_sets.Rows | None
    wanted: str

    def is_right(self, result: Result) -> bool:
        return self.gold is not None and table_sets.exact_rows(_rows(result), self.gold)


class Case(NamedTuple):
    """`features` is None where no sketch gave a result."""

    origin: str
    features: dict[str, float] | None
    answerable: bool
    right: bool
    note: str


def _rows(result: Result) -> table_sets.Rows:
    return result.rows or [[name] for name in result.names]


def _case(asked: Asked) -> Case:
    origin, planning, gold, wanted = asked
    best = planning.outcomes[0] if planning.outcomes else None
    right = bool(best and asked.is_right(best.result))
    found = [print_sketch(best.sketches[0].sketch)] if best else []
    found += [f"{print_sketch(scored.sketch)} ({error})" for scored, error in planning.failures[:1]]
    note = "\n    ".join([planning.given.question, wanted, *found])
    return Case(origin, best and features(planning), gold is not None, right, note)


def _gold_rows(file: Path, question: dict, planner: TablePlanner) -> table_sets.Rows | None:
    """None where a limit cuts a tie that a plan keeps whole, or there are only nulls.

    An empty result is kept: without any, the models would learn that an empty answer is never right.
    """
    with closing(sqlite3.connect(file)) as database, suppress(sqlite3.Error):
        database.text_factory = lambda data: data.decode(errors="replace")
        rows = database.execute(question["sql"]).fetchall()
        with suppress(SketchError, InputError):
            if "limit" in question["sql"].lower():
                sketch = sketch_of(question["sql"], question["question"], read_database(file))
                (whole,) = planner.graph.run(
                    [compile_sketch(sketch, planner.catalog, planner.finder).plan], 0
                )
                if len(_rows(whole)) > len(rows):
                    return None
        if not rows or any(cell is not None for row in rows for cell in row):
            return rows
    return None


def spider_cases(network: Network, scratch: Path) -> Iterator[Asked]:
    random, questions = Random(0), spider_questions()
    for source in (one for one in sources() if one.origin == "spider" and one.is_held_out):
        (folder := scratch / source.name).mkdir()
        file = source.write(folder)
        with catalog_of(file) as catalog:
            planner = TablePlanner(catalog, Encoder.load(), network=network)
            asked = [
                (one, gold)
                for one in questions[source.name]
                if (gold := _gold_rows(file, one, planner)) is not None
            ]
            for one, gold in asked:
                yield Asked("spider", planner.plan(one["question"]), gold, one["sql"])
                if one.get("reworded", one["question"]) != one["question"] and random.random() < 0.5:
                    yield Asked("reworded", planner.plan(one["reworded"]), gold, one["sql"])
            for example, *_ in examples_of(source):
                if random.random() < 0.7 and (less := withheld(example, random)):
                    planning = planner.plan_over(less.question, less.tables, less.mentions)
                    yield Asked("withheld", planning, None, print_sketch(less.sketch))
        with catalog_of(*table_sets.spider_csv(source.name, folder)) as catalog:
            planner = TablePlanner(catalog, Encoder.load(), network=network)
            for one, gold in asked[::2]:
                yield Asked("spider as CSV", planner.plan(one["question"]), gold, one["sql"])


def invented_cases(network: Network, scratch: Path) -> Iterator[Asked]:
    for data in (one for one in invented.data_sets() if is_held_out("invented", one.name)):
        with catalog_of(data.write_sqlite(scratch)) as catalog:
            planner = TablePlanner(catalog, Encoder.load(), network=network)
            for question in data.questions:
                wanted = print_sketch(question.sketch)
                try:
                    (gold,) = catalog.graph.run(
                        [compile_sketch(question.sketch, catalog, planner.finder).plan], 0
                    )
                except Lacking:
                    yield Asked("invented, unanswerable", planner.plan(question.text), None, wanted)
                except (SketchError, InputError):
                    continue
                else:
                    if not (is_empty(gold) and gold.rows):
                        yield Asked("invented", planner.plan(question.text), _rows(gold), wanted)


def wikitable_cases(network: Network, scratch: Path) -> Iterator[Asked]:
    by_table = defaultdict(list)
    for question in table_sets.questions("wikitables", "train"):
        if is_held_out("wikitables", question["table"]):
            by_table[question["table"]].append(question)
    for table in sorted(by_table)[: _WIKITABLES // 5]:
        with suppress(InputError), catalog_of(table_sets.wikitable_csv(table, scratch)) as catalog:
            planner = TablePlanner(catalog, Encoder.load(), network=network)
            for question in by_table[table][:5]:
                gold = [[answer] for answer in question["answers"]]
                yield Asked("wikitables", planner.plan(question["question"]), gold, f"{table} {gold}")


def ranking_weights(questions: Sequence[Asked]) -> dict[str, float]:
    """Those that give the right candidates the most chance, drawn towards `UNFITTED`."""
    judged = [[(c.features, one.is_right(c.result)) for c in one.planning.candidates] for one in questions]
    return fit_ranking(judged, UNFITTED, 2 * _STRENGTH)


def fitted(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    random, known = Random(0), [case for case in cases if case.features]
    unanswerable = fit([(case.features, not case.answerable) for case in known], {}, _STRENGTH)
    chances = [chance(c.features, unanswerable) if c.features else 1 for c in cases if c.origin == "spider"]
    threshold = round(float(np.quantile(chances, 1 - MOST_REFUSED)), 4)
    kept = [
        (case.features, case.right)
        for case in known
        if chance(case.features, unanswerable) <= threshold
        and (case.origin != "withheld" or random.random() < _WITHHELD_SHARE)
    ]
    return {
        "tables.right": fit(kept, {}, _STRENGTH),
        "tables.unanswerable": unanswerable,
        "refuse above": {"tables": threshold},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--cases", type=Path, help="also write every case here, as JSON Lines")
    options = parser.parse_args()
    network = Network(Encoder.load(), options.weights)
    with tempfile.TemporaryDirectory() as scratch:
        questions = [
            c
            for find in (spider_cases, invented_cases, wikitable_cases)
            for c in find(network, Path(scratch))
        ]
    weights = ranking_weights(questions)
    for one in questions:
        one.planning.rank(weights)
    cases = list(map(_case, questions))
    if options.cases:
        options.cases.write_text(
            "".join(json.dumps(case._asdict()) + "\n" for case in cases), encoding="utf-8"
        )
    models = {"tables.rank": weights} | fitted(cases)
    store(models, options.weights)
    report(cases, models, "tables")


if __name__ == "__main__":
    main()
