import json
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest

from answerpath.core.errors import InputError, ModelError
from answerpath.core.model_settings import ModelSettings, Price
from answerpath.grounding.replies import find_json
from answerpath.models.calls import FatalModelError, Request, UnusableReply
from answerpath.models.client import Client
from answerpath.models.limits import Limits
from tests.models.scripted import Say

CHAT = ["openai:m", "anthropic:m"]
CHOOSE = Request(
    json.dumps({"state": "s", "questions": {"q": {"type": "choice", "criteria": {"1": "a", "2": "b"}}}}),
    task="choose",
)
EVERY = [*((model, Request("hi")) for model in CHAT), ("jev:m", CHOOSE)]
CHOSEN = '{"q": {"1": 0.9, "2": 0.1}}'


@pytest.fixture
def client(stub, tmp_path):
    return lambda **settings: Client(ModelSettings(**settings), tmp_path / "replies.sqlite")


def as_json(reply):
    if (data := find_json(reply.text)) is None:
        raise UnusableReply("it holds no JSON.")
    return data


@pytest.mark.parametrize(("model", "request_"), EVERY)
def test_a_reply_is_counted_priced_and_then_cached(stub, client, model, request_):
    stub.script(CHOSEN)
    first, second = client(prices={model: Price(2, 10)}), client()
    reply = first.complete(model, request_)
    assert (reply.text, reply.model, reply.finish) == (CHOSEN, "m-v1", "complete")
    assert first.ledger.paid.cost_usd == pytest.approx(
        (2 * reply.input_tokens + 10 * reply.output_tokens) / 1e6
    )
    again = second.complete(model, request_)
    assert (again.cached, again.cost_usd, len(stub.calls), second.ledger.paid.model_calls) == (
        True,
        None,
        1,
        0,
    )


def test_each_model_temperature_repeat_and_endpoint_makes_its_own_call(stub, client, monkeypatch):
    stub.script("x")
    runs = [("openai:a", Request("q")), ("openai:b", Request("q"))]
    runs += [("openai:a", Request("q", temperature=0.7)), ("openai:a", Request("q", repeat=1))]
    for model, request in runs + runs:
        client().complete(model, request)
    assert len(stub.calls) == 4
    monkeypatch.setenv("OPENAI_BASE_URL", f"{stub.url}/other")
    assert not client().complete(*runs[0]).cached


@pytest.mark.parametrize(("model", "request_"), EVERY)
def test_a_refused_key_is_named_once_and_never_shown(stub, client, model, request_):
    stub.script(Say("Incorrect key scripted-secret-key", status=401))
    with pytest.raises(FatalModelError, match=r"Authentication failed.*_API_KEY") as raised:
        client().complete(model, request_)
    assert "scripted-secret-key" not in str(raised.value)
    assert len(stub.calls) == 1


def test_the_cache_holds_no_key_and_no_prompt(stub, client, tmp_path):
    stub.script("You sent scripted-secret-key")
    client().complete("openai:m", Request("a private question"))
    stored = (tmp_path / "replies.sqlite").read_bytes()
    assert b"You sent" in stored
    assert b"secret" not in stored
    assert b"private" not in stored


@pytest.mark.parametrize(("model", "request_"), EVERY)
def test_retry_after_is_waited_for(stub, client, model, request_):
    stub.script(Say(status=429, headers={"Retry-After": "0.2"}), Say(status=529), CHOSEN)
    assert client().complete(model, request_).text == CHOSEN
    assert stub.calls[1].at - stub.calls[0].at >= 0.2


def test_a_wait_of_hours_is_reported(stub, client):
    stub.script(Say(status=429, headers={"Retry-After": formatdate(time.time() + 7200, usegmt=True)}))
    with pytest.raises(FatalModelError, match=r"wait of 7\d\d\d s"):
        client().complete("openai:m", Request("q"))


@pytest.mark.parametrize(
    ("say", "words", "calls"),
    [
        (Say("busy", status=503), "HTTP 503: busy", 3),
        (Say("x", delay=0.6), "timed out", 3),
        (Say(body=b"<html>a login page</html>"), "does not follow the protocol", 3),
        (Say(body={"error": {"code": 502, "message": "upstream fell"}}), "upstream fell", 3),
        (Say("prompt too long", status=400), "prompt too long", 1),
        (Say(status=400, body=[{"error": {"message": "API key not valid."}}]), "Authentication failed", 1),
        (Say("no such model", status=404), "OPENAI_BASE_URL", 1),
        (Say(status=429, body={"error": {"message": "x", "code": "insufficient_quota"}}), "no credit", 1),
    ],
)
def test_failures_are_named_and_only_passing_ones_retried(stub, client, say, words, calls):
    stub.script(say)
    with pytest.raises(ModelError, match=words):
        client(retries=2, timeout=0.3 if say.delay else 30).complete("openai:m", Request("q"))
    assert len(stub.calls) == calls


def test_parameters_that_a_reasoning_model_refuses_are_dropped(stub, client):
    def strict(call):
        if "max_tokens" in call.body:
            said = (
                "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            )
            return Say(said, status=400)
        if "temperature" in call.body:
            return Say("Unsupported value: 'temperature' does not support 0 with this model.", status=400)
        return "fine"

    stub.script(strict)
    one = client()
    assert one.complete("openai:m", Request("q")).dropped == ["temperature"]
    one.complete("openai:m", Request("another"))
    assert len(stub.calls) == 4
    assert stub.calls[-1].body["max_completion_tokens"] == 2048


@pytest.mark.parametrize("model", CHAT)
def test_a_reply_with_no_text_is_named_and_tried_afresh_later(stub, client, model):
    stub.script(Say("", truncated=True))
    assert client().complete(model, Request("q", repeat=9)).finish == "truncated"
    with pytest.raises(UnusableReply, match="truncated at 8192 tokens"):
        client().ask(model, Request("q"), as_json)
    stub.script("")
    with pytest.raises(UnusableReply, match="empty"):
        client().ask(model, Request("q"), as_json)
    stub.script("chat", "[1]")
    assert client().ask(model, Request("q"), as_json) == [1]
    assert "it holds no JSON" in stub.calls[1].prompt


def test_concurrency_is_bounded_and_twins_share_a_call(stub, client):
    stub.script(Say("x", delay=0.05))
    one = client(concurrency=2)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: one.complete("openai:m", Request(str(n // 2))), range(12)))
    assert len(stub.calls) == 6
    assert stub.most_at_once <= 2


def test_requests_are_spaced_across_clients_that_share_limits():
    limits, admitted = Limits(requests_per_minute=1200), []
    for ticket in "abc":
        while wait := limits.admit(ticket, "m", 0, 60):
            time.sleep(wait)
        admitted.append(time.monotonic())
    assert admitted[-1] - admitted[0] >= 0.05
    assert all(later > earlier for earlier, later in pairwise(admitted))
    assert limits.admit("d", "another model", 0, 60) == 0


def test_the_cap_holds_across_threads_and_clients(stub):
    stub.script(Say("x" * 36, delay=0.01))
    settings = ModelSettings(max_cost=0.05, max_output_tokens=10, prices={"openai:m": Price(0, 1000)})
    limits = Limits(max_cost=0.055)
    clients = [Client(settings, limits=limits), Client(settings, limits=limits)]
    with ThreadPoolExecutor(8) as pool:
        tried = [pool.submit(clients[n % 2].complete, "openai:m", Request(str(n))) for n in range(20)]
    assert len(stub.calls) == 5
    assert sum("spending cap" in str(future.exception()) for future in tried) == 15


def test_a_dead_workers_call_counts_as_spent():
    limits = Limits(max_cost=1)
    assert limits.admit("lost", "m", 0.8, -1) == 0
    with pytest.raises(FatalModelError):
        limits.admit("next", "m", 0.8, 60)


def test_a_cap_without_a_price_is_refused(stub, client):
    with pytest.raises(InputError, match="needs the price"):
        client(max_cost=1).complete("openai:m", Request("q"))
    assert not stub.calls


def test_a_batch_sends_nothing_after_a_fatal_error(stub, client):
    stub.script(Say(status=401))
    run = client().for_run()
    for prompt in "abc":
        with pytest.raises(FatalModelError):
            run.with_own_ledger().complete("openai:m", Request(prompt))
    assert len(stub.calls) == 1
