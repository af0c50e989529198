"""Questions that were once answered wrongly or declined, asked of the shipped weights."""

from contextlib import ExitStack
from datetime import date, timedelta
from functools import cache

import pytest

from answerpath import Workspace
from benchmarks.table_sets import exact_rows
from tests.planner.tables.shop import write_csv

SURE = 0.8
TODAY = date.today()
LAST_MONTH = (TODAY.replace(day=1) - timedelta(1)).replace(day=1)
SOLD = {"Awl": TODAY, "Bevel": LAST_MONTH, "Clamp": TODAY - timedelta(100), "Dowel": TODAY - timedelta(400)}
DUES = [
    "2023-05-02,Tovar,10",
    "2023-05-20,Tovar,35",
    "2023-06-04,Tovar,40",
    "2023-06-11,Quill,70",
    "2023-07-01,Umber,25",
    "2023-07-09,Umber,5",
]
DATA = {
    "ledger": {"dues": "\n".join(["Date,Member,Amount", *DUES])},
    "ledger with ids": {
        "dues": "\n".join(["id,Date,Member,Amount", *(f"D{n},{r}" for n, r in enumerate(DUES))])
    },
    "called total": {"invoices": "invoice_id,bill_country,total\n1,Peru,20\n2,Peru,45\n3,Chad,100"},
    "called count": {"sightings": "id,bird,count\n1,Heron,4\n2,Heron,7\n3,Wren,2"},
    "called revenue": {"revenue": "id,branch,amount\n1,Kesk,40\n2,Kesk,70\n3,Lund,25"},
    "crew": {"crew": "id,name,salary,manager_id\n1,Ida Moss,900,\n2,Olu Kerr,600,1\n3,Pia Lund,400,2"},
    "villages": {"villages": "village,harvest\nAsh,510\nBirk,98\nCole,1200\nDene,340\nEsk,45"},
    "orders": {
        "orders": "order_id,zone,quantity,price\n1,Coast,5,2\n2,Coast,6,10\n3,Hills,9,3\n"
        "4,Plain,1,4\n5,Hills,1,7"
    },
    "snow": {"snow": "resort,year,snowfall\nAlta,2011,50\nAlta,2012,80\nBrig,2011,90\nBrig,2012,60"},
    "farms": {
        "farms": "farm_id,name\n1,Ashby\n2,Brook\n3,Croft",
        "inspections": "inspection_id,farm_id,day\n1,1,2024-01-02\n2,1,2024-02-03\n"
        "3,2,2024-03-04\n4,3,2024-03-09",
        "grants": "grant_id,farm_id,amount\n1,1,10\n2,1,20\n3,1,5\n4,2,7\n5,3,9",
    },
    "sales": {"sales": "\n".join(["product,sold_on,amount", *(f"{p},{day},5" for p, day in SOLD.items())])},
    "stock": {"parts": "part,on_hand,reorder_level\nAxle,3,5\nBolt,9,2\nCog,10,12\nDisc,4,4"},
    "loans": {
        "loans": "loan_id,book,due,returned\n1,Emma,2024-03-01,2024-03-05\n2,Ivanhoe,2024-03-09,2024-03-02\n"
        "3,Kim,2024-01-10,2024-01-11"
    },
    "headings": {"keepers": "name,DOB,avgSpeed,qty_avail\nIda Roe,1980-04-17,12,3\nJon Orr,1991-01-05,15,8"},
    "expenses": {"expenses": "id,item,cost\n1,Ferry,80\n2,Lunch,12\n3,Lunch,14\n4,Taxi,30"},
    "fleet": {"fleet": "id,kind,colour\n1,truck,blue\n2,truck,blue\n3,truck,green\n4,scooter,blue"},
    "clinic": {
        "owners": "owner_id,name\n1,Ida Roe\n2,Jon Orr\n3,Kay Fenn",
        "pets": "pet_id,name,owner_id,species\n1,Rex,1,dog\n2,Tib,2,cat\n3,Pip,3,dog\n4,Zed,1,parrot",
        "bills": "bill_id,pet_id,amount\n1,1,30\n2,1,45\n3,3,20",
    },
    "crates": {
        "crates": "crate,weight_kg,transit_minutes\nAlder,0.4,200\nBeech,2,90\nCedar,0.9,130\nDamson,5,45"
    },
    "patrons": {
        "patrons": "patron_id,name,town,born\n1,Ida Roe,Oslo,1950\n2,Jon Orr,,1962\n3,Kay Fenn,Lima,1971"
    },
    "offices": {
        "counties": "county_id,name\n1,Fife\n2,Kent",
        "depots": "depot_id,name,county_id\n1,Northgate,1\n2,Southgate,2",
        "drivers": "driver_id,name,depot_id,nationality\n1,Ida Roe,2,Chile\n2,Jon Orr,1,Ghana",
    },
}
DECLINED = None
# The data, the question, and its one column or its rows.
CASES = [
    ("crew", "What is the salary of Pia Lund's manager?", [600]),
    ("crew", "Who is Olu Kerr's manager?", ["Ida Moss"]),
    ("crew", "Who has a salary over 5e2?", ["Ida Moss", "Olu Kerr"]),
    ("crew", "???", DECLINED),
    *(
        case
        for data in ("ledger", "ledger with ids")
        for case in [
            (data, "What do the amounts add up to?", [185]),
            (data, "Total amount for each member", [("Tovar", 85), ("Quill", 70), ("Umber", 30)]),
            (data, "What was the total amount in June 2023?", [110]),
            (data, "Which member has the largest total amount?", ["Tovar"]),
        ]
    ),
    ("called total", "What is the total for Peru?", [65]),
    ("called count", "What is the total count for Heron?", [11]),
    ("called revenue", "What is the total revenue?", [135]),
    ("villages", "How many rows does the sheet have?", [5]),
    ("villages", "Which village has the second largest harvest?", ["Ash"]),
    ("villages", "Give the top 3 villages by harvest", ["Cole", "Ash", "Dene"]),
    ("orders", "Which zone has the greatest total quantity?", ["Coast"]),
    ("orders", "What is quantity times price for order 2?", [60]),
    ("orders", "What percentage of orders are in Hills?", [40]),
    ("snow", "Did Alta get more snowfall than Brig in 2012?", ["yes"]),
    ("snow", "Did Brig get more snowfall than Alta in 2012?", ["no"]),
    ("snow", "What is the most recent snowfall for Alta?", [80]),
    ("snow", "By how much did snowfall at Alta rise from 2011 to 2012?", [30]),
    ("snow", "What was the snowfall at Alta in 2015?", DECLINED),
    (
        "farms",
        "For each farm, how many inspections and what total grant amount?",
        [("Ashby", 2, 35), ("Brook", 1, 7), ("Croft", 1, 9)],
    ),
    ("sales", "Which products were sold last month?", ["Bevel"]),
    ("sales", "Which products were sold in the past 90 days?", ["Awl", "Bevel"]),
    ("stock", "Which parts have fewer on hand than their reorder level?", ["Axle", "Cog"]),
    ("loans", "Which books were returned after they were due?", ["Emma", "Kim"]),
    ("headings", "What is the date of birth of Ida Roe?", ["1980-04-17"]),
    ("headings", "What is the average speed of Jon Orr?", [15]),
    ("headings", "What quantity does Jon Orr have available?", [8]),
    ("expenses", "How much was the Ferry?", [80]),
    ("fleet", "How many trucks are blue?", [2]),
    ("clinic", "Which owners have no bills?", ["Jon Orr"]),
    ("clinic", "Which pets are not dogs?", ["Tib", "Zed"]),
    ("crates", "Which crates weigh more than 800 grams?", ["Beech", "Cedar", "Damson"]),
    ("crates", "Which crates were in transit for over 2 hours?", ["Alder", "Cedar"]),
    ("crates", "What is the total weight of Alder, Beech and Damson?", [7.4]),
    ("clinic", "Is Tib a dog?", ["no"]),
    ("patrons", "When did Ida Roe die?", DECLINED),
    ("patrons", "Does Jon Orr live in Lima?", DECLINED),
    ("patrons", "How many bookings did Ida Roe make?", DECLINED),
    ("offices", "In which county is the depot of Ida Roe?", ["Kent"]),
    ("offices", "Name a depot that has a driver from Ghana", ["Northgate"]),
]
NOT_YET_RIGHT = {
    "What is the total for Peru?",
    "How many rows does the sheet have?",
    "By how much did snowfall at Alta rise from 2011 to 2012?",
}
"""Questions that are still declined, or answered wrongly with a low confidence."""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def opened(data):
            workspace = stack.enter_context(Workspace.temporary())
            workspace.add(write_csv(tmp_path_factory.mktemp("case"), DATA[data]))
            return workspace

        yield cache(lambda data, question: opened(data).ask(question, evidence=0))


def is_right(answer, expected):
    if expected is DECLINED or answer.status != "answered":
        return expected is DECLINED and answer.status == "no_answer"
    gold = [row if isinstance(row, tuple) else (row,) for row in expected]
    return exact_rows(answer.rows or [[name] for name in answer.answers], gold)


def each(cases):
    ids = [f"{data}: {question}" for data, question, _ in cases]
    return pytest.mark.parametrize(("data", "question", "expected"), cases, ids=ids)


@each(CASES)
def test_no_answer_is_both_wrong_and_sure(ask, data, question, expected):
    answer = ask(data, question)
    assert answer.status != "error", answer.reason
    assert is_right(answer, expected) or answer.confidence < SURE, (answer.confidence, answer.understood)


@each([case for case in CASES if case[1] not in NOT_YET_RIGHT])
def test_the_answer_is_right(ask, data, question, expected):
    answer = ask(data, question)
    assert is_right(answer, expected), (answer.confidence, answer.understood, answer.reason)


def test_a_relative_period_is_told_by_its_dates(ask):
    answer = ask("sales", "Which products were sold last month?")
    assert str(LAST_MONTH.year) in answer.understood
