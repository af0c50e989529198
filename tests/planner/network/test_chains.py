"""Chains of moves as the network's input, and the one pass of the decoder that weighs several."""

from dataclasses import replace

import numpy as np
import pytest

from answerpath.models.encoder import Encoder
from answerpath.planner.graphs.chains import LACKING, ChainInput, ChainMove
from answerpath.planner.graphs.search.lexicon import NO_PHRASE
from answerpath.planner.graphs.search.moves import NOTHING, Description, Op, Sort
from answerpath.planner.network.decoding import Network
from answerpath.planner.words import NAME, OPENING


def said(text):
    return replace(NO_PHRASE, words=tuple(text.split()), keys=tuple(text.split()))


def edge(label, source, target):
    return Description(Sort.ENTITY, said(label), target=said(target), source=said(source))


SHIP = Description(Sort.ENTITY, said("ship"), edges=0)
OF_SHIP = [edge("captain", "ship", "person"), edge("home port", "ship", "town")]
OF_PERSON = [edge("birthplace", "person", "town"), edge("spouse", "person", "person")]
START, STOP = ChainMove(Op.ENTITY, 7, SHIP, offered=[SHIP]), ChainMove(Op.STOP)
FIRST, SECOND = ([ChainMove(Op.FOLLOW, 0, one, "", some) for one in some] for some in (OF_SHIP, OF_PERSON))
CHAINS = [*([START, first, STOP] for first in FIRST), *([START, FIRST[0], second, STOP] for second in SECOND)]


@pytest.fixture(scope="module")
def shown():
    words = [OPENING, "where", "was", "the", "old", "skipper", "of", NAME, "born"]
    return ChainInput(words, [SHIP, *OF_SHIP, *OF_PERSON], {7: [SHIP]})


def test_chains_that_are_weighed_together_get_what_each_gets_alone(shown):
    network, written = Network.load(Encoder.load()), [list(shown.actions(chain)) for chain in CHAINS]
    together = network.chances(shown.given, written)
    for decisions, rows in zip(written, together, strict=True):
        assert np.exp(rows) == pytest.approx(np.exp(network.chances(shown.given, [decisions])[0]), abs=0.02)
        assert np.exp(rows).sum(1) == pytest.approx(1, abs=1e-4)
    totals = [
        sum(row[one.choice] for one, row in zip(*pair, strict=True))
        for pair in zip(written, together, strict=True)
    ]
    assert np.argmax(totals) == 2


def test_only_what_a_move_was_offered_is_allowed_and_a_chain_ends_where_nothing_fits(shown):
    decisions = list(shown.actions([START, ChainMove(Op.FOLLOW, 0, NOTHING, "", OF_SHIP), STOP]))
    assert decisions[-1].choice == LACKING
    assert decisions[-1].allowed.sum() == len(OF_SHIP) + 1
