"""Each provider's protocol, through its own SDK. One `send` is one attempt: the client does the retrying."""

import json
import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar
from urllib.parse import urlsplit

from answerpath.core.errors import InputError
from answerpath.core.model_settings import split_model
from answerpath.models.calls import CallFailed, FatalModelError, Finish, Reply, Request
from answerpath.runtime.extras import needed

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_NO_KEY = "no-key"  # the SDKs insist on one, and local servers want none
_SECRET_LENGTH = 8  # a shorter key is a placeholder, and hiding it would garble ordinary words


class Provider(ABC):
    """One model at one endpoint."""

    package: ClassVar[str]
    extra: ClassVar[str]
    prefix: ClassVar[str]  # of its environment variables
    default_url: ClassVar[str]
    optional: ClassVar[dict[str, str]] = {}  # parameters to do without, by how a refusal names them

    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self.timeout = timeout
        self.url = os.environ.get(f"{self.prefix}_BASE_URL", "").strip().rstrip("/") or self.default_url
        self._key = os.environ.get(f"{self.prefix}_API_KEY", "").strip()
        self._refused: set[str] = set()
        self._client: Any = None
        self._lock = threading.Lock()
        try:
            address = urlsplit(self.url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InputError(
                f"{self.prefix}_BASE_URL must be an address that starts with http:// or https://"
            )
        self.host = address.netloc.rpartition("@")[2]
        self._secrets = [text for text in (self._key, address.password or "") if len(text) >= _SECRET_LENGTH]

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def send(self, request: Request) -> Reply:
        """Raises `CallFailed`. A parameter that the server refuses is left out from then on."""
        while True:
            refused = frozenset(self._refused)
            try:
                return self._send(request, refused)
            except CallFailed as error:
                if error.status == 400 and "output limit was reached" in str(error):  # all spent on reasoning
                    return Reply("", "truncated", self.name)
                named = {name for name, words in self.optional.items() if re.search(words, str(error), re.I)}
                if error.status not in (400, 403, 422) or named <= refused:
                    raise
                self._refused |= named
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise CallFailed(f"the response does not follow the protocol ({error!r})", 200) from None

    @abstractmethod
    def _send(self, request: Request, refused: frozenset[str]) -> Reply: ...

    def _connect(self, make: Callable[[ModuleType, str], Any]) -> tuple[ModuleType, Any]:
        sdk = needed(self.package, self.extra, FatalModelError)
        if not self._key and self.url == self.default_url:
            raise FatalModelError(
                f"Set {self.prefix}_API_KEY, or {self.prefix}_BASE_URL for a server that needs no key."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise FatalModelError(f"{self.prefix}_API_KEY holds characters that no key has.")
        with self._lock:
            self._client = self._client or make(sdk, self._key or _NO_KEY)
        return sdk, self._client

    def _post(self, client_class: str, method: Callable[[Any], Any], body: dict[str, Any]) -> Any:
        """A response's JSON. OpenAI's SDK and Anthropic's have the same shape."""
        sdk, client = self._connect(
            lambda sdk, key: getattr(sdk, client_class)(
                api_key=key, base_url=self.url, timeout=self.timeout, max_retries=0
            )
        )
        try:
            return json.loads(method(client).with_raw_response.create(**body).http_response.content)
        except sdk.APIStatusError as error:
            raise CallFailed(_message(error.body), error.status_code, error.response.headers) from None
        except sdk.APITimeoutError:
            raise CallFailed(f"timed out after {self.timeout:g} s") from None
        except sdk.APIConnectionError as error:
            raise CallFailed(f"cannot connect: {error.__cause__ or error}") from None


class OpenAI(Provider):
    """Chat Completions and embeddings, from OpenAI or any server that speaks its protocol."""

    package = extra = "openai"
    prefix = "OPENAI"
    default_url = "https://api.openai.com/v1"
    optional: ClassVar[dict[str, str]] = {
        "max_tokens": r"(?s)(unsupported|not supported|instead).*max_completion_tokens",
        "temperature": "temperature",
        "logprobs": "logprobs",
        "response_format": "response_format|json_schema|structured output",
    }

    def _send(self, request: Request, refused: frozenset[str]) -> Reply:
        if request.task == "embed":
            return self._embed(json.loads(request.prompt))
        system = [{"role": "system", "content": request.system}] if request.system else []
        # OpenAI's reasoning models take only the newer name, which some other servers ignore in silence.
        newer = self.url == self.default_url or "max_tokens" in refused
        body: dict[str, Any] = {
            "model": self.name,
            "messages": [*system, {"role": "user", "content": request.prompt}],
            "max_completion_tokens" if newer else "max_tokens": request.max_tokens,
        }
        wanted: dict[str, dict[str, Any]] = {}
        if request.temperature is not None:
            wanted["temperature"] = {"temperature": request.temperature}
        if request.top_logprobs:
            wanted["logprobs"] = {"logprobs": True, "top_logprobs": request.top_logprobs}
        if request.schema:
            shape = {"name": "reply", "schema": request.schema, "strict": True}
            wanted["response_format"] = {"response_format": {"type": "json_schema", "json_schema": shape}}
        for name in wanted.keys() - refused:
            body |= wanted[name]
        data = self._post("OpenAI", lambda client: client.chat.completions, body)
        choice = (data.get("choices") or [data])[0]
        if error := choice.get("error"):  # OpenRouter reports a provider's failure with status 200
            code = error.get("code") if isinstance(error, dict) else None
            raise CallFailed(_message(error), code if isinstance(code, int) else 502)
        message, usage = choice["message"], data.get("usage") or {}
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        text, reason = _THINKING.sub("", content), choice.get("finish_reason")
        places = (choice.get("logprobs") or {}).get("content") or []
        return Reply(
            text,
            _finish(text, reason == "length", reason == "content_filter" or bool(message.get("refusal"))),
            str(data.get("model") or self.name),
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
            usage["cost"] if isinstance(usage.get("cost"), int | float) else None,
            logprobs=[_likeliest(place) for place in places],
            dropped=sorted(wanted.keys() & refused),
        )

    def _embed(self, texts: list[str]) -> Reply:
        body = {"model": self.name, "input": texts, "encoding_format": "float"}
        data = self._post("OpenAI", lambda client: client.embeddings, body)
        vectors = [row["embedding"] for row in sorted(data["data"], key=lambda row: row.get("index", 0))]
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1:
            raise ValueError(f"{len(texts)} texts did not get as many vectors of one length")
        tokens = int((data.get("usage") or {}).get("prompt_tokens") or 0)
        return Reply(json.dumps(vectors), model=str(data.get("model") or self.name), input_tokens=tokens)


class Anthropic(Provider):
    """The Messages API. It gives no token probabilities."""

    package = extra = "anthropic"
    prefix = "ANTHROPIC"
    default_url = "https://api.anthropic.com"
    optional: ClassVar[dict[str, str]] = {
        "temperature": "temperature",
        "output_config": "output_config|output.format|structured output",
    }

    def _send(self, request: Request, refused: frozenset[str]) -> Reply:
        wanted: dict[str, Any] = {}
        if request.temperature is not None:
            wanted["temperature"] = request.temperature
        if request.schema:
            wanted["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        body = {
            "model": self.name,
            "max_tokens": request.max_tokens,
            "messages": [{"role": "user", "content": request.prompt}],
            "extra_body": {name: value for name, value in wanted.items() if name not in refused},
            **({"system": request.system} if request.system else {}),
        }
        data = self._post("Anthropic", lambda client: client.messages, body)
        text = "".join(block["text"] for block in data["content"] if block["type"] == "text")
        reason, usage = data.get("stop_reason"), data.get("usage") or {}
        inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Reply(
            text,
            _finish(text, reason in ("max_tokens", "model_context_window_exceeded"), reason == "refusal"),
            str(data.get("model") or self.name),
            sum(int(usage.get(name) or 0) for name in inputs),
            int(usage.get("output_tokens") or 0),
            dropped=sorted(wanted.keys() & refused),
        )


class Jev(Provider):
    """TypeSafe's decision model. It writes no text: it gives each option of a question a probability."""

    package = "typesafe_sdk"
    extra = "jev"
    prefix = "TYPESAFE"
    default_url = "https://api.typesafe.ai"

    def _send(self, request: Request, refused: frozenset[str]) -> Reply:
        if request.task != "choose":
            raise InputError(
                f"jev:{self.name} only chooses among options. Use it with --strategy walk, or as the "
                "`decide` model beside a chat model"
            )
        sdk, client = self._connect(
            lambda sdk, key: sdk.TypeSafeClient(
                api_key=key,
                base_url=self.url,
                model=self.name,
                timeout=self.timeout,
                retry=sdk.RetryPolicy(max_retries=0, timeout=None),
                compression=False,
            )
        )
        try:
            response = client.system_one(**json.loads(request.prompt))
        except sdk.TypeSafeAPIError as error:
            raise CallFailed(_message(error.body), error.status, error.headers) from None
        except sdk.TypeSafeAPIConnectionError as error:
            raise CallFailed(f"cannot connect, or timed out: {error}") from None
        chances = {name: dict(answer.probabilities) for name, answer in response.choices.items()}
        tokens = response.usage.input_tokens or 0, response.usage.output_tokens or 0
        return Reply(json.dumps(chances), "complete", response.model, *tokens)


def open_provider(model: str, timeout: float) -> Provider:
    provider, name = split_model(model)
    kinds: dict[str, type[Provider]] = {"openai": OpenAI, "anthropic": Anthropic, "jev": Jev}
    return kinds[provider](name, timeout)


def _finish(text: str, truncated: bool, refused: bool) -> Finish:
    return "truncated" if truncated else "refused" if refused else "complete" if text.strip() else "empty"


def _likeliest(place: dict[str, Any]) -> dict[str, float]:
    options = place.get("top_logprobs") or [place]
    return {option["token"]: float(option["logprob"]) for option in options if option["logprob"] is not None}


def _message(body: object) -> str:
    """What an error's body says. Servers nest it in different ways."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        for key in ("error", "message", "detail"):
            if body.get(key):
                code = body.get("code")
                return _message(body[key]) + (f" ({code})" if isinstance(code, str) else "")
    return " ".join(str(body or "no reason given").split())
