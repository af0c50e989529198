import pytest

from answerpath.core.passages import Passage
from answerpath.grounding.support import Shown, check

QUILL = "Quill Works (QW) makes ink. QW is based in Dorra."
WHERE = "Where is Quill Works based?"
MILLS = "Mill Oru grinds rye. Mill Esk grinds oats."
TABLE = "| item | price |\n|---|---|\n| Pump | 1,500 |\n| Kiln | 4 |"


def supported(question, text, reply):
    checked = check(question, reply, Shown(passages=[Passage("s", "d", "", text, 0, len(text))]))
    for one in checked.supported:
        assert all(text[quote.start : quote.end] == quote.quote for quote in one.evidence.quotes)
    return [(one.evidence.answer, len(one.evidence.quotes)) for one in checked.supported]


@pytest.mark.parametrize(
    ("question", "text", "reply", "found"),
    [
        (WHERE, QUILL, "Answer: Dorra", [("Dorra", 2)]),
        (WHERE, QUILL, "Answer: Dorra [1]\nEvidence: [1]", [("Dorra", 2)]),
        (
            WHERE,
            QUILL,
            'Answer: Dorra\nEvidence: "Quill Works (QW) makes ink." "QW is based in Dorra."',
            [("Dorra", 2)],
        ),
        (WHERE, QUILL, 'Answer: Dorra\nEvidence: a.txt: "QW is based in Dorra." (line 1)', [("Dorra", 1)]),
        (WHERE, QUILL, "Answer: Quill Works is based in Dorra", [("Quill Works is based in Dorra", 2)]),
        (
            "Is QW in Tarn?",
            QUILL,
            "Answer: No, it is in Dorra.\nEvidence: QW is based in Dorra.",
            [("no", 1)],
        ),
        ("Which grain does Mill Oru grind?", MILLS, "Answer: rye", [("rye", 1)]),
        ("When was Ann born?", "Ann was born on April 21, 1980.", "Answer: 1980-04-21", [("1980-04-21", 1)]),
        ("How many kilns has Ann?", "Ann has three kilns.", "Answer: 3", [("3", 1)]),
        ("What does Ann sell?", "Ann is a potter. She sells jugs.", "Answer: jug", [("jug", 2)]),
        (
            "What is the price of each?",
            TABLE,
            "Answer: Pump: 1500; Kiln: 4\nEvidence:\nPump 1,500\nKiln 4",
            [("1500", 1), ("4", 1)],
        ),
        (
            "How long did Ann reign?",
            "Ann ruled 1801 to 1811.",
            "Answer: 10\nEvidence: Ann ruled 1801 to 1811",
            [("10", 1)],
        ),
    ],
)
def test_answers_in_other_words_and_without_citations_find_their_support(question, text, reply, found):
    assert supported(question, text, reply) == found


@pytest.mark.parametrize(
    ("question", "text", "reply"),
    [
        (WHERE, QUILL, "Answer: ink\nEvidence: ledger.txt"),
        (WHERE, QUILL, "Answer: Tarn\nEvidence: QW is based in Tarn."),
        ("What is the revenue of Quill Works?", QUILL, "Answer: ink"),
        ("What does Mill Oru grind?", MILLS, "Answer: oats"),
        ("What does Kiln2 burn?", MILLS, "Answer: rye\nEvidence: Mill Oru grinds rye."),
        ("Is QW in Tarn?", QUILL, "Answer: yes"),
        (
            "When did Ann start?",
            "Ann started her long work in 1802.",
            "Answer: 1803\nEvidence: Ann started her long work in 1803.",
        ),
    ],
)
def test_what_the_text_does_not_say_is_unsupported(question, text, reply):
    assert supported(question, text, reply) == []
