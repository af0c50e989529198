import shutil
import threading
from contextlib import ExitStack

import pytest

from answerpath import Workspace
from answerpath.interfaces.http.server import address_of, listen, server_for


@pytest.fixture
def workspace(films, tmp_path):
    """A copy of the example workspace that a test may change."""
    with Workspace(shutil.copytree(films, tmp_path / "db")) as workspace:
        yield workspace


@pytest.fixture
def serve():
    """Starts an application on a real loopback server, and gives its address."""
    with ExitStack() as stack:

        def start(app):
            listener, server = stack.enter_context(listen("127.0.0.1", 0)), server_for(app)
            thread = threading.Thread(target=server.run, args=([listener],))
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            thread.start()
            return address_of(listener)

        yield start
