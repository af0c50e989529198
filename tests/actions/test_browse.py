import pytest

from answerpath import InputError, Workspace


def test_neighbours_are_found_by_id_or_name_in_both_directions(films):
    facts = Workspace(films).neighbours("greta gerwig")
    assert {(fact.subject, fact.relation) for fact in facts} == {
        ("Greta Gerwig", "born_in"),
        ("Greta Gerwig", "birth_year"),
        ("Lady Bird", "directed_by"),
        ("Lady Bird", "written_by"),
    }
    with pytest.raises(InputError, match="nothing called"):
        Workspace(films).neighbours("Nobody")


def test_a_row_is_shown_as_it_was_read_after_its_file_is_gone(tmp_path):
    (tmp_path / "pumps.csv").write_text("id,name,price\nP1,Aqua,10\nP2,Brio,12.50\n")
    workspace = Workspace(tmp_path / "db")
    workspace.add(tmp_path / "pumps.csv")
    (tmp_path / "pumps.csv").unlink()
    facts = {(fact.subject, fact.relation, fact.object) for fact in workspace.rows("pumps.csv", 3, 3)}
    assert ("Brio", "price", "12.5") in facts
    assert {subject for subject, _, _ in facts} == {"Brio"}
    assert workspace.rows("pumps.csv", 50, 60) == []


def test_a_passage_is_cut_at_character_offsets(tmp_path):
    (tmp_path / "notes.jsonl").write_text(
        '{"id": "n1", "text": "Café 🌾\\nMill Oru grinds rye."}', encoding="utf-8"
    )
    workspace = Workspace(tmp_path / "db")
    workspace.add(tmp_path / "notes.jsonl", read_as="documents")
    excerpt = workspace.read_passage("notes.jsonl", "n1", 7, 999)
    assert (excerpt.text, excerpt.end, excerpt.length) == ("Mill Oru grinds rye.", 27, 27)
    with pytest.raises(InputError, match="no document"):
        workspace.read_passage("notes.jsonl", "n2")
