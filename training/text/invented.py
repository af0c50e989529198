"""Small invented workspaces, with questions that they answer and near misses that they do not.

The public sets have long questions that always have an answer. Users' are short, and often have none.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from answerpath.core.records import Document

_SYLLABLES = [
    "ar",
    "bel",
    "cor",
    "dun",
    "el",
    "fen",
    "gal",
    "hol",
    "is",
    "kar",
    "lom",
    "mer",
    "nor",
    "os",
    "tav",
]
_ENDINGS = ["a", "en", "ic", "o", "ton", "ley", "us", "ia"]
_GIVEN = ["Anna", "Omar", "Lena", "Victor", "Sofia", "Daniel", "Yuki", "Grace", "Pavel", "Ruth"]
_WORDS = {
    "goods": ["glass jars", "rope", "bicycle frames", "honey", "solar panels", "paint", "wool", "sensors"],
    "job": ["an accountant", "a nurse", "a welder", "a designer", "a pilot", "a chemist"],
    "colour": ["red", "dark green", "silver", "yellow"],
    "material": ["steel", "oak", "carbon fibre", "brass"],
}
# kind of subject: (kind of value, noun, ways to state it, ways to ask for it)
_RELATIONS = {
    "firm": [
        (
            "town",
            "location",
            "{s} is based in {v}|{s} has its offices in {v}",
            "Where is {s} based|In which town is {s}",
        ),
        (
            "year",
            "",
            "{s} was founded in {v}|{s} started trading in {v}",
            "When was {s} founded|In what year was {s} set up",
        ),
        (
            "person",
            "manager",
            "{s} is managed by {v}|{v} runs {s}",
            "Who manages {s}|Who is the manager of {s}",
        ),
        ("person", "auditor", "{s} is audited by {v}|{v} audits {s}", "Who audits {s}|Who is {s}'s auditor"),
        ("goods", "", "{s} produces {v}|{s} sells {v}", "What does {s} sell|What does {s} produce"),
        (
            "count",
            "",
            "{s} has {v} employees|{s} employs {v} people",
            "How many people work at {s}|How many employees does {s} have",
        ),
        (
            "money",
            "",
            "{s} had revenue of {v}|{s} turned over {v}",
            "What is the revenue of {s}|What was {s}'s turnover",
        ),
        (
            "period",
            "",
            "{s} delivers within {v}|{s} has a delivery time of {v}",
            "What is the delivery time of {s}|How fast does {s} deliver",
        ),
    ],
    "person": [
        ("town", "birthplace", "{s} was born in {v}", "Where was {s} born|What is the birthplace of {s}"),
        ("town", "", "{s} lives in {v}|{s} has a house in {v}", "Where does {s} live"),
        ("job", "", "{s} is {v}|{s} works as {v}", "What is {s}'s job|What is the profession of {s}"),
        (
            "firm",
            "employer",
            "{s} works for {v}|{s} is employed by {v}",
            "Who employs {s}|Which company does {s} work for",
        ),
        ("person", "spouse", "{s} is married to {v}", "Who is {s} married to|Who is the spouse of {s}"),
        ("person", "mentor", "{s} is mentored by {v}|{v} mentors {s}", "Who is {s}'s mentor|Who mentors {s}"),
        ("money", "", "{s} earns {v} a year|{s} is paid {v}", "What is {s}'s pay|How much does {s} earn"),
        ("year", "", "{s} retired in {v}", "When did {s} retire"),
    ],
    "thing": [
        (
            "firm",
            "manufacturer",
            "{s} is manufactured by {v}|{v} builds {s}",
            "Who manufactures {s}|Who is the manufacturer of {s}",
        ),
        (
            "person",
            "designer",
            "{s} was designed by {v}|{v} designed {s}",
            "Who designed {s}|Who is the designer of {s}",
        ),
        (
            "money",
            "",
            "{s} costs {v}|{s} is priced at {v}",
            "How much does {s} cost|What is the price of {s}",
        ),
        ("colour", "", "{s} is painted {v}|{s} comes in {v}", "What colour is {s}|What is the colour of {s}"),
        ("material", "", "{s} is made of {v}", "What is {s} made of|Which material is used for {s}"),
        (
            "period",
            "",
            "{s} has a warranty of {v}|{s} is guaranteed for {v}",
            "How long is the warranty of {s}|What is the warranty on {s}",
        ),
        ("town", "", "{s} is stored in {v}|{s} is kept in {v}", "Where is {s} stored|Where is {s} kept"),
        (
            "year",
            "",
            "{s} was launched in {v}|{s} came out in {v}",
            "When was {s} launched|When did {s} come out",
        ),
    ],
}


@dataclass
class World:
    documents: list[Document]
    questions: list[tuple[str, list[str]]]


def _name(chance: random.Random, kind: str) -> str:
    word = (chance.choice(_SYLLABLES) + chance.choice(_SYLLABLES) + chance.choice(_ENDINGS)).title()
    forms = {
        "town": [word],
        "person": [f"{chance.choice(_GIVEN)} {word}"],
        "firm": [word, f"{word} Ltd", f"{word} Works", f"Studio {word}"],
        "thing": [f"Model {word}", f"Unit{chance.randint(2, 99)}", f"{word} {chance.randint(2, 9)}00"],
        "year": [str(chance.randint(1950, 2024))],
        "count": [str(chance.randint(5, 900))],
        "money": [f"{chance.choice('$€£')}{chance.randint(10, 90000):,}"],
        "period": [
            f"{chance.choice(['two', '3', 'five', '18'])} {chance.choice(['days', 'weeks', 'months'])}"
        ],
    }
    return chance.choice(forms.get(kind) or _WORDS[kind])


def worlds(count: int) -> Iterator[World]:
    for seed in range(count):
        yield _world(random.Random(seed))


def _world(chance: random.Random) -> World:
    names = {kind: [_name(chance, kind) for _ in range(chance.randint(2, 3))] for kind in _RELATIONS}
    facts: dict[tuple[str, tuple], str] = {}
    documents = []
    for kind, subjects in names.items():
        for subject in subjects:
            sentences = []
            for relation in chance.sample(_RELATIONS[kind], chance.randint(1, 4)):
                others = [name for name in names.get(relation[0], []) if name != subject]
                value = facts[subject, relation] = (
                    chance.choice(others) if others else _name(chance, relation[0])
                )
                form = chance.choice(relation[2].split("|"))
                pronoun = sentences and form.startswith("{s}") and kind != "person" and chance.random() < 0.5
                sentences.append(form.format(s="It" if pronoun else subject, v=value) + ".")
            title = chance.choice(["", subject, f"note {len(documents)}"])
            documents.append(Document(str(len(documents)), " ".join(sentences), title))

    def ask(phrase: str, subject: str | None, relation: tuple) -> tuple[str, list[str]]:
        question = chance.choice(relation[3].split("|")).format(s=phrase) + "?"
        return question, [facts[subject, relation]] if (subject, relation) in facts else []

    questions = [ask(subject, subject, relation) for subject, relation in chance.sample(list(facts), 5)]
    for kind, subjects in names.items():
        questions.append(ask(subject := chance.choice(subjects), subject, chance.choice(_RELATIONS[kind])))
    questions.append(
        ask(_name(chance, "firm"), None, chance.choice([r for s, r in facts if s in names["firm"]]))
    )
    questions.append(
        ask(
            subject := _name(chance, "thing"),
            subject,
            chance.choice([r for s, r in facts if s in names["thing"]]),
        )
    )
    bridges = [(subject, relation) for subject, relation in facts if relation[0] in names]
    for subject, relation in chance.sample(bridges, min(len(bridges), 2)):
        phrase = chance.choice([f"the {relation[1]} of {subject}", f"{subject}'s {relation[1]}"])
        bridge = facts[subject, relation]
        known = [r for s, r in facts if s == bridge]
        questions += [
            ask(phrase, bridge, chance.choice(options)) for options in (known, _RELATIONS[relation[0]])
        ]
    return World(documents, questions)
