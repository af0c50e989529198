"""Jobs for a second process: `python -m tests.store.other_process JOB FOLDER …`."""

import os
import resource
import shutil
import signal
import sys

from answerpath.core.errors import StoreError
from answerpath.store import Store
from tests.store.building import source

FILE_EVENTS = ("open", "os.rename", "os.remove", "os.mkdir", "os.utime")


def put_version(store, version):
    """One write of two sources. If their versions differ, half of it was seen."""
    with store.write() as writer:
        writer.put(source("left", [("left", "version", str(version))]))
        writer.put(source("right", [("right", "version", str(version))]))


def die_at_each_moment(folder, copies):
    """Kill a write before its first file operation, in another copy before its second, and so on."""
    put_version(Store(f"{copies}/warm"), 0)  # load every module once, not once for each fork
    for moment in range(10_000):
        copy = f"{copies}/{moment}"
        if os.path.exists(folder):
            shutil.copytree(folder, copy)
        if not (child := os.fork()):
            left = iter(range(moment, -1, -1))

            def count_down(event, arguments, left=left, copy=copy):
                if event in FILE_EVENTS and str(arguments[0]).startswith(copy) and not next(left):
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.addaudithook(count_down)
            put_version(Store(copy), 2)
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        if not os.WIFSIGNALED(status):
            print(moment)
            sys.exit(os.waitstatus_to_exitcode(status))


def write_with_little_room(folder, *limits):
    """The kernel refuses to let any file grow past a limit, as a full disk does."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    for limit in limits:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), resource.RLIM_INFINITY))
        try:
            with Store(folder).write() as writer:
                writer.put(source("left", [(f"n{n}", "version", "2") for n in range(2000)]))
        except StoreError as error:
            print(error)


def write_versions(folder, last):
    for version in range(2, int(last) + 1):
        put_version(Store(folder), version)


def hold_a_write(folder):
    with Store(folder).write() as writer:
        writer.put(source("held", [("held", "version", "1")]))
        print("holding", flush=True)
        sys.stdin.readline()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
