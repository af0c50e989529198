"""Three questions about a million orders, beside DuckDB. Both are warm and use one thread.

Times are medians of CPU time, from a plan or a query to its rows. The executor forgets its results before
each run and keeps its columns, as DuckDB keeps its tables. The workspace is built once, in `--cache`.
"""

import argparse
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.csv

from answerpath import Workspace
from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.graph import Graph, Result
from answerpath.core.plan import Plan
from answerpath.planner.plan_names import read_plan
from answerpath.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

REGIONS = ["North", "South", "East", "West", "Centre", "Coast", "Islands", "Uplands"]
CATEGORIES = ["Tools", "Toys", "Books", "Garden", "Kitchen", "Sport", "Music", "Office", "Pets", "Travel"]
CHANNELS = ["web", "shop", "phone", "post", "app", "agent"]
TABLES = ("customers", "products", "orders")
QUESTIONS = {
    "Grouped total": (
        "all(orders) | group(channel) | table(channel, sum(amount))",
        "SELECT channel, sum(amount) FROM orders GROUP BY channel ORDER BY channel",
    ),
    "Filtered total across two links": (
        'all(orders) | where(customer_id/region = "{region}" and product_id/category = "{category}")'
        " | sum(amount)",
        "SELECT sum(amount) FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id)"
        " WHERE region = '{region}' AND category = '{category}'",
    ),
    "Top ten by an expression": (
        "all(orders) | highest(amount * quantity, 10) | table(self, amount * quantity)",
        "SELECT order_id, amount * quantity AS worth FROM orders ORDER BY worth DESC, order_id LIMIT 10",
    ),
}


def write_tables(folder: Path, orders: int) -> None:
    random = np.random.default_rng(0)
    customers, products = max(orders // 20, 50), max(orders // 500, 50)
    tables = {
        "customers": {
            "customer_id": np.arange(1, customers + 1),
            "name": [f"Customer {number}" for number in range(1, customers + 1)],
            "region": random.choice(REGIONS, customers),
        },
        "products": {
            "product_id": np.arange(1, products + 1),
            "name": [f"Product {number}" for number in range(1, products + 1)],
            "category": random.choice(CATEGORIES, products),
        },
        "orders": {
            "order_id": np.arange(1, orders + 1),
            "customer_id": random.integers(1, customers + 1, orders),
            "product_id": random.integers(1, products + 1, orders),
            "channel": random.choice(CHANNELS, orders),
            "quantity": random.integers(1, 21, orders),
            "amount": random.integers(100, 100_000, orders) / 100,
        },
    }
    for name, columns in tables.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv")


def build(folder: Path, orders: int) -> Graph:
    if not (done := folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_tables(folder, orders)
        with Workspace(folder / "workspace") as workspace:
            workspace.add(*(folder / f"{name}.csv" for name in TABLES))
        done.touch()
    return Store(folder / "workspace").snapshot().graph()


def load_duckdb(folder: Path) -> "DuckDBPyConnection":
    import duckdb

    database = duckdb.connect(config={"threads": 1})
    for name in TABLES:
        exact = ", types = {'amount': 'DECIMAL(12, 2)'}" if name == "orders" else ""
        database.execute(f"CREATE TABLE {name} AS FROM read_csv(?{exact})", [str(folder / f"{name}.csv")])
    return database


def run_afresh(graph: Graph, plan: Plan, evidence: int) -> Result:
    graph._executor.forget_results()
    return graph.run([plan], evidence)[0]


def timed(run: Callable[[], object], times: list[float]):
    start = time.process_time()
    result = run()
    times.append(time.process_time() - start)
    return result


def check(result: Result, expected: list[tuple]) -> None:
    """DuckDB cuts a tie at the tenth row, where a plan keeps it whole."""
    rows = [(*row[:-1], Decimal(row[-1])) for row in result.rows or [result.names]]
    wanted = [(*map(str, row[:-1]), row[-1] or 0) for row in expected]
    figures = [row[-1] for row in wanted]
    tied = [figures[-1]] * (len(rows) - len(wanted))
    if not set(wanted) <= set(rows) or [row[-1] for row in rows] != figures + tied:
        raise SystemExit(f"the results differ: {rows} and DuckDB's {wanted}")


def peak_megabytes(run: Callable[[], object]) -> float:
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(graph: Graph, database: "DuckDBPyConnection", name: str, repeats: int) -> str:
    text, query = QUESTIONS[name]
    ours, proved, theirs = [], [], []
    for turn in range(repeats + 1):  # the first turn warms both
        constants = {"region": REGIONS[turn % len(REGIONS)], "category": CATEGORIES[turn % len(CATEGORIES)]}
        run = partial(run_afresh, graph, read_plan(text.format(**constants), graph))
        sql = query.format(**constants)
        check(timed(partial(run, 0), ours), timed(lambda sql=sql: database.execute(sql).fetchall(), theirs))
        timed(partial(run, EVIDENCE_LIMIT), proved)
    own, with_evidence, peer = (statistics.median(times[1:]) * 1000 for times in (ours, proved, theirs))
    cells = [name, f"{own:.1f} ms", f"{peer:.1f} ms", f"{own / peer:.1f}"]
    cells += [f"{with_evidence:.1f} ms", f"{ours[0] * 1000:.0f} ms"]
    return f"| {' | '.join(cells)} | {peak_megabytes(partial(run, EVIDENCE_LIMIT)):.0f} MB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "answerpath-orders")
    arguments = parser.parse_args()
    folder = arguments.cache / str(arguments.orders)
    graph, database = build(folder, arguments.orders), load_duckdb(folder)
    titles = ["answerpath", "DuckDB", "Ratio", "With evidence", "First run", "Peak memory"]
    print(f"| {arguments.orders:,} orders | {' | '.join(titles)} |")
    print("|---" * 7 + "|")
    for name in QUESTIONS:
        print(measure(graph, database, name, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
