import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from answerpath import InputError, Workspace

DIRECTOR = 'from("Heat") | follow(directed_by)'


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "a.csv").write_text("subject,relation,object\nKit1,made_by,Vexa\nKit2,made_by,Vexa\n")
    (tmp_path / "b.csv").write_text("subject,relation,object\nVexa,based_in,Tarn\nKit1,made_by,Vexa\n")
    with Workspace(tmp_path / "db") as workspace:
        workspace.add(tmp_path / "a.csv", tmp_path / "b.csv")
        yield workspace


def test_opening_and_reading_create_nothing(tmp_path):
    with Workspace(tmp_path / "db") as workspace:
        assert (workspace.info().facts, workspace.examples()) == (0, [])
        with pytest.raises(InputError, match=r"no workspace at .*answerpath add"):
            workspace.ask("Who directed Heat?")
    assert list(tmp_path.iterdir()) == []


def test_the_folder_comes_from_the_environment_and_stays_when_the_directory_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    default = Workspace()
    monkeypatch.setenv("ANSWERPATH_DB", "chosen")
    chosen = Workspace()
    monkeypatch.chdir(tmp_path.parent)
    assert (default.folder, chosen.folder) == (tmp_path / ".answerpath", tmp_path / "chosen")


def test_a_temporary_workspace_is_deleted(workspace, tmp_path):
    with Workspace.temporary() as temporary:
        temporary.add(tmp_path / "a.csv")
        assert temporary.info().facts == 2
    assert not temporary.folder.exists()


def test_info_counts_a_fact_of_two_sources_once(workspace):
    info = workspace.info()
    assert (info.facts, [source.facts for source in info.sources]) == (3, [2, 2])
    assert [relation.name for relation in info.relations] == ["made_by", "based_in"]


def test_another_process_s_write_shows_without_reopening(workspace, tmp_path):
    plan = 'from("Vexa") | follow(based_in)'
    assert workspace.query(plan).answers == ["Tarn"]
    (tmp_path / "b.csv").write_text("subject,relation,object\nVexa,based_in,Dorra\n")
    command = [sys.executable, "-m", "answerpath", "add", tmp_path / "b.csv", "--db", workspace.folder]
    subprocess.run(command, check=True, capture_output=True)
    assert workspace.query(plan).answers == ["Dorra"]


def test_a_change_of_settings_shows_without_reopening(workspace):
    assert workspace.settings.min_confidence is None
    (workspace.folder / "answerpath.toml").write_text("min_confidence = 0.9")
    assert workspace.settings.min_confidence == 0.9
    assert workspace.settings is workspace.settings


def test_a_source_that_is_not_allowed_is_not_even_suggested(workspace):
    with pytest.raises(InputError, match="nothing called") as refusal:
        workspace.query('from("Tarm")', sources="a.csv")
    assert "Tarn" not in str(refusal.value)
    assert workspace.query('from("Vexa") | follow(^made_by)', sources=["b.csv"]).answers == ["Kit1"]


def test_threads_read_while_another_writes(workspace, tmp_path):
    def read(_):
        return tuple(sorted(workspace.query('from("Vexa") | follow(^made_by)').answers))

    with ThreadPoolExecutor(4) as pool:
        readings = pool.map(read, range(200))
        workspace.remove("a.csv")
        assert set(readings) <= {("Kit1", "Kit2"), ("Kit1",)}
    assert read(0) == ("Kit1",)


def test_calls_work_inside_a_running_event_loop(films):
    async def cell():
        return Workspace(films).query(DIRECTOR).answers

    assert asyncio.run(cell()) == ["Michael Mann"]


def test_damage_is_an_error_and_not_an_empty_answer(workspace):
    (workspace.folder / "catalog.jsonl").write_text("oops")
    for answer in (workspace.query(DIRECTOR), workspace.ask("Who?"), *workspace.ask_many(["Who?"])):
        assert (answer.status, "damaged" in answer.reason) == ("error", True)


@pytest.mark.parametrize(
    ("question", "options", "problem"),
    [
        (" ", {}, "empty"),
        ("a" * 2001, {}, "limit is 2,000"),
        ("caf\udce9?", {}, "not text"),
        (None, {}, "must be text"),
        ("Who?", {"min_confidence": 80}, "from 0 to 1"),
        ("Who?", {"evidence": -1}, "evidence must be"),
        ("Who?", {"sources": ["c.csv"]}, "no source"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused(workspace, question, options, problem):
    with pytest.raises(InputError, match=problem):
        workspace.ask(question, **options)


def test_importing_the_workspace_loads_no_heavy_package():
    heavy = "{'pyarrow', 'duckdb', 'onnxruntime', 'tokenizers', 'pyoxigraph', 'huggingface_hub', 'fastapi'}"
    script = f"import sys; from answerpath import Workspace; Workspace(); print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "\n"
