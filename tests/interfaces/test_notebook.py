from dataclasses import replace
from html.parser import HTMLParser

from answerpath.core.answer import Answer, Candidate, Evidence, Quote
from answerpath.core.terms import Fact
from answerpath.interfaces.notebook import answer_html

HOSTILE = "<img src=x onerror=alert(1)>"


class Parsed(HTMLParser):
    def __init__(self, answer):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(answer_html(answer))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data)


def fact(subject, relation, object_, line=1):
    return Fact(subject, relation, object_, subject, object_, source="a.csv", line=line)


def answered(name, *facts):
    return Answer(question="?", status="answered", answers=[name], evidence=[Evidence(name, list(facts))])


def test_a_path_is_one_chain_whose_arrows_keep_the_stored_direction():
    answer = answered(
        "Thief", fact("Heat", "directed_by", "Mann", 2), fact("Thief", "directed_by", "Mann", 7)
    )
    drawn = " ".join(Parsed(answer).texts[2:-1])
    assert drawn == "Heat directed_by a.csv:2 ► Mann ◄ directed_by a.csv:7 Thief"


def test_a_path_may_start_against_the_stored_direction():
    answer = answered("Crime", fact("Heat", "by", "Mann"), fact("Heat", "genre", "Crime"))
    assert " ".join(Parsed(answer).texts[2:-1]) == "Mann ◄ by a.csv:1 Heat genre a.csv:1 ► Crime"


def test_all_text_stays_text():
    h = HOSTILE
    evidence = [Evidence(h, [Fact(h, h, h, h, None, {h: h}, h, 1, h)], [Quote(h, h, h, 0, 1, h)])]
    plain = Answer(question=h, status="answered", answers=[h], plan=h, evidence=evidence)
    unsure = Answer(question=h, status="ambiguous", reason=h, candidates=[Candidate(h, h, h)])
    for answer in (plain, replace(plain, columns=[h], rows=[[h]]), unsure):
        parsed = Parsed(answer)
        assert "img" not in parsed.tags
        assert h in parsed.texts


def test_a_large_answer_says_what_is_left_out():
    answer = Answer(question="?", status="answered", answers=[f"n{i}" for i in range(20_000)])
    assert "and 19,950 more in .answers" in Parsed(answer).texts
    assert len(answer_html(answer)) < 2000


def test_a_notebook_finds_the_drawing():
    answer = Answer(question="Who?", status="answered", answers=["Vexa"])
    assert "Vexa" in answer._repr_html_()
