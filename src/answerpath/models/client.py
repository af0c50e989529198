"""The one layer over every provider: cache, concurrency, rate limit, retries, ledger and spending cap."""

from __future__ import annotations

import copy
import hashlib
import json
import random
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from answerpath.core.errors import InputError, ModelError
from answerpath.core.model_settings import ModelSettings
from answerpath.models import calls
from answerpath.models.calls import CallFailed, FatalModelError, Reply, Request, UnusableReply
from answerpath.models.ledger import Ledger
from answerpath.models.limits import Limits
from answerpath.models.providers import Provider, open_provider
from answerpath.models.reply_cache import ReplyCache

Value = TypeVar("Value")

ATTEMPTS = 3  # at a usable reply
FIRST_BACKOFF = 0.5  # seconds; it doubles with each retry
_LONGEST_BACKOFF = 30.0
_LONGEST_WAIT = 300.0  # a longer Retry-After is reported, not slept through
_MORE_TOKENS = 4  # how much the output cap grows, once, after a truncated reply
_PASSING = (408, 409, 425, 429)
_SHOWN = 400  # characters of an error or a bad reply


class Client:
    """Calls models, given as PROVIDER:NAME. Thread-safe. Nothing is imported or sent until the first call.

    `cache` is the file of replies, unless the settings name one. Pass `limits` to share them with others.
    """

    def __init__(
        self, settings: ModelSettings | None = None, cache: Path | None = None, limits: Limits | None = None
    ) -> None:
        self.settings = settings = settings or ModelSettings()
        self.ledger = Ledger()
        path = Path(settings.cache).expanduser() if settings.cache else cache
        self.cache_file = path and path.absolute()
        self._cache = ReplyCache(path) if path else None
        self.limits = limits or Limits(settings.requests_per_minute, settings.max_cost)
        self._slots = threading.BoundedSemaphore(settings.concurrency)
        self._providers: dict[str, Provider] = {}
        self.without_logprobs: set[str] = set()  # models that were found to give none
        self._stopped: list[FatalModelError] | None = None
        self._flying: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def with_own_ledger(self) -> Client:
        """The same client, with a ledger that counts only the calls made through it. This one counts all."""
        view = copy.copy(self)
        view.ledger = Ledger(self.ledger)
        return view

    def for_run(self) -> Client:
        """The same client for one batch: after a `FatalModelError`, it sends nothing more."""
        view = self.with_own_ledger()
        view._stopped = []
        return view

    def identity(self, model: str) -> str:
        """What tells this model at this endpoint from any other."""
        return f"{model}@{hashlib.sha256(self._provider(model).url.encode()).hexdigest()[:12]}"

    def price(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        """The cost in US dollars, or None if the settings hold no price for the model."""
        price = self.settings.prices.get(model)
        return price.of(input_tokens, output_tokens) if price else None

    def has(self, model: str, request: Request) -> bool:
        """Whether the reply is cached."""
        return bool(self._cache and self._cache.get(self._keyed(model, request)[1]))

    def complete(self, model: str, request: Request) -> Reply:
        """One reply, whole or not: see its `finish`. Raises `ModelError` if none can be had."""
        request, key = self._keyed(model, request)
        with self._alone(key):
            reply = self._cache.get(key) if self._cache else None
            if reply is None:
                with self._slots:
                    reply = self._call_unless_stopped(model, request)
                    if self._cache:
                        self._cache.put(key, reply)
        if reply.cost_usd is None:  # priced now, so that a price set later holds for cached replies too
            reply = replace(reply, cost_usd=self.price(model, reply.input_tokens, reply.output_tokens))
        self.ledger.record(reply)
        return reply

    def ask(self, model: str, request: Request, read: Callable[[Reply], Value]) -> Value:
        """What `read` makes of a whole reply. If it raises `UnusableReply`, the model is asked again.

        When every attempt fails, their replies leave the cache, so that a later run tries afresh.
        """
        first, _ = self._keyed(model, request)
        attempt, keys = first, []
        for number in range(1, ATTEMPTS + 1):
            keys.append(self._keyed(model, attempt)[1])
            reply = self.complete(model, attempt)
            if reply.finish == "complete":
                try:
                    return read(reply)
                except UnusableReply as error:
                    problem = f"could not be used: {error}"
                note = f"Your last reply was:\n{reply.text[:_SHOWN]}\nIt {problem}\nReply again, as asked."
                if first.task == "chat":
                    attempt = replace(attempt, prompt=f"{first.prompt}\n\n{note}")
            elif reply.finish == "truncated":
                problem = f"was truncated at {attempt.max_tokens} tokens; raise max_output_tokens"
                attempt = replace(attempt, max_tokens=(first.max_tokens or 1) * _MORE_TOKENS)
            else:
                problem = "was empty" if reply.finish == "empty" else "was a refusal"
            attempt = replace(attempt, repeat=first.repeat + number)
        if self._cache:
            for key in keys:
                self._cache.drop(key)
        raise UnusableReply(f"After {ATTEMPTS} attempts, the reply of {model} {problem}", reply.finish)

    def _provider(self, model: str) -> Provider:
        if model not in self._providers:
            self._providers.setdefault(model, open_provider(model, self.settings.timeout))
        return self._providers[model]

    def _keyed(self, model: str, request: Request) -> tuple[Request, str]:
        request = replace(request, max_tokens=request.max_tokens or self.settings.max_output_tokens)
        identity = json.dumps([model, self._provider(model).url, asdict(request)], sort_keys=True)
        return request, hashlib.sha256(identity.encode()).hexdigest()

    def _alone(self, key: str) -> threading.Lock:
        """A second thread with the same request waits for the first, and then finds its reply cached."""
        with self._lock:
            return self._flying.setdefault(key, threading.Lock())

    def _call_unless_stopped(self, model: str, request: Request) -> Reply:
        if self._stopped:
            raise FatalModelError(*self._stopped[0].args)
        try:
            return self._call(model, request)
        except FatalModelError as error:
            if self._stopped is not None:
                self._stopped.append(error)
            raise

    def _call(self, model: str, request: Request) -> Reply:
        provider, settings = self._provider(model), self.settings
        sent = calls.estimate_tokens(request.system + request.prompt)
        most = self.price(model, sent, (request.max_tokens or 0) if request.task == "chat" else 0)
        if most is None and settings.max_cost is not None:
            raise InputError(
                f"a spending cap needs the price of {model}. In answerpath.toml, under [models.prices], "
                f'write "{model}" = {{ input = 0.1, output = 0.4 }} with its dollars for a million tokens'
            )
        attempt = 0
        while True:
            ticket, cost = uuid.uuid4().hex, 0.0
            while wait := self.limits.admit(ticket, model, most or 0.0, 2 * settings.timeout):
                time.sleep(wait)
            started = time.perf_counter()
            try:
                reply = provider.send(request)
                text = provider.redact(reply.text.encode(errors="replace").decode())
                reply = replace(reply, text=text, seconds=time.perf_counter() - started)
                if not reply.input_tokens:  # the server counts nothing, and the cap must still hold
                    reply = replace(reply, input_tokens=sent, output_tokens=calls.estimate_tokens(text))
                priced = self.price(model, reply.input_tokens, reply.output_tokens) or 0.0
                cost = priced if reply.cost_usd is None else reply.cost_usd
                return reply
            except CallFailed as error:
                failure = error
            finally:
                self.limits.settle(ticket, cost)
            attempt += 1
            self._back_off(model, failure, attempt)

    def _back_off(self, model: str, failure: CallFailed, attempt: int) -> None:
        """Wait before another attempt, or raise if there should be none."""
        provider, status = self._provider(model), failure.status
        cause = provider.redact(str(failure))[:_SHOWN]
        said = f"{model} at {provider.host}: " + (f"HTTP {status}: {cause}" if status else cause)
        if status in (401, 403) or "API key not valid" in cause:  # Gemini says so with a 400
            raise FatalModelError(f"Authentication failed for {said}. Check {provider.prefix}_API_KEY.")
        if status == 404:
            raise FatalModelError(f"{said}. Check the model's name and {provider.prefix}_BASE_URL.")
        if status == 402 or "insufficient_quota" in cause:
            raise FatalModelError(f"The account has no credit left for {said}")
        if status and 300 <= status < 500 and status not in _PASSING:
            raise ModelError(said)
        asked = _retry_after(failure.headers)
        if asked is not None and asked > _LONGEST_WAIT:
            raise FatalModelError(f"{said}. It asks for a wait of {asked:.0f} s; run again after that.")
        if attempt > self.settings.retries:
            raise ModelError(f"{said} ({attempt} attempts)" if attempt > 1 else said)
        backoff = min(FIRST_BACKOFF * 2 ** (attempt - 1), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
        if asked is not None or status == 429:
            self.limits.pause(model, backoff if asked is None else asked)
        else:
            time.sleep(backoff)


def _retry_after(headers: dict[str, str]) -> float | None:
    """Seconds, from a number of them, of milliseconds, or an HTTP date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
