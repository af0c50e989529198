"""In CI, a test that cannot run has failed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SKIPPING = """
import pytest

@pytest.fixture
def server():
    pytest.skip("no server")

def test_in_a_fixture(server): ...

def test_in_the_body():
    pytest.skip("no data")

@pytest.mark.skipif(True, reason="no browser")
def test_by_a_mark(): ...

@pytest.mark.xfail(strict=True)
def test_a_known_fault():
    assert False
"""


@pytest.mark.parametrize(
    ("ci", "status", "summary"),
    [("true", 1, "1 failed, 1 xfailed, 3 errors"), ("", 0, "4 skipped, 1 xfailed")],
)
def test_a_skip_fails_only_in_ci(ci, status, summary, tmp_path):
    (tmp_path / "test_some.py").write_text(SKIPPING)
    (tmp_path / "test_whole.py").write_text("import pytest\npytest.importorskip('no_such_package')")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "tests.conftest",
        "--continue-on-collection-errors",
    ]
    environment = {**os.environ, "CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run([*command, "-ra"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == status, run.stdout
    assert summary in run.stdout
    assert all(reason in run.stdout for reason in ("no server", "no data", "no browser", "no_such_package"))
