"""A change reads only the tables near it, and leaves what adding everything at once would."""

import io
from random import Random

import pytest

from answerpath import Workspace
from answerpath.sources.linking import neighbours
from answerpath.store.snapshot import Snapshot

TABLES = {
    "vendors": ("id,name,town\nV1,Arbo,Dorra\nV2,Vexa,Tarn\n", "id,name\nV1,Miro\nV2,Arbo\n"),
    "vans": ("id,name\nV1,Blue van\nV2,Red van\n",),
    "towns": ("name,size\nDorra,3\nTarn,4\n", "id,name\n1,Tarn\n2,Kesk\n"),
    "audits": ("vendor_id,score\nV1,7\nV2,8\n", "vendor,score\nArbo,1\nVexa,2\n"),
    "ratings": ("vendor_id,score\nV1,1\nV2,2\n",),
    "parts": ("id,name,vendor_id,sent_via,town_id\n1,Cam,V2,1,2\n2,Bolt,V1,2,2\n",),
    "fits": ("part_id,van_id\n1,V1\n2,V1\n",),
    "facts": ("subject,relation,object\nTarn,region,North\nArbo,owns,Cam\n",),
}


def state(workspace):
    stream = io.BytesIO()
    workspace.export(stream)
    accounts = {source.name: source.reading.get("link_warnings") for source in workspace.info().sources}
    return sorted(stream.getvalue().splitlines()), accounts


@pytest.mark.parametrize(("seed", "crowd"), [(0, 32), (1, 2)])
def test_any_run_of_changes_ends_as_one_add_would(ws, write, tmp_path, monkeypatch, seed, crowd):
    monkeypatch.setattr(neighbours, "CROWD", crowd)
    random, held = Random(seed), {}
    for turn, name in enumerate([*random.sample(list(TABLES), 8), *random.choices(list(TABLES), k=6)]):
        if name in held and random.random() < 0.5:
            ws.remove(held.pop(name))
        else:
            held[name] = write(f"in/{name}.csv", random.choice(TABLES[name]))
            ws.add(held[name])
        if turn in (7, 10, 13):
            with Workspace(tmp_path / f"fresh{turn}") as fresh:
                fresh.add(*held.values())
                assert state(ws) == state(fresh)


def test_adding_a_table_reads_only_the_one_that_it_refers_to(ws, write, answers, monkeypatch):
    nouns = ["alder", "birch", "cedar", "maple", "rowan"]
    for noun, before in zip(nouns, ["other", *nouns], strict=False):
        write(f"in/{noun}s.csv", f"id,name,{before}_id\n1,{noun} one,2\n2,{noun} two,2\n")
    monkeypatch.setattr(neighbours, "CROWD", 3)
    ws.add(write("in/willows.csv", "id,name\n1,Weeping\n").parent)
    read, usual = set(), Snapshot.read
    monkeypatch.setattr(
        Snapshot, "read", lambda self, key: read.add(self.source(key).name) or usual(self, key)
    )
    ws.add(write("logs.csv", "id,name,rowan_id\n1,Log,1\n"))
    assert read == {"rowans.csv"}
    assert answers('from("Log") | follow(rowan_id/maple_id)') == ["maple two"]


def test_ids_that_a_crowd_of_tables_use_for_other_things_stay_apart(ws, write, answers, monkeypatch):
    monkeypatch.setattr(neighbours, "CROWD", 2)
    for noun in ("oak", "elm", "ash", "yew"):
        ws.add(write(f"{noun}s.csv", f"id,name,{noun}_use\nA1,Old {noun},{noun} wood\n"))
    assert answers("all(oaks) | follow(is_a)") == ["oaks"]
    assert answers("all(yews)") == ["Old yew"]


def test_damaged_sketches_are_made_again(ws, write, answers, tmp_path):
    ws.add(write("towns.csv", TABLES["towns"][1]), write("vans.csv", TABLES["vans"][0]))
    [sketches] = (tmp_path / "db" / "data").glob("*.state")
    sketches.write_bytes(b"?")
    ws.add(write("parts.csv", TABLES["parts"][0]))
    assert answers('from("Cam") | follow(town_id)') == ["Kesk"]
