import json

RECORDS = [
    {"id": "right", "question": "Who directed Heat?", "answers": ["michael mann"], "hops": 1},
    {"id": "also", "question": "Who wrote Arrival?", "answers": ["Eric Heisserer"], "hops": 1},
    {"id": "wrong", "question": "Who directed Alien?", "answers": ["James Cameron"], "hops": 2},
    {"id": "fails", "question": "?" * 3000, "answers": ["x"], "hops": 2},
]


def test_scores_keep_errors_in_the_count_and_each_result_is_written(cli, films, tmp_path):
    questions, out = tmp_path / "q.jsonl", tmp_path / "results.jsonl"
    questions.write_text("\n".join(map(json.dumps, RECORDS)))
    out.write_text("earlier results\n")
    run = cli("eval", "--db", films, questions, "--json", "--out", out)
    (report,) = run.json
    assert (run.status, report["questions"], report["errors"], report["f1"]) == (1, 4, 1, 0.5)
    assert [group["exact"] for group in report["groups"]["hops"].values()] == [1, 0]
    results = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(r["id"], r["f1"]) for r in results] == [("right", 1), ("also", 1), ("wrong", 0), ("fails", 0)]
    assert "1 error" in cli("eval", "--db", films, questions).out
    assert cli("eval", "--db", films, questions, "--out", questions).status == 2


def test_an_official_file_is_answered_from_its_own_paragraphs(cli, tmp_path):
    record = {
        "_id": "h1",
        "question": "What does Mill Oru grind?",
        "answer": "rye",
        "supporting_facts": [["Mill Oru", 0]],
        "context": [["Vexa", ["Vexa is a firm in Tarn."]], ["Mill Oru", ["Mill Oru grinds rye."]]],
    }
    (tmp_path / "dev.json").write_text(json.dumps([record]))
    (report,) = cli("eval", tmp_path / "dev.json", "--pool", "-k", 1, "--json", "--db", tmp_path / "db").json
    assert (report["exact"], report["recall"], report["all_support"]) == (1, 1, 1)
    assert not (tmp_path / "db").exists()
