"""The application: the API under `/v1`, its OpenAPI document, and the page."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from answerpath.actions.browse import NotFoundError
from answerpath.core.errors import AnswerpathError, InputError
from answerpath.core.version import __version__
from answerpath.interfaces.http import bodies
from answerpath.interfaces.http.access import Access, Guard, JsonReply, refusal
from answerpath.interfaces.http.lanes import Lane
from answerpath.interfaces.http.read_routes import reading_routes
from answerpath.interfaces.http.write_routes import Activity, writing_routes
from answerpath.workspace import Workspace

PAGE = Path(__file__).parent.parent / "page"
QUEUE = 256  # requests that may wait to ask, and again to look things up
_WRITES_WAITING = 8
_THREADS = 8

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": bodies.Problem, "description": meaning}
    for status, meaning in {
        400: "The question, plan or file cannot be used",
        401: "The token is missing or wrong",
        403: "The request is from another site, or the server is read-only",
        404: "There is no such thing",
        413: "The body is too large",
        422: "The request does not have the documented shape",
        429: "The queue is full",
    }.items()
}


def create_app(workspace: Workspace, access: Access | None = None, queue: int = QUEUE) -> ASGIApp:
    access = access or Access()
    app = FastAPI(
        title="answerpath",
        version=__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    activity = Activity()
    for routes in (
        reading_routes(workspace, Lane(_THREADS, queue), Lane(_THREADS, queue)),
        writing_routes(workspace, Lane(1, _WRITES_WAITING), activity, access.read_only),
    ):
        app.include_router(routes, prefix="/v1", responses=_PROBLEMS)

    @app.get("/v1/health", response_model=bodies.Health)
    async def health() -> Response:
        """Whether the server is up. It needs no token."""
        return JsonReply(
            {"status": "ok", "version": __version__, "read_only": access.read_only, "progress": activity.done}
        )

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    mimetypes.add_type("text/javascript", ".js")  # some Windows registries say otherwise
    app.mount("/page", StaticFiles(directory=PAGE))
    for kind in (HTTPException, RequestValidationError, AnswerpathError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _as_json)
    return Guard(app, access)


async def _as_json(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error)
        case RequestValidationError() if isinstance(error.body, bytes):  # as from `curl -d`
            status, message = 422, "send the body as JSON, with the header `Content-Type: application/json`"
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
            status, message = 422, "; ".join(faults)
        case ClientDisconnect():
            status, message = 400, "the body was cut short"
        case InputError():
            status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
        case AnswerpathError():
            status, message = 500, str(error)
        case _:
            status, message = 500, f"{type(error).__name__}: the server's log has the details"
    return JsonReply({"error": message}, status)
