import random

import bm25s
import numpy as np
import pytest

from answerpath.core.records import Document, SourceData
from answerpath.documents.analysis import Query
from answerpath.store.folder import Store
from answerpath.store.passages.corpus import open_corpus
from answerpath.store.passages.mentions import aliases, mentions, opening_name
from answerpath.store.passages.words import name_key, terms

WORDS = ["rye", "mill", "ink", "pump", "seal", "river", "gear", "oat"]


def stored(folder, sources):
    store = Store(folder)
    with store.write() as writer:
        for name, texts in sources.items():
            writer.put(SourceData(name, name, documents=[Document(text, text) for text in texts]))
    return store


@pytest.mark.parametrize("files", [1, 3, 40])
def test_scores_equal_bm25s_over_the_allowed_documents_however_they_are_filed(tmp_path, files):
    chance = random.Random(files)
    texts = sorted({" ".join(chance.choices(WORDS, k=chance.randint(2, 12))) for _ in range(80)})
    allowed = {f"s{n}": texts[n::files] for n in range(files)}
    store = stored(tmp_path, {**allowed, "barred": ["rye rye mill", "oat"]})
    corpus = open_corpus(store.snapshot(), list(allowed))
    scores = Query(corpus, "rye mill").scores
    ours = {corpus.passage(row).text: scores[row] for row in np.flatnonzero(scores)}
    peer = bm25s.BM25()
    peer.index([text.split() for text in texts], show_progress=False)
    theirs = {
        text: score for text, score in zip(texts, peer.get_scores(["rye", "mill"]), strict=True) if score
    }
    assert ours == pytest.approx(theirs, rel=1e-4)


def test_changing_one_source_rebuilds_only_its_segment(tmp_path):
    store = stored(tmp_path, {"a": ["Mill Oru grinds rye."], "b": ["Quill Works makes ink."]})
    open_corpus(store.snapshot())
    before = {
        file: file.stat().st_ino for file in tmp_path.rglob("passages.jsonl") if b"Oru" in file.read_bytes()
    }
    stored(tmp_path, {"b": ["Quill Works makes paper."]})
    corpus = open_corpus(store.snapshot())
    assert len(before) == 1
    assert all(file.stat().st_ino == inode for file, inode in before.items())
    assert not corpus.weights(terms("ink"))
    assert corpus.weights(terms("paper"))


def test_names_are_found_whatever_their_case_accents_or_possessive():
    found = mentions("In May the Bank of Dorra hired Amélie Rusk's son.")
    assert {name_key("bank of dorra"), name_key("AMELIE RUSK")} <= found.keys()
    assert name_key("May") not in found


def test_an_untitled_passage_is_about_the_name_that_it_opens_with():
    assert opening_name("Edda Norvik (born 1931) is a founder.") == "Edda Norvik"
    assert opening_name("It was founded in Tarn.") == ""


def test_only_a_short_form_in_brackets_is_an_alias():
    assert list(aliases("Quill Works (QW) sells to Harbour Inn (Dorra).")) == [("Quill Works", "QW")]
