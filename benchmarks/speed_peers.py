"""The engines that are timed. Each loads the graph and returns a function that walks from a hub to a set.

The databases and NumPy give node numbers, and are given their best known form of the query.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from benchmarks.speed_graph import RELATIONS, Generated

Walk = Callable[[int, Sequence[int]], Collection]


def numpy_arrays(graph: Generated, folder: Path) -> Walk:
    """Compressed rows for each relation, in memory."""
    nodes, rows = len(graph.names), []
    for relation in range(len(RELATIONS)):
        subjects, objects = (side[graph.relations == relation] for side in (graph.subjects, graph.objects))
        starts = np.concatenate([[0], np.bincount(subjects, minlength=nodes).cumsum()])
        rows.append((starts, objects[subjects.argsort(kind="stable")]))

    def walk(hub: int, relations: Sequence[int]) -> np.ndarray:
        reached = np.array([hub])
        for starts, targets in (rows[relation] for relation in relations):
            lengths = starts[reached + 1] - starts[reached]
            steps = np.repeat(starts[reached] - lengths.cumsum() + lengths, lengths) + np.arange(
                lengths.sum()
            )
            marks = np.zeros(nodes, bool)
            marks[targets[steps]] = True
            reached = np.flatnonzero(marks)
        return reached

    return walk


def duckdb_load(path: Path):
    """Read, number the names, and sort: with no provenance, no name index, and nothing on disk."""
    import duckdb

    database = duckdb.connect()
    columns = "{'subject': 'VARCHAR', 'relation': 'VARCHAR', 'object': 'VARCHAR'}"
    database.execute(
        f"CREATE TABLE facts AS FROM read_csv(?, header = true, columns = {columns})", [str(path)]
    )
    database.execute("""
        CREATE TABLE nodes AS SELECT name, (row_number() OVER ())::INTEGER AS id
            FROM (SELECT subject AS name FROM facts UNION SELECT object FROM facts);
        CREATE TABLE relations AS SELECT name, (row_number() OVER ())::INTEGER AS id
            FROM (SELECT DISTINCT relation AS name FROM facts);
        CREATE TABLE edges AS SELECT s.id AS s, r.id AS r, o.id AS o FROM facts
            JOIN nodes s ON subject = s.name JOIN relations r ON relation = r.name
            JOIN nodes o ON object = o.name ORDER BY r.id, s.id""")
    return database


def duckdb_load_table(path: Path):
    """Find the columns' types and read them into memory, with no index and nothing on disk."""
    import duckdb

    return duckdb.connect().execute("CREATE TABLE orders AS FROM read_csv(?)", [str(path)])


def duckdb_tables(graph: Generated, folder: Path) -> Walk:
    import duckdb

    database = duckdb.connect()
    database.register("given", {"s": graph.subjects, "r": graph.relations, "o": graph.objects})
    database.execute("CREATE TABLE edges AS SELECT s::INT s, r::INT r, o::INT o FROM given ORDER BY r, s")
    query = """SELECT DISTINCT o FROM edges WHERE r = $4 AND s IN (SELECT o FROM edges WHERE r = $3 AND s IN
        (SELECT o FROM edges WHERE r = $2 AND s = $1))"""
    return lambda hub, relations: database.execute(query, [hub, *relations]).fetchnumpy()["o"]


def ladybug_graph(graph: Generated, folder: Path) -> Walk:
    import ladybug

    connection = ladybug.Connection(ladybug.Database(":memory:", buffer_pool_size=2 << 30))

    def copy(table: str, *columns: np.ndarray) -> None:
        path = folder / f"ladybug-{table}.csv"
        np.savetxt(path, np.column_stack(columns), "%d", ",")
        connection.execute(f"COPY {table} FROM '{path.as_posix()}' (header = false)")

    connection.execute("CREATE NODE TABLE Thing(id INT64 PRIMARY KEY)")
    copy("Thing", np.arange(len(graph.names)))
    for number in range(len(RELATIONS)):
        connection.execute(f"CREATE REL TABLE r{number}(FROM Thing TO Thing)")
        copy(
            f"r{number}", graph.subjects[graph.relations == number], graph.objects[graph.relations == number]
        )

    def walk(hub: int, relations: Sequence[int]) -> np.ndarray:
        path = "(:Thing)".join(f"-[:r{relation}]->" for relation in relations)
        result = connection.execute(f"MATCH (:Thing {{id: {hub}}}){path}(x:Thing) RETURN DISTINCT x.id")
        return result.get_as_arrow(1 << 20).column(0).to_numpy()

    return walk


def oxigraph_store(graph: Generated, folder: Path) -> Walk:
    import pyoxigraph

    store = pyoxigraph.Store()
    triples = zip(graph.subjects.tolist(), graph.relations.tolist(), graph.objects.tolist(), strict=True)
    store.bulk_load(
        "".join(f"<n:{s}> <r:{r}> <n:{o}> .\n" for s, r, o in triples), pyoxigraph.RdfFormat.N_TRIPLES
    )

    def walk(hub: int, relations: Sequence[int]) -> list[int]:
        path = "/".join(f"<r:{relation}>" for relation in relations)
        return [int(row[0].value[2:]) for row in store.query(f"SELECT DISTINCT ?x {{ <n:{hub}> {path} ?x }}")]

    return walk


PEERS = {
    "NumPy": numpy_arrays,
    "DuckDB": duckdb_tables,
    "Ladybug": ladybug_graph,
    "pyoxigraph": oxigraph_store,
}

GRAPHWALK_IMPORT = """
import asyncio, sys, time
from graphwalk import Index
from graphwalk.decisions.fake import FakeDecisionBackend

async def main():
    async with Index.open(sys.argv[2], decider=FakeDecisionBackend()) as index:
        started = time.perf_counter()
        await index.import_triples(sys.argv[1])
        print(time.perf_counter() - started)

asyncio.run(main())
"""
"""Run by graphwalk's own Python. With a scripted decider it calls no service."""
