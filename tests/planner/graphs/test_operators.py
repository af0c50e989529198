"""Each operator from a plain question, against the plan that a person would write for it."""

import pytest

from answerpath import Workspace
from answerpath.core.settings import Settings, Vocabulary

MANN = 'from("Michael Mann") | follow(^directed_by)'
STAFF = """
Ann,reports_to,Bea
Bea,reports_to,Cal
Dev,reports_to,Bea
Cal,reports_to,Eli
Ann,email,ann@example.org
Ann,phone,555-0101
Bea,email,bea@example.org
Bea,phone,555-0102
"""
SHOP = """
@prefix : <http://example.org/> .
:Kettle a :Product ; :price [ :amount 30 ; :currency "EUR" ] ; :discontinued true .
:Toaster a :Product ; :price [ :amount 45 ; :currency "EUR" ] ; :discontinued false .
:Blender a :Product ; :price [ :amount 80 ; :currency "USD" ] ; :discontinued false .
"""


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        ("How many films are there?", "all(Film) | count"),
        ("How many films did Michael Mann direct?", f"{MANN} | count"),
        ("Which films directed by Michael Mann star Al Pacino?", f'{MANN} | where(starring = "Al Pacino")'),
        (
            "Which films directed by Michael Mann do not star Al Pacino?",
            f'{MANN} | where(not starring = "Al Pacino")',
        ),
        (
            "Who starred in both Heat and The Insider?",
            'from("Heat") | follow(starring) | where(^starring = "The Insider")',
        ),
        ("Who directed Heat or Titanic?", 'from("Heat", "Titanic") | follow(directed_by)'),
        ("Which films were released after 2009?", "all(Film) | where(release_year > 2009)"),
        (
            "Which films came out in the 1990s?",
            "all(Film) | where(release_year >= 1990) | where(release_year <= 1999)",
        ),
        (
            "Which crime films came out before 1980?",
            'from("Crime") | follow(^genre) | where(release_year < 1980)',
        ),
        ("What is the longest film?", "all(Film) | highest(runtime_minutes)"),
        ("What are the three oldest films?", "all(Film) | lowest(release_year, 3)"),
        ("Which is longer, Heat or Up?", 'from("Heat", "Up") | highest(runtime_minutes)'),
        (
            "What is the average runtime of the films directed by Michael Mann?",
            f"{MANN} | average(runtime_minutes)",
        ),
        ("Who directed the most films?", "having(^directed_by) | highest(count(^directed_by))"),
        ('Which films have "dark" in the title?', 'all(Film) | where(self contains "dark")'),
    ],
)
def test_a_question_gives_what_its_plan_gives(cinema, question, plan):
    answer = cinema.ask(question)
    assert answer.status == "answered"
    assert sorted(answer.answers) == sorted(cinema.query(plan).answers)
    assert all(evidence.facts for evidence in answer.evidence)


def test_a_value_for_each_member_comes_as_rows(cinema):
    answer = cinema.ask("What is the release year of each film directed by Michael Mann?")
    assert ["Heat", "1995"] in answer.rows


def test_several_values_come_as_columns(graph_of):
    assert graph_of(STAFF).ask("What are the email and phone of Ann?").rows == [
        ["ann@example.org", "555-0101"]
    ]


def test_a_relation_is_followed_to_any_depth_when_asked(graph_of):
    workspace = graph_of(STAFF)
    assert workspace.ask("Who reports to Cal?").answers == ["Bea"]
    assert sorted(workspace.ask("Who reports directly or indirectly to Cal?").answers) == [
        "Ann",
        "Bea",
        "Dev",
    ]


def test_a_compound_node_costs_no_hop(graph_of):
    workspace = graph_of(SHOP, suffix=".ttl")
    assert workspace.ask("What is the price of the Toaster?").answers == ["45"]
    assert workspace.ask("What is the cheapest product?").answers == ["Kettle"]
    assert workspace.ask("Which products cost more than 50?").answers == ["Blender"]
    assert workspace.ask("Which products are discontinued?").answers == ["Kettle"]


def test_linked_tables_answer_a_two_hop_question(tmp_path):
    (tmp_path / "products.csv").write_text("id,name,price,supplier_id\nP1,Widget,4,S1\nP2,Gasket,9,S2\n")
    (tmp_path / "suppliers.csv").write_text("id,name,country\nS1,Vexa,France\nS2,Orin,Peru\n")
    with Workspace.temporary() as workspace:
        workspace.add(tmp_path / "products.csv", tmp_path / "suppliers.csv")
        assert workspace.ask("Which country is the supplier of Widget in?").answers == ["France"]


def test_a_property_of_an_edge_can_be_asked_about(tmp_path):
    rows = "Ann,works_at,Acme,2019\nAnn,works_at,Orin,2022\nBea,works_at,Acme,2015\n"
    (tmp_path / "jobs.csv").write_text("subject,relation,object,since\n" + rows)
    with Workspace.temporary() as workspace:
        workspace.add(tmp_path / "jobs.csv")
        assert workspace.ask("Since when has Ann worked at Acme?").answers == ["2019"]


def test_the_users_own_words_are_understood(films, cinema):
    epic = "all(Film) | where(runtime_minutes > 165)"
    vocabulary = Vocabulary(
        {"Mike": "Michael Mann"}, {"zorbed by": "music_by"}, {"flick": "Film"}, {"epic": epic}
    )
    with Workspace(films, settings=Settings(vocabulary=vocabulary)) as workspace:
        assert workspace.ask("Who zorbed Heat?").answers == ["Elliot Goldenthal"]
        assert workspace.ask("Which epics did Mike direct?").answers == ["Heat"]
        assert workspace.ask("How many epics are there?").answers == cinema.query(f"{epic} | count").answers
        assert (
            workspace.ask("How many flicks are there?").answers == cinema.query("all(Film) | count").answers
        )
