"""The SPARQL protocol, with a guarantee that it lacks: a result is whole, or it is an error."""

import json
from collections.abc import Iterator, Sequence
from urllib.parse import urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from answerpath.core.errors import InputError, StoreError
from answerpath.runtime.budget import check_time
from answerpath.store.remote.connection import CREDENTIALS, RETRIES, Connection, credentials
from answerpath.store.remote.sparql.terms import iri, is_writable

Row = dict[str, dict[str, str]]

PAGE_ROWS = 200_000
_LAST = 999_999_999
_LONGEST_WAIT = 30  # seconds, whatever Retry-After says
_CONNECTIONS = 16


class Endpoint:
    def __init__(self, connection: Connection) -> None:
        if bad := [graph for graph in connection.graphs if not is_writable(graph)]:
            raise InputError(f"a named graph is given by its IRI, which {bad[0]!r} is not")
        self.round_trips = 0
        self._url, self._seconds = connection.url, connection.timeout
        self._dataset = " ".join(f"FROM {iri(graph)}" for graph in connection.graphs)
        user, password, token = credentials()
        self._headers = {
            "Accept": "application/sparql-results+json",
            "Content-Type": "application/x-www-form-urlencoded",
            **urllib3.make_headers(
                accept_encoding=True,
                user_agent="answerpath",
                basic_auth=f"{user}:{password}" if user else None,
            ),
            **({"authorization": f"Bearer {token}"} if token else {}),
        }
        parts = urlsplit(self._url)
        proxy = None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)
        if proxy and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
            self._pool: urllib3.PoolManager = urllib3.ProxyManager(proxy, maxsize=_CONNECTIONS)
        else:
            self._pool = urllib3.PoolManager(maxsize=_CONNECTIONS)

    def select(self, variables: str, branches: Sequence[str]) -> Iterator[tuple[int, Row]]:
        """Every distinct row of each pattern, with that pattern's position.

        Many servers cut a result short and do not say so. So a row of our own is sorted after all others, and
        pages are read until it comes.
        """
        tagged = [f"{{ {{ {branch} }} BIND({at} AS ?i) }}" for at, branch in enumerate(branches)]
        union = " UNION ".join([*tagged, f"{{ BIND({_LAST} AS ?i) }}"])
        # Sorting in a subquery keeps clear of Virtuoso's limit on sorted pages.
        ordered = f"SELECT DISTINCT ?i {variables} {{ {union} }} ORDER BY ?i {variables}"
        read, previous = 0, None
        while True:
            page = f"LIMIT {PAGE_ROWS} OFFSET {read}" if read else f"LIMIT {PAGE_ROWS}"
            rows = self._post(f"SELECT ?i {variables} {self._dataset} {{ {{ {ordered} }} }} {page}")
            if not rows or rows == previous or any("i" not in row for row in rows):
                raise StoreError(
                    f"{self._url} cut a result short after {read:,} rows and would not give the rest. "
                    "Raise its limit on result rows."
                )
            found = [(int(row["i"]["value"]), row) for row in rows]
            yield from (item for item in found if item[0] != _LAST)
            if found[-1][0] == _LAST:
                return
            read, previous = read + len(rows), rows

    def _post(self, query: str) -> list[Row]:
        check_time()
        self.round_trips += 1
        retries = urllib3.Retry(
            RETRIES,
            redirect=False,
            allowed_methods=None,
            status_forcelist=(429, 502, 503, 504),
            backoff_factor=0.25,
            raise_on_status=False,
            retry_after_max=_LONGEST_WAIT,
        )
        try:
            response = self._pool.request(
                "POST",
                self._url,
                body=urlencode({"query": query}, errors="replace"),
                headers=self._headers,
                retries=retries,
                redirect=False,
                timeout=self._seconds,
            )
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", None) or error
            if isinstance(cause, urllib3.exceptions.ReadTimeoutError):
                raise StoreError(
                    f"{self._url} gave no reply in {self._seconds:g} s. Connect with a longer --timeout."
                ) from error
            detail = cause.__cause__ or cause
            raise StoreError(f"Cannot reach {self._url}: {detail}. Is the server running?") from error
        return self._rows(response)

    def _rows(self, response: urllib3.BaseHTTPResponse) -> list[Row]:
        status = response.status
        if status in (401, 403):
            raise StoreError(f"{self._url} refused access (HTTP {status}). {CREDENTIALS}")
        if moved := response.get_redirect_location():
            raise StoreError(f"{self._url} has moved to {moved}. Connect to that address.")
        if status != 200:
            said = " ".join(response.data[:300].decode(errors="replace").split())
            raise StoreError(f"{self._url} did not run a query (HTTP {status}): {said}")
        if "X-SQL-State" in response.headers:  # Virtuoso gives what it had when its time ran out
            raise StoreError(f"{self._url} gave part of a result: {response.headers.get('X-SQL-Message')}")
        try:
            rows: list[Row] = json.loads(response.data)["results"]["bindings"]
        except (ValueError, KeyError, TypeError):
            raise StoreError(
                f"{self._url} did not reply with whole SPARQL results. Is that the address for queries? "
                "It often ends in /sparql or /query."
            ) from None
        return rows
