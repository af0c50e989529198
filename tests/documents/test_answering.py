import pytest

MILLS = {
    "oru.md": "# Mill Oru\n\nMill Oru is a Danish watermill. It was built in 1840 and is 12 m tall. "
    "It grinds rye, but\n"
    "not wheat. The mill is owned by Edda Norvik and has 14 workers.",
    "aldo.md": "# Mill Aldo\n\nMill Aldo is a windmill in Denmark, built on 3 May 1795. "
    "It is 30 feet tall and has nine\n"
    "workers. Its owner is Tomas Weir.",
    "berel.md": "# Mill Berel\n\nMill Berel is a French windmill, built in 1902. Ines Barro owns it.",
    "a.txt": "Edda Norvik (4 May 1931 – 2 June 2001) was a Norwegian engineer. "
    "She was born in Bergen. Her father was\n"
    "Olaf Norvik.",
    "b.txt": "Tomas Weir (born 9 March 1958) is a British baker. He was born in Elstow.",
    "c.txt": "Olaf Norvik was a sailor. He died in Tromsø.",
    "d.txt": "Zeno Ltd owns Arbo Ltd. The support address is help@zeno.example for all customers.",
    "e.txt": "The Osk flows through Tarn, Dorra and Elstow. Kit1 costs $40. Kit2 costs ¥900.",
    "mills.md": "# Mills on the Osk\n\n| Mill | Opened | Output (t) |\n|---|---|---|\n"
    "| Mill Oru | 1840 | 310 |\n"
    "| Mill Aldo | 1795 | 1,200 |\n| Mill Berel | 1902 | 95 |",
    "guild.md": "The members of the Flour Guild are:\n\n- Edda Norvik\n- Tomas Weir (treasurer)\n",
}


@pytest.fixture(scope="module")
def mills(library):
    return library(MILLS)


def quoted(answer):
    return [quote.quote for evidence in answer.evidence for quote in evidence.quotes]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_offsets_count_characters(library, line_end):
    notes = library({"note.txt": f"Café notes ☕{line_end}Mill Oru grinds rye."})
    answer = notes.ask("What does Mill Oru grind?")
    assert (answer.answers, quoted(answer)) == (["rye"], ["Mill Oru grinds rye."])


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.txt": "Quill Works (QW) makes ink.",
            "b.txt": "QW is based in Dorra.",
            "c.txt": "Vexa is based in Tarn.",
        },
        {"a.txt": "Quill Works (QW) makes ink. QW is based in Dorra."},
    ],
)
def test_an_alias_is_followed_and_quoted(library, files):
    answer = library(files).ask("Where is Quill Works based?")
    assert answer.answers == ["Dorra"]
    assert quoted(answer) == ["Quill Works (QW) makes ink.", "QW is based in Dorra."]


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("When was Mill Oru built?", "1840"),
        ("who owns mill aldo", "Tomas Weir"),
        ("What is the output of Mill Berel?", "95"),
        ("Where was the owner of Mill Oru born?", "Bergen"),
        ("Where was Mill Aldo's owner born?", "Elstow"),
        ("Where did the father of the owner of Mill Oru die?", "Tromsø"),
        ("Which was built first, Mill Oru or Mill Aldo?", "Mill Aldo"),
        ("Which is newer: Mill Oru, Mill Berel or Mill Aldo?", "Mill Berel"),
        ("Which is taller, Mill Aldo or Mill Oru?", "Mill Oru"),
        ("Between Mill Aldo and Mill Oru, which has fewer workers?", "Mill Aldo"),
        ("Can you tell me who owns Mill Berel?", "Ines Barro"),
        ("What is the support address?", "help@zeno.example"),
        ("Which mill has the most output?", "Mill Aldo"),
        ("Who is younger, Edda Norvik or Tomas Weir?", "Tomas Weir"),
        ("Which mill has the older owner, Mill Aldo or Mill Oru?", "Mill Oru"),
        ("Which is a windmill, Mill Oru or Mill Berel?", "Mill Berel"),
        ("Was Mill Aldo built before Mill Oru?", "yes"),
        ("Is Tomas Weir older than Edda Norvik?", "no"),
        ("Are Mill Oru and Mill Aldo in the same country?", "yes"),
        ("Are Mill Oru and Mill Berel in the same country?", "no"),
        ("Are Mill Aldo and Mill Berel both windmills?", "yes"),
        ("Are both Mill Aldo and Mill Oru windmills?", "no"),
        ("Does Mill Oru grind rye?", "yes"),
        ("Does Mill Oru grind wheat?", "no"),
        ("Was Tomas Weir born in Bergen?", "no"),
        ("Does Zeno Ltd own Arbo Ltd?", "yes"),
        ("Does Arbo Ltd own Zeno Ltd?", "no"),
        ("How many mills are on the Osk?", "3"),
        ("Which mill on the Osk has the highest output?", "Mill Aldo"),
    ],
)
def test_answers(mills, question, right):
    answer = mills.ask(question)
    assert answer.answers == [right]
    assert quoted(answer)


def test_a_chain_quotes_every_hop(mills):
    answer = mills.ask("Where was the owner of Mill Oru born?")
    assert "owned by Edda Norvik" in quoted(answer)[0]
    assert quoted(answer)[-1] == "She was born in Bergen."
    assert answer.plan == "Who is the owner of Mill Oru? → Edda Norvik; Where was Edda Norvik born? → Bergen"


@pytest.mark.parametrize(
    "question",
    [
        "What is Tomas Weir's salary?",
        "When was Mill Hask built?",
        "Where was the owner of Mill Berel born?",
        "Which is taller, Mill Berel or Mill Oru?",
        "Which is cheaper, Kit1 or Kit2?",
        "Does Tomas Weir play chess?",
        "What is the boiling point of ethanol?",
        "?",
    ],
)
def test_no_answer_where_the_text_does_not_say(mills, question):
    answer = mills.ask(question)
    assert (answer.status, answer.answers) == ("no_answer", [])
    assert answer.reason


@pytest.mark.parametrize(
    ("question", "members"),
    [
        ("Who are the members of the Flour Guild?", ["Edda Norvik", "Tomas Weir"]),
        ("Which towns does the Osk flow through?", ["Tarn", "Dorra", "Elstow"]),
        ("List the two oldest mills on the Osk.", ["Mill Aldo", "Mill Oru"]),
        ("Which mills on the Osk opened after 1840?", ["Mill Berel"]),
    ],
)
def test_lists(mills, question, members):
    assert mills.ask(question).answers == members


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        (
            "Where was each member of the Flour Guild born?",
            [["Edda Norvik", "Bergen"], ["Tomas Weir", "Elstow"]],
        ),
        (
            "Who owns each of the two most recent mills on the Osk?",
            [["Mill Berel", "Ines Barro"], ["Mill Oru", "Edda Norvik"]],
        ),
        (
            "What are the owners of Mill Aldo and Mill Berel?",
            [["Mill Aldo", "Tomas Weir"], ["Mill Berel", "Ines Barro"]],
        ),
        (
            "List the first two mills on the Osk and their output.",
            [["Mill Aldo", "1,200"], ["Mill Oru", "310"]],
        ),
    ],
)
def test_fan_out(mills, question, rows):
    answer = mills.ask(question)
    assert answer.rows == rows
    assert answer.answers == [evidence.answer for evidence in answer.evidence] == [value for _, value in rows]


def test_a_member_with_no_value_keeps_its_row(mills):
    answer = mills.ask("How many workers does each mill on the Osk have?")
    assert answer.rows == [["Mill Oru", "14"], ["Mill Aldo", "nine"], ["Mill Berel", None]]
    assert answer.confidence < 2 / 3


def test_a_list_is_whole_when_it_runs_over_many_passages(library):
    names = [f"Crate K{number}" for number in range(400)]
    depot = library({"a.md": "# Crates in Bay2\n\n" + "".join(f"- {name}\n" for name in names)})
    assert depot.ask("Which crates are in Bay2?").answers == names


def test_namesakes_are_kept_apart(library):
    inns = library(
        {
            "1.md": "# Harbour Inn (Dorra)\n\nHarbour Inn is a hotel in Dorra. It opened in 1920.",
            "2.md": "# Harbour Inn (Tarn)\n\nHarbour Inn is a hotel in Tarn. It opened in 1987.",
        }
    )
    unsure = inns.ask("When did Harbour Inn open?")
    ids = {candidate.name: candidate.id for candidate in unsure.candidates}
    assert (unsure.status, sorted(ids)) == ("ambiguous", ["Harbour Inn (Dorra)", "Harbour Inn (Tarn)"])
    assert inns.ask("When did Harbour Inn open?", entities=ids["Harbour Inn (Tarn)"]).answers == ["1987"]
    assert inns.ask("When did Harbour Inn in Dorra open?").answers == ["1920"]


def test_a_source_that_is_not_allowed_leaves_no_trace(mills):
    answer = mills.ask("Where was the owner of Mill Oru born?", sources=["oru.md", "b.txt"], explain=True)
    assert answer.status == "no_answer"
    assert "Bergen" not in str(answer)
