"""Every strategy, end to end, on a real llama-server. The model is tiny, so no answer need be right."""

import pytest

from answerpath import ModelError
from answerpath.core.strategy_settings import STRATEGIES
from answerpath.grounding.deciders import Choice, Decider
from answerpath.models.calls import Request
from answerpath.models.client import Client

FACTS = "Kit1,made_by,Vexa\nKit1,colour,Blue\n"
NOTE = "Vexa made Kit1."
SETTINGS = "[models]\nmax_output_tokens = 24\nescalate_below = 1\n[strategies]\ndepth = 2\nsteps = 2\n"


@pytest.fixture
def workspace(build):
    both = build({"kits.csv": FACTS, "note.txt": NOTE})
    (both.folder / "answerpath.toml").write_text(SETTINGS)
    return both


def test_replies_have_real_counts_and_truncation_is_named(llama):
    reply = Client().complete(llama, Request("Tell me a long story.", max_tokens=3, top_logprobs=2))
    assert (reply.finish, reply.output_tokens, reply.dropped) == ("truncated", 3, [])
    assert [len(place) for place in reply.logprobs] == [2, 2, 2]


def test_a_schema_holds_stated_scores_to_the_options(llama):
    choice = Choice("Ann lives in Tarn.", "Where does Ann live?", ["Tarn", "Neither"], [1, 1])
    (chances,) = Decider(Client(), llama, "scores").decide([choice])
    assert (len(chances), sum(chances)) == (2, pytest.approx(1))


# `write` runs just before `auto`, which then finds that long prompt in the server's own cache.
@pytest.mark.parametrize(
    "strategy", sorted(set(STRATEGIES) - {"local"}, key=lambda name: (name != "write", name))
)
def test_a_strategy_gives_real_evidence_or_names_what_failed(llama, workspace, strategy, monkeypatch):
    monkeypatch.setattr("answerpath.models.client.ATTEMPTS", 1)
    answer = workspace.ask("Who made Kit1?", model=llama, strategy=strategy)
    assert answer.usage.model_calls
    assert answer.usage.input_tokens > 50
    assert answer.status != "error" or f"the reply of {llama}" in answer.reason
    assert len(answer.evidence) == len(answer.answers)
    for evidence in answer.evidence:
        assert evidence.facts or evidence.quotes
        assert all(f"{fact.subject},{fact.relation},{fact.object}" in FACTS for fact in evidence.facts)
        assert all(quote.quote == NOTE for quote in evidence.quotes)


def test_the_server_takes_the_schema_of_an_extraction(llama, workspace, monkeypatch):
    monkeypatch.setattr("answerpath.models.client.ATTEMPTS", 1)
    with pytest.raises(ModelError, match="truncated at 24 tokens"):
        workspace.extract(model=llama)
