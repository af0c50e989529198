"""Where a remote graph is, and how to reach it. This is stored; credentials never are."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from urllib.parse import parse_qsl, urlsplit

from answerpath.core.errors import InputError

USER, PASSWORD, TOKEN = (f"ANSWERPATH_GRAPH_{name}" for name in ("USER", "PASSWORD", "TOKEN"))
CREDENTIALS = f"Set {USER} and {PASSWORD}, or {TOKEN}."
RETRIES = 2
_HTTP = ("http", "https")
_BOLT = tuple(scheme + security for scheme in ("bolt", "neo4j") for security in ("", "+s", "+ssc"))
_SECRET_WORDS = ("key", "token", "pass", "pwd", "secret", "auth")


@dataclass(frozen=True, slots=True)
class Connection:
    """`graphs` are an endpoint's named graphs, or a Bolt server's one database. `timeout` is in seconds."""

    url: str
    graphs: Sequence[str] = ()
    timeout: float = 60.0

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in (*_HTTP, *_BOLT) and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError(
                "the address must be that of a SPARQL endpoint (http://HOST/PATH, https://…) "
                "or a Bolt server (bolt://HOST:PORT, neo4j://…, neo4j+s://…)"
            )
        names = [name.lower() for name, _ in parse_qsl(parts.query)]
        if "@" in parts.netloc or any(word in name for name in names for word in _SECRET_WORDS):
            raise InputError(
                f"the address is stored and shown, so it must not hold credentials. {CREDENTIALS}"
            )
        if not (isfinite(self.timeout) and self.timeout > 0):
            raise InputError(f"the timeout must be a number of seconds above 0, not {self.timeout}")
        if self.is_bolt and len(self.graphs) > 1:
            raise InputError("a Bolt server is asked one database at a time; give --graph once")

    @property
    def is_bolt(self) -> bool:
        return urlsplit(self.url).scheme in _BOLT


def credentials() -> tuple[str, str, str]:
    """The user, password and token, each of which may be empty."""
    return os.environ.get(USER, ""), os.environ.get(PASSWORD, ""), os.environ.get(TOKEN, "").strip()
