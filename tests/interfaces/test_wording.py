import httpx2 as httpx
import pytest

from answerpath import Answer, Workspace
from answerpath.interfaces.http.app import create_app
from answerpath.interfaces.notebook import answer_html
from answerpath.interfaces.wording import headings

TOTAL, TABLE = "all(Part) | sum(weight_kg)", 'all(Part) | table(unit_price, weight_kg * 2 as "Pair")'
PARTS = "part,unit_price,weight_kg\nCog,3,1.5\nRod,4,2\n"


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "parts.csv").write_text(PARTS)
    with Workspace(tmp_path / "db") as workspace:
        workspace.add(tmp_path / "parts.csv", type="Part")
        yield workspace


def test_only_identifiers_are_respelt_and_a_unit_is_said_once():
    columns = ["unit_price", "unitPrice", "supplierID", "Film", "DOB", "pH", "Net_ cost", "runtime_minutes"]
    answer = Answer(question="", status="answered", columns=columns, unit="min")
    shown = ["unit price", "unit price", "supplier ID", "Film", "DOB", "pH", "Net_ cost", "runtime minutes"]
    assert headings(answer) == shown


def test_the_terminal_and_notebooks_show_units_and_headings_and_json_keeps_the_names(parts, cli):
    assert cli("query", TOTAL, "--db", parts.folder).out.startswith("3.5 kg\n")
    assert cli("query", TOTAL, "--db", parts.folder, "--evidence", "0").out.startswith("3.5 kg\n")
    assert cli("query", TABLE, "--db", parts.folder).out.startswith("unit price  Pair (kg)\n")
    (data,) = cli("query", TABLE, "--db", parts.folder, "--json").json
    assert (data["columns"], data["unit"]) == (["unit_price", "Pair"], "kg")
    assert ">3.5 kg<" in answer_html(parts.query(TOTAL))
    assert ">Pair (kg)<" in answer_html(parts.query(TABLE))


def test_the_api_s_schema_has_the_unit(parts, serve):
    schema = httpx.get(f"{serve(create_app(parts))}/openapi.json", trust_env=False).json()
    assert "unit" in schema["components"]["schemas"]["Answer"]["properties"]
