"""Fixtures for every test: a clean environment, the command line in process, and the public data."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from answerpath.interfaces.cli.main import main
from tests.models.llama import MODEL, find_server, llama_server
from tests.models.scripted import ScriptedServer

ROOT = Path(__file__).parent.parent
_PROVIDERS = ("OPENAI_", "ANTHROPIC_", "TYPESAFE_", "JEV_")


def _without_skips(report):
    """In CI a missing browser, server, model or data folder must not leave the run green."""
    if (
        os.environ.get("CI", "").lower() in ("true", "1")
        and report.skipped
        and not hasattr(report, "wasxfail")
    ):
        file, line, reason = report.longrepr
        report.outcome, report.longrepr = (
            "failed",
            f"{reason} ({file}:{line}). In CI, no test may be skipped.",
        )
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _without_skips((yield))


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


@pytest.fixture
def stub(monkeypatch, tmp_path):
    """A scripted model server, with every provider's variables aimed at it and retries that barely wait."""
    monkeypatch.setattr("answerpath.models.client.FIRST_BACKOFF", 0.001)
    monkeypatch.setattr("answerpath.workspace.cache_folder", lambda: tmp_path / "user-cache")
    with ScriptedServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(scope="session")
def _llama_url():
    if not find_server():
        if os.environ.get("ANSWERPATH_LLAMA_SERVER"):
            pytest.fail("ANSWERPATH_LLAMA_SERVER does not name a program")
        pytest.skip("llama-server is not installed")
    with llama_server() as url:
        yield url


@pytest.fixture
def llama(_llama_url, monkeypatch):
    """The name of a real, tiny chat model on loopback."""
    monkeypatch.setenv("OPENAI_BASE_URL", _llama_url)
    return MODEL
