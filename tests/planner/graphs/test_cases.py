"""Questions about graphs that were once answered wrongly or declined, asked of the shipped weights."""

from contextlib import ExitStack
from functools import cache

import pytest

from answerpath import Example, Workspace

SURE = 0.8
NOVELS = {
    # author, illustrator, genre, year, pages, reading time in minutes
    "Saltmarsh": ("Ida Voss", "Rex Amory", "thriller", 1991, 310, 150),
    "Winter Lathe": ("Ida Voss", "Una Pell", "romance", 1998, 520, 260),
    "Kestrel Road": ("Otto Brandt", "Rex Amory", "western", 2004, 180, 95),
    "Low Tide": ("Mira Sol", "Una Pell", "thriller", 2011, 440, 230),
    "Ember Glass": ("Mira Sol", "Mira Sol", "romance", 2016, 260, 120),
}
RELATIONS = ("written_by", "illustrated_by", "genre", "publication_year", "pages", "reading_time_minutes")
PEOPLE = """Ida Voss,birth_year,1950; Ida Voss,born_in,Tarn; Otto Brandt,birth_year,1962
Mira Sol,birth_year,1979
Mira Sol,born_in,Dorra; Tarn,country,Norland; Dorra,country,Sudland; Vik,country,Norland"""
SHELF = [
    f"Volume {word}"
    for word in [
        "Ash",
        "Bay",
        "Cod",
        "Dew",
        "Elm",
        "Fir",
        "Gum",
        "Hop",
        "Ivy",
        "Jet",
        "Kit",
        "Log",
        "Mud",
        "Net",
        "Oak",
        "Pod",
        "Ray",
        "Sap",
        "Tor",
        "Urn",
    ]
]
UNTYPED = [
    *(
        f"{novel},{r},{value}"
        for novel, row in NOVELS.items()
        for r, value in zip(RELATIONS, row, strict=True)
    ),
    *PEOPLE.replace("\n", "; ").split("; "),
]
DATA = {
    "novels": [*UNTYPED, *(f"{novel},type,Novel" for novel in NOVELS)],
    "untyped": UNTYPED,
    "shelf": [f"{name},bound_by,Binder{number}" for number, name in enumerate([*SHELF, "Volume Vat"])],
    "parcels": ["Crate1,weight_kg,2.5", "Crate2,weight_kg,0.4", "Crate3,weight_kg,12"],
    "no unit": ["Crate1,weight,2.5", "Crate2,weight,0.4", "Crate3,weight,12"],
    "team": [
        *(f"{name},age,{age}" for name, age in (("Ria Holt", 58), ("Tom Vey", 31), ("Una Kirk", 44))),
        *(f"Ria Holt,speaks,{language}" for language in ("Basque", "Czech", "Danish")),
        *(f"Tom Vey,speaks,{language}" for language in ("Basque", "Danish")),
        *("Ria Holt,lives_in,Tarn", "Tom Vey,lives_in,Dorra", "Ria Holt,mentor,Una Kirk"),
        *("Ria Holt,salary,70", "Tom Vey,salary,50", "Wes Orr,salary,40", "Wes Orr,lives_in,Vik"),
    ],
    "bench": ["Bench7,assembled_by,Tolva"],
    "staff": """Eva,works_for,Nordex; Jon,works_for,Sudex; Nordex,located_in,Tarn; Sudex,located_in,Dorra
        Eva,desk,Desk4; Jon,desk,Desk9; Desk4,building,North Block; Desk9,building,South Block
        North Block,county,Fenshire; South Block,county,Moorshire""".replace("\n        ", "; ").split("; "),
    "clubs": """Oak Club,type,Club; Elm Club,type,Club; Ana,type,Player; Bo,type,Player
        Ana,member_of,Oak Club
        Bo,member_of,Elm Club; Ana,nationality,Chile; Bo,nationality,Kenya""".replace(
        "\n        ", "; "
    ).split("; "),
}
DECLINED = None
CASES = [
    ("novels", "Which novels take more than 4 hours to read?", ["Winter Lathe"]),
    ("parcels", "What weighs under 500 grams?", ["Crate2"]),
    ("no unit", "What weighs under 500 grams?", ["Crate2"]),
    ("novels", "Who wrote Saltmarsh, Low Tide and Kestrel Road?", ["Ida Voss", "Mira Sol", "Otto Brandt"]),
    ("novels", "What is the total number of pages of Saltmarsh, Low Tide and Kestrel Road?", ["930"]),
    ("shelf", f"Who bound {', '.join(SHELF[:-1])} and {SHELF[-1]}?", [f"Binder{n}" for n in range(20)]),
    ("novels", "Is Saltmarsh a western novel?", ["no"]),
    ("novels", "Is Saltmarsh a thriller?", ["yes"]),
    ("novels", "Have Rex Amory and Una Pell illustrated a novel together?", ["no"]),
    ("novels", "When did Otto Brandt die?", DECLINED),
    ("novels", "How much did Low Tide earn?", DECLINED),
    ("novels", "Who translated Low Tide?", DECLINED),
    ("novels", "What is the capital of Norland?", DECLINED),
    ("bench", "Who ships Bench7?", DECLINED),
    ("bench", "How wide is Bench7?", DECLINED),
    ("novels", "Was Otto Brandt born in Tarn?", DECLINED),
    ("novels", "Was Mira Sol born in Tarn?", ["no"]),
    ("novels", "Was Saltmarsh written by Rex Amory?", ["no"]),
    ("parcels", "What weighs between 300 and 3000 g?", ["Crate1", "Crate2"]),
    ("parcels", "What is the weight of Crate3 in grams?", ["12000"]),
    ("team", "Who speaks all of Basque, Czech and Danish?", ["Ria Holt"]),
    ("team", "Is Ria Holt older than Tom Vey?", ["yes"]),
    ("team", "Who is younger than Una Kirk?", ["Tom Vey"]),
    ("team", "Do Ria Holt and Tom Vey live in Tarn?", ["no"]),
    ("team", "Does the mentor of Ria Holt live in Tarn?", DECLINED),
    ("team", "Does Ria Holt's mentor live in Dorra?", DECLINED),
    ("team", "Does Una Kirk live in Tarn, Dorra or Vik?", DECLINED),
    ("team", "Who has the higher salary, Una Kirk or Tom Vey?", DECLINED),
    ("team", "Who does not live in Tarn?", ["Tom Vey", "Una Kirk", "Wes Orr"]),
    ("staff", "In which county is Eva's desk?", ["Fenshire"]),
    ("staff", "Where is the company that Jon works for?", ["Dorra"]),
    ("clubs", "Name a club that has a player from Kenya", ["Elm Club"]),
    *(
        (data, question, expected)
        for data in ("novels", "untyped")
        for question, expected in [
            ("Which novel has the second most pages?", ["Low Tide"]),
            ("What is the median publication year?", ["2004"]),
            ("Total pages by genre", ["750", "780", "180"]),
            ("How many more pages does Low Tide have than Saltmarsh?", ["130"]),
        ]
    ),
]
NOT_YET_RIGHT = {
    ("parcels", "What is the weight of Crate3 in grams?"),
    ("team", "Do Ria Holt and Tom Vey live in Tarn?"),
    ("team", "Does the mentor of Ria Holt live in Tarn?"),
    ("no unit", "What weighs under 500 grams?"),
    ("novels", "Who translated Low Tide?"),
}
"""Questions that are declined, or answered wrongly with a low confidence."""


def filled(workspace, folder, data):
    (folder / "facts.csv").write_text("\n".join(["subject,relation,object", *DATA[data]]))
    workspace.add(folder / "facts.csv")
    return workspace


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def opened(data):
            return filled(stack.enter_context(Workspace.temporary()), tmp_path_factory.mktemp("case"), data)

        yield cache(lambda data, question: opened(data).ask(question, evidence=0))


@pytest.fixture
def novels(tmp_path):
    with Workspace.temporary() as workspace:
        yield filled(workspace, tmp_path, "novels")


def is_right(answer, expected):
    if expected is DECLINED:
        return answer.status == "no_answer"
    return answer.status == "answered" and sorted(answer.answers) == sorted(expected)


def each(cases):
    return pytest.mark.parametrize(
        ("data", "question", "expected"),
        cases,
        ids=[f"{data}: {question[:70]}" for data, question, _ in cases],
    )


@each(CASES)
def test_no_answer_is_both_wrong_and_sure(ask, data, question, expected):
    answer = ask(data, question)
    assert answer.status != "error", answer.reason
    assert is_right(answer, expected) or answer.confidence < SURE, (answer.confidence, answer.plan)


@each([case for case in CASES if case[:2] not in NOT_YET_RIGHT])
def test_the_answer_is_right(ask, data, question, expected):
    answer = ask(data, question)
    assert is_right(answer, expected), (answer.confidence, answer.plan, answer.reason)


def test_a_refusal_names_the_words_that_nothing_fits(ask):
    assert '"die"' in ask("novels", "When did Otto Brandt die?").reason
    assert "born_in" in ask("novels", "Was Otto Brandt born in Tarn?").reason


def test_a_total_over_a_graph_with_no_types_takes_in_subjects_that_lack_its_widest_relation(graph_of):
    rows = [
        f"Hut{n},valley,{'Orm' if n % 2 else 'Pell'}\nHut{n},beds,{n}\nHut{n},altitude,90{n}"
        for n in range(1, 7)
    ]
    rows += ["Hut7,altitude,907", "Hut8,altitude,908", "Hut9,valley,Orm\nHut9,beds,9"]
    answer = graph_of("\n".join(rows)).ask("Total beds by valley")
    assert {tuple(row) for row in answer.rows if row[0]} == {("Orm", "18"), ("Pell", "12")}


OTHERS = [
    "Who illustrated Saltmarsh?",
    "When was Saltmarsh published?",
    "Where was the author of Low Tide born?",
]


@pytest.mark.parametrize(
    "example",
    [Example("Who wrote Saltmarsh?", ("Ida Voss",)), Example("Who blicked Saltmarsh?", ("Ida Voss",))],
)
def test_one_example_changes_no_question_that_is_worded_otherwise(novels, example):
    before = [(answer.answers, answer.confidence) for answer in map(novels.ask, OTHERS)]
    novels.learn([example])
    assert [(answer.answers, answer.confidence) for answer in map(novels.ask, OTHERS)] == before
    assert novels.ask(example.question.replace("Saltmarsh", "Kestrel Road")).answers == ["Otto Brandt"]


@pytest.mark.parametrize(
    ("relation", "expected"), [("written_by", "Ida Voss"), ("illustrated_by", "Rex Amory")]
)
def test_the_plan_of_an_example_decides_where_two_relations_give_its_answer(novels, relation, expected):
    plan = f'from("Ember Glass") | follow({relation})'
    novels.learn([Example("Who blicked Ember Glass?", ("Mira Sol",), plan)])
    assert novels.ask("Who blicked Saltmarsh?").answers == [expected]
    assert novels.ask("Tell me who it is that blicked Saltmarsh").answers == [expected]


def test_an_example_with_no_telling_word_bears_on_no_question_that_has_one(novels):
    before = [(answer.answers, answer.confidence) for answer in map(novels.ask, OTHERS)]
    novels.learn([Example("What about Saltmarsh?", ("310",))])
    assert [(answer.answers, answer.confidence) for answer in map(novels.ask, OTHERS)] == before


def test_a_taught_plan_is_not_used_for_a_name_that_lacks_its_facts(novels):
    novels.learn(
        [Example("Is Ida Voss a Tarner?", ("yes",), 'from("Ida Voss") | where(born_in = "Tarn") | exists')]
    )
    assert novels.ask("Is Mira Sol a Tarner?").answers == ["no"]
    assert novels.ask("Is Otto Brandt a Tarner?").answers == []


def test_a_plan_that_no_chain_can_say_is_taught_for_other_names_too(novels):
    plan = 'from("Saltmarsh") | table(round(pages / reading_time_minutes, 1))'
    assert novels.learn([Example("What is the pace of Saltmarsh?", ("2.1",), plan)]).unexplained == []
    assert novels.ask("what is the pace of winter lathe").answers == ["2"]
    assert "round" not in (novels.ask("What is the pace of Ida Voss?").plan or "")


def test_a_relation_that_is_commoner_on_another_type_is_not_passed_over_for_a_near_one(graph_of):
    rows = [f"Shop{n},type,Shop\nShop{n},revenue,{n}5\nShop{n},chain,Brand{n % 3}" for n in range(12)]
    rows += [
        f"Brand{n},type,Chain\nBrand{n},revenue,{n + 1}00\nBrand{n},revenue_growth,{n}" for n in range(3)
    ]
    assert graph_of("\n".join(rows)).ask("What is the revenue of Brand1?").answers == ["200"]
