"""A scripted model server on loopback. It speaks the protocols of OpenAI, Anthropic and Jev."""

import json
import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A reply. `chances` are the first token's probabilities. `body` replaces the whole response."""

    text: str = ""
    truncated: bool = False
    chances: dict | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0
    body: object = None


@dataclass
class Call:
    path: str
    body: dict
    headers: dict
    at: float

    @property
    def prompt(self):
        """Everything that the model was shown."""
        if "messages" not in self.body:
            return json.dumps(self.body, ensure_ascii=False)
        system = [self.body["system"]] if "system" in self.body else []
        return "\n\n".join(system + [message["content"] for message in self.body["messages"]])


class ScriptedServer:
    """Gives its replies in turn, then the last again. Each is text, a `Say`, or a function of the `Call`."""

    def __init__(self, *replies):
        self.calls = []
        self.most_at_once = self._running = 0
        self._lock = threading.Lock()
        self.script(*replies)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.respond = self._respond
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "TYPESAFE_BASE_URL": self.url,
            **{f"{name}_API_KEY": "scripted-secret-key" for name in ("OPENAI", "ANTHROPIC", "TYPESAFE")},
        }

    def script(self, *replies):
        """Start again with these replies, and no calls."""
        self._replies = list(replies) or [""]
        self.calls.clear()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, call):
        with self._lock:
            self.calls.append(call)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
            self._running += 1
            self.most_at_once = max(self.most_at_once, self._running)
        reply = reply(call) if callable(reply) else reply
        say = reply if isinstance(reply, Say) else Say(reply)
        time.sleep(say.delay)
        with self._lock:
            self._running -= 1
        return say, _body(call, say) if say.body is None else say.body


def _body(call, say):
    if say.status != 200:
        return {"error": {"message": say.text or "scripted failure"}}
    model, used, made = f"{call.body['model']}-v1", len(call.prompt) // 4 + 1, len(say.text) // 4 + 1
    usage = {"input_tokens": used, "output_tokens": made}
    if call.path.endswith("/embeddings"):
        rows = [{"index": index, "embedding": row} for index, row in enumerate(json.loads(say.text))]
        return {"model": model, "data": rows, "usage": {"prompt_tokens": used}}
    if "questions" in call.body:  # the text is JSON: for each question, each option's probability
        answers = {
            name: {
                "type": "choice",
                "choice": max(odds, key=odds.get),
                "confidence": 1,
                "probabilities": odds,
            }
            for name, odds in json.loads(say.text).items()
        }
        return {"model": model, "answers": answers, "usage": usage}
    if call.path.endswith("/messages"):
        content, reason = [{"type": "text", "text": say.text}], "max_tokens" if say.truncated else "end_turn"
        return {"type": "message", "model": model, "content": content, "stop_reason": reason, "usage": usage}
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": say.text},
        "finish_reason": "length" if say.truncated else "stop",
    }
    if say.chances and call.body.get("logprobs"):
        top = [{"token": token, "logprob": math.log(chance)} for token, chance in say.chances.items()]
        choice["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
    return {"model": model, "choices": [choice], "usage": {"prompt_tokens": used, "completion_tokens": made}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        say, body = self.server.respond(Call(self.path, sent, dict(self.headers), time.monotonic()))
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):  # the client timed out, or was killed
            self.send_response(say.status)
            for name, value in {"Content-Type": "application/json", **say.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
