import pytest

from answerpath import Workspace
from tests.planner.tables.shop import Tables, write_csv, write_sqlite


@pytest.fixture(scope="session", params=[write_csv, write_sqlite], ids=["csv", "sqlite"])
def shop(request, tmp_path_factory):
    with Workspace.temporary() as workspace:
        yield Tables(workspace, request.param(tmp_path_factory.mktemp("shop")))
