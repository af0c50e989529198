"""The package has no import cycles, and the scripts beside it import what is really there."""

import subprocess
import sys
from pathlib import Path

import grimp
import networkx as nx
import pytest

ROOT = Path(__file__).parent.parent

# Imports each module, and then whatever its functions import from this repository.
# Torch is too large to install for that, so a stand-in takes its place.
IMPORT_ALL = """
import ast, importlib, pathlib, sys, unittest.mock

torch = unittest.mock.MagicMock(Tensor=type("Tensor", (), {}))
sys.modules.update({"torch": torch, "torch.nn": torch.nn})
own = ("answerpath", "benchmarks", "training", "tests")
for file in map(pathlib.Path, sys.argv[1:]):
    importlib.import_module(".".join(file.with_suffix("").parts))
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith(own):
            exec(compile(ast.Module([node], []), file, "exec"), {})
"""


def cycles(package):
    """The sets of modules that import each other, whether at the top, in a function or only for types."""
    found = grimp.build_graph(package, exclude_type_checking_imports=False, cache_dir=None)
    graph = nx.DiGraph({module: found.find_modules_directly_imported_by(module) for module in found.modules})
    return [modules for modules in nx.strongly_connected_components(graph) if len(modules) > 1]


def test_no_modules_import_each_other():
    assert cycles("answerpath") == []


@pytest.mark.parametrize(
    "closing",
    [
        "import looped.a",
        "from . import a",
        "def late():\n    from looped.a import b",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from looped.a import b",
    ],
)
def test_a_cycle_is_found_however_it_is_written(closing, tmp_path, monkeypatch):
    (tmp_path / "looped").mkdir()
    for name, code in {
        "__init__": "",
        "a": "from looped import b",
        "b": "import looped.c",
        "c": closing,
    }.items():
        (tmp_path / "looped" / f"{name}.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    assert cycles("looped") == [{"looped.a", "looped.b", "looped.c"}]


@pytest.mark.parametrize("folder", ["benchmarks", "training"])
def test_every_script_imports(folder):
    files = [file.relative_to(ROOT) for file in sorted((ROOT / folder).rglob("*.py"))]
    assert files
    run = subprocess.run([sys.executable, "-c", IMPORT_ALL, *files], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
