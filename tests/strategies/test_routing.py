"""Which planner answers on a workspace with tables. The network's sketches are scripted."""

import math
from threading import Event

import pytest

from answerpath import Example, Workspace
from answerpath.models.encoder import Encoder
from answerpath.planner.network.decoding import Network, Scored
from answerpath.planner.network.sketch import parse_sketch
from answerpath.planner.tables import planner, ranking
from answerpath.strategies import tables

STAFF = """id,name,city,salary,bonus,manager_id
1,Ann Lee,Oslo,50,5,
2,Bo Moss,Lima,40,4,1
3,Bo Moss,Rome,30,3,2
4,Cy Dunn,Oslo,20,20,3
5,Di Hart,Wage Town,10,1,1
"""
TOWNS = "town,area,height\n" + "".join(f"Town{n},{100 + n},{500 + n}\n" for n in range(12))
MODELS = {
    "tables.rank": ranking.UNFITTED,
    "tables.right": {"": -4.0, "chance": 7.0},
    "tables.unanswerable": {"": -5.0, "lacking share": 10.0},
    "refuse above": {"tables": 0.5},
}


class Script(dict):
    """The chance of each sketch, by question. Chains are weighed by the real network."""

    def __init__(self):
        real = Network.load(Encoder.load())
        self.can_read, self.chances = real.can_read, real.chances

    def sketches(self, given, width):
        chances = self.get(given.question, {'show lacking("")': 1})
        return [Scored(parse_sketch(text), math.log(p), math.log(p), 0.0) for text, p in chances.items()]


@pytest.fixture
def script(monkeypatch):
    scripted = Script()
    monkeypatch.setattr(Network, "load", lambda encoder: scripted)
    for module in (planner, tables):
        monkeypatch.setattr(module, "shipped", MODELS.get)
    return scripted


@pytest.fixture
def opened(script, tmp_path):
    with Workspace(tmp_path / "db") as workspace:

        def add(settings="", **files):
            for name, text in files.items():
                (tmp_path / f"{name}.csv").write_text(text)
            workspace.add([tmp_path / f"{name}.csv" for name in files])
            (workspace.folder / "answerpath.toml").write_text(settings)
            return workspace

        yield add


def of(name, column="salary", table="staff"):
    return f'show {table}.{column}; where eq({table}.name, "{name}")'


def test_an_answer_has_its_reading_its_rivals_and_a_proof_that_starts_at_the_named_row(script, opened):
    script[question := "What does Ann Lee get?"] = {of("Ann Lee"): 0.7, of("Ann Lee", "bonus"): 0.3}
    workspace = opened(staff=STAFF)
    answer = workspace.ask(question, explain=True)
    assert (answer.answers, answer.plan) == (["50"], 'from("Ann Lee") | follow(salary)')
    assert [fact.relation for fact in answer.evidence[0].facts] == ["salary"]
    assert [(rival.answers, rival.probability) for rival in answer.rivals] == [(["5"], 0.3)]
    refused = workspace.ask(question, min_confidence=0.9)
    assert (refused.status, refused.answers, refused.plan) == ("no_answer", [], answer.plan)
    assert "salary" in refused.understood
    assert refused.understood == answer.understood


def test_what_no_column_holds_is_declined_by_name(script, opened):
    script[question := "What is the pension of Ann Lee?"] = {
        'show lacking("pension")': 0.9,
        of("Ann Lee"): 0.1,
    }
    workspace = opened(staff=STAFF)
    assert "“pension”" in workspace.ask(question).reason
    assert workspace.ask(question, min_confidence=0).answers == ["50"]


def test_a_figure_of_rows_that_are_not_there_is_missing(script, opened):
    nobody = 'where eq(staff.city, "Oslo"); where eq(staff.bonus, "4")'
    workspace, found = opened(staff=STAFF), {}
    for shown in ("staff.salary", "sum(staff.salary)", "staff.name", "count(staff)"):
        script["In Oslo, with 4?"] = {f"show {shown}; {nobody}": 1}
        found[shown] = (answer := workspace.ask("In Oslo, with 4?")).status, answer.answers
    assert list(found.values()) == [
        ("no_answer", []),
        ("no_answer", []),
        ("answered", []),
        ("answered", ["0"]),
    ]


@pytest.mark.parametrize(("amount", "count"), [("2 hours", "1"), ("2h", "1"), ("2 in all", "2"), ("2", "2")])
def test_a_number_keeps_its_unit_though_the_network_leaves_it_out(script, opened, amount, count):
    script[question := f"How many over {amount}?"] = {'show count(trips); where gt(trips.minutes, "2")': 1}
    assert opened(trips="trip,minutes\nAlder,200\nBeech,90\nCedar,1").ask(question).answers == [count]


def test_namesakes_are_told_apart_unless_they_are_counted(script, opened):
    script[question := "What is the salary of Bo Moss?"] = {of("Bo Moss"): 1}
    script["How many are called Bo Moss?"] = {'show count(staff); where eq(staff.name, "Bo Moss")': 1}
    workspace = opened(staff=STAFF)
    candidates = workspace.ask(question).candidates
    assert sorted(workspace.ask(question, entities=[c.id]).answers for c in candidates) == [["30"], ["40"]]
    assert workspace.ask("How many are called Bo Moss?").answers == ["2"]


def test_the_vocabulary_holds(script, opened):
    workspace = opened(
        '[vocabulary]\nentities.Annie = "Ann Lee"\nrelations.wage = "salary"\nrelations.salary = "bonus"\n'
        'types.colleague = "staff"\nterms.veteran = "all(staff) | where(salary > 45)"\n',
        staff=STAFF,
    )
    script["What is the salary of Annie?"] = {of("Annie"): 1}
    script["How many staff are in Wage Town?"] = {'show count(staff); where eq(staff.city, "Wage Town")': 1}
    script["Veteranship?"] = {"show max(staff.salary)": 1}
    assert workspace.ask("What is the wage of Annie?").answers == ["50"]
    assert workspace.ask("How many colleagues are in Wage Town?").answers == ["1"]
    assert workspace.ask("Which veterans are in Oslo?").answers == ["Ann Lee"]
    assert workspace.ask("Veteranship?").answers == ["50"]


@pytest.mark.parametrize(
    ("links", "question", "answers"),
    [
        ("subject,relation,object\nAnn Lee,mentors,Cy Dunn\n", "Who does Ann Lee mentor?", ["Cy Dunn"]),
        (
            "subject,relation,object\nEd Roe,city,Bern\nFay Orr,city,Graz\n",
            "What is the city of Ed Roe?",
            ["Bern"],
        ),
        ("source,target\nAlfa,Bravo\nBravo,Delta\n", "What does Alfa supply?", ["Bravo"]),
    ],
    ids=["a relation of no table", "a subject of no table", "an edge list"],
)
def test_facts_beside_the_tables_are_asked_of_the_graph(script, opened, links, question, answers):
    script[question] = {"show staff.city; first one()": 1}
    script["What is the payroll?"] = {"show sum(staff.salary)": 1}
    workspace = opened(staff=STAFF, supplies=links)
    assert workspace.ask(question).answers == answers
    assert workspace.ask(question, sources="supplies.csv").answers == answers
    assert workspace.ask(question, sources="staff.csv").answers == ["Oslo"]
    assert workspace.ask("What is the payroll?").answers == ["150"]


def test_a_limit_is_an_error_and_no_other_reading_stands_in(script, opened):
    script["List pay"] = {"show staff.name; show staff.salary": 0.8, "show sum(staff.salary)": 0.2}
    script["Sum pay"] = {"show sum(staff.salary)": 0.8, "show staff.name; show staff.salary": 0.2}
    workspace = opened("[limits]\nrows = 3\n", staff=STAFF)
    answer = workspace.ask("List pay")
    assert (answer.status, "raise rows" in answer.reason) == ("error", True)
    assert workspace.ask("Sum pay", explain=True).answers == ["150"]
    assert opened("[limits]\nseconds = 1e-9\n", staff=STAFF).suggestions() == []


def test_cancelling_stops_between_sketches(script, opened, monkeypatch):
    cancel, workspace, sketches = Event(), opened(staff=STAFF), Script.sketches
    script["Sum pay"] = {"show sum(staff.salary)": 1}
    monkeypatch.setattr(Script, "sketches", lambda *given: cancel.set() or sketches(*given))
    assert workspace.ask("Sum pay", cancel=cancel).reason == "the run was cancelled"


def wug(script, number, word="wug", area=0.6):
    question = f"What is the {word} of Town{number}?"
    script[question] = {
        of(f"Town{number}", column, "towns"): p for column, p in (("area", area), ("height", 1 - area))
    }
    return question


def test_examples_teach_a_wording_and_spoil_no_other(script, opened):
    workspace = opened(towns=TOWNS)
    examples = [Example(wug(script, n), (str(500 + n),)) for n in range(10)]
    wrong = Example(wug(script, 0, "blick"), ("Nowhere",))
    report = workspace.learn([*examples, wrong])
    assert (report.before, report.after, report.unexplained) == (0, 10 / 11, [wrong.question])
    assert workspace.ask(wug(script, 11)).answers == ["511"]
    assert workspace.ask(wug(script, 11), min_confidence=0.95).status == "no_answer"
    assert workspace.ask(wug(script, 11, "size", 0.99)).answers == ["111"]


def test_a_wording_that_no_sketch_fits_is_taught_to_the_planner_for_graphs(opened):
    workspace = opened(towns=TOWNS)
    report = workspace.learn([Example(f"What is the wug of Town{n}?", (str(500 + n),)) for n in range(10)])
    assert (report.before, report.after) == (0, 1)
    assert workspace.ask("What is the wug of Town11?").answers == ["511"]


def test_an_example_that_only_a_sketch_explains_is_not_listed(script, opened):
    script[question := "What is the middle area?"] = {"show median(towns.area)": 1}
    assert opened(towns=TOWNS).learn([Example(question, ("105.5",))]).unexplained == []


def test_the_plan_of_an_example_holds_for_its_question_and_its_like(script, opened):
    for name in ("Cy Dunn", "Ann Lee"):
        script[f"What extra does {name} get?"] = {of(name): 0.99, of(name, "bonus"): 0.01}
    workspace, plan = opened(staff=STAFF), 'from("Cy Dunn") | follow(bonus)'
    workspace.learn([{"question": "What extra does Cy Dunn get?", "answers": ["20"], "plan": plan}])
    assert workspace.ask("what extra does Cy Dunn get").plan == plan
    assert workspace.ask("What extra does Ann Lee get?").answers == ["5"]
    opened(staff=STAFF.replace("20,20", "20,21"))
    assert workspace.ask("What extra does Cy Dunn get?").answers == ["21"]
