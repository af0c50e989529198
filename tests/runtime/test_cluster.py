"""Batch work on a real two-worker cluster gives what one process gives."""

import json
import os
import sys

import psutil
import pytest
from distributed import Client

from answerpath import AnswerpathError, InputError, Workspace
from answerpath.models.limits import Limits
from answerpath.runtime.cluster import local_cluster
from tests.actions.extract.test_extract import edges, owning
from tests.conftest import ROOT
from tests.lab.conftest import lab, trials, world  # noqa: F401
from tests.models.scripted import Say
from tests.store.remote.servers import listening

QUESTIONS = ["Who directed Heat?", "Which films did Michael Mann direct?", "", "What is the salary of Heat?"]


@pytest.fixture(scope="module")
def dask():
    """A client of the cluster that `--cluster local` starts."""
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def address(dask):
    dask.wait_for_workers(2)
    return dask.scheduler.address


@pytest.fixture
def calling(dask, address, stub):
    """The cluster's address, once its workers' environment names the scripted server."""
    dask.run(lambda names: os.environ.update(names), stub.environment)
    return address


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """A relative path, in a working folder that is not the workers'."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    for n in range(1, 9):
        (tmp_path / "notes" / f"{n}.txt").write_text(f"Firm{n} owns Firm{n + 1}.")
    return "notes"


def timeless(answers):
    return [answer.to_dict() | {"usage": None} for answer in answers]


def test_a_local_cluster_listens_on_loopback_alone(dask):
    workers = [psutil.Process(pid) for pid in dask.run(os.getpid).values()]
    assert len(workers) == 2
    assert all(map(listening, [psutil.Process(), *workers]))


def test_parsing_and_embedding_give_the_same_workspace(cli, address, notes, tmp_path, monkeypatch):
    (tmp_path / notes / "torn.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / notes / "parts.csv").write_text("id,name,price\nP1,Pump,3\nP2,Valve,4\n")
    (tmp_path / "mill.md").write_text("# Mill Oru\n\nMill Oru grinds rye.")

    def outcome(*options):
        added = cli("add", notes, "mill.md", "--json", *options).json
        found = cli("search", "grain", "--mode", "vectors", "-k", 20, "--json", *options).json
        return [(it["name"], it["status"], it["facts"], it["documents"]) for it in added], found

    alone = outcome("--db", "alone")
    monkeypatch.delattr("answerpath.sources.documents.read_text_document")  # so only a worker can parse
    assert outcome("--db", "spread", "--cluster", address) == alone
    assert (("torn.pdf", "skipped", 0, 0) in alone[0], len(alone[1][0]["hits"])) == (True, 9)


def test_extraction_keeps_one_rate_limit_and_counts_every_call(cli, stub, calling, notes, monkeypatch):
    admit, waits = Limits.admit, []

    def watched(limits, *call):
        waits.append(admit(limits, *call))
        return waits[-1]

    monkeypatch.setattr(Limits, "admit", watched)
    stub.script(owning)
    options = "--extract", "--model", "openai:m", "--requests-per-minute", 240, "--db", "db", "--json"
    run = cli("add", notes, *options, "--cluster", calling)
    assert edges("db") == [[f"Firm{n}", f"Firm{n + 1}"] for n in range(1, 9)]
    assert '"model_calls": 8' in json.dumps(run.json[-1])
    # The workers are other processes, so limits of their own would not be seen here.
    assert waits.count(0) == len(stub.calls)
    assert 0 < max(waits) <= 60 / 240


def test_the_spending_cap_holds_across_workers(cli, stub, calling, notes, tmp_path):
    stub.script(lambda call: Say(owning(call), delay=0.05))
    (tmp_path / "db").mkdir()
    (tmp_path / "db" / "answerpath.toml").write_text(
        '[models.prices]\n"openai:m" = {input = 100, output = 0}\n'
    )
    options = "--extract", "--model", "openai:m", "--db", "db"
    with Workspace("db") as workspace:
        workspace.add(notes)
        each = workspace.extract(model="openai:m", dry_run=True).usage.cost_usd / 8
    capped = cli("add", notes, *options, "--max-cost", 2.5 * each, "--cluster", calling)
    assert (capped.status, "spending cap" in capped.err) == (1, True)
    paid = len(stub.calls)
    cli("add", notes, "--extract", "--model", "openai:m", "--db", "db")
    assert (0 < paid < 4, len(stub.calls), len(edges("db"))) == (True, 8, 8)


def test_a_study_gives_the_same_trials(lab, trials, calling):  # noqa: F811
    assert lab("precision", "--limit", 2, out="alone").status == 0
    assert lab("precision", "--limit", 2, "--cluster", calling, out="spread").status == 0
    assert trials("spread") == trials("alone") != []


def test_answers_are_the_same_when_a_worker_is_killed_part_way(dask, address, films):
    questions = QUESTIONS * 25
    with Workspace(films) as alone, Workspace(films, cluster=address) as spread:
        expected = timeless(alone.ask_many(QUESTIONS, workers=1))
        answers = spread.ask_many(questions)
        first = [next(answers) for _ in range(5)]
        psutil.Process(min(dask.run(os.getpid).values())).kill()
        found = timeless([*first, *answers])
        scored = [{"question": QUESTIONS[0], "answers": ["Michael Mann"]}]
        assert spread.eval(scored).results[0].scores == alone.eval(scored).results[0].scores
    assert [one | {"id": 0} for one in found] == [one | {"id": 0} for one in expected] * 25
    assert len({one["id"] for one in found}) == len(questions)


def test_a_worker_stands_down_if_the_workspace_has_changed(address, tmp_path):
    with Workspace(tmp_path / "db", cluster=address) as workspace:
        workspace.add(ROOT / "examples" / "films.csv")
        answers = workspace.ask_many(QUESTIONS)
        workspace.add([("a", "r", "b")], name="more")
        with pytest.raises(AnswerpathError, match="changed before a worker began"):
            list(answers)


def test_dask_is_needed_only_with_a_cluster(films, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert next(Workspace(films).ask_many(QUESTIONS)).answers == ["Michael Mann"]
    with pytest.raises(InputError, match=r"pip install '.\[cluster\]'"):
        list(Workspace(films, cluster="local").ask_many(QUESTIONS))
