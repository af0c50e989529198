"""Fixtures for every test: a clean environment, the command line in process, and the public data."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from answerpath.interfaces.cli.main import main

ROOT = Path(__file__).parent.parent
_PROVIDERS = ("OPENAI_", "ANTHROPIC_", "TYPESAFE_", "JEV_")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    """No test sees the developer's workspace, keys or endpoints."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_PROVIDERS) or name in (
                "ANSWERPATH_DB",
                "ANSWERPATH_DEBUG",
                "ANSWERPATH_TOKEN",
            ):
                patch.delenv(name)
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        yield


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """The folder of a workspace that holds the example graph. Tests share it, so none may change it."""
    from answerpath import Workspace

    with Workspace(tmp_path_factory.mktemp("films")) as workspace:
        workspace.add(ROOT / "examples" / "films.csv")
        return workspace.folder


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data."""
    folder = Path(os.environ.get("ANSWERPATH_DATA") or ROOT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the public data is absent: set ANSWERPATH_DATA")
    return folder
