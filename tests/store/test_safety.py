"""Safe storage: crashes, full disks, other processes, damage, formats and moves."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from answerpath.core.errors import StoreError
from answerpath.core.examples import Example
from answerpath.core.terms import Fact
from answerpath.store import Store, catalog, files
from answerpath.store.index import stack
from tests.store.building import answers, chain, source, stored
from tests.store.other_process import put_version

HERE = Path(__file__).parent


def read_everything(snapshot):
    for each in snapshot.sources:
        list(snapshot.read_facts(each))
        list(snapshot.read_documents(each))
    snapshot.examples()
    for name in snapshot._catalog.state:
        snapshot.state(name)


def start(*arguments):
    command = [sys.executable, "-m", "tests.store.other_process", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=HERE.parent.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    output, _ = process.communicate("\n", timeout=120)
    assert process.returncode == 0
    return output


def version(store):
    """The version that both sources have, or None."""
    graph = store.snapshot().graph()
    left, right = (answers(graph, chain(side, "version")) for side in ("left", "right"))
    assert left == right
    return int(left[0]) if left else None


def debris(folder):
    current = catalog.read_catalog(folder)[1]
    needed = {file.name for file in current.files()} | {
        "catalog.jsonl",
        "write.lock",
        f"readers/{current.token}.lease",
    }
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} - needed


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.fixture
def folder(tmp_path):
    put_version(Store(tmp_path / "db"), 1)
    return tmp_path / "db"


@pytest.mark.parametrize("earlier", [1, None])
def test_a_kill_at_any_moment_leaves_one_whole_state_and_the_next_write_clears_up(tmp_path, folder, earlier):
    moments = int(
        finish(start("die_at_each_moment", folder if earlier else tmp_path / "none", tmp_path / "copies"))
    )
    copies = [tmp_path / "copies" / str(moment) for moment in range(moments + 1)]
    assert any(debris(copy) for copy in copies)
    versions = [version(Store(copy)) for copy in copies]
    switch = versions.index(2)
    assert switch > 10
    assert versions == [earlier] * switch + [2] * (len(copies) - switch)
    for copy in copies:
        put_version(Store(copy), 3)
        assert (version(Store(copy)), debris(copy)) == (3, set())


def test_a_full_disk_is_reported_and_leaves_the_earlier_state(folder):
    limits = [0, 100, 10_000, 100_000]  # the last has room for the data, but not for its index
    messages = finish(start("write_with_little_room", folder, *limits)).splitlines()
    assert ["Free some space" in message for message in messages] == [True] * len(limits)
    assert (version(Store(folder)), debris(folder)) == (1, set())


def test_a_disk_that_fills_at_any_flush_leaves_the_state_that_the_outcome_says(folder, monkeypatch):
    failures = 0
    for moment in range(12):
        turns = iter(range(100))

        def fsync(_, turns=turns, moment=moment):
            if next(turns) == moment:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        expected = version(Store(folder))
        try:
            put_version(Store(folder), moment + 2)
            expected = moment + 2
        except StoreError:
            failures += 1
        assert version(Store(folder)) == expected
    assert failures >= 5


def test_readers_never_see_half_a_write(folder):
    writer, store, seen = start("write_versions", folder, 40), Store(folder), []
    while writer.poll() is None:
        seen += [version(store), version(Store(folder))]
    finish(writer)
    assert seen == sorted(seen)
    assert len(set(seen)) > 2
    assert version(store) == 40


def test_a_snapshot_stays_readable_whatever_another_process_writes(folder):
    snapshot = Store(folder).snapshot()
    finish(start("write_versions", folder, 3))
    assert answers(snapshot.graph(), chain("left", "version")) == ["1"]
    assert next(snapshot.read_facts("left"))["object"].to_pylist() == ["1"]
    del snapshot
    put_version(Store(folder), 4)
    assert not debris(folder)


def test_a_writer_blocks_no_reader_and_a_second_writer_queues(folder):
    holder, store = start("hold_a_write", folder), Store(folder)
    assert holder.stdout.readline() == "holding\n"
    assert [item.name for item in store.snapshot().sources] == ["left", "right"]
    flip_a_bit(next((folder / "index").iterdir()))
    assert version(store) == 1  # even one that must rebuild the index
    with store.write(waiting=lambda: finish(holder)) as writer:
        writer.put(source("queued", [("a", "b", "c")]))
    assert [item.name for item in store.snapshot().sources] == ["left", "right", "held", "queued"]


def test_threads_read_and_write_through_one_store(folder):
    store = Store(folder)

    def work(turn):
        with store.write() as writer:
            writer.put(source(f"s{turn}", [("hub", "has", f"n{turn}")]))
        return f"n{turn}" in answers(store.snapshot().graph(), chain("hub", "has"))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))
    assert len(answers(store.snapshot().graph(), chain("hub", "has"))) == 8


DAMAGE = [flip_a_bit, Path.unlink, lambda path: path.write_bytes(b""), lambda path: os.truncate(path, 100)]


@pytest.mark.parametrize("damage", [*DAMAGE, lambda path: shutil.rmtree(path.parent)])
def test_a_damaged_index_is_rebuilt(folder, damage):
    damage(next((folder / "index").iterdir()))
    assert version(Store(folder)) == 1
    assert stack.is_current(folder, catalog.read_catalog(folder)[1])


def test_an_index_of_another_layout_is_rebuilt(folder, monkeypatch):
    (old,) = (folder / "index").iterdir()
    monkeypatch.setattr(stack, "LAYOUT", stack.LAYOUT + 1)
    assert version(Store(folder)) == 1
    put_version(Store(folder), 2)
    assert not old.exists()


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_data_is_reported_and_its_source_can_be_replaced(folder, damage):
    damage(folder / Store(folder).snapshot().source("left").fact_file.name)
    store = Store(folder)
    for read in (
        store.snapshot().graph,
        lambda: read_everything(store.snapshot()),
        lambda: list(store.snapshot().read_facts("left")),
    ):
        with pytest.raises(StoreError, match=r"'left' is damaged.*Add that source again"):
            read()
    assert answers(store.snapshot().graph(["right"]), chain("right", "version")) == ["1"]
    assert version(stored(folder, left=[("left", "version", "1")])) == 1


@pytest.mark.parametrize("part", ["index", "data"])
def test_decay_that_keeps_the_size_and_time_of_a_file_is_noticed(folder, part):
    path = next((folder / part).iterdir())
    status = path.stat()
    flip_a_bit(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    if part == "index":
        assert version(Store(folder)) == 1
        assert path.name not in (folder / "catalog.jsonl").read_text()
    else:
        with pytest.raises(StoreError, match="damaged"):
            read_everything(Store(folder).snapshot())


def test_a_large_file_is_read_again_only_once_it_is_touched(tmp_path):
    (tmp_path / "file").write_bytes(bytes(1000))
    seal = files.seal(tmp_path, "file")
    assert files.is_intact(tmp_path, seal, read_up_to=10)
    flip_a_bit(tmp_path / "file")
    assert not files.is_intact(tmp_path, seal, read_up_to=10)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_catalogue_is_reported_and_no_data_is_cleared(folder, damage):
    damage(folder / "catalog.jsonl")
    data = sorted((folder / "data").iterdir())
    for use in (version, lambda store: put_version(store, 2)):
        with pytest.raises(StoreError, match="catalogue"):
            use(Store(folder))
    assert sorted((folder / "data").iterdir()) == data


def test_a_newer_format_is_refused_untouched(folder):
    (folder / "catalog.jsonl").write_text(json.dumps({"format": catalog.FORMAT + 1}) + "\nanything")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    for use in (version, lambda store: put_version(store, 2)):
        with pytest.raises(StoreError, match=r"newer answerpath.*Upgrade"):
            use(Store(folder))
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_a_workspace_can_be_copied_and_moved(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "a copy", copy_function=shutil.copyfile)
    moved = folder.rename(tmp_path / "déplacé #1?")
    put_version(Store(copy), 2)
    assert (version(Store(copy)), version(Store(moved))) == (2, 1)


def test_the_users_own_files_in_the_folder_are_left_alone(folder):
    own = folder / "data" / "notes.arrow"
    own.write_text("mine")
    put_version(Store(folder), 2)
    assert own.read_text() == "mine"


def test_a_workspace_of_format_1_still_opens(tmp_path):
    """Never make this fixture again: it stands for the workspaces that users already have."""
    store = Store(shutil.copytree(HERE / "format_1", tmp_path / "db"))
    snapshot = store.snapshot()
    read_everything(snapshot)
    (evidence,) = snapshot.graph().run([chain("k2", "burns")])[0].evidence
    assert evidence.facts == [Fact("Kiln Two", "burns", "gas", "k2", "gas", {"since": "1995-12"}, "kilns", 2)]
    assert snapshot.read_documents("notes")[0].text == "Café notes ☕\nMill Oru grinds rye."
    assert snapshot.examples() == (Example("What does Kiln Two burn?", ("gas",)),)
    assert snapshot.state("note") == b"kept"
    put_version(store, 1)
    assert (version(store), store.snapshot().facts) == (1, 5)


def test_reading_a_workspace_of_format_1_changes_nothing(tmp_path, monkeypatch):
    """So it opens as quickly where it is read-only, and the release that made it can go on using it."""
    folder = shutil.copytree(HERE / "format_1", tmp_path / "db")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    monkeypatch.delattr("answerpath.store.snapshot.update_index")
    graph = Store(folder).snapshot().graph()
    assert answers(graph, chain("k2", "burns")) == ["gas"]
    assert [match.name for match in graph.lookup(["kiln tow"], "near")[0]] == ["Kiln Two"]
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_a_kill_in_the_first_write_to_format_1_leaves_one_format_or_the_other_whole(tmp_path):
    """A version that reads only format 1 refuses the workspace from the moment that it has newer files."""
    moments = int(finish(start("die_at_each_moment", HERE / "format_1", tmp_path)))
    states = set()
    for folder in (tmp_path / str(moment) for moment in range(moments + 1)):
        store = Store(folder)
        read_everything(store.snapshot())
        assert answers(store.snapshot().graph(), chain("k2", "burns")) == ["gas"]
        states.add((json.loads(catalog.read_header(folder))["format"], version(store)))
    assert states == {(1, None), (2, 2)}
