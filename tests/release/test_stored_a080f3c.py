"""The workspace and the lab run that release a080f3c stored open whole, without the files they came from."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import pytest

from answerpath import Workspace
from tests.release.records import FOLDER, differences, recorded

RELEASE = "a080f3c"
STORED = recorded(RELEASE, "stored.json")

# No example names these kilns, and untaught the release gave no answer. A model's plans taught "stokes".
TAUGHT = {
    "Who tends Maple Kiln?": ["Miro Elm"],
    "Who tends Poplar Kiln?": ["Pia Elm"],
    "Who stokes Nettle Kiln?": ["Nela Ash"],
    "Who stokes Osier Kiln?": ["Osk Ash"],
}
PLANS = {
    'from("Ember Vase") | follow(potter_id/town/lies_in)': ["Sedgeland"],
    "all(pots) | where(price > 100)": ["Ember Vase"],
    "all(pots) | where(fired < 2021-03-01)": ["Heron Jug"],
    "all(pots) | where(glazed = false)": ["Moss Bowl"],
    'all(pots) | where(batch = text("12"))': ["Ember Vase"],
    'from("Tide Cup") | follow(height@unit)': ["cm"],
    'from("Dunmere Clay") | sum(supplies@tonnes)': ["5.5"],
    'from("Farrow Minerals") | follow(supplies/^potter_id)': ["Ember Vase"],
    "all(Glaze) | highest(melts) | follow(colourant)": ["Iron oxide"],
    'from("Moorgrün", "Fenny") | follow(devised)': ["1998-06-01"],
    'from("Night Blue") | follow(recipe/silica)': ["0.35"],
    'from("QW") | follow(bought@year)': ["2004"],
    "all(company) | follow(opened)": ["1990-05-03"],
}


@pytest.fixture(autouse=True)
def _no_hosted_model(stub):
    """The stored settings name a model."""


def copied(name, folder):
    return shutil.copytree(FOLDER / RELEASE / name, folder / name, copy_function=shutil.copyfile)


@pytest.fixture
def folder(tmp_path):
    return copied("workspace", tmp_path)


@pytest.fixture
def workspace(folder):
    with Workspace(folder) as opened:
        yield opened


def seen(item, like):
    """An object as JSON data, with the keys that `like` has."""
    if isinstance(like, dict):
        read = item.__getitem__ if isinstance(item, Mapping) else lambda name: getattr(item, name)
        return {name: seen(read(name), inner) for name, inner in like.items()}
    return list(item) if isinstance(item, tuple) else item


def assert_same_facts(found, stored):
    def order(fact):
        return fact["relation"], fact["subject_id"], fact["object"]

    like = {**stored[0], "qualifiers": None}
    facts = [{**seen(fact, like), "qualifiers": dict(fact.qualifiers)} for fact in found]
    assert list(differences(sorted(stored, key=order), sorted(facts, key=order))) == []


def assert_whole(workspace):
    sources = {source.name: source for source in workspace.info().sources}
    assert seen(sources, STORED["sources"]) == STORED["sources"]
    for source, facts in STORED["rows"].items():
        assert_same_facts(workspace.rows(source, 1, 999), facts)
    for entity, facts in STORED["neighbours"].items():
        assert_same_facts(workspace.neighbours(entity), facts)
    for name, document in STORED["documents"].items():
        assert seen(workspace.read_passage(name, name), document) == document
    assert [seen(example, STORED["examples"][0]) for example in workspace.examples()] == STORED["examples"]
    assert {plan: workspace.query(plan).answers for plan in PLANS} == PLANS
    assert taught(workspace) == TAUGHT
    assert "eleven hours" in workspace.search("How long does a bisque firing last?")[0].passage.text


def taught(workspace):
    return {question: workspace.ask(question, sources="kilns.tsv").answers for question in TAUGHT}


def test_the_originals_are_not_there_to_be_read_again():
    assert not any(Path(source["key"]).exists() for source in STORED["sources"].values())


@pytest.mark.parametrize("deleted", [(), ("index",), ("index", "derived", "readers")], ids=str)
def test_the_workspace_opens_whole(folder, deleted):
    for name in deleted:
        shutil.rmtree(folder / name)
    for _ in ("as it was stored", "as opening left it"):
        with Workspace(folder) as workspace:
            assert_whole(workspace)
            assert seen(workspace.info(), STORED["counts"]) == STORED["counts"]
            assert len(workspace.info().sources) == len(STORED["sources"])


@pytest.mark.parametrize(
    ("question", "answer", "source", "sentence"),
    [
        ("Who keeps the key to the glaze store?", "Sela Marsh", "handbook.md", "Sela Marsh keeps the key"),
        ("Who bought Inkle Pottery?", "Quillon Works", "history.md", "QW bought Inkle Pottery in 2004."),
    ],
)
def test_documents_and_extracted_facts_are_quoted(workspace, question, answer, source, sentence):
    found = workspace.ask(question)
    quote = found.evidence[0].quotes[0]
    assert (found.answers, quote.source) == ([answer], source)
    assert sentence in quote.quote
    assert STORED["documents"][source]["text"][quote.start : quote.end] == quote.quote


def test_the_settings_are_read_and_used(workspace):
    assert seen(workspace.settings, STORED["settings"]) == STORED["settings"]
    in_own_words = {
        "What is the price of Old Smokey?": ["1260"],
        "Who is the zorb of Larch Kiln?": ["Lena Oak"],
        "How many crocks are there?": ["4"],
        "How many showpieces are there?": ["2"],
    }
    assert {question: workspace.ask(question).answers for question in in_own_words} == in_own_words


def test_the_wordings_come_from_the_examples_and_can_be_learned_again(workspace):
    assert workspace.learn().examples == len(STORED["examples"])
    assert taught(workspace) == TAUGHT
    assert workspace.forget() == len(STORED["examples"])
    assert taught(workspace) != TAUGHT


def test_old_lessons_are_brought_up_to_date_with_no_write_to_what_is_stored(folder):
    stored = {path: path.read_bytes() for path in (folder / "catalog.jsonl", *(folder / "data").iterdir())}
    for _ in range(2):  # the second time from the cache
        with Workspace(folder) as workspace:
            assert taught(workspace) == TAUGHT
    assert {path: path.read_bytes() for path in stored} == stored


def test_new_sources_join_the_stored_ones(workspace, tmp_path):
    (tmp_path / "sales.csv").write_text("id,pot_id,buyer\n1,3,Wen Adair\n2,4,Lio Crane\n")
    (tmp_path / "rota.md").write_text("Bram Tolley sweeps the yard on Fridays.\n")
    workspace.add(tmp_path / "sales.csv", tmp_path / "rota.md")
    with Workspace(workspace.folder) as reopened:
        assert reopened.query('from("Tomé Vask") | follow(^potter_id/^pot_id/buyer)').answers == ["Wen Adair"]
        assert reopened.search("Who sweeps the yard?")[0].passage.source == "rota.md"
        assert reopened.query("all(pots) | sum(price)").answers == ["1330.25"]
        reopened.remove("sales.csv", "rota.md")
        assert_whole(reopened)


def test_a_stored_table_links_to_the_one_that_replaces_its_target(workspace, tmp_path):
    assert workspace.remove("potters.csv") == ["potters.csv"]
    (tmp_path / "potters.csv").write_text("id,name\n1,Ida Brenn\n2,Yara Finch\n3,Runa Holt\n")
    workspace.add(tmp_path / "potters.csv")
    assert workspace.query('from("Ember Vase") | follow(potter_id)').answers == ["Yara Finch"]


def test_removing_a_document_removes_its_extracted_facts(workspace):
    assert workspace.remove("history.md") == ["history.md"]
    info, gone = workspace.info(), STORED["sources"]["history.md"]
    assert (info.facts, info.documents) == (STORED["counts"]["facts"] - gone["facts"], 1)
    assert "bought" not in {relation.name for relation in info.relations}


@pytest.mark.parametrize("name", ["facts.csv", "facts.ttl"])
def test_an_export_holds_every_fact(workspace, tmp_path, name):
    assert workspace.export(tmp_path / name) == STORED["counts"]["facts"]
    with Workspace.temporary() as other:
        other.add(tmp_path / name)
        assert {plan: other.query(plan).answers for plan in PLANS} == PLANS


def test_what_only_rdf_states_is_kept(workspace, tmp_path):
    workspace.export(tmp_path / "glazes.ttl", sources="glazes.ttl")
    assert '"Moorgrün"@de' in (tmp_path / "glazes.ttl").read_text(encoding="utf-8")


def figures(data):
    """A report without its sentences."""
    if isinstance(data, dict):
        return {
            key: figures(value) for key, value in data.items() if key not in ("summary", "text", "warnings")
        }
    return [figures(item) for item in data] if isinstance(data, list) else data


@pytest.mark.parametrize("options", [(), ("--rescore",)], ids=str)
def test_the_lab_run_gives_the_same_figures(cli, stub, tmp_path, options):
    run = copied("run", tmp_path)
    for name in ("report.json", "report.html"):
        (run / name).unlink()
    if options:  # so that the figures can come only from the replies
        trials = map(json.loads, (run / "trials.jsonl").read_text().splitlines())
        (run / "trials.jsonl").write_text(
            "".join(json.dumps({**trial, "f1": 0.5}) + "\n" for trial in trials)
        )
    (report,) = cli("lab", "report", run, "--json", *options).json
    assert list(differences(figures(recorded(RELEASE, "run/report.json")), report)) == []
    assert "wrong context" in (run / "report.html").read_text(encoding="utf-8")
    assert not stub.calls


def test_stored_scores_compare_the_same(cli, tmp_path):
    scores = copied("scores", tmp_path)
    (found,) = cli("lab", "compare", scores / "untaught.jsonl", scores / "taught.jsonl", "--json").json
    assert list(differences(figures(STORED["compare"]), found)) == []


@pytest.mark.parametrize("strategy", STORED["strategies"])
def test_each_strategy_still_runs_on_the_workspace(workspace, stub, strategy):
    """The model's reply is of no use, so only a refusal of the name or the workspace is a failure."""
    stub.script("Answer: unknown")
    assert workspace.ask("Who bought Inkle Pottery?", model="openai:scripted", strategy=strategy).status


def test_each_built_in_study_is_still_offered(cli):
    offered = "".join(cli("lab", "run", "--help").out.split())
    assert [study for study in STORED["studies"] if study not in offered] == []
