"""Every public name. Scripts rely on them, so names may be added to surface.txt, and none may go."""

import argparse
import asyncio
import dataclasses
import inspect
from pathlib import Path

from starlette.testclient import TestClient

import answerpath
from answerpath import Workspace
from answerpath.core.settings import Settings
from answerpath.interfaces.cli.commands import COMMANDS
from answerpath.interfaces.cli.main import parser_for
from answerpath.interfaces.http.app import create_app
from answerpath.interfaces.mcp import create_server
from answerpath.sources.options import ReadOptions


def fields(kind):
    return [field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")]


def library():
    for name in answerpath.__all__:
        kind = getattr(answerpath, name)
        yield name, fields(kind) if dataclasses.is_dataclass(kind) else []
    for name, member in inspect.getmembers(Workspace):
        if name == "__init__" or not name.startswith("_"):
            parameters = inspect.signature(member).parameters.values() if callable(member) else ()
            marks = {inspect.Parameter.KEYWORD_ONLY: "=", inspect.Parameter.VAR_POSITIONAL: "..."}
            named = (p for p in parameters if p.name != "self" and p.kind is not p.VAR_KEYWORD)
            yield f"Workspace.{name}", [p.name + marks.get(p.kind, "") for p in named]
    yield "Workspace.add, options", fields(ReadOptions)


def settings(section, values):
    yield f"answerpath.toml {section}".strip(), fields(values)
    for name in fields(values):
        if dataclasses.is_dataclass(inner := getattr(values, name)):
            yield from settings(f"[{name}]", inner)


def command(name, parser):
    yield (
        name,
        sorted({flag for action in parser._actions for flag in action.option_strings} - {"-h", "--help"}),
    )
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from command(f"{name} {word}", inner)


def routes(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            names = [parameter["name"] for parameter in operation.get("parameters", ())]
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                schema = body["schema"]["$ref"].rpartition("/")[2]
                names += document["components"]["schemas"][schema]["properties"]
            yield f"{method.upper()} {path}", sorted(names)


def surface(workspace):
    yield from library()
    yield from settings("", Settings())
    for name in COMMANDS:
        yield from command(f"answerpath {name}", parser_for(name))
    yield from routes(TestClient(create_app(workspace), "http://127.0.0.1").get("/openapi.json").json())
    for tool in asyncio.run(create_server(workspace, writable=True).list_tools()):
        yield f"MCP {tool.name}", sorted(tool.input_schema["properties"])


def test_the_public_surface_is_the_released_one(tmp_path):
    with Workspace(tmp_path) as workspace:
        found = [" ".join([f"{name}:", *parts]) for name, parts in surface(workspace)]
    assert found == Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
