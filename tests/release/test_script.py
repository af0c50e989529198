"""Each release's script sees today what it saw then. Only keys may be added."""

import json
import subprocess
import sys

import pytest

from tests.release.records import FOLDER, RELEASES, differences, recorded

# The right result, by release, part and name, where a release recorded a wrong one. Say why beside each.
CORRECTED: dict[tuple[str, str, str], object] = {}


@pytest.mark.parametrize(
    ("release", "part"),
    [(release, part) for release in RELEASES for part in recorded(release, "results.json")],
)
def test_the_script_gives_its_recorded_results(release, part, tmp_path):
    script = [sys.executable, FOLDER / release / "script.py", part]
    run = subprocess.run(script, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
    assert run.returncode == 0, run.stderr
    results = recorded(release, "results.json")[part]
    expected = {name: CORRECTED.get((release, part, name), result) for name, result in results.items()}
    assert list(differences(expected, json.loads(run.stdout))) == []


@pytest.mark.parametrize(
    ("now", "same"),
    [
        ({"a": [{"b": 1.0, "new": 2}], "c": None, "new": 3}, True),
        ({"a": [{"b": 1}]}, False),
        ({"a": [{"b": 2}], "c": None}, False),
        ({"a": [{"b": "1"}], "c": None}, False),
        ({"a": [{"b": True}], "c": None}, False),
        ({"a": [{"b": 1}, {"b": 1}], "c": None}, False),
        ({"a": [{"b": 1}], "c": []}, False),
    ],
)
def test_only_added_keys_are_allowed(now, same):
    assert any(differences({"a": [{"b": 1}], "c": None}, now)) != same
