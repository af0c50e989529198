import random

import pytest

from answerpath.language.matching import Gold, match_answers

WD = "http://www.wikidata.org/entity/"


def test_first_answer_any_answer_and_set_are_scored_apart():
    agreement = match_answers(["elm", "oak"], [], ["oak"])
    assert (agreement.hit, agreement.any_hit, agreement.exact) == (False, True, False)
    assert agreement.f1 == pytest.approx(2 / 3)
    assert not any(
        getattr(match_answers(["cloak"], [], ["oak"]), m) for m in ("hit", "any_hit", "f1", "exact")
    )


@pytest.mark.parametrize(
    ("answer", "identifier", "gold"),
    [
        ("Amélie", "Amélie", "amelie"),
        ("1500", None, "1,500.0"),
        ("1500", None, "1.5e3"),
        ("0", None, "-0.0"),
        ("12.8585131894484412", None, "12.858513189448441"),
        ("yes", None, "True"),
        ("no", None, "false"),
        ("1995-12-15", None, "1995-12-15T00:00:00Z"),
        ("Battle Imp", "http://x.org/o#BattleImp", "BattleImp"),
        ("Paris", WD + "Q90", "Q90"),
        ("Paris", WD + "Q90", WD + "Q90"),
        ("Paris", WD + "Q90", "Paris (Q90)"),
        ("Paris", "p1", "Paris [p1]"),
        ("Orlando (m.0ply0)", "Orlando (m.0ply0)", "Orlando (m.0ply0)"),
        ("!!!", "!!!", "!!!"),
    ],
)
def test_the_same_answer_in_another_form_matches(answer, identifier, gold):
    assert match_answers([answer], [identifier], [gold]).exact


@pytest.mark.parametrize(
    ("answer", "identifier", "gold"),
    [
        ("15", None, "1.5"),
        ("-5", None, "5"),
        ("7", None, "007"),
        ("12345678901234567891", None, "12345678901234567892"),
        ("2001-1-12", None, "2001-11-2"),
        ("C++", "C++", "C"),
        ("!!!", "!!!", "???"),
        ("Paris", WD + "Q830149", "Paris (Q90)"),
        ("Georgia (m.0d0x8)", "Georgia (m.0d0x8)", "Georgia (m.0d0kn)"),
        ("yes", None, "false"),
    ],
)
def test_a_different_answer_does_not_match(answer, identifier, gold):
    assert match_answers([answer], [identifier], [gold]).f1 == 0


def test_gold_ids_tell_namesakes_apart_and_outrank_names():
    gold = Gold(["Paris"], ["Q90"])
    assert gold.match(["City of Light"], [WD + "Q90"]).exact
    assert not gold.match(["Paris"], [WD + "Q830149"]).any_hit
    assert gold.match(["Paris"], [None]).exact  # read from a document
    assert Gold([], ["Q90"]).match(["Paris"], [WD + "Q90"]).exact


def test_namesakes_that_gold_does_not_tell_apart_count_once():
    assert match_answers(["Springfield", "Springfield"], ["s1", "s2"], ["springfield"]).exact
    assert match_answers(["Springfield"], ["s1"], ["Springfield", "Springfield"], ["s1", "s2"]).recall == 0.5


def test_empty_sets_agree_only_with_each_other():
    assert match_answers([], [], []).exact
    assert match_answers([], [], ["a"]).f1 == match_answers(["a"], [], []).f1 == 0


def test_plain_names_score_as_sets():
    rng = random.Random(0)
    for _ in range(300):
        given, gold = (rng.choices("abcdefgh", k=rng.randint(1, 6)) for _ in range(2))
        agreement = match_answers(given, given, gold)
        assert agreement.f1 == pytest.approx(2 * len({*given} & {*gold}) / (len({*given}) + len({*gold})))
        assert (agreement.exact, agreement.hit) == ({*given} == {*gold}, given[0] in gold)
