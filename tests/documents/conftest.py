import pytest

from answerpath import Workspace


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Makes a workspace of files, given by name. Every quote of its answers is checked against them."""

    def make(files):
        folder = tmp_path_factory.mktemp("library")
        for name, text in files.items():
            (folder / name).write_bytes(text.encode())
        workspace = Workspace(tmp_path_factory.mktemp("db"))
        workspace.add(folder)
        ask = workspace.ask

        def checked(question, **options):
            answer = ask(question, **options)
            assert answer.status != "error", answer.reason
            for quote in (quote for evidence in answer.evidence for quote in evidence.quotes):
                assert files[quote.source.rpartition("/")[2]][quote.start : quote.end] == quote.quote
            return answer

        workspace.ask = checked
        return workspace

    return make
