import pytest

from answerpath.core.errors import InputError
from answerpath.core.passages import SEARCH_MODES

FILMS = {
    "1.txt": "Salt Harbour is a 1954 film directed by Edda Norvik.",
    "2.txt": "Edda Norvik was a Norwegian painter who grew up in Bergen.",
    "3.txt": "Night Ferry is a 1961 film directed by Tomas Weir.",
    "4.txt": "Tomas Weir was a baker from Elstow.",
    **{f"x{n}.txt": f"Festival {n} shows each film whose director was born nearby." for n in range(8)},
}


@pytest.fixture(scope="module")
def films(library):
    return library(FILMS)


def found(hits):
    return [hit.passage.source.rpartition("/")[2] for hit in hits]


@pytest.mark.parametrize("mode", ["full", "fast", "links"])
def test_links_reach_a_passage_that_shares_no_word_with_the_question(films, mode):
    question = "Where was the director of Salt Harbour born?"
    hits = films.search(question, 2, mode=mode)
    assert (found(hits), hits[1].via) == (["1.txt", "2.txt"], "Edda Norvik")
    assert "2.txt" not in found(films.search(question, 20, mode="words"))


def test_each_side_of_a_comparison_gets_its_passages(films):
    hits = films.search("Which film has the director born first, Salt Harbour or Night Ferry?", 4)
    assert sorted(found(hits)) == ["1.txt", "2.txt", "3.txt", "4.txt"]


@pytest.mark.parametrize("mode", ["vectors", "full"])
def test_meaning_finds_what_words_cannot(films, mode):
    assert found(films.search("Scandinavian artist", 1, mode=mode)) == ["2.txt"]


@pytest.mark.parametrize("mode", SEARCH_MODES)
def test_sources_limit_every_mode(films, mode):
    hits = films.search(
        "Where was the director of Salt Harbour born?", 20, sources=["1.txt", "x1.txt"], mode=mode
    )
    assert "1.txt" in found(hits)
    assert set(found(hits)) <= {"1.txt", "x1.txt"}


def test_a_larger_k_only_adds_hits(library):
    notes = library({"a.md": "".join(f"# Note {n}\n\nRye sold {'well ' * n}.\n\n" for n in range(60))})
    few, many = notes.search("rye", 5), notes.search("rye", 100)
    assert (many[:5], len(many)) == (few, 60)


@pytest.mark.parametrize(
    ("options", "cause"), [({"mode": "best"}, "no search mode"), ({"k": 0}, "at least 1")]
)
def test_bad_options_are_named(films, options, cause):
    with pytest.raises(InputError, match=cause):
        films.search("Salt Harbour", **options)
