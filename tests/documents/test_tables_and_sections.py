import pytest

FILES = {
    "sales.md": """# Marina

Orlby Marina has 240¹ berths. The firm has 35 employees. The Arden was designed by Lena Holt.

## 1 Employees

| Name | Team | Salary |
|---|---|---|
| Maya Lind | Sales | 610 |
| Omar Reyes | Finance | 585 |
| Tess Okafor | Sales | 470 |

## 2 Pumps

| Model | Supplier | Weight (kg) | Price |
|---|---|---|---|
| Arden | Vexa | 12 | 240² |
| Brill | Norvik | | 310 |
| Corso | Vexa | 18 | 455 |
| Total | | 30 | 1005 |

## 3 Suppliers

| Supplier | Country |
|---|---|
| Vexa | Sweden |
| Norvik | Norway |

### 3.1 Late goods

The fee is 4 euros.

### 3.2 Lost goods

The fee is 15 euros.
""",
    "kits.csv": "subject,relation,object\nKit1,supplier,Vexa\nKit2,supplier,Norvik\nVexa,based_in,Tarn\n",
}


@pytest.fixture(scope="module")
def marina(library):
    return library(FILES)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the total salary in Sales?", ["1080"]),
        ("Which model has the highest price?", ["Corso"]),
        ("What is the total price of pumps from Sweden?", ["695"]),
        ("What is the weight of Brill?", []),
    ],
)
def test_a_table_is_filtered_totalled_and_joined_and_a_blank_is_no_answer(marina, question, answers):
    assert marina.ask(question).answers == answers


def test_a_cell_cites_its_row(marina):
    answer = marina.ask("What is the price of Arden?")
    (evidence,) = answer.evidence
    assert [(fact.object, fact.line, fact.locator) for fact in evidence.facts] == [
        ("240", 17, "2 Pumps, table 1, row 2")
    ]
    assert marina.query(answer.plan).answers == ["240"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many employees does the firm have?", "35"),
        ("Who designed the Arden?", "Lena Holt"),
        ("Where is Vexa based?", "Tarn"),
    ],
)
def test_tables_take_nothing_from_prose_or_from_other_sources(marina, question, answer):
    assert marina.ask(question, evidence=0).answers == [answer]


def test_a_note_mark_is_no_part_of_an_answer(marina):
    assert marina.ask("How many berths does Orlby Marina have?").answers[0].split()[0] == "240"


def test_a_section_is_found_by_its_number(marina):
    assert marina.ask("What is the fee in section 3.2?").answers == ["15 euros"]
    assert marina.ask("What is the title of section 3.1?").answers == ["Late goods"]


def test_figures_of_several_years_are_added_only_if_that_is_asked(library):
    table = "## Sales {}\n\n| Region | Revenue |\n|---|---|\n| North | {} |\n| South | 250 |\n\n"
    report = library({"report.md": table.format(2022, 100) + table.format(2023, 130)})
    assert report.ask("What was the revenue of North in 2023?").answers == ["130"]
    assert report.ask("What was the total revenue of North?").answers == ["230"]
    assert "230" not in report.ask("What was the revenue of North?").answers


def test_a_model_is_asked_to_read_a_document_with_tables_and_not_to_plan_over_them(library, stub):
    notes = library(
        {"mill.md": "Mill Oru grinds rye.\n\n| Part | Cost |\n|---|---|\n| Pin | 3 |\n| Nut | 4 |"}
    )
    stub.script('Answer: rye\nEvidence:\n- [1] "Mill Oru grinds rye"')
    answer = notes.ask("What is the staple of Mill Oru's trade with Tarn?", model="openai:m")
    assert (answer.strategy, answer.usage.model_calls) == ("hybrid", 1)


def test_the_name_of_its_file_answers_no_question_about_a_row(library):
    courses = (
        "# Courses\n\n| Course | Weeks | Fee |\n|---|---|---|\n| Pottery | 8 | 140 |\n| Welding | 20 | 620 |"
    )
    school = library({"school.md": courses})
    assert "school.md" not in school.ask("What must Pottery students bring?").answers
    assert school.ask("Which document is Pottery in?").answers == ["school.md"]
