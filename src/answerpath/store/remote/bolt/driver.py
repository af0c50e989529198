"""Read transactions on a Bolt server, through Neo4j's driver."""

import os
import time
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

from answerpath.core.errors import InputError, StoreError
from answerpath.runtime.budget import check_time
from answerpath.store.remote.connection import CREDENTIALS, RETRIES, Connection, credentials

try:
    import neo4j
    from neo4j.exceptions import AuthError, DriverError, Neo4jError
except ImportError:
    raise InputError(
        "a Bolt server needs the package neo4j; in answerpath's folder, run: pip install '.[bolt]'"
    ) from None

PAGE_ROWS = 100_000
_FIRST_PAUSE = 0.25  # seconds


class Sessions:
    def __init__(self, connection: Connection) -> None:
        self.round_trips = 0
        self._connection = connection
        user, password, token = credentials()
        if not user:
            user, password = (
                os.environ.get("NEO4J_USERNAME", "neo4j"),
                password or os.environ.get("NEO4J_PASSWORD", ""),
            )
        try:
            self._driver = neo4j.GraphDatabase.driver(
                connection.url,
                auth=neo4j.bearer_auth(token) if token else (user, password) if password else None,
                connection_timeout=connection.timeout,
                connection_acquisition_timeout=connection.timeout,
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise InputError(f"{connection.url} is not a usable Bolt address: {error}") from None
        weakref.finalize(self, self._driver.close)

    def row(self, query: str, parameters: Mapping[str, object]) -> list[Any]:
        """The one row of a query. Results are collected into lists, so no limit on rows cuts them short."""
        url, attempt = self._connection.url, 0
        while True:
            try:
                return self._run(query, parameters)
            except AuthError as error:
                raise StoreError(f"{url} refused access. {CREDENTIALS}") from error
            except (Neo4jError, DriverError, OSError, ValueError) as error:
                if attempt < RETRIES and isinstance(error, Neo4jError | DriverError) and error.is_retryable():
                    time.sleep(_FIRST_PAUSE * 2**attempt)
                    attempt += 1
                elif isinstance(error, Neo4jError):
                    raise StoreError(f"{url} did not run a query: {error.message}") from error
                else:
                    cause = str(error).partition("\n")[0].rstrip(":")
                    raise StoreError(f"Cannot reach {url}: {cause}. Is the server running?") from error

    def pages(self, clauses: str, **parameters: object) -> Iterator[list[Any]]:
        """All the rows of clauses that bind `a`, `b` and `c`."""
        read = 0
        while True:
            page = f"WITH a, b, c ORDER BY a, b SKIP {read} LIMIT {PAGE_ROWS}"
            (rows,) = self.row(f"{clauses} {page} RETURN collect([a, b, c]) AS rows", parameters)
            yield from rows
            if len(rows) < PAGE_ROWS:
                return
            read += len(rows)

    def _run(self, query: str, parameters: Mapping[str, object]) -> list[Any]:
        check_time()
        self.round_trips += 1
        database = next(iter(self._connection.graphs), None)
        with self._driver.session(database=database, default_access_mode=neo4j.READ_ACCESS) as session:
            result = session.run(neo4j.Query(query, timeout=self._connection.timeout), dict(parameters))
            return result.single(strict=True).values()
