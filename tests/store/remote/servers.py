"""Real database servers on loopback, for tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

USER, PASSWORD, DATABASE = "root", "only-for-tests", "graph"
_START_SECONDS = 180


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(command, port, folder, ready=""):
    """The process, once it listens on the port and has logged `ready`. It must listen on loopback alone."""
    log = Path(folder, "server.log")
    with log.open("wb") as out:
        process = psutil.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
    try:
        deadline, ports = time.monotonic() + _START_SECONDS, set()
        while port not in ports or ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()  # noqa: PT018
            time.sleep(0.1)
            with suppress(psutil.NoSuchProcess):
                ports = listening(process)
        yield process
        listening(process)
    finally:
        process.kill()
        process.wait()


def listening(process):
    """The ports on which a process listens, all of which must be on loopback."""
    addresses = [it.laddr for it in process.net_connections() if it.status in ("LISTEN", "NONE") and it.laddr]
    assert all(address.ip.removeprefix("::ffff:") == "127.0.0.1" for address in addresses), addresses
    return {address.port for address in addresses}


@contextmanager
def oxigraph():
    """The base URL of an empty Oxigraph, in memory. Queries go to /query and data to /store."""
    port, program = free_port(), shutil.which("oxigraph", path=Path(sys.executable).parent) or "oxigraph"
    with (
        tempfile.TemporaryDirectory() as folder,
        _running([program, "serve", "--bind", f"127.0.0.1:{port}"], port, folder),
    ):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def arcadedb():
    """The URL of ArcadeDB's Bolt plugin, with one empty database."""
    home, port = Path(find_spec("arcadedb_embedded").origin).parent, free_port()
    settings = {
        "server.rootPassword": PASSWORD,
        "server.plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "server.defaultDatabases": f"{DATABASE}[]",
        "server.httpIncomingHost": "127.0.0.1",
        "server.httpIncomingPort": free_port(),
        "bolt.host": "127.0.0.1",
        "bolt.port": port,
        "bolt.defaultDatabase": DATABASE,
    }
    command = [
        home / "jre" / "bin" / "java",
        *("-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", home / "jars" / "*"),
        *(f"-Darcadedb.{name}={value}" for name, value in settings.items()),
        "com.arcadedb.server.ArcadeDBServer",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        _running(list(map(str, command)), port, folder, "ArcadeDB Server started"),
    ):
        yield f"bolt://127.0.0.1:{port}"


@contextmanager
def virtuoso(program):
    """The base URL of an empty Virtuoso that takes uploads and, as many do, cuts results short in silence."""
    sql, http = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "virtuoso.ini").write_text(
            f"[Database]\nDatabaseFile = v.db\n[Parameters]\nServerPort = 127.0.0.1:{sql}\n"
            f"DisableUnixSocket = 1\nNumberOfBuffers = 20000\nThreadsPerQuery = 1\n"
            f"[HTTPServer]\nServerPort = 127.0.0.1:{http}\nServerThreads = 4\n"
            "[SPARQL]\nResultSetMaxRows = 100\n"
        )
        with _running([program, "+foreground", "+configfile", "virtuoso.ini"], http, folder):
            grant = 'exec=GRANT SPARQL_UPDATE TO "SPARQL";'
            client = Path(program).with_name("isql-vt")
            subprocess.run([client, f"127.0.0.1:{sql}", "dba", "dba", grant], check=True, capture_output=True)
            yield f"http://127.0.0.1:{http}"
