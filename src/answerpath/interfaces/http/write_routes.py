"""The routes that change the workspace."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from anyio import open_file
from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from answerpath.actions.browse import NotFoundError
from answerpath.core.errors import InputError
from answerpath.core.examples import Example, LearnReport
from answerpath.interfaces.http import bodies
from answerpath.interfaces.http.access import JsonReply
from answerpath.interfaces.http.lanes import Lane
from answerpath.workspace import Workspace

_NOT_IN_A_FILE_NAME = re.compile(r"[/\\\x00-\x1f]|^[. ]*$")
_NAME_BYTES = 200
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@dataclass
class Activity:
    """How many items the write under way has done, or None between writes."""

    done: int | None = None


def writing_routes(workspace: Workspace, lane: Lane, activity: Activity, read_only: bool) -> APIRouter:
    routes = APIRouter()

    def permit() -> None:
        if read_only:
            raise HTTPException(403, "this server is read-only")

    def tracked(change: Callable[[], object]) -> Callable[[], Response]:
        def reply() -> Response:
            activity.done = 0
            try:
                return JsonReply(change())
            finally:
                activity.done = None

        return reply

    def advance(done: int) -> None:
        activity.done = done

    async def write(change: Callable[[], object]) -> Response:
        permit()
        return await lane.run(tracked(change))

    @routes.put("/sources/{name}", response_model=bodies.Imported, openapi_extra=_FILE_BODY)
    async def upload(
        request: Request,
        name: str,
        dry_run: bool = False,
        read_as: Literal["triples", "table", "edges", "documents"] | None = None,
        dates: Literal["dmy", "mdy"] | None = None,
        skip_bad_rows: bool = False,
        skip_hidden: bool = False,
        exact_numbers: bool = False,
        keep_totals: bool = False,
    ) -> Response:
        """Import the body as a file of this name, replacing an earlier upload of it. Options are `add`'s."""
        permit()
        if _NOT_IN_A_FILE_NAME.search(name) or len(name.encode(errors="replace")) > _NAME_BYTES:
            raise InputError(
                f"the name must be a file's own name, with no folder, of at most {_NAME_BYTES} bytes"
            )

        def add(path: Path) -> object:
            try:
                added = workspace.add(
                    path,
                    name=name,
                    dry_run=dry_run,
                    read_as=read_as,
                    dates=dates,
                    skip_hidden=skip_hidden,
                    exact_numbers=exact_numbers,
                    keep_totals=keep_totals,
                    skip_bad_rows=skip_bad_rows,
                    progress=lambda _, done: advance(done),
                )[0]
            except InputError as error:
                raise InputError(str(error).replace(str(path), name)) from None
            summary = {
                key: value for key, value in added.to_dict().items() if key in bodies.Imported.model_fields
            }
            return {**summary, "reading": added.describe()}

        with lane.place(), tempfile.TemporaryDirectory(prefix="answerpath-") as folder:
            path = Path(folder, name)
            async with await open_file(path, "wb") as file:
                async for block in request.stream():
                    await file.write(block)
            return await lane.run_placed(tracked(lambda: add(path)))

    @routes.delete("/sources/{name:path}", response_model=bodies.Removed)
    async def remove(name: str) -> Response:
        """Drop the source with this name."""

        def drop() -> object:
            # The library also takes paths and folders, which a client has no business naming.
            for source in workspace.info().sources:
                if source.name == name:
                    return {"removed": workspace.remove(source.key)}
            raise NotFoundError(f"there is no source {name!r}")

        return await write(drop)

    @routes.post("/examples", response_model=Example)
    async def add_example(body: bodies.NewExample) -> Response:
        """Store a question with its answers, for the next `learn`."""
        example = Example(body.question, tuple(body.answers))

        def keep() -> object:
            workspace.add_examples([example])
            return asdict(example)

        return await write(keep)

    @routes.post("/learn", response_model=LearnReport)
    async def learn() -> Response:
        """Fit the planner to the stored examples."""
        return await write(lambda: asdict(workspace.learn(progress=lambda done, _: advance(done))))

    return routes
