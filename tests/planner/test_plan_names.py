import pytest

from answerpath import InputError, Workspace

INNS = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:P1 rdfs:label "located in" .
:h1 a :Inn ; rdfs:label "Harbour Inn" ; :P1 :dorra ; :rooms 12 .
:h2 a :Inn ; rdfs:label "Harbour Inn" ; :P1 :tarn ; :rooms 30 .
:dorra rdfs:label "Dorra" . :tarn rdfs:label "Tarn" .
"""


@pytest.fixture(scope="module")
def inns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inns")
    (folder / "inns.ttl").write_text(INNS)
    with Workspace(folder / "db") as workspace:
        workspace.add(folder / "inns.ttl")
        yield workspace


@pytest.mark.parametrize(
    ("written", "printed", "answers"),
    [
        (
            'from("tarn") | follow(^P1) | follow(rooms)',
            'from("Tarn") | follow(^"located in") | follow(rooms)',
            ["30"],
        ),
        (
            'all(inn) | where(located_in = "Dorra") | count',
            'all(Inn) | where("located in" = "Dorra") | count',
            ["1"],
        ),
        (
            'from("http://example.org/h2") | follow(P1)',
            'from("http://example.org/h2") | follow("located in")',
            ["Tarn"],
        ),
    ],
)
def test_a_plan_is_printed_with_names_that_read_back(inns, written, printed, answers):
    answer = inns.query(written)
    assert (answer.plan, answer.answers) == (printed, answers)
    assert inns.query(answer.plan).answers == answers


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        ('from("Harbour Inn")', "more than one node .*example.org/h"),
        ('from("Dora")', 'did you mean "Dorra"'),
        ('from("Tarn") | follow(roms)', "did you mean rooms"),
        ("all(Castle)", "no type called"),
    ],
)
def test_a_name_that_is_unknown_or_shared_says_what_to_write(inns, plan, problem):
    with pytest.raises(InputError, match=problem):
        inns.query(plan)


def test_a_plan_is_told_in_plain_words(inns):
    assert inns.describe("all(Inn) | where(rooms > 20) | follow(P1) | count") == [
        "Start at every inn",
        "Keep those whose “rooms” is more than 20",
        "Follow “located in”",
        "Count them",
    ]
