import os
import subprocess
import sys
import time
from functools import partial

import pytest

from answerpath.runtime.workers import map_in_order

JOBS = """
import os, pathlib

def rebuild(mark, dies_at=None):
    def work(item):
        print("noise")
        pathlib.Path(mark).touch()
        if dies_at is not None and item >= dies_at:
            os._exit(1)
        return item * item, os.getpid()
    return work
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Squares numbers. This process waits for a worker to begin, so that both take part."""
    (tmp_path / "squaring.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "squaring", raising=False)
    mark = tmp_path / "begun"

    def work(item):
        deadline = time.monotonic() + 30
        while not mark.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(0.002)
        return item * item, os.getpid()

    def start(count, **options):
        return map_in_order(work, range(count), partial(__import__("squaring").rebuild, mark, **options), 2)

    return start


def test_results_come_in_order_from_both_processes(run):
    squares, processes = zip(*run(3000), strict=True)
    assert squares == tuple(n * n for n in range(3000))
    assert len(set(processes)) == 2


def test_the_work_of_a_worker_that_dies_is_still_done(run):
    assert [square for square, _ in run(60, dies_at=10)] == [n * n for n in range(60)]


def test_a_batch_left_part_way_leaves_no_process(run):
    results = run(100_000)
    worker = next(process for _, process in results if process != os.getpid())
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(
        "from functools import partial\n"
        "from answerpath.runtime.workers import map_in_order\n"
        "open('runs', 'a').write('x')\n"
        "results = map_in_order(abs, range(-50_000, 0), partial(partial, abs), 2)\n"
        "print(sum(results))\n"
        "unfinished = map_in_order(abs, range(50_000), partial(partial, abs), 2)\n"
        "next(unfinished)\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{sum(range(50_001))}\n", "")
    assert (tmp_path / "runs").read_text() == "x"


def test_a_worker_ends_when_its_caller_is_killed():
    script = (
        "import time; from functools import partial; from answerpath.runtime.workers import map_in_order\n"
        "results = map_in_order(abs, range(50_000), partial(partial, abs), 2)\n"
        "print(next(results), flush=True); time.sleep(60)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    debugging = {**os.environ, "ANSWERPATH_DEBUG": "1"}  # so that the worker holds standard error open too
    with subprocess.Popen([sys.executable, "-c", script], env=debugging, **pipes) as caller:
        assert caller.stdout.readline().strip() == b"0"
        caller.kill()
        caller.communicate(timeout=30)
