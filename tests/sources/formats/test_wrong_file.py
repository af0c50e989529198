import pytest

from answerpath import InputError

SIGN_IN = """<!DOCTYPE html>
<html><head><title>Portal</title></head>
<body><form><input type="password"></form></body></html>
"""
DUMP = "--\n-- Table people\n--\n/*!40101 SET NAMES utf8 */;\nCREATE TABLE people (id int,name text);\n"
INSERTS = "INSERT INTO people VALUES (1,'Ann',4);\n" * 3
WRONG = [
    ("csv", SIGN_IN, r"asks you to sign in \('Portal'\)"),
    ("csv", SIGN_IN.encode("utf-16"), "asks you to sign in"),
    ("xlsx", SIGN_IN, "asks you to sign in"),
    ("json", SIGN_IN, "asks you to sign in"),
    ("csv", "\n<!-- cached -->\n<html><title>people.csv at main</title><p>a,b</p>", "is a web page"),
    ("csv", DUMP, "SQL statements"),
    ("txt", INSERTS, "SQL statements"),
    ("sql", INSERTS, "SQL statements"),
    ("csv", "404: Not Found", "error message"),
    ("json", '{"error": {"message": "Token expired"}, "status": 401}', "Token expired"),
    ("csv", '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "AccessDenied"),
    ("csv", '[{"name": "Ann", "age": 4},\n{"name": "Bo", "age": 5}]', "--format json"),
    ("csv", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "git lfs pull"),
    ("csv", 'name,city\nAnn,"Tarn\nBo,Oru\nCy,Oru\n', "line 2.*never closed"),
    ("csv", 'name,city\n"Ann,Tarn\nBo,"Oru"\nCy,Oru\n', "line 2.*never closed"),
    ("csv", '"name";"city"\n"Ann";"Tarn"\n"Bo";"Or', "line 3.*never closed"),
    ("csv", '"name,city\nAnn,Tarn\nBo,Oru\nCy,Oru\n', "line 1.*never closed"),
]


@pytest.mark.parametrize(("suffix", "content", "cause"), WRONG)
def test_the_wrong_file_is_refused_and_replaces_nothing(ws, write, answers, suffix, content, cause):
    ws.add(write(f"people.{suffix}", "name,age\nAnn,4\n"), format="csv")
    with pytest.raises(InputError, match=cause):
        ws.add(write(f"people.{suffix}", content))
    assert answers('from("Ann") | follow(age)') == ["4"]


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("a.csv", 'name,note\nAnn,"""Big"\n', '"Big'),
        ("a.csv", 'name,note\nAnn,5" pipe\n', '5" pipe'),
        ("a.tsv", 'name\tnote\nAnn\t"Big\n', '"Big'),
        ("a.csv", "name,note\nAnn,<html>\n", "<html>"),
        ("a.csv", "create table,note\nAnn,INSERT INTO a VALUES (1);\n", "INSERT INTO a VALUES (1);"),
        ("a.json", '{"errors": [{"name": "Ann", "note": "late"}]}', "late"),
    ],
)
def test_data_that_only_resembles_it_is_read(read, name, content, note):
    assert read(name, content).objects("note")[0].removeprefix("text ") == note


def test_a_row_with_an_unclosed_quote_can_be_skipped(read):
    found = read("a.csv", 'name,city\nAnn,"Tarn\nBo,Oru\n', skip_bad_rows=True)
    assert found.objects("city") == ["Oru"]
