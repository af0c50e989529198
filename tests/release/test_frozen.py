"""A release's folder never changes, so a break cannot be hidden by editing what it is checked against."""

import hashlib
import shutil
import subprocess

import pytest

from tests.release.records import FOLDER, RELEASES

CHECKSUMS = {"a080f3c": "a839aa88c3d872440198607568a3b0e0829256db54104bd9d2e75da4378a4d4c"}


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path for path in found if path.name != ".DS_Store"}


def checksum(folder):
    sums = (
        f"{hashlib.sha256(path.read_bytes()).hexdigest()} {name}\n" for name, path in files(folder).items()
    )
    return hashlib.sha256("".join(sorted(sums)).encode()).hexdigest()


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout


def changed_since_added(folder):
    """The files that differ from the commit that added their release, for every release there ever was."""
    log = ("log", "--no-renames", "--diff-filter=A")
    added = git(folder, *log, "--format=", "--name-only", "--relative", "--", ":(glob)*/surface.json")
    for release in sorted({name.partition("/")[0] for name in added.split()}):
        first = git(folder, *log, "--format=%H", "--", release).split()[-1]
        tree = git(folder, "ls-tree", "-rz", first, "--", release).split("\0")[:-1]
        then = {line.partition("\t")[2]: line.split()[2] for line in tree}
        paths = {f"{release}/{name}": path for name, path in files(folder / release).items()}
        hashes = git(folder, "hash-object", "--no-filters", "--", *paths.values()).split()
        now = dict(zip(paths, hashes, strict=True))
        yield from sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def test_each_release_has_its_checksum():
    assert {release: checksum(FOLDER / release) for release in RELEASES} == CHECKSUMS


@needs_git
@pytest.mark.skipif(not (FOLDER.parent.parent / ".git").exists(), reason="this is not a git checkout")
def test_each_release_is_as_it_was_first_committed():
    assert list(changed_since_added(FOLDER)) == []


@needs_git
def test_a_change_is_found_even_when_it_is_committed(tmp_path):
    def commit():
        git(tmp_path, "add", "--force", ".")
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        git(tmp_path, *author, "commit", "--message", "Change")

    git(tmp_path, "init")
    folder = tmp_path / "releases"
    for name in ("one/surface.json", "one/results.json", "two/surface.json"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{}")
    commit()
    assert list(changed_since_added(folder)) == []
    (folder / "one/results.json").write_text("[]")
    (folder / "one/added.json").write_text("{}")
    shutil.rmtree(folder / "two")
    commit()
    assert list(changed_since_added(folder)) == ["one/added.json", "one/results.json", "two/surface.json"]
