import os

import pytest

from answerpath.store.remote import connection
from tests.store.remote import servers


@pytest.fixture(scope="package")
def oxigraph():
    with servers.oxigraph() as url:
        yield url


@pytest.fixture(scope="package")
def bolt():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(connection.USER, servers.USER)
        patch.setenv(connection.PASSWORD, servers.PASSWORD)
        with servers.arcadedb() as url:
            yield url


@pytest.fixture(scope="package")
def virtuoso():
    with servers.virtuoso(os.environ["ANSWERPATH_VIRTUOSO"]) as url:
        yield url
