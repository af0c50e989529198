"""The docs name every command and option, their links lead somewhere, and their examples run."""

import doctest
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

from answerpath.core.plan.syntax import SYNTAX
from answerpath.interfaces.cli.commands import COMMANDS
from answerpath.interfaces.cli.main import parser_for

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "src" / "answerpath"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page: page.read_text(encoding="utf-8") for page in PAGES}
MANUAL = "\n".join(TEXT.values())


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_and_its_options_are_documented(command):
    assert f"answerpath {command}" in MANUAL
    flags = [action.option_strings for action in parser_for(command)._actions if action.option_strings]
    assert [
        names for names in flags if not any(re.search(rf"{name}(?![\w-])", MANUAL) for name in names)
    ] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in TEXT[PAGES[0]]] == []


def test_links_lead_to_files():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", TEXT[page])
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_paths_and_names_in_the_architecture_exist():
    text = TEXT[ROOT / "docs" / "architecture.md"]
    text = re.sub(r"^\| Path \|.*?\n\n", "", text, flags=re.DOTALL | re.MULTILINE)  # a workspace's own files
    paths = re.findall(r"`(?!\.\./)([\w.]+/[\w./]*|\w+\.(?:py|toml|txt))`", text)
    assert len(paths) > 50
    in_a_workspace = {"index/", "readers/"}
    missing = {path for path in paths if not ((PACKAGE / path).exists() or (ROOT / path).exists())}
    assert missing - in_a_workspace == set()
    for name in set(re.findall(r"`([a-z]+(?:\.\w+){2,})`", text)):
        pkgutil.resolve_name(f"answerpath.{name}")


def test_the_source_files_that_any_page_names_exist():
    named = {(page.name, path) for page in PAGES for path in re.findall(r"`([\w/]+\.py)`", TEXT[page])}
    folders = (PACKAGE, ROOT / "tests", ROOT / "benchmarks", ROOT / "training")
    files = [file for folder in folders for file in folder.rglob("*.py")]
    assert [(page, path) for page, path in named if not any(file.match(path) for file in files)] == []


def test_the_plan_language_is_documented_as_the_help_gives_it():
    assert SYNTAX in MANUAL


@pytest.mark.parametrize("page", ["README.md", "docs/start.md", "docs/asking.md", "docs/plans.md"])
def test_examples_run_as_shown(page, cli, tmp_path, monkeypatch):
    """`...` in an output stands for any text, and a TOML block becomes the workspace's settings."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(console|python|toml)\n(.*?)^```", TEXT[ROOT / page], re.DOTALL | re.MULTILINE)
    assert blocks
    for kind, code in blocks:
        if kind == "python":
            exec(compile(code, page, "exec"), {})
        elif kind == "toml":
            Path(".answerpath/answerpath.toml").write_text(code, encoding="utf-8")
        else:
            for example in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                run = cli(*shlex.split(command)[1:])
                assert run.status == 0, f"{command}\n{run.err}"
                same = doctest.OutputChecker().check_output(shown, run.out, doctest.ELLIPSIS)
                assert same, f"{command}\n{run.out}"


def test_make_reruns_every_benchmark_that_the_docs_name():
    listed = re.search(r"^BENCHMARKS \?=((?:.*\\\n)*.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    names = set(re.findall(r"\w+", listed[1]))
    assert set(re.findall(r"-m benchmarks\.([a-z_]+)", MANUAL)) <= names
    assert names <= {path.stem for path in (ROOT / "benchmarks").glob("*.py")}
