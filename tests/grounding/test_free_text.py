import pytest

from answerpath.grounding.replies import parse_reply

DIRECTED = "Who directed Heat?"


@pytest.mark.parametrize(
    ("question", "reply", "answers"),
    [
        (DIRECTED, "Heat was directed by Michael Mann. He also wrote it.", ["Michael Mann"]),
        (DIRECTED, "The facts suggest that Michael Mann directed Heat.", ["Michael Mann"]),
        (
            DIRECTED,
            'The answer to "Who directed Heat?" is:\n\nMichael Mann\n\nThe path shows it.',
            ["Michael Mann"],
        ),
        (DIRECTED, "Options:\n1. Ann Lee\n2. Bo Li\n\nTherefore, the answer is Bo Li.", ["Bo Li"]),
        (
            DIRECTED,
            "Options:\n1. Ann Lee\n2. Bo Li\n\nSo the answer is any of the above.",
            ["Ann Lee", "Bo Li"],
        ),
        (DIRECTED, "It is:\n* Ann Lee (1995)\n\nThe reasoning steps:\n1. Heat -> by -> Other", ["Ann Lee"]),
        (DIRECTED, "Michael Mann\n\nQuestion: Who wrote it?", ["Michael Mann"]),
        ("Which films?", "1. Kiln: The Return\n2. Oru: it won a prize.", ["Kiln: The Return", "Oru"]),
        ("What did Ann Lee do?", "1. She was a potter.\n2. Ann Lee is an author.", ["potter", "author"]),
        ("What does Mill Oru grind?", "Mill Oru grinds rye.", ["rye"]),
        ("When did Oru open?", "Oru opened on May 3, 1921.", ["May 3, 1921"]),
        ("Did Ann direct Heat?", "No, Michael Mann did.", ["no"]),
        ("Did Ann direct Heat?", "Answer: Yes, she did", ["yes"]),
        (DIRECTED, "I cannot determine who directed Heat from Wikipedia.", []),
        (DIRECTED, "No facts are available.", []),
    ],
)
def test_the_answer_is_found_in_free_text(question, reply, answers):
    assert list(parse_reply(reply, question=question).answers) == answers
