"""Today's public surface holds that of every release. It may grow, and nothing else."""

import argparse
import copy
from dataclasses import field, make_dataclass

import pytest

from tests.release.records import RELEASES, recorded
from tests.release.surface import breaks, command, kind, parameters, surface


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize("release", RELEASES)
def test_the_surface_holds_the_released_one(release, today):
    assert list(breaks(recorded(release, "surface.json"), today)) == []


def function(signature):
    return {"f": {"takes": parameters(signature)}}


@pytest.mark.parametrize(
    ("later", "fault"),
    [
        (lambda a, b=1, *, c=2: None, None),
        (lambda a, b=1, d=0, *, e=0, c=2: None, None),
        (lambda a=0, b=1, c=2: None, None),
        (lambda a, b=1: None, "c is gone"),
        (lambda z, b=1, *, c=2: None, "a is gone"),
        (lambda a, d=0, b=1, *, c=2: None, "b has changed its position"),
        (lambda a, *, b=1, c=2: None, "b has changed its position"),
        (lambda a, /, b=1, *, c=2: None, "a has changed its by_name"),
        (lambda a, b=True, *, c=2: None, "b has changed its default"),
        (lambda a, b=1, *, c: None, "c is now required"),
        (lambda a, b=1, *, c=2, d: None, "d is new and required"),
    ],
)
def test_a_changed_signature_is_a_break_unless_old_calls_still_work(later, fault):
    found = breaks(function(lambda a, b=1, *, c=2: None), function(later))
    assert next(found, None) == (fault and f"f: {fault}")


@pytest.mark.parametrize(("names", "broken"), [("abc", False), ("ba", True), ("acb", True), ("a", True)])
def test_a_result_may_gain_fields_only_at_its_end(names, broken):
    def result(names):
        class_ = make_dataclass("Result", [(name, int, field(default=0)) for name in names])
        return dict(kind("Result", class_, built=False))

    assert any(breaks(result("ab"), result(names))) == broken


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({"--new": {}, "more": {"nargs": "?"}, "--mode": {"choices": "abc", "action": "append"}}, False),
        ({"--json": None}, True),
        ({"--json": {}}, True),
        ({"--mode": {"choices": "a", "action": "append"}}, True),
        ({"--mode": {"choices": "ab"}}, True),
        ({"--new": {"required": True}}, True),
        ({"file": None}, True),
        ({"more": {}}, True),
    ],
)
def test_a_changed_command_is_a_break_unless_old_lines_still_work(changes, broken):
    def described(arguments):
        parser = argparse.ArgumentParser()
        for name, options in arguments.items():
            if options is not None:
                parser.add_argument(name, **options)
        return dict(command("go", parser))

    released = {
        "file": {},
        "--json": {"action": "store_true"},
        "--mode": {"choices": "ab", "action": "append"},
    }
    assert any(breaks(described(released), described(released | changes))) == broken


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.pop("Workspace.forget"),
        lambda s: s.pop("answerpath lab compare"),
        lambda s: s.pop("GET /v1/rows"),
        lambda s: s.pop("MCP schema"),
        lambda s: s["answerpath"]["has"].remove("Quote"),
        lambda s: s["InputError"]["has"].remove("base AnswerpathError"),
        lambda s: s["Workspace.info().sources[]"]["has"].remove("warnings"),
        lambda s: s["POST /v1/ask"]["has"].remove("evidence.facts.line"),
        lambda s: s["POST /v1/ask"]["takes"]["id"]["types"].remove("integer"),
        lambda s: s["MCP search"]["takes"]["k"].update(maximum=10),
        lambda s: s["answerpath.toml strategies"]["takes"]["hops"]["choices"].remove("entity"),
    ],
)
def test_a_loss_anywhere_in_the_surface_is_a_break(change):
    released = recorded("a080f3c", "surface.json")
    change(later := copy.deepcopy(released))
    assert len(list(breaks(released, later))) == 1
