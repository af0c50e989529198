"""Documents about different things of one name: "Harbour Inn (Dorra)" and "Harbour Inn (Tarn)"."""

from collections.abc import Sequence

from more_itertools import map_reduce

from answerpath.core.answer import Candidate
from answerpath.documents.analysis import Analysed, Query
from answerpath.documents.inquiry import Inquiry
from answerpath.documents.search import Searcher
from answerpath.store.passages.mentions import Naming

_LIKELY = 0.5  # of the likeliest namesake's chance of being needed


def _groups(searcher: Searcher, query: Query) -> list[list[tuple[Naming, Analysed]]]:
    """For each name in the question that several passages go by, those passages."""
    shared = (reference for reference in query.references if reference.whole and reference.namesakes > 1)
    groups = map_reduce(shared, lambda r: (r.first, r.last), lambda r: (r.naming, searcher.analysed(r.row)))
    return list(groups.values())


def excluded(searcher: Searcher, question: str, documents: Sequence[str]) -> frozenset[int]:
    """The passages about namesakes of the documents that the user chose."""
    groups = _groups(searcher, Query(searcher.corpus, question)) if documents else []
    return frozenset(
        passage.row
        for group in groups
        if any(passage.passage.document in documents for _, passage in group)
        for _, passage in group
        if passage.passage.document not in documents
    )


def undecided(inquiry: Inquiry) -> list[Candidate]:
    """The documents to choose from, if the question's words fit several namesakes equally."""
    root = inquiry.root
    for group in _groups(inquiry.searcher, root.query):
        allowed = [(naming, passage) for naming, passage in group if passage.row not in root.barred]
        titled = {p.passage.title: p for naming, p in allowed if naming == Naming.SHORT_TITLE}
        if any(naming == Naming.TITLE for naming, _ in allowed) or len(titled) < 2:
            continue
        fits = {passage: root.query.share(passage.terms) for passage in titled.values()}
        chances = {passage: root.walk.chances.get(passage.row, 0) for passage in fits}
        best = max(fits, key=lambda passage: chances[passage])
        level = [p for p in fits if fits[p] == fits[best] and chances[p] >= _LIKELY * chances[best]]
        leading = best in root.passages[:2] and all(p in root.passages[: len(level)] for p in level[:2])
        if len(level) > 1 and leading:
            return [Candidate(p.passage.document, p.passage.title, p.sentence(0)) for p in level]
    return []
