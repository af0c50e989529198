import sqlite3
from contextlib import closing

import pytest

SHOP = """
CREATE TABLE City (code TEXT PRIMARY KEY, name TEXT, state TEXT);
CREATE TABLE Customers (
    id INTEGER PRIMARY KEY, name TEXT, sex TEXT, age INTEGER, member TEXT, note TEXT,
    home TEXT REFERENCES City, referrer INTEGER REFERENCES Customers (id)
);
CREATE TABLE Products (id INTEGER PRIMARY KEY, title TEXT, unitPrice REAL, colour TEXT);
CREATE TABLE Orders (
    id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES customers (ID), product INTEGER REFERENCES Products,
    quantity INTEGER, placed TEXT
);
CREATE TABLE Reviews (product INTEGER REFERENCES Products, stars INTEGER);
CREATE TABLE Routes (source TEXT REFERENCES City, target TEXT REFERENCES City, km INTEGER);
CREATE TABLE Visits (visitor INTEGER REFERENCES Customers, place TEXT REFERENCES City);
CREATE TABLE Shelves (aisle INTEGER, level INTEGER, paint TEXT, PRIMARY KEY (aisle, level));
CREATE TABLE Boxes (aisle INTEGER, level INTEGER, kg INTEGER, FOREIGN KEY (aisle, level) REFERENCES Shelves);
INSERT INTO City VALUES ('SF', 'San Francisco', 'CA'), ('LA', 'Los Angeles', 'CA'), ('RN', 'Reno', 'NV');
INSERT INTO Customers VALUES
    (1, 'Ada', 'F', 36, 'Y', NULL, 'SF', NULL), (2, 'Bo', 'M', NULL, 'N', NULL, 'LA', 1),
    (3, 'Cy', 'M', 51, 'Y', NULL, NULL, 1), (4, 'Di', 'F', 28, 'N', NULL, 'XX', 3),
    (5, 'Ed', 'M', 40, 'N', NULL, 'SF', NULL);
INSERT INTO Products VALUES (1, 'Lamp', 20.5, 'red'), (2, 'Desk', 90, 'blue'), (3, 'Mug', 4, 'red'),
    (4, 'Rug', 35, NULL);
INSERT INTO Orders VALUES (1, 1, 1, 2, '2020-03-01'), (2, 1, 2, 1, '2021-05-09'), (3, 2, 1, 2, '2021-07-04'),
    (4, 4, 3, 7, '2022-01-15'), (5, NULL, 1, 3, '2022-02-02'), (6, 1, 1, 5, '2022-06-30');
INSERT INTO Reviews VALUES (1, 5), (1, 5), (1, 2), (3, 4);
INSERT INTO Routes VALUES ('SF', 'LA', 610), ('LA', 'RN', 760), ('SF', 'RN', 350);
INSERT INTO Shelves VALUES (1, 1, 'red'), (1, 2, 'blue'), (2, 1, 'red');
INSERT INTO Boxes VALUES (1, 1, 4), (1, 2, 9), (2, 1, 4), (2, 2, 1);
"""


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    """With NULLs, repeated rows, dangling keys, two keys to one table and a composite key."""
    file = tmp_path_factory.mktemp("sql") / "shop.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(SHOP)
    return file
