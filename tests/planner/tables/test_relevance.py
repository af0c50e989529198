"""A large schema is cut to what the network can be shown, and what the question needs is kept."""

from itertools import product

import pytest

from answerpath import Workspace
from answerpath.models.encoder import Encoder
from answerpath.planner.network.sketch import Item
from answerpath.planner.tables.catalog import Catalog
from answerpath.planner.tables.mentions import ValueFinder
from answerpath.planner.tables.relevance import MOST_ITEMS, Relevance
from answerpath.store import Store
from training.tables.examples import catalog_of

WORDS = ["".join(letters) for letters in product("bdfgkz", "aou", "lmnrv", "aiou", "bdfgkpxzj")]


@pytest.fixture
def shown(monkeypatch):
    """The items that are shown for a question, having checked how much work that took."""
    embedded, read, embed, read_table = [], [], Encoder.embed, Catalog._read
    monkeypatch.setattr(Encoder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    monkeypatch.setattr(Catalog, "_read", lambda self, id: read.append(id) or read_table(self, id))

    def show(catalog, question):
        mentions = ValueFinder(catalog.graph, catalog).mentions(question)
        tables = Relevance(catalog, Encoder.load()).tables(question, mentions)
        items = [item for t in tables for item in (Item(t.id), *(c.item for c in t.columns))]
        assert len(items) <= MOST_ITEMS
        assert (len(embedded) < 350, len(read) < 20) == (True, True)
        return {f"{item.table}.{item.column}" for item in items}

    return show


def test_among_300_tables_and_3000_relations(shown, tmp_path):
    rows = {
        f"row{n}": {"is_a": WORDS[n], **dict.fromkeys(WORDS[n * 10 : n * 10 + 10], 7)} for n in range(298)
    }
    rows["Norvik"] = {"is_a": "vendors", "town": "Oslo"}
    rows["S1"] = {"is_a": "shipments", "sender": "Norvik", "weight": 30}
    with Workspace(tmp_path / "db") as workspace:
        workspace.add([(row, *cell) for row, cells in rows.items() for cell in cells.items()], name="rows")
        catalog = Catalog(Store(workspace.folder).snapshot().graph())
        assert (len(catalog.names()), len(catalog.graph.schema().relations) > 2980) == (300, True)
        items = shown(catalog, "What is the total weight sent from Oslo?")
    assert {"shipments.weight", "shipments.sender", "vendors.town"} <= items


def test_in_a_sheet_of_500_columns(shown, tmp_path):
    header = ["name", *(f"{word} score" for word in WORDS[:497]), "hazard score", "county"]
    rows = [[name, *["7"] * 498, county] for name, county in (("Orm", "Kent"), ("Pell", "Fife"))]
    (tmp_path / "sites.csv").write_text("\n".join(map(",".join, [header, *rows])))
    with catalog_of(tmp_path / "sites.csv") as catalog:
        items = shown(catalog, "Which one in Fife has the highest hazard score?")
    assert {"sites.name", "sites.hazard_score", "sites.county"} <= items


def test_a_question_that_is_too_long_is_refused_and_not_read_in_part(tmp_path):
    (tmp_path / "towns.csv").write_text("town,sales\nOrm,5\nPell,7\n")
    with Workspace.temporary() as workspace:
        workspace.add(tmp_path / "towns.csv")
        answer = workspace.ask("How many towns are there" + ", and sales" * 80, min_confidence=0)
    assert (answer.status, "too long" in answer.reason) == ("no_answer", True)
