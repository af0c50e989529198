"""The parts of the speed benchmark that run in a process of their own. Each prints its result as JSON.

A child's peak memory starts from its parent's, so the parent must stay small.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from answerpath.core.plan import Edge, Follow, Nodes, Plan
from answerpath.core.terms import Term
from answerpath.store import Store
from benchmarks.speed_graph import RELATIONS, generate, walks
from benchmarks.speed_peers import GRAPHWALK_IMPORT, PEERS, duckdb_load, duckdb_load_table
from benchmarks.speed_table import write_orders

WALKS = 30
SLOW_PEER_WALKS = 5


def write_graph(folder: str, scale: str, peer_edges: str) -> dict:
    """The graph, its first rows for graphwalk, 100 further facts, and a question with its answers."""
    graph, place = generate(float(scale)), Path(folder)
    graph.write(place / "graph.csv")
    graph.write(place / "head.csv", int(peer_edges))
    names = graph.names[:100].to_pylist()
    rows = [f"{name},owns,Newco {position}\n" for position, name in enumerate(names)]
    (place / "more.csv").write_text("subject,relation,object\n" + "".join(rows))
    owns = graph.relations == RELATIONS.index("owns")
    owner = graph.subjects[owns][0]
    owned = graph.names.take(graph.objects[owns & (graph.subjects == owner)]).to_pylist()
    question = f"What does {graph.names[owner]} own?"
    return {"edges": len(graph.subjects), "question": question, "answers": sorted(set(owned))}


def load_duckdb(path: str) -> float:
    import duckdb  # noqa: F401  (its import is not timed)

    started = time.perf_counter()
    duckdb_load(Path(path))
    return time.perf_counter() - started


def write_table(path: str, orders: str) -> dict:
    """The orders, and a plan over three of their columns with the answer that DuckDB gives."""
    write_orders(Path(path), int(orders))
    query = "SELECT sum(quantity) FROM orders WHERE status = 'returned' AND ship_date >= DATE '2023-01-01'"
    (total,) = duckdb_load_table(Path(path)).execute(query).fetchone()
    plan = 'all(orders) | where(status = "returned" and ship_date >= 2023-01-01) | sum(quantity)'
    return {"plan": plan, "answers": [str(total)]}


def load_table(path: str) -> float:
    """Processor seconds, on all threads."""
    import duckdb  # noqa: F401  (its import is not timed)

    started = time.process_time()
    duckdb_load_table(Path(path))
    return time.process_time() - started


def load_graphwalk(python: str, path: str, database: str) -> float:
    return float(subprocess.check_output([python, "-c", GRAPHWALK_IMPORT, path, database]))


def time_adds(folder: str, repeats: str) -> list[float]:
    """Median seconds for the graph and for 100 more facts through the library, with its modules loaded."""
    from answerpath import Workspace

    def add(workspace: Workspace, name: str) -> float:
        started = time.perf_counter()
        workspace.add(Path(folder) / name)
        return time.perf_counter() - started

    pairs = []
    for _ in range(int(repeats) + 1):
        with Workspace.temporary() as workspace:
            pairs.append((add(workspace, "graph.csv"), add(workspace, "more.csv")))
    return [statistics.median(times) for times in zip(*pairs[1:], strict=True)]


def time_walks(folder: str, scale: str, *peers: str) -> dict[str, float]:
    """Median seconds. The engines take turns, and every set is checked against ours."""
    generated = generate(float(scale))
    names = generated.names.to_pylist()
    graph = Store(Path(folder) / "db").snapshot().graph()
    engines = {name: PEERS[name](generated, Path(folder)) for name in peers}
    seconds: dict[str, list[float]] = {}

    def timed(name, work, *arguments):
        started = time.perf_counter()
        result = work(*arguments)
        seconds.setdefault(name, []).append(time.perf_counter() - started)
        return result

    def ours(hub, relations, evidence=0):
        path = tuple(Edge(RELATIONS[relation]) for relation in relations)
        return graph.run([Plan(Nodes((Term(names[hub]),)), (Follow(path),))], evidence)[0]

    every = walks(3 * WALKS)
    expected = []
    for walk in every[:WALKS]:
        result, numbers = timed("set", ours, *walk), timed("NumPy", engines["NumPy"], *walk)
        expected.append((result, numbers))
    for name in peers[1:]:
        for walk, (_, numbers) in zip(
            every[: WALKS if name == "DuckDB" else SLOW_PEER_WALKS], expected, strict=False
        ):
            assert sorted(timed(name, engines[name], *walk)) == numbers.tolist(), name
    for walk in every[WALKS : 2 * WALKS]:
        timed("proofs", ours, *walk, 50)
    for walk in every[2 * WALKS :]:
        timed("names", lambda walk: list(ours(*walk, 50).names), walk)
    for result, numbers in expected:
        assert sorted(result.names) == sorted(names[number] for number in numbers)
    sizes = statistics.median(len(numbers) for _, numbers in expected)
    return {name: statistics.median(times) for name, times in seconds.items()} | {"answers": sizes}


def ask_one_by_one(database: str, questions: str) -> int:
    """The work of `ask --batch --json` as a plain loop over the library."""
    from answerpath import Workspace

    lines = [json.loads(line)["question"] for line in Path(questions).read_text().splitlines()]
    with Workspace(database) as workspace:
        return sum(len(json.dumps(workspace.ask(question).to_dict())) for question in lines)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
