from hypothesis import given, settings
from hypothesis import strategies as st

from answerpath.core.records import Document
from answerpath.sources.documents import read_text_document
from answerpath.store.passages.split import WHOLE, sentences, split

PIECES = [
    "Mill Oru grinds rye. " * 40,
    "☕é",
    "\n",
    "\r\n\r\n",
    "\n# Head\n",
    "| a | b |\n",
    "- item\n",
    "x" * 900,
    " ",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_passages_slice_exactly_in_order_and_leave_nothing_out(text):
    passages = split(read_text_document(text, "markdown", "a.md").document, "a")
    assert all(text[p.start : p.end] == p.text and len(p.text) <= WHOLE for p in passages)
    assert "".join("".join(p.text.split()) for p in passages) == "".join(text.split())


def test_sentences_survive_initials_abbreviations_and_wrapped_lines():
    text = "Dr. J. R. Holt paid 3.5 million for the mill that stands by the river\n"
    text += "in Tarn. It burned.\n- one\n- two"
    assert [text[start:end] for start, end in sentences(text)] == [
        "Dr. J. R. Holt paid 3.5 million for the mill that stands by the river\nin Tarn.",
        "It burned.",
        "- one",
        "- two",
    ]


def test_a_long_table_carries_its_header_into_each_passage():
    text = "| Part | Price |\n" + "".join(f"| Valve {n} | {n} |\n" for n in range(300))
    first, *rest = split(Document("a", text), "a")
    assert (first.header, {passage.header for passage in rest}) == ("", {"| Part | Price |"})


def test_no_passage_crosses_a_page():
    passages = split(read_text_document("one\ftwo", "text", "a.txt").document, "a")
    assert [(p.text, p.locator) for p in passages] == [("one", "page 1"), ("two", "page 2")]
