"""Today's public surface as JSON data, and the ways in which one surface can break another.

A surface maps each name to what it `takes` (its inputs, by name) and what it `has` (the names that can be
read from it). `python -m tests.release.surface` prints today's, to be frozen with a release.
"""

import argparse
import asyncio
import dataclasses
import inspect
import json
import os
import typing
from collections.abc import Mapping
from unittest.mock import patch

from starlette.testclient import TestClient

import answerpath
from answerpath import Workspace
from answerpath.core.settings import Settings
from answerpath.interfaces.cli.commands import COMMANDS
from answerpath.interfaces.cli.main import parser_for
from answerpath.interfaces.http.app import create_app
from answerpath.interfaces.mcp import create_server
from answerpath.sources.options import ReadOptions
from tests.models.scripted import ScriptedServer
from tests.release.records import differences

_PROTOCOLS = ("__init__", "__enter__", "__exit__", "_repr_html_")
_LOWER_BOUNDS = ("minimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")


def breaks(released, today):
    """Each way in which a program written against `released` could fail on `today`."""
    for name, then in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        now = today[name]
        yield from (
            f"{name}: {part} is gone" for part in then.get("has", ()) if part not in now.get("has", ())
        )
        if now.get("fields", [])[: len(then.get("fields", []))] != then.get("fields", []):
            yield f"{name}: the fields no longer begin {', '.join(then['fields'])}"
        old, new = then.get("takes", {}), now.get("takes", {})
        for key, given in old.items():
            faults = _input_breaks(given, new[key]) if key in new else ["is gone"]
            yield from (f"{name}: {key} {fault}" for fault in faults)
        yield from (
            f"{name}: {key} is new and required" for key in new if key not in old and new[key]["required"]
        )


def _input_breaks(then, now):
    if now["required"] and not then["required"]:
        yield "is now required"
    for trait in ("position", "by_name", "default", "values", "repeats"):
        if trait in then and (trait not in now or any(differences(then[trait], now[trait]))):
            yield f"has changed its {trait}"
    for trait in ("choices", "types"):
        if trait in now and (trait not in then or any(one not in now[trait] for one in then[trait])):
            yield f"allows fewer {trait}"
    for bound in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        wider = min if bound in _LOWER_BOUNDS else max
        if bound in now and (bound not in then or wider(then[bound], now[bound]) != now[bound]):
            yield f"has a tighter {bound}"


def surface():
    with (
        ScriptedServer() as model,
        patch.dict(os.environ, model.environment),
        Workspace.temporary() as workspace,
    ):
        found = [*_library(), *_results(workspace), *_settings("answerpath.toml", Settings)]
        for name in COMMANDS:
            found += command(f"answerpath {name}", parser_for(name))
        found += routes(TestClient(create_app(workspace), "http://127.0.0.1").get("/openapi.json").json())
        for tool in asyncio.run(create_server(workspace, writable=True).list_tools()):
            found.append((f"MCP {tool.name}", {"takes": _properties(tool.input_schema, tool.input_schema)}))
    return json.loads(json.dumps(dict(found), default=_plain))


def _plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return dict(value) if isinstance(value, Mapping) else str(value)


def _library():
    yield "answerpath", {"has": [*answerpath.__all__, *({"__version__"} & set(dir(answerpath)))]}
    for name in answerpath.__all__:
        member = getattr(answerpath, name)
        if inspect.isclass(member):
            yield from kind(name, member)
        elif callable(member):
            yield name, {"takes": parameters(member)}
    options = {name: {**one, "position": None} for name, one in parameters(ReadOptions).items()}
    yield "Workspace.add, options", {"takes": {name: _known(**one) for name, one in options.items()}}


def kind(name, class_, *, built=True):
    """A class and its methods. One that programs only receive is not `built` by them."""
    own = [base for base in class_.__mro__ if base.__module__ != "builtins"]
    names = sorted({n for base in own for n in vars(base) if not n.startswith("_") or n in _PROTOCOLS})
    entry = {"has": [n for n in names if n != "__init__"]}
    if issubclass(class_, Exception):
        entry["has"] += [f"base {base.__name__}" for base in class_.__mro__[1:-2]]
    if dataclasses.is_dataclass(class_):
        fields = [field for field in dataclasses.fields(class_) if not field.name.startswith("_")]
        entry["has"] = sorted({*entry["has"], *(field.name for field in fields)})
        entry["fields"] = [field.name for field in fields if not field.kw_only]
    if built and "__init__" in names:
        entry["takes"] = parameters(class_)
    yield name, entry
    for method in names:
        if not method.startswith("_") and inspect.isroutine(member := getattr(class_, method)):
            on_instance = inspect.isfunction(inspect.getattr_static(class_, method))
            calls = [] if on_instance else ["a call on the class"]
            yield f"{name}.{method}", {"takes": parameters(member, skip=on_instance), "has": calls}


def parameters(function, skip=0):
    fields = dataclasses.fields(function) if dataclasses.is_dataclass(function) else ()
    made = {field.name: field.default_factory() for field in fields if callable(field.default_factory)}
    found = {}
    for position, one in enumerate(list(inspect.signature(function).parameters.values())[skip:]):
        stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind)
        found[stars or one.name] = _known(
            required=one.default is one.empty and not stars,
            position=None if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) else position,
            by_name=one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) or None,
        )
        if one.default is not one.empty:
            found[stars or one.name]["default"] = made.get(one.name, one.default)
    return found


def _known(**traits):
    return {name: value for name, value in traits.items() if value is not None or name == "default"}


def _results(workspace):
    """The classes that methods return are not exported, so each is known by the way to it."""
    facts = [("Kiln", "burns", "Oak"), ("Kiln", "burned", "Elm"), ("Oak", "grows_in", "Fen")]
    workspace.add([*facts, ("Kiln", "is_a", "Oven")], name="facts")
    notes = [{"id": "note", "text": "The kiln is lit on Monday."}]
    question = {"question": "What does Kiln burn?", "answers": ["Oak"], "type": "one"}
    exported = tuple(filter(inspect.isclass, (getattr(answerpath, name) for name in answerpath.__all__)))

    def walk(way, value):
        if isinstance(value, Mapping):
            value = list(value.values())
        if isinstance(value, list | tuple):
            yield from walk(f"{way}[]", value[0]) if value else ()
        elif dataclasses.is_dataclass(value) and not isinstance(value, exported):
            yield from kind(way, type(value), built=False)
            for field in dataclasses.fields(value):
                yield from walk(f"{way}.{field.name}", getattr(value, field.name))

    for call, result in {
        "add()": workspace.add(notes, name="notes", read_as="documents", text_column="text"),
        "info()": workspace.info(),
        "ask().rivals": workspace.ask(question["question"], sources="facts", explain=True).rivals,
        "search()": workspace.search("When is the kiln lit?"),
        "read_passage()": workspace.read_passage("notes", "note"),
        "extract()": workspace.extract(model="openai:none", dry_run=True),
        "eval()": workspace.eval([question, {**question, "type": "two"}], sources="facts", by="type"),
        "learn()": workspace.learn([question]),
    }.items():
        yield from walk(f"Workspace.{call}", result)


def _settings(table, class_):
    keys = {}
    for name, given in parameters(class_).items():
        hint = typing.get_type_hints(class_)[name]
        keys[name] = {trait: given[trait] for trait in ("required", "default") if trait in given}
        if typing.get_origin(hint) is typing.Literal:
            keys[name]["choices"] = typing.get_args(hint)
        for inner in filter(dataclasses.is_dataclass, (hint, *typing.get_args(hint))):
            keys[name].pop("default", None)
            yield from _settings(f"{table} {name}", inner)
    yield table, {"takes": keys}


def command(name, parser):
    takes, position = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from command(f"{name} {word}", inner)
        elif not isinstance(action, argparse._HelpAction):
            given = _known(
                required=action.required and action.nargs not in ("?", "*"),
                default=action.default,
                choices=action.choices and list(action.choices),
                repeats=isinstance(action, argparse._AppendAction) or action.nargs in ("*", "+") or None,
            )
            if action.option_strings:
                takes |= {flag: {**given, "values": action.nargs != 0} for flag in action.option_strings}
            else:
                position += 1
                takes[f"argument {position}"] = given
    yield name, {"takes": takes}


def routes(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            takes = {
                f"{one['name']} in the {one['in']}": _value(
                    one["schema"], one.get("required", False), document
                )
                for one in operation.get("parameters", ())
            }
            takes |= _properties(_json_schema(operation.get("requestBody", {})), document)
            replies = [reply for status, reply in operation["responses"].items() if status.startswith("2")]
            keys = {key for reply in replies for key in _keys(_json_schema(reply), document)}
            yield f"{method.upper()} {path}", {"takes": takes, "has": sorted(keys)}


def _json_schema(body):
    return body.get("content", {}).get("application/json", {}).get("schema", {})


def _alternatives(schema, document):
    if "$ref" in schema:
        way, schema = schema["$ref"].split("/")[1:], document
        for step in way:
            schema = schema[step]
    if "anyOf" in schema:
        return [one for option in schema["anyOf"] for one in _alternatives(option, document)]
    return [schema]


def _properties(schema, document):
    return {
        name: _value(inner, name in one.get("required", ()), document)
        for one in _alternatives(schema, document)
        for name, inner in one.get("properties", {}).items()
    }


def _value(schema, required, document):
    options = _alternatives(schema, document)
    given = {"required": required} | ({"default": schema["default"]} if "default" in schema else {})
    if all("type" in one for one in options):
        given["types"] = sorted({one["type"] for one in options})
    for one in options:
        given |= {bound: one[bound] for bound in (*_LOWER_BOUNDS, *_UPPER_BOUNDS) if bound in one}
        if choices := one.get("enum") or ([one["const"]] if "const" in one else None):
            given["choices"] = choices
    return given


def _keys(schema, document, way="", depth=6):
    """The keys of a reply, nested ones included. `depth` stops at a shape that holds itself."""
    for one in _alternatives(schema, document) if depth else ():
        if "items" in one:
            yield from _keys(one["items"], document, way, depth - 1)
        for name, inner in one.get("properties", {}).items():
            yield way + name
            yield from _keys(inner, document, f"{way}{name}.", depth - 1)


if __name__ == "__main__":
    entries = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in surface().items())
    print("{", ",\n".join(entries), "}", sep="\n")
