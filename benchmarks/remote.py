"""The same questions on the local store, Oxigraph and ArcadeDB: `python -m benchmarks.remote`.

The stores take turns at each question, with evidence. Nothing that a server told one question is kept for the
next, but for the schema, names and profiles.
"""

import argparse
import io
import json
import os
import random
import time
from contextlib import ExitStack
from statistics import fmean, median, quantiles

from answerpath import Workspace
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.language.names import local_name
from answerpath.store import Store
from answerpath.store.remote import connection
from benchmarks.graph_sets import agreement, questions, workspace
from tests.store.building import Statement, text
from tests.store.remote import loading, servers


def on_oxigraph(local: Workspace, server: str) -> dict:
    turtle = io.BytesIO()
    local.export(turtle, format="turtle")
    return {"url": loading.put_rdf(server, "urn:graph", turtle.getvalue()), "graphs": "urn:graph"}


def on_bolt(local: Workspace, server: str) -> dict:
    """Types become labels, values properties, and each entity's name a property `name`."""
    snapshot = Store(local.folder).snapshot()
    graph, (source,) = snapshot.graph(), snapshot.sources
    schema, statements, entities = graph.schema(), [], set()
    for batch in snapshot.read_facts(source):
        for row in batch.to_pylist():
            relation, end = schema.relations[row["relation"]], Term(row["object"], Kind(row["kind"]))
            if row["subject"] in schema.types or row["subject"] in schema.relations:
                continue
            entities.add(row["subject"])
            if relation.role == Role.TYPE:
                statements.append(Statement(row["subject"], "type", Term(schema.types[end.key].name)))
            else:
                name = "name" if relation.role == Role.LABEL else relation.name
                statements.append(Statement(row["subject"], name, end))
                entities.update([end.key] * (not end.kind))
    entities -= {one.subject for one in statements if one.relation == "name"}
    statements += [Statement(key, "name", text(local_name(key))) for key in sorted(entities)]
    loading.put_properties(server, statements)
    return {"url": server}


def measure(name: str, count: int, addresses: dict[str, str]) -> None:
    asked = questions(name)
    asked = random.Random(0).sample(asked, min(count, len(asked)))
    with ExitStack() as stack:
        stores = {"local": (local := stack.enter_context(workspace(name)))}
        connecting = {}
        for store, address in addresses.items():
            where = (on_oxigraph if store == "oxigraph" else on_bolt)(local, address)
            stores[store] = stack.enter_context(Workspace.temporary())
            started = time.perf_counter()
            stores[store].connect(**where, timeout=300)
            connecting[store] = round(time.perf_counter() - started, 1)
        print(name, "seconds to connect", connecting, flush=True)
        seen = {store: [] for store in stores}
        for question in asked:
            for store, opened in stores.items():
                graph = opened._asker.scope().graph
                if store != "local":
                    graph.forget()
                before = graph.server.round_trips if store != "local" else 0
                answer = opened.ask(question["question"])
                trips = graph.server.round_trips - before if store != "local" else 0
                seen[store].append((agreement(question, answer).f1, trips, answer))
                if answer.status == "error":
                    print(store, question["question"], answer.reason, flush=True)
            if len(seen["local"]) % 50 == 0:
                report(name, seen)
    if len(asked) % 50:
        report(name, seen)


def report(name: str, seen: dict[str, list]) -> None:
    for store, results in seen.items():
        seconds = [answer.usage.seconds for _, _, answer in results]
        same = [set(a[2].answers) == set(b[2].answers) for a, b in zip(results, seen["local"], strict=True)]
        figures = {
            "questions": len(results),
            "f1": round(fmean(f1 for f1, _, _ in results), 3),
            "same_answers": sum(same),
            "errors": sum(answer.status == "error" for _, _, answer in results),
            "median_trips": median(trips for _, trips, _ in results),
            "most_trips": max(trips for _, trips, _ in results),
            "median_ms": round(1000 * median(seconds)),
            "p90_ms": round(1000 * quantiles(seconds, n=10)[-1]),
        }
        print(name, store, json.dumps(figures), flush=True)


def main() -> None:
    starts = {"oxigraph": servers.oxigraph, "bolt": servers.arcadedb}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=["geoquery", "metaqa"])
    parser.add_argument("--stores", nargs="+", choices=starts, default=list(starts))
    parser.add_argument("--questions", type=int, default=300)
    args = parser.parse_args()
    os.environ.update({connection.USER: servers.USER, connection.PASSWORD: servers.PASSWORD})
    for name in args.sets:
        with ExitStack() as stack:
            measure(
                name, args.questions, {store: stack.enter_context(starts[store]()) for store in args.stores}
            )


if __name__ == "__main__":
    main()
