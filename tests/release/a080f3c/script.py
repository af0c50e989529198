# This file is frozen, so a later ruff must not ask to change it.
# ruff: noqa
# fmt: off
"""A program written against release a080f3c. `python script.py PART` prints what it sees, as JSON.

It works in the current folder, which must be empty. It uses only what the manual promises: the names that
`answerpath` exports, the command, the routes and the tools. What a release is free to change (wording,
confidence, timing, the order of a set) is reduced to its kind, or sorted, before it is printed.
"""

import contextlib
import csv
import io
import json
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from answerpath import Answer, AnswerpathError, Example, InputError, Workspace

COMMAND = [sys.executable, "-m", "answerpath"]

FILES = {
    "ports.csv": """\
id,name,country,depth
1,Arnow,Vell,12.5
2,Brisa,Vell,8
3,Corvo,Tarn,15
""",
    "ships.csv": """\
id,name,port_id,tonnage,launched,active,balance
1,Petrel,1,1200,1995-12-15,true,-40.5
2,Skua,1,800,2003-06-01,false,15
3,Fulmar,2,2500,1988-02-29,true,-3
4,Gannet,3,400,2010-10-10,true,
""",
    "crew.csv": """\
subject,relation,object,since,rank
Ona Pike,serves_on,Petrel,2015,mate
Ona Pike,serves_on,Skua,2019,master
Ulf Rudd,serves_on,Petrel,2021,cook
Eda Lorn,serves_on,Fulmar,2008,master
Ulf Rudd,reports_to,Ona Pike,,
Ona Pike,reports_to,Eda Lorn,,
""",
    "lights.ttl": r"""@prefix : <http://sea.example/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Lighthouse rdfs:subClassOf :Mark .
:P1 rdfs:label "place of work" .
:l1 a :Lighthouse ; rdfs:label "Grey Head" ; :range 18 ; :motto "Keep \"clear\"" .
:l1 :lit "1901"^^xsd:gYear ; :checked "2020-03-01T20:30:00"^^xsd:dateTime .
:l2 a :Lighthouse ; rdfs:label "Ørn's Point" ; :range 0.5 ; :motto "Stand off" .
:l2 :lit "1950"^^xsd:gYear ; :checked "2020-03-01T06:00:00"^^xsd:dateTime .
:b1 a :Mark ; rdfs:label "Bell Buoy" .
:k1 rdfs:label "Jo Tarr" ; :P1 :l1 .
:k2 rdfs:label "Jo Tarr" ; :P1 :l2 .
""",
    "notice.md": "# Harbour notice\n\nThe swing bridge opens at noon. Mira Dole keeps the tide tables.\n",
}
QUESTION = "What is the tonnage of Petrel?"
ABOUT_TEXT = "Who keeps the tide tables?"
PLAN = 'from("Ulf Rudd") | follow(serves_on) | follow(port_id)'
QUESTIONS = [
    {"id": "a", "question": QUESTION, "answers": ["1200"]},
    {"id": "b", "question": "What is the depth of Corvo?", "answers": ["15"]},
]

# Each of these has one proof, so its evidence is recorded too.
PROVED = [
    PLAN,
    'from("Fulmar") | follow(^serves_on)',
    'from("Ona Pike") | follow(serves_on@since, to("Skua"))',
    'from("Grey Head") | follow(range)',
]
PLANS = r"""
from("Petrel")
from("Petrel", "Skua", "ports:3")
from(Petrel, Skua)
from('Grey Head', “Bell Buoy”)
from('Ørn\'s Point') | follow(range)
from("\u00d8rn's Point") | follow(range)
from("grey head")
from("http://sea.example/k1") | follow("place of work")
from("http://sea.example/k2") | follow(P1)
from("Grey Head") | follow("http://sea.example/range")
from()
from() | count
from(1200) | follow(^tonnage)
from(-3, -40.5) | follow(^balance)
from(1995-12-15) | follow(^launched)
from(date("1901")) | follow(^lit)
from(false) | follow(^active)
from(text("Stand off")) | follow(^motto)
from(text("Keep \"clear\"")) | follow(^motto)
from("Petrel")|follow(tonnage)
from ( "Petrel" )  |  follow ( port_id / depth )
all(ships)
all("ships") | count
all(Ships) | count()
all(Mark)
all("http://sea.example/Lighthouse")
having(balance)
having(^serves_on)
having(serves_on@rank)
from("Petrel") | follow(self)
from("Petrel") | follow(port_id/country)
from("Arnow") | follow(^port_id/^serves_on)
from("Petrel") | follow(port_id) | follow(^port_id)
from("Petrel") | follow(port_id) | follow(^port_id, others)
from("Ulf Rudd") | follow(reports_to, repeat)
from("Eda Lorn") | follow(^reports_to, repeat)
from("Ulf Rudd") | follow(serves_on/^serves_on, others, repeat)
from("Ulf Rudd") | follow(serves_on/^serves_on, repeat, others)
from("Ona Pike") | follow(serves_on@since)
from("Ona Pike") | follow("serves_on"@"rank", to("Petrel", "Fulmar"))
from("Petrel") | follow(^serves_on@rank)
from("Petrel") | follow(^serves_on@rank, to("Ulf Rudd"))
from("Petrel", "Arnow", "Grey Head") | type(ports)
from("Petrel", "Bell Buoy", "Grey Head") | type("Mark")
all(ships) | where(balance)
all(ships) | where(not balance)
all(ships) | where(^serves_on/reports_to)
all(ships) | where(tonnage > 1200)
all(ships) | where(tonnage >= 1200)
all(ships) | where(tonnage < 800)
all(ships) | where(tonnage <= 800)
all(ships) | where(tonnage = 800)
all(ships) | where(tonnage == 800)
all(ships) | where(tonnage != 800)
all(ships) | where(tonnage = "800")
all(ships) | where(tonnage>1.2e3)
all(ships) | where(tonnage > +1E+3)
all(ships) | where(not tonnage > 1000)
all(ships) | where(tonnage > 500) | where(tonnage < 2000)
all(ships) | where(tonnage > 9999)
all(ships) | where(balance < 0)
all(ships) | where(balance < -3)
all(ships) | where(balance<-3)
all(ships) | where(balance = -40.50)
all(ships) | where(balance >= -3e0)
all(Lighthouse) | where(range = .5)
all(ships) | where(launched = 1995-12-15)
all(ships) | where(launched > 1995-12-15)
all(ships) | where(launched < 2000-01)
all(ships) | where(launched = 2003-06)
all(ships) | where(launched = date("1995"))
all(ships) | where(launched > date(1999))
all(ships) | where(launched <= date("1988-02-29"))
all(ships) | where(launched >= date(2003-06-01))
all(ships) | where(launched > 2000)
all(ships) | where(launched < "1990-01-01")
all(Lighthouse) | where(checked > 2020-03-01T12:00)
all(Lighthouse) | where(checked = 2020-03-01T06:00:00)
all(ships) | where(active = true)
all(ships) | where(active = false)
all(ships) | where(active != true)
all(ships) | where(port_id = "Arnow")
all(ships) | where(port_id = Arnow)
all(ships) | where(port_id != "Arnow")
all(ships) | where(port_id/country = "Tarn")
all(Lighthouse) | where(motto = text("Stand off"))
all(Lighthouse) | where(motto = "Stand off")
all(Lighthouse) | where(motto contains "clear")
all(Lighthouse) | where(motto contains clear)
all(Lighthouse) | where(not motto contains "clear")
all(ships) | where(self contains "et")
all(ships) | where(port_id contains "ris")
all(ships) | where(self = "Skua")
all(ships) | follow(tonnage) | where(self > 1000)
having(serves_on) | where(serves_on@since < 2016)
all(ships) | where(^serves_on@rank = "master")
all(ships) | where(tonnage > from("Skua") | follow(tonnage))
all(ships) | where(tonnage > all(ships) | average(tonnage))
all(ships) | where(tonnage = having(balance) | minimum(tonnage))
all(ships) | where(launched < from("Petrel") | follow(launched))
all(ships) | where(port_id = from("Skua") | follow(port_id))
all(ships) | where(port_id in from("Brisa", "Corvo"))
all(ships) | where(port_id in all(ports) | where(depth > 10))
all(ships) | where(not port_id in all(ports) | where(depth > 10))
all(ships) | where(self in having(balance))
all(ships) | where(count(^serves_on) >= 2)
all(ships) | where(count(^serves_on) = 0)
all(ships) | where(count(^serves_on) != 1)
all(ships) | where(not count(^serves_on) > 0)
all(ports) | where(count(^port_id in all(ships) | where(tonnage > 1000)) < 1)
all(ships) | intersect(from("Ona Pike") | follow(serves_on))
all(ships) | except(having(^serves_on))
from("Gannet") | unite(from("Ona Pike") | follow(serves_on))
all(ships) | except(all(ships) | intersect(from("Skua") | unite(from("Fulmar")))) | count
all(ships) | highest(tonnage)
all(ships) | highest(tonnage, 2)
all(ships) | lowest(balance)
all(ships) | lowest(launched, 3)
all(ships) | lowest(port_id/depth)
all(ships) | highest(tonnage) | follow(port_id)
all(ships) | follow(tonnage) | highest(self)
having(serves_on) | highest(serves_on@since)
all(ports) | highest(count(^port_id))
all(ports) | lowest(count(^port_id), 2)
all(ports) | highest(count(^port_id in all(ships) | where(tonnage > 2000)))
all(ships) | exists
all(ships) | where(tonnage > 9999) | exists()
all(ships) | where(tonnage > 9999) | count
all(ships) | sum(tonnage)
all(ships) | sum(balance)
all(ships) | average(tonnage)
all(ships) | minimum(balance)
all(ships) | maximum(launched)
all(ships) | maximum(port_id/depth)
from("Ona Pike") | minimum(serves_on@since)
all(ships) | follow(balance) | sum
all(ships) | follow(tonnage) | average
all(ships) | follow(launched) | minimum
all(ships) | follow(balance) | maximum(self)
all(ships) | table(tonnage)
all(ships) | table(self, tonnage)
all(ships) | table(self, balance, launched)
all(ships) | table(self, port_id/country, count(^serves_on))
all(ports) | table(self, ^port_id)
all(ports) | table(self, count(^port_id in having(balance)))
from("Arnow") | table(self, ^port_id in all(ships) | where(active = true))
from("Ulf Rudd", "Eda Lorn") | table(self, serves_on@rank)
""".strip().splitlines()
PLANS.append("all(ships)\n\t| where(active = true)\n\t| count\n")

REFUSED = [
    "",
    'from("Petrel"',
    'from("Petrel") | follow(no_such_relation)',
    'from("No Such Ship")',
    "all(NoSuchType)",
    'from("Jo Tarr")',  # two entities have this name
]

# Names that a larger plan language might want. Each is a relation, a type, an entity and a property.
WORDS = """
year month day week quarter date time today now last first latest sum total count average mean median min max
minimum maximum group order by sort rank top limit offset round abs between missing null empty and or not in
is of as if then else case per each any all distinct share ratio percent difference plus minus times length
value text number row rows column table from to having where follow others repeat contains exists highest
lowest except intersect unite asc desc
price cost price-cost net-weight x-1 a.b v1.2 _hidden größe
""".split()
QUOTED = ["self", "dc:title", "unit price", "a/b", "2020", "a@b"]
USES = [
    'from("Ash") | follow({name})',
    "from({high}) | follow(^{name})",
    'from("Ash") | follow(twin/{name})',
    "having({name}) | sum({name})",
    "all({name}) | highest({name})",
    "having({name}) | where({name} > {low}) | type({name})",
    "having({name}) | where({name}) | where(not {name} = {high})",
    'from("Ash") | table(self, count({name}), {name})',
    'from("Ash") | follow(twin@{name})',
    "from({name}) | follow(^is_a)",
    "having(is_a) | where(is_a = {name})",
]

FREE = {
    *("confidence", "probability", "score", "seconds", "median_seconds", "p95_seconds", "added"),
    *("plan", "reason", "why", "description", "error", "steps", "version", "folder", "key", "reading"),
    *("warnings", "rivals", "coverage", "auroc", "calibration_error", "strategy"),
}


def kind(value):
    if value is None or isinstance(value, bool):
        return value
    return "<number>" if isinstance(value, int | float) else f"<{type(value).__name__}>"


def in_order(items, *keys):
    return sorted(items, key=lambda item: json.dumps([item[key] for key in keys]))


def steady(data):
    """JSON data without what is free to change."""
    if isinstance(data, list):
        return [steady(item) for item in data]
    if not isinstance(data, dict):
        return data
    reading = data.get("reading")
    data = {key: kind(value) if key in FREE else steady(value) for key, value in data.items()}
    if isinstance(reading, dict):
        data["reading"] = {"format": reading["format"]}
    if data.get("name") in ("crew.csv", "tugs.csv") and "facts" in data:  # linking adds facts of its own
        data["facts"] = kind(data["facts"])
    for key in ("auroc", "calibration_error"):  # null or not, as the confidences fall
        if key in data:
            data[key] = "<any>"
    if "answers" in data and "ids" in data:
        pairs = sorted(zip(data["answers"], data["ids"], strict=True), key=json.dumps)
        data["answers"], data["ids"] = [name for name, _ in pairs], [id_ for _, id_ in pairs]
        data["columns"], data["rows"] = len(data["columns"]), sorted(data["rows"], key=json.dumps)
    for key, by in {
        "facts": ("subject_id", "relation", "object"),
        "evidence": ("answer",),
        "candidates": ("id",),
        "relations": ("name",),
        "types": ("name",),
        "sources": ("name",),
    }.items():
        if isinstance(data.get(key), list):
            data[key] = in_order(data[key], *by)
    return data


def attributes(item, names):
    return {name: getattr(item, name) for name in names.split()}


def facts(found):
    names = "subject relation object subject_id object_id source line locator"
    return steady({"facts": [{**attributes(f, names), "qualifiers": dict(f.qualifiers)} for f in found]})


def hits(data):
    """Where passages are cut is free to change. That the best one holds the sentence, in place, is not."""
    (hit,) = data
    placed = FILES[hit["source"]][hit["start"] : hit["end"]] == hit["quote"]
    kinds = {key: kind(hit[key]) for key in ("quote", "start", "end")}
    return steady({**hit, **kinds, "holds": "Mira Dole" in hit["quote"], "placed": placed})


def raised(call):
    try:
        call()
    except AnswerpathError as error:
        return "InputError" if isinstance(error, InputError) else "AnswerpathError"
    return "nothing"


def write_files():
    for name, text in FILES.items():
        Path(name).write_bytes(text.encode())
    Path("questions.jsonl").write_text("".join(json.dumps(question) + "\n" for question in QUESTIONS))


def filled():
    write_files()
    with Workspace("db") as ws:
        ws.add(*FILES)
    return Workspace("db")


def library():
    write_files()
    with Workspace("db") as ws:
        yield "empty", ws.info().facts
        yield "dry run", [(a.name, a.facts) for a in ws.add("ports.csv", dry_run=True)], ws.info().facts
        added = ws.add(*FILES, progress=lambda name, done: None, waiting=lambda: None)
        yield "add", in_order(steady([a.to_dict() for a in added]), "name")
        yield "add, in words", kind(added[0].describe()[0])
        yield "info", steady(json.loads(json.dumps(ws.info().to_dict())))
        answer = ws.ask(QUESTION)
        yield "ask", isinstance(answer, Answer), 0 <= answer.confidence <= 1, steady(answer.to_dict())
        yield "ask, attributes", attributes(answer, "status answers ids"), facts(answer.evidence[0].facts)
        yield "ask, then its plan", ws.query(answer.plan).answers
        yield "ask, a count", ws.ask("How many ships are there?", evidence=0).answers
        explained = ws.ask(QUESTION, sources=["ships.csv"], evidence=None, explain=True, strategy="local")
        yield "ask, explained", steady(explained.to_dict())
        namesakes = "What is the place of work of Jo Tarr?"
        unsure = ws.ask(namesakes, sources="lights.ttl")
        yield "ask, namesakes", unsure.status, sorted((c.id, c.name) for c in unsure.candidates)
        yield "ask, one namesake", ws.ask(namesakes, entities=["http://sea.example/k2"]).answers
        unknown = ws.ask("What is the tonnage of Zyxwold?", sources="ships.csv", min_confidence=0.5)
        yield "ask, unknown", unknown.status, unknown.answers, kind(unknown.reason)
        read = ws.ask(ABOUT_TEXT, sources="notice.md")
        quote = read.evidence[0].quotes[0]
        placed = FILES["notice.md"][quote.start : quote.end] == quote.quote
        yield "ask, a document", read.answers, attributes(quote, "source document locator"), placed
        batch = ws.ask_many([QUESTION, {"id": "x", "question": ""}, QUESTIONS[1]], workers=1)
        yield "ask_many", [(a.id, a.status, a.answers) for a in batch]
        yield "search", hits([hit.to_dict() for hit in ws.search(ABOUT_TEXT, 1)])
        for mode in ("full", "fast", "words", "vectors"):
            yield f"search, {mode}", ws.search(ABOUT_TEXT, k=1, mode=mode)[0].passage.document
        yield "describe", {kind(step) for step in ws.describe(PLAN)} == {"<str>"}
        yield "neighbours", facts(ws.neighbours("Ona Pike")), len(ws.neighbours("Ona Pike", limit=2))
        yield "rows", facts(ws.rows("ships.csv", 2, 2))
        excerpt = ws.read_passage("notice.md", "notice.md", 18, 49)
        yield "read_passage", attributes(excerpt, "source document title text start end length")
        yield "suggestions", kind(ws.suggestions()[0])
        evaluation = ws.eval(QUESTIONS)
        yield "eval", steady(evaluation.to_dict()), evaluation.scores["f1"].mean
        yield "eval, results", [steady(result.to_dict()) for result in evaluation.results]
        ws.add_examples([Example(QUESTION, ("1200",))])
        yield "learn", attributes(ws.learn("questions.jsonl"), "examples unexplained"), ws.info().learned
        yield "examples", [attributes(e, "question answers plan origin") for e in ws.examples()]
        yield "forget", ws.forget(QUESTION), ws.forget(), ws.info().learned
        stream = io.BytesIO()
        count = ws.export(stream, format="csv", sources="crew.csv")
        lines = list(csv.DictReader(io.StringIO(stream.getvalue().decode())))
        stated = sorted(
            (line["subject"], line["object"]) for line in lines if line["relation"] == "serves_on"
        )
        yield "export", count == len(lines), dict.fromkeys(lines[0], "column"), stated
        yield "export, turtle", ws.export("out.ttl")
        with Workspace.temporary() as other:
            other.add("out.ttl")
            yield "export, read back", [other.query(plan).answers for plan in PROVED]
        yield "remove", ws.remove("crew.csv"), sorted(source.name for source in ws.info().sources)
        yield "an empty question", raised(lambda: ws.ask(""))
        yield "an unknown source", raised(lambda: ws.ask(QUESTION, sources="none.csv"))
        yield "a missing file", raised(lambda: ws.add("none.csv"))
    with Workspace.temporary() as ws:
        ws.add([("Zeno Ltd", "owns", "Arbo Ltd")], name="owners")
        ws.add(
            [{"name": "Bolt", "type": "M6", "mass": 2}, {"name": "Nut", "type": "M8", "mass": 1}],
            name="parts",
        )
        yield "triples in a list", ws.query('from("Arbo Ltd") | follow(^owns)').answers
        yield "records in a list", ws.query('all(parts) | where(type = "M6") | follow(mass)').answers
        Path("odd.txt").write_bytes("code;due;fee;zone\nÅ1;01/02/2024;1,234;007\n".encode("cp1252"))
        ws.add(
            "odd.txt",
            **{"format": "csv", "read_as": "table", "encoding": "cp1252", "delimiter": ";", "header_row": 1},
            **{
                "type": "Bill",
                "name_column": "code",
                "dates": "dmy",
                "decimal": "comma",
                "keep_text": ["zone"],
            },
        )
        yield "options of add", ws.query("all(Bill) | table(self, due, fee, zone)").rows
        Path("box").mkdir()
        for name in ("a", "b"):
            Path(f"box/{name}.csv").write_text(f"subject,relation,object\n{name},near,Zeno Ltd\n")
        ws.add("box")
        Path("box/b.csv").unlink()
        yield "prune", sorted(added.status for added in ws.add("box", prune=True))
        folder = ws.folder
    yield "temporary", folder.exists()


def plans():
    def outcome(ws, plan):
        try:
            answer = ws.query(plan, evidence=0)
            again = ws.query(answer.plan, evidence=0) if answer.plan else answer
        except AnswerpathError as error:
            return {"raised": str(error)}
        data = steady(answer.to_dict())
        seen = {key: data[key] for key in ("status", "answers", "ids", "columns", "rows")}
        return {**seen, "its plan gives the same": sorted(again.answers) == sorted(answer.answers)}

    with filled() as ws:
        for plan in PROVED:
            yield f"proved: {plan}", steady(ws.query(plan).to_dict())
        for plan in PLANS:
            yield plan, outcome(ws, plan)
        for plan in ("all(ships) | highest(tonnage, 3)", "all(ships) | lowest(tonnage, 3)"):
            yield f"ranked: {plan}", ws.query(plan).answers
        for plan in REFUSED:
            yield f"refused: {plan}", raised(lambda plan=plan: ws.query(plan))


def names():
    every = [*WORDS, *QUOTED]
    properties = [name for name in every if name.isalpha()]  # a heading is put in snake case
    rows = [["subject", "relation", "object", *properties]]
    rows.append(["Ash", "twin", "Beech", *(str(10 * every.index(name) + 5) for name in properties)])
    for number, name in enumerate(every):
        stated = [(tree, name, str(10 * number + n)) for n, tree in enumerate(("Ash", "Beech", "Cedar"), 1)]
        stated += [(tree, "is_a", name) for tree in ("Ash", "Beech")]
        rows += [[*fact, *[""] * len(properties)] for fact in stated]
    Path("names.csv").write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
    with Workspace("db") as ws:
        ws.add("names.csv")
        for number, name in enumerate(every):
            seen = {}
            for use in USES:
                if "@" in use and name not in properties:
                    continue
                quoted = name in QUOTED or (name == "not" and "where({name}" in use)
                written = f'"{name}"' if quoted else name
                plan = use.format(name=written, low=10 * number + 1, high=10 * number + 3)
                try:
                    seen[plan] = ", ".join(sorted(ws.query(plan, evidence=0).answers))
                except AnswerpathError as error:
                    seen[plan] = f"raised: {error}"
            yield name, seen


def commands():
    def run(*arguments, given=None):
        done = subprocess.run(
            [*COMMAND, *arguments], input=given, capture_output=True, encoding="utf-8", timeout=300
        )
        return done.returncode, done.stdout

    def data(*arguments, given=None):
        status, out = run(*arguments, "--json", given=given)
        return status, [json.loads(line) for line in out.splitlines()]

    def seen(*arguments, given=None):
        status, lines = data(*arguments, given=given)
        return status, steady(lines)

    write_files()
    status, added = seen("add", *FILES)
    yield "add", status, in_order(added, "name")
    yield "the default workspace", Path(".answerpath").is_dir()
    yield "info", seen("info", "--db", ".answerpath")
    yield "ask", seen("ask", QUESTION, "--source", "ships.csv", "--evidence", "all")
    status, out = run("ask", "--from", "ships.csv", QUESTION)
    yield "ask, for people", status, out.splitlines()[0]
    yield (
        "ask, a batch",
        seen("ask", "--batch", "-", given=f'{json.dumps(QUESTIONS[0])}\n{{"question": ""}}\n'),
    )
    yield "query", seen("query", PLAN)
    yield "query, refused", run("query", "from(")
    status, found = data("search", ABOUT_TEXT, "-k", "1")
    yield "search", status, [{**line, "hits": hits(line["hits"])} for line in found]
    yield "eval", seen("eval", "questions.jsonl", "--out", "scores.jsonl")
    yield (
        "eval, its file",
        steady([json.loads(line) for line in Path("scores.jsonl").read_text().splitlines()]),
    )
    yield "learn", seen("learn", "questions.jsonl")
    yield "learn, the list", seen("learn", "--list")
    yield "export", seen("export", "out.csv", "--source", "ports.csv")
    yield "remove", seen("remove", "crew.csv")
    yield "an unknown option", run("info", "--no-such-option")


@contextlib.contextmanager
def started(*arguments, **streams):
    with subprocess.Popen([*COMMAND, *arguments], **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def http():
    filled()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def raw(method, path, body=None, **query):
        url = f"http://127.0.0.1:{port}/v1/{path}?{urllib.parse.urlencode(query)}"
        headers = {"Content-Type": "application/json"} if isinstance(body, dict) else {}
        sent = json.dumps(body).encode() if headers else body
        try:
            reply = opener.open(urllib.request.Request(url, sent, headers, method=method), timeout=300)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, json.load(reply)

    def call(*arguments, **query):
        status, data = raw(*arguments, **query)
        return status, steady(data)

    options = ("--db", "db", "--host", "127.0.0.1", "--port", str(port))
    with started("serve", *options, stdout=subprocess.DEVNULL) as server:
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            time.sleep(0.05)
        yield "health", call("GET", "health")
        asked = {"question": QUESTION, "id": 7, "sources": ["ships.csv"], "evidence": "all", "explain": True}
        yield "ask", call("POST", "ask", {**asked, "entities": [], "min_confidence": 0.1})
        yield "query", call("POST", "query", {"plan": PLAN, "id": "p", "evidence": 1})
        status, found = raw("POST", "search", {"question": ABOUT_TEXT, "k": 1, "id": "s"})
        yield "search", status, {**found, "hits": hits(found["hits"])}
        yield "describe", call("POST", "describe", {"plan": PLAN})
        yield "neighbours", call("GET", "neighbours", entity="Ulf Rudd", limit=10)
        yield "rows", call("GET", "rows", source="crew.csv", first=2, last=3)
        yield "passage", call("GET", "passage", source="notice.md", document="notice.md", start=18, end=49)
        yield "schema", call("GET", "schema")
        status, suggested = raw("GET", "suggestions")
        yield "suggestions", status, kind(suggested["questions"][0])
        yield "sources", call("GET", "sources")
        tugs = b"subject,relation,object\nMinnow,tows,Petrel\n"
        yield "upload, dry run", call("PUT", "sources/tugs.csv", tugs, dry_run="true", read_as="triples")
        yield "upload", call("PUT", "sources/tugs.csv", tugs)
        yield "upload, then query", raw("POST", "query", {"plan": "having(tows)"})[1]["answers"]
        yield "remove", call("DELETE", "sources/tugs.csv")
        yield "store an example", call("POST", "examples", {"question": QUESTION, "answers": ["1200"]})
        yield "examples", call("GET", "examples")
        yield "learn", call("POST", "learn")
        yield "a bad plan", call("POST", "query", {"plan": "from("})
        yield "a bad body", call("POST", "ask", {})
        yield "no such entity", call("GET", "neighbours", entity="Zyxwold")
        yield "no such source", call("DELETE", "sources/none.csv")


def mcp():
    filled()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with started("mcp", "--db", "db", "--writable", **pipes) as server:
        numbers = iter(range(1, 100))

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **params):
            send(id=(number := next(numbers)), method=method, params=params)
            return next(m for m in map(json.loads, server.stdout) if m.get("id") == number)["result"]

        def raw(tool, **arguments):
            result = request("tools/call", name=tool, arguments=arguments)
            data = result["structuredContent"]
            assert not result.get("isError"), result
            assert json.loads(result["content"][0]["text"]) == data, result
            return data

        client = {"name": "script", "version": "1"}
        greeting = request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield "initialize", greeting["serverInfo"]["name"]
        yield (
            "tools",
            {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in request("tools/list")["tools"]},
        )
        yield "ask", steady(raw("ask", question=QUESTION, sources=["ships.csv"], entities=[], evidence=1))
        yield "query", steady(raw("query", plan=PLAN))
        yield "search", hits(raw("search", question=ABOUT_TEXT, k=1)["hits"])
        yield "neighbours", steady(raw("neighbours", entity="Ulf Rudd"))
        cut = raw("neighbours", entity="Ona Pike", limit=1)
        yield "neighbours, cut short", len(cut["facts"]), kind(cut["truncated"][0])
        yield "schema", steady(raw("schema"))
        yield "read_passage", raw("read_passage", source="notice.md", document="notice.md", start=18, end=49)
        yield "add_example", raw("add_example", question=QUESTION, answers=["1200"])
        yield "a bad plan", request("tools/call", name="query", arguments={"plan": "from("})["isError"]


PARTS = {part.__name__: part for part in (library, plans, names, commands, http, mcp)}

if __name__ == "__main__":
    print(json.dumps({name: seen[0] if len(seen) == 1 else seen for name, *seen in PARTS[sys.argv[1]]()}))
