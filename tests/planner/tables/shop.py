"""A small invented business, as CSV files or as a SQLite file with declared keys."""

import csv
import sqlite3
from contextlib import closing
from datetime import date

from answerpath.planner.network.sketch import parse_sketch
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.compile import compile_sketch
from answerpath.planner.tables.mentions import ValueFinder

TODAY = date(2025, 4, 16)
TABLES = {
    "customers": """customer_id,name,region,country,credit,vip
1,Acme,North,France,100,Y
2,Bolt and Nut,North,Brazil,100,N
3,Crane Works,South,France,300,Y
4,Dune,East,Japan,,N""",
    "staff": """staff_id,first_name,last_name,sex,born,manager_id
1,Ann,Lee,F,1980-04-17,
2,Bo,Lee,M,1990-01-05,1
3,Ann,Moss,F,2000-06-01,1""",
    "orders": """order_id,customer_id,staff_id,placed,total,weight_kg,status
1,1,1,2024-03-04,1200,0.5,Shipped
2,1,2,2025-03-10,300,2,Shipped
3,2,2,2025-03-31,300,4,Cancelled
4,3,3,2025-04-10,2500,1.5,Shipped
5,1,3,2025-04-15,50,0.2,Open""",
    "repairs": """repair_id,customer_id,cost,took
1,1,10,9:05
2,1,20,12:30
3,4,5,0:45""",
    "rain": """station,year,rainfall,gauge
Orm,2001,50,12 in (old)
Orm,2002,70,9 in
Pell,2001,90,100 in (est)
Pell,2002,60,8 or so""",
}
_PARENTS = {"customer_id": "customers", "staff_id": "staff", "manager_id": "staff"}


def write_csv(folder, tables=TABLES):
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text)
    return [folder / f"{name}.csv" for name in tables]


def write_sqlite(folder):
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database, database:
        for name, text in TABLES.items():
            header, *rows = csv.reader(text.splitlines())
            columns = [
                f"{heading} NUMERIC"
                + (" PRIMARY KEY" if not at and heading.endswith("_id") else "")
                + (f" REFERENCES {_PARENTS[heading]}" if at and heading in _PARENTS else "")
                for at, heading in enumerate(header)
            ]
            database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            cells = [[cell or None for cell in row] for row in rows]
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", cells)
    return folder / "shop.sqlite"


class Tables:
    def __init__(self, workspace, files):
        workspace.add(files)
        self.graph = workspace._store.snapshot().graph()
        self.catalog = Catalog(self.graph)
        self.finder = ValueFinder(self.graph, self.catalog)

    def compile(self, sketch):
        return compile_sketch(parse_sketch(sketch), self.catalog, self.finder, today=TODAY)

    def rows(self, sketch):
        (result,) = self.graph.run([self.compile(sketch).plan])
        return [tuple(row) for row in result.rows] or [(name,) for name in result.names]
