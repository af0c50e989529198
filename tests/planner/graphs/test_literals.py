import pytest

from answerpath.planner.graphs.linking.literals import literals
from answerpath.planner.graphs.linking.readings import readings
from answerpath.planner.words import stem, words_of


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("over 150,000 people", ["150000"]),
        ("under $19.50, please", ["19.5"]),
        ("more than 2.5 million", ["2500000"]),
        ("at least 150k", ["150000"]),
        ("the top three", ["3"]),
        ("colder than -5", ["-5"]),
        ("heavier than 20kg", ["20"]),
        ("between 10 and 20", ["10", "20"]),
        ("after 3 March 2021", ["2021-03-03"]),
        ("before March 3rd, 2021", ["2021-03-03"]),
        ("since May 2020", ["2020-05"]),
        ("on 2021-03-04", ["2021-03-04"]),
        ("Pump4 and the 2nd one", []),
    ],
)
def test_the_likeliest_reading_holds_the_values(text, values):
    assert [value.value.key for value in readings(text, [])[0].values.values()] == values


def test_a_decade_is_a_range():
    (decade,) = (value for value in literals("in the 1990s") if value.last)
    assert (decade.value.key, decade.last.key) == ("1990", "1999")


def test_an_impossible_date_is_not_a_date():
    assert all("-" not in value.value.key for value in literals("on 2021-02-31"))


@pytest.mark.parametrize("label", ["hasBirthDate", "BIRTH_DATE", "birth date", "Birth-Date"])
def test_labels_split_into_words_in_any_style(label):
    assert words_of(label)[-2:] == ("birth", "date")


@pytest.mark.parametrize(
    "words", ["direct directed director directors", "write wrote written writer", "child children"]
)
def test_forms_of_a_word_share_a_stem(words):
    assert len({stem(word) for word in words.split()}) == 1
