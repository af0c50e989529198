import os
import re
import socket
import subprocess
import sys

import httpx2 as httpx


def test_a_file_is_served_until_the_process_is_stopped_and_nothing_is_left(tmp_path):
    (tmp_path / "owners.csv").write_text("subject,relation,object\nZeno Ltd,owns,Arbo Ltd\n")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "answerpath", "serve", "--port", "0", "--from", "owners.csv"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            question = {"question": "Who owns Arbo Ltd?"}
            reply = httpx.post(f"{address}/v1/ask", json=question, trust_env=False, timeout=60)
        finally:
            server.terminate()
    assert (reply.json()["answers"], server.returncode) == (["Zeno Ltd"], 0)
    assert list(scratch.glob("answerpath-*")) == []


def test_a_port_in_use_is_named(films):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "answerpath", "serve", "--db", films, "--port", port]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, f"port {port}" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
