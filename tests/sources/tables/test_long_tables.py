"""A long table is kept as columns, and gives the same facts, links and evidence as a short one does."""

import pytest

from answerpath import Workspace
from answerpath.core.records import FACT_COLUMNS
from answerpath.interfaces.cli.output import terminal
from answerpath.runtime.progress import watching
from answerpath.sources.tables import coded_cells, entities
from answerpath.store import Store
from benchmarks.speed_table import write_orders

FILES = {
    "loans.csv": """loan_id,member_id,tool,due,fee,weight,tags,checked_by,remark
1,2,Ladder,2024-03-01,$4.50,12 kg,long|heavy,1,"two
lines"
2,1,ladder.,2024-03-02,€3,800 g,,2,N/A
2,1,ladder.,2024-03-02,€3,800 g,,2,N/A

4,9,Drill,unknown,n/a,2 kg,loud|heavy|loud,,
,2,DRILL,2024-03-09,$1,1 kg,small,1,Late
6.0,2,Saw,2024-04-01,$2,3 kg,sharp|small,2,late.
""",
    "members.csv": "id,name,mentor_id\n1,Ilse Varga,\n2,Omar Teague,1\n3,Pell Ortiz,1\n",
    "tools.csv": "name,shelf\nDrill,A\nLadder,B\nSaw,A\n",
    "deposits.csv": "member_id,amount\n1,20\n2,35\n",
}
PLANS = [
    "all(loans) | table(self, member_id, member_id/mentor_id, tool/shelf, fee, due)",
    'from("Omar Teague") | follow(^member_id/tags)',
    "all(loans) | sum(weight)",
    "all(deposits) | highest(amount)",
]


def contents(workspace):
    snapshot = Store(workspace.folder).snapshot()
    return {
        source.name: (
            source.facts,
            source.warnings,
            source.reading.get("links"),
            [row for it in snapshot.read_facts(source) for row in it.select(list(FACT_COLUMNS)).to_pylist()],
        )
        for source in snapshot.sources
    }


def history(folder, paths):
    """What the workspace holds and answers as tables come and go."""
    with Workspace(folder) as workspace:
        states = []
        for path in paths:
            workspace.add(path)
            states.append(contents(workspace))
        answers = [workspace.query(plan) for plan in PLANS]
        states += [(answer.answers, answer.rows, answer.evidence) for answer in answers]
        states.append(workspace.rows("loans.csv", 2, 4))
        workspace.remove("members.csv", "tools.csv", "deposits.csv")
        assert contents(workspace) == states[0]
        return states


def test_columns_give_what_plain_facts_give(tmp_path, write, monkeypatch):
    paths = [write(name, content) for name, content in FILES.items()]
    plain = history(tmp_path / "plain", paths)
    monkeypatch.setattr(entities, "COLUMN_ROWS", 1)
    monkeypatch.setattr(coded_cells, "_FEW_SPELLINGS", 0)
    assert history(tmp_path / "columns", paths) == plain
    assert Store(tmp_path / "columns").snapshot().graph()._stated.segments[0].ways
    assert sorted(plain[5][0]) == ["heavy", "long", "sharp", "small"]


def test_a_column_is_typed_by_its_cells_and_not_by_its_distinct_values(read):
    sizes = [7] * 20 + ["small", "large"]
    found = read("crates.csv", "id,slots\n" + "".join(f"{at},{size}\n" for at, size in enumerate(sizes)))
    assert set(found.objects("slots")) == {7, "text small", "text large"}


@pytest.mark.parametrize("filler", [0, 300])
def test_spellings_are_joined_among_few_values_and_among_many(read, filler):
    cells = ["Cast iron", "Cast iron", "CAST  IRON.", "Ｃast iron", *(f"alloy {n}" for n in range(filler))]
    found = read("pans.csv", "id,metal\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells)))
    assert found.objects("metal")[:4] == ["Cast iron"] * 4


def test_a_long_table_is_small_cites_its_lines_and_shows_progress(tmp_path, ws):
    write_orders(path := tmp_path / "orders.csv", 20_000)
    stages = {}
    with watching(lambda stage, done, total: stages.setdefault(stage.split()[0], []).append((done, total))):
        ws.add(path)
    assert {"reading", "indexing"} <= stages.keys()
    assert all(total is None or done <= total for reports in stages.values() for done, total in reports)
    assert sum(file.stat().st_size for file in ws.folder.rglob("*")) < 6 * path.stat().st_size
    cells = path.read_text().splitlines()[12_345].split(",")
    answer = ws.query(f'from("{cells[0]}") | follow(product)')
    assert (answer.answers, answer.evidence[0].facts[0].line) == ([cells[2]], 12_346)


def test_the_command_shows_each_stage_of_a_long_import(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 0)
    paths = [write(name, FILES[name]) for name in ("loans.csv", "members.csv")]
    shown = cli("add", *paths, "--db", tmp_path / "db").err
    for stage in (
        "reading the rows of loans: 6",
        "reading loans.csv: ",
        "linking loans.csv: ",
        "indexing facts: ",
    ):
        assert stage in shown
