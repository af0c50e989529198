"""The routes that change nothing."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from answerpath.actions.browse import Excerpt
from answerpath.core.answer import Answer
from answerpath.interfaces.http import bodies
from answerpath.interfaces.http.access import JsonReply
from answerpath.interfaces.http.lanes import Lane
from answerpath.workspace import Workspace

_Text = Annotated[str, Query(min_length=1)]
_Offset = Annotated[int, Query(ge=0, le=10**15)]
_FAILED: dict[int | str, dict[str, Any]] = {
    500: {"model": Answer, "description": "An answer with status `error`"}
}


def reading_routes(workspace: Workspace, asking: Lane, looking: Lane) -> APIRouter:
    routes = APIRouter()

    async def answer(identifier: str | int | None, find: Callable[[], Answer]) -> Response:
        def reply() -> Response:
            found = replace(find(), id=identifier)
            return JsonReply(found.to_dict(), 500 if found.status == "error" else 200)

        return await asking.run(reply)

    async def look(find: Callable[[], object], lane: Lane = looking) -> Response:
        return await lane.run(lambda: JsonReply(find()))

    @routes.post("/ask", response_model=Answer, responses=_FAILED)
    async def ask(body: bodies.Ask) -> Response:
        """Answer a question, with its evidence, plan and confidence."""
        how = body.model_dump(exclude={"id", "evidence"})
        return await answer(body.id, lambda: workspace.ask(**how, evidence=body.evidence_limit))

    @routes.post("/query", response_model=Answer, responses=_FAILED)
    async def query(body: bodies.Query) -> Response:
        """Run a plan as written."""
        return await answer(
            body.id, lambda: workspace.query(body.plan, sources=body.sources, evidence=body.evidence_limit)
        )

    @routes.post("/search", response_model=bodies.Hits)
    async def search(body: bodies.Search) -> Response:
        """Find the passages that bear on a question."""

        def find() -> object:
            hits = workspace.search(body.question, body.k, sources=body.sources)
            return {"id": body.id, "hits": [hit.to_dict() for hit in hits]}

        return await look(find, asking)

    @routes.post("/describe", response_model=bodies.Description)
    async def describe(body: bodies.Describe) -> Response:
        """Put a plan into plain words."""
        return await look(lambda: {"steps": workspace.describe(body.plan)})

    @routes.get("/neighbours", response_model=bodies.Facts)
    async def neighbours(
        entity: _Text,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
        sources: Annotated[list[str] | None, Query()] = None,
    ) -> Response:
        """The facts that hold an entity, given by id or by name."""

        def find() -> object:
            facts = workspace.neighbours(entity, sources=sources, limit=limit + 1)
            return {"facts": [asdict(fact) for fact in facts[:limit]], "more": len(facts) > limit}

        return await look(find)

    @routes.get("/rows", response_model=bodies.Rows)
    async def rows(source: _Text, first: _Offset, last: _Offset, locator: str | None = None) -> Response:
        """The first 200 facts that a source states on a range of lines."""
        return await look(
            lambda: {"facts": [asdict(f) for f in workspace.rows(source, first, last, locator)]}
        )

    @routes.get("/passage", response_model=Excerpt)
    async def read_passage(
        source: _Text,
        document: _Text,
        start: _Offset = 0,
        end: Annotated[int | None, Query(ge=0, le=10**15)] = None,
    ) -> Response:
        """A range of a document's characters."""
        return await look(lambda: asdict(workspace.read_passage(source, document, start, end)))

    async def info(*keys: str) -> Response:
        return await look(
            lambda: {key: value for key, value in workspace.info().to_dict().items() if key in keys}
        )

    @routes.get("/schema", response_model=bodies.Schema)
    async def schema() -> Response:
        """The relations and types, commonest first."""
        return await info("relations", "types")

    @routes.get("/sources", response_model=bodies.Sources)
    async def list_sources() -> Response:
        """The sources, and the workspace's counts."""
        return await info("facts", "documents", "sources")

    @routes.get("/suggestions", response_model=bodies.Suggestions)
    async def suggestions() -> Response:
        """A few questions that this workspace can answer."""
        return await look(lambda: {"questions": workspace.suggestions()}, asking)

    @routes.get("/examples", response_model=bodies.Examples)
    async def examples() -> Response:
        """The examples stored for learning."""
        return await look(lambda: {"examples": [asdict(example) for example in workspace.examples()]})

    return routes
