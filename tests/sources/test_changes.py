"""Adding, replacing and removing files and folders, through the library and the command line."""

import io
import os
import sys

import pypdfium2
import pytest

from answerpath import InputError, Workspace


def statuses(results):
    return {added.name: added.status for added in results}


def test_a_fact_stays_while_any_source_states_it(ws, write):
    ws.add(write("a.csv", "Kiln2,burns,gas\nKiln2,colour,blue\n"), write("b.csv", "Kiln2,burns,gas\n"))
    assert ws.remove("a.csv") == ["a.csv"]
    assert ws.info().facts == 1
    assert [fact.source for fact in ws.query('from("Kiln2") | follow(burns)').evidence[0].facts] == ["b.csv"]


def test_a_corrected_file_replaces_its_facts_and_no_others(ws, write, answers, monkeypatch):
    path = write("a.csv", "Kiln2,burns,gas\n")
    ws.add(path, write("b.csv", "Kiln2,burns,oil\n"))
    write("a.csv", "Kiln2,burns,wood\n")
    monkeypatch.chdir(path.parent)
    assert statuses(ws.add("./a.csv")) == {"a.csv": "replaced"}
    assert answers('from("Kiln2") | follow(burns)') == ["oil", "wood"]


def test_a_workspace_that_is_open_sees_what_another_adds(ws, write, answers):
    ws.add(write("a.csv", "Vexa,supplies,Depot1\nDepot7,based_in,Tarn\n"))
    assert answers('from("Depot7") | follow(^supplies)') == []
    with Workspace(ws.folder) as other:
        other.add(write("b.csv", "Arbo,supplies,Depot7\n"))
    assert answers('from("Depot7") | follow(^supplies)') == ["Arbo"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep file names as text")
def test_a_file_name_that_is_not_utf8_is_no_obstacle(ws, write):
    [added] = ws.add(write(os.fsdecode(b"caf\xe9s.csv"), "name,town\nOru,Tarn\n"))
    assert (added.name, added.facts) == ("caf\ufffds.csv", 3)


def test_files_with_one_name_are_two_sources_unless_they_are_given_the_same_name(ws, write):
    paths = write("x/a.csv", "Kiln,burns,gas\n"), write("y/a.csv", "Kiln,burns,oil\n")
    assert [added.name for added in ws.add(*paths)] == ["x/a.csv", "y/a.csv"]
    assert [ws.add(path, name="kilns")[0].status for path in paths] == ["added", "replaced"]


def test_removing_an_unknown_source_removes_nothing(ws, write):
    ws.add(write("a.csv", "Kiln,burns,gas\n"))
    with pytest.raises(InputError, match=r"The sources are: a\.csv"):
        ws.remove("a.csv", "b.csv")
    assert ws.info().facts == 1


def test_adding_a_folder_again_touches_only_what_changed(ws, write):
    folder = write("notes/a.md", "Mill Oru grinds rye.").parent
    gone, same = write("notes/deep/b.txt", "Quill makes ink."), write("notes/c.txt", "Tarn is cold.")
    write("notes/.hidden.txt", "Not read.")
    assert statuses(ws.add(folder)) == {"a.md": "added", "c.txt": "added", "deep/b.txt": "added"}
    write("notes/a.md", "Mill Oru grinds oat.")
    os.utime(same, (1, 1))
    gone.unlink()
    changed, unchanged, note = ws.add(folder)
    assert (changed.status, unchanged.status) == ("replaced", "unchanged")
    assert "--prune" in note.warnings[0]
    assert ws.info().documents == 3
    assert statuses(ws.add(folder, prune=True))["deep/b.txt"] == "removed"
    assert sorted(ws.remove(folder)) == ["a.md", "c.txt"]


def test_a_file_in_a_folder_keeps_its_options(ws, write, answers):
    path = write("data/jobs.csv", "name,due\nA,01/02/2024\n")
    ws.add(path, dates="dmy")
    write("data/jobs.csv", "name,due\nA,01/03/2024\n")
    ws.add(path.parent)
    assert answers('from("A") | follow(due)') == ["2024-03-01"]


def test_what_a_folder_holds_that_cannot_be_read_is_reported(ws, write):
    pdf, data = pypdfium2.PdfDocument.new(), io.BytesIO()
    pdf.new_page(100, 100)
    pdf.save(data)
    scan = write("notes/scan.pdf", data.getvalue())
    write("notes/a.txt", "Tarn is cold.")
    write("notes/photo.jpg", b"\xff\xd8")
    warnings = " ".join(warning for added in ws.add(scan.parent) for warning in added.warnings)
    assert "scan.pdf: this PDF has no text" in warnings
    assert "photo.jpg" in warnings
    assert ws.info().documents == 1
    with pytest.raises(InputError, match="scanned"):
        ws.add(scan)


def test_a_dry_run_shows_the_reading_and_the_links_and_writes_nothing(cli, write, tmp_path):
    products, db = write("products.csv", "id,name,supplier_id\nP1,Widget,1\n"), tmp_path / "db"
    assert "a table of products" in cli("add", products, "--db", db, "--dry-run").out
    assert not db.exists()
    cli("add", write("suppliers.csv", "id,name\n1,Vexa\n"), "--db", db)
    before = sorted(db.glob("data/*")), (db / "catalog.jsonl").read_bytes()
    assert "link: supplier_id to suppliers, by key" in cli("add", products, "--db", db, "--dry-run").out
    assert (sorted(db.glob("data/*")), (db / "catalog.jsonl").read_bytes()) == before


def test_the_commands_add_export_and_remove(cli, write, tmp_path):
    db, path = ("--db", tmp_path / "db"), write("a.csv", 'a,r,b\nc,r\n"d, Inc",r,e\n')
    refused = cli("add", path, *db)
    assert (refused.status, refused.out) == (2, "")
    assert "a.csv, line 2" in refused.err
    added = cli("add", path, "--skip-bad-rows", "--json", *db)
    assert added.json[0]["facts"] == 2
    assert "skipped 1 bad row" in added.err
    assert '"d, Inc","r","e"' in cli("export", *db).out
    assert cli("export", tmp_path / "out.ttl", "--json", *db).json[0]["facts"] == 2
    assert cli("export", tmp_path / "out.xlsx", *db).status == 2
    assert cli("remove", path, *db).out == "removed a.csv\n"
    assert cli("add", tmp_path / "absent.csv", *db).status == 2


def test_control_codes_in_a_header_do_not_reach_the_terminal(cli, write, tmp_path):
    run = cli("add", write("a.csv", "name,\x1b[2Jprice\nA,1\n"), "--db", tmp_path / "db")
    assert "price" in run.out
    assert "\x1b" not in run.out + run.err
