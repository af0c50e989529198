"""The HTTP server under 32 loopback clients on MetaQA: rate, memory, and answers while a source is replaced.

python -m benchmarks.serving [--requests 10000]
"""

import argparse
import http.client
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from answerpath import Workspace
from answerpath.evaluation.questions import load_questions
from benchmarks.data import DATA

CLIENTS = 32
ROUND = 100  # questions; library and server take turns, so that a busy machine slows both alike
ROUNDS = 15
CRATES = 2000
PROBE = {"plan": 'from("Probe bay") | follow(^stored_in)', "evidence": 0}


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "answerpath", "serve", "--port", "0", "--db", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            threading.Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
            yield port, server.pid
        finally:
            server.terminate()


def send_all(port, requests):
    """The status and body of each (method, path, body), from clients that keep their connections."""
    waiting = iter(requests)

    def client(_):
        replies = []
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
            for method, path, body in waiting:
                connection.request(method, path, body, {"Content-Type": "application/json"})
                reply = connection.getresponse()
                content = reply.read()
                replies.append((reply.status, content if path == "/v1/query" else None))
        return replies

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [reply for replies in pool.map(client, range(CLIENTS)) for reply in replies]


def asks(questions):
    return [("POST", "/v1/ask", json.dumps({"question": question}).encode()) for question in questions]


def crates(batch):
    rows = (f"Crate {batch}-{n},stored_in,Probe bay\n" for n in range(CRATES))
    return [("PUT", "/v1/sources/crates.csv", f"subject,relation,object\n{''.join(rows)}".encode())]


def megabytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def rate(workspace, port, questions):
    seconds = Counter()
    for turn in range(ROUNDS + 1):
        some = questions[turn * ROUND : (turn + 1) * ROUND]
        started = time.perf_counter()
        for question in some:
            workspace.ask(question)
        between = time.perf_counter()
        statuses = {status for status, _ in send_all(port, asks(some))}
        if statuses != {200}:
            raise SystemExit(f"The server replied with {statuses}")
        if turn:  # the first warms both
            seconds.update(library=between - started, server=time.perf_counter() - between)
    library, server = (ROUND * ROUNDS / seconds[who] for who in ("library", "server"))
    print(f"rate: {server:.0f} a second, against the library's {library:.0f}: {server / library:.0%}")


def memory(port, pid, questions, requests):
    sizes, errors = [megabytes(pid)], 0
    for part in range(5):
        places = range(part * requests // 5, (part + 1) * requests // 5)
        replies = send_all(port, asks(questions[place % len(questions)] for place in places))
        errors += sum(status != 200 for status, _ in replies)
        sizes.append(megabytes(pid))
    print(
        f"memory over {requests:,} requests: {', '.join(f'{size:.0f}' for size in sizes)} MB; {errors} errors"
    )


def replacement(port, questions):
    """Each version of the source names its crates differently, so a mix or a part of one shows."""
    writes, done = send_all(port, crates(0)), threading.Event()

    def replace():
        while not done.wait(0.5):
            writes.extend(send_all(port, crates(len(writes))))

    probe = ("POST", "/v1/query", json.dumps(PROBE).encode())
    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(replace)
        try:
            replies = send_all(port, [request for ask in asks(questions[:500]) for request in (ask, probe)])
        finally:
            done.set()
        writing.result()
    sets = [json.loads(body)["answers"] for status, body in replies if body and status == 200]
    versions = [{name.partition("-")[0] for name in names} for names in sets]
    torn = sum(len(names) != CRATES or len(seen) != 1 for names, seen in zip(sets, versions, strict=True))
    errors = sum(status != 200 for status, _ in replies + writes)
    print(
        f"during {len(writes) - 1} replacements: {len(replies):,} requests saw {len(set().union(*versions))} "
        f"versions; {errors} errors, {torn} half-written answers"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000, help="how many the memory is watched over")
    args = parser.parse_args()
    metaqa = DATA / "graphs" / "metaqa"
    questions = [question.question for question in load_questions(metaqa / "dev.jsonl.gz")]
    random.Random(0).shuffle(questions)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.add(*metaqa.glob("graph.*"))
        with serving(folder) as (port, pid):
            rate(workspace, port, questions)
            memory(port, pid, questions, args.requests)
            replacement(port, questions)


if __name__ == "__main__":
    main()
