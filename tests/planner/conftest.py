import pytest

from answerpath import Workspace


@pytest.fixture
def graph_of(tmp_path):
    """Opens a workspace of `subject,relation,object` lines, one source for each text given."""
    with Workspace(tmp_path / "db") as workspace:

        def add(*texts, suffix=".csv"):
            for number, text in enumerate(texts):
                path = tmp_path / f"{'abcdef'[number]}{suffix}"
                lines = [line.strip() for line in text.strip().splitlines()]
                path.write_text(
                    "\n".join(["subject,relation,object"] * (suffix == ".csv") + lines) + "\n", "utf-8"
                )
                workspace.add(path)
            return workspace

        yield add


@pytest.fixture(scope="module")
def cinema(films):
    with Workspace(films) as workspace:
        yield workspace
