"""Seeded random graphs and plans that use every operator, for testing any `Graph`."""

from random import Random

from answerpath.core.plan import (
    Aggregate,
    Aggregation,
    Among,
    And,
    Arithmetic,
    Best,
    Between,
    Column,
    Compare,
    Compared,
    Connection,
    Constant,
    Contains,
    Count,
    Edge,
    Exists,
    Filter,
    Follow,
    Group,
    Having,
    Instances,
    Missing,
    Nodes,
    Not,
    OfType,
    Or,
    Order,
    Plan,
    Slice,
    SortKey,
    Summary,
    Table,
    Tally,
    Top,
    Unite,
    Where,
    tally,
)
from answerpath.core.terms import Kind, Term
from tests.store.building import Statement, date, number, text

ENTITIES = [f"e{position}" for position in range(14)]
TYPES = ["T0", "T1", "T2", "T3"]
LINKS = ["likes", "knows", "owns"]
LABELS = ["Red Oak", "red maple", "Blue Ash", "Élan", "Oakley", "ash grove"]
VALUES = {
    "size": [number(value) for value in (-2, 0, "0.1", "0.2", 1, "2.5", 7, 1995, 1996)],
    "born": [date(value) for value in ("1994", "1995", "1995-06", "1995-12", "1995-12-15", "1996-01-02")],
    "note": [text("dry oak"), text("wet"), text("e1"), Term("true", Kind.BOOLEAN)],
}
QUALIFIERS = {"since": VALUES["born"], "share": VALUES["size"], "via": [Term(key) for key in ENTITIES[:4]]}
OPERATORS = ["<", "<=", "=", "!=", ">=", ">"]


def random_graph(seed):
    """Statements with cycles, self-loops, repeats, qualifiers, values of each kind and a type hierarchy."""
    random = Random(seed)
    statements = []
    for _ in range(75):
        relation, qualifiers = random.choice(LINKS), ()
        if relation == "owns":
            names = sorted(random.sample(sorted(QUALIFIERS), random.randint(0, 3)))
            qualifiers = tuple((name, random.choice(QUALIFIERS[name])) for name in names)
        statements.append(
            Statement(random.choice(ENTITIES), relation, Term(random.choice(ENTITIES)), qualifiers)
        )
    for relation, values in VALUES.items():
        statements += [Statement(random.choice(ENTITIES), relation, random.choice(values)) for _ in range(16)]
    statements += [Statement(random.choice(ENTITIES), "type", Term(random.choice(TYPES))) for _ in range(16)]
    statements += [Statement(random.choice(TYPES), "subtype", Term(random.choice(TYPES))) for _ in range(3)]
    statements += [Statement(key, "label", text(random.choice(LABELS))) for key in random.sample(ENTITIES, 8)]
    statements += random.sample(statements, 12)
    random.shuffle(statements)
    return statements


class RandomPlans:
    """`monotone` plans keep their answers when facts are added: they have no negation, count or ranking."""

    def __init__(self, seed, *, monotone=False):
        self._random = Random(seed)
        self._monotone = monotone

    def _column(self):
        path = self._path(values=self._random.random() < 0.4, empty=0.3)
        return (tally if self._random.random() < 0.3 else Column)(path, self._of(0))

    def plan(self):
        plan, random = self.open_plan(), self._random
        if self._monotone or random.random() < 0.55:
            return plan
        columns = tuple(self._column() for _ in range(random.randint(1, 3)))
        return plan.ending(
            random.choice([Count(), Exists(), self._aggregate(), self._aggregate(), Table(columns)])
        )

    def open_plan(self, depth=0):
        steps = tuple(self._step(depth) for _ in range(self._random.randint(0, 1 if depth else 3)))
        if not depth and self._random.random() < 0.2:
            steps += (self._to_values(),)
        return Plan(self._start(), steps)

    def _start(self):
        random = self._random
        absent = [Term("nobody")] * (random.random() < 0.1)
        return random.choice(
            [
                Nodes(self._entities(1)),
                Nodes((*self._entities(random.randint(2, 5)), *absent)),
                Instances(random.choice([*TYPES, *TYPES, "Nothing"])),
                Having(self._path(values=random.random() < 0.3)[-1]),
            ]
        )

    def _step(self, depth):
        random = self._random
        kinds = ["follow", "follow", "type", "where", "where", "where"]
        kinds += ["unite"] * (depth < 2) + ["top", "top"] * (not self._monotone)
        match random.choice(kinds):
            case "follow":
                return Follow(self._path(), others=random.random() < 0.3, repeat=random.random() < 0.25)
            case "type":
                return OfType(random.choice(TYPES))
            case "unite":
                return Unite(self.open_plan(depth + 1))
            case "top":
                by_count = random.random() < 0.5
                of = self._of(depth) if by_count else None
                return Top(
                    self._path(values=not by_count), random.random() < 0.5, random.randint(1, 4), by_count, of
                )
        return Where(*self._condition(depth), negate=not self._monotone and random.random() < 0.3)

    def _condition(self, depth):
        random, operator = self._random, self._random.choice(OPERATORS)
        kinds = ["any", "compare", "compare", "contains"] + ["among", "among", "rival"] * (depth < 2)
        match random.choice(kinds + ["tally"] * (not self._monotone)):
            case "among":
                return self._path(empty=0.4), Among(self.open_plan(depth + 1))
            case "compare":
                path = self._path(values=True)
                names = [path[-1].relation] * 3 if path[-1].relation in VALUES else []
                return path, Compare(operator, random.choice(VALUES[random.choice([*names, *VALUES])]))
            case "rival":
                path = self._path(values=True)
                rival = Plan(Nodes(self._entities(2)), (Follow(path[-1:]),))
                if not self._monotone and random.random() < 0.4:
                    rival = rival.ending(random.choice([Count(), Aggregate("maximum", ())]))
                return path, Compare(operator, rival)
            case "contains":
                path = random.choice([self._path(empty=0.5), (Edge("note"),)])
                return path, Contains(random.choice(["OAK", "e1", "ash", "éL", "t"]))
            case "tally":
                return self._path(), Tally(operator, random.randint(0, 3), self._of(depth))
        return self._path(values=random.random() < 0.5), None

    def _to_values(self):
        random = self._random
        if random.random() < 0.5:
            return Follow(self._path(values=True))
        edge = Edge("owns", random.random() < 0.5, random.choice(sorted(QUALIFIERS)))
        return Follow((edge,), to=self._entities(6))

    def _aggregate(self):
        function = self._random.choice(["sum", "average", "minimum", "maximum"])
        return Aggregate(
            function, self._numbers() if function in ("sum", "average") else self._path(values=True)
        )

    def _numbers(self):
        random = self._random
        last = random.choice([Edge("size"), Edge("size"), Edge("owns", random.random() < 0.5, "share")])
        return (*(self._link() for _ in range(random.choice([0, 0, 1, 1, 2]))), last)

    def _of(self, depth):
        return self.open_plan(depth + 1) if depth < 2 and self._random.random() < 0.3 else None

    def _entities(self, count):
        return tuple(map(Term, self._random.sample(ENTITIES, count)))

    def _path(self, *, values=False, empty=0.0):
        random = self._random
        if random.random() < empty:
            return ()
        if values:
            qualified = Edge("owns", random.random() < 0.5, random.choice(["since", "share"]))
            last = random.choice(
                [Edge("size"), Edge("size"), Edge("born"), Edge("born"), Edge("note"), qualified]
            )
            return (self._link(), last) if random.random() < 0.25 else (last,)
        if random.random() < 0.08:  # through a value and back
            relation = random.choice(sorted(VALUES))
            return Edge(relation), Edge(relation, True)
        return tuple(self._link() for _ in range(random.choice([1, 1, 1, 2, 3])))

    def _link(self):
        random = self._random
        relation = "unknown" if random.random() < 0.01 else random.choice(LINKS)
        qualifier = "via" if relation == "owns" and random.random() < 0.25 else ""
        return Edge(relation, random.random() < 0.5, qualifier)


class GeneralPlans(RandomPlans):
    """Plans with expressions, joined conditions, groups, order and connections."""

    def plan(self):
        random, steps = self._random, []
        start = random.choice([Having(Edge(random.choice(LINKS))), self._start()])
        if random.random() < 0.15:
            via = tuple(
                Edge(name, random.random() < 0.3) for name in random.sample(LINKS, random.randint(0, 2))
            )
            ends = (Nodes(self._entities(random.randint(1, 2))) for _ in range(2))
            return Plan(next(ends), (), Connection(Plan(next(ends)), via, random.random() < 0.6, length=True))
        steps += [self._step(1)] * (random.random() < 0.2)
        steps += [Filter(self._joined())] * (random.random() < 0.6)
        if random.random() < 0.35:
            keys = tuple(dict.fromkeys(self._key() for _ in range(random.randint(1, 2))))
            steps.append(Group(keys))
            steps += [Filter(self._compared(self._aggregation()))] * (random.random() < 0.3)
            steps += self._ranking(self._aggregation)
            return Plan(start, tuple(steps), random.choice([Count(), Table((*keys, self._aggregation()))]))
        steps += self._ranking(self._key)
        table = Table((Column(()), self._key(), self._number()))
        summary = Summary((self._aggregation(), self._aggregation()))
        return Plan(start, tuple(steps), random.choice([None, None, Count(), table, table, summary]))

    def _ranking(self, key):
        random = self._random
        order = Order(tuple(SortKey(key(), random.random() < 0.5) for _ in range(random.randint(1, 2))))
        part = Slice(random.choice(["first", "last", "skip", "nth"]), random.randint(1, 3))
        return random.choice([[], [], [order], [order, part], [Best(key(), random.random() < 0.5, part.n)]])

    def _key(self):
        return (
            self._number()
            if self._random.random() < 0.4
            else Column(self._path(values=self._random.random() < 0.6))
        )

    def _number(self, depth=0):
        random, chance = self._random, self._random.random()
        if chance < 0.25 and depth < 2:
            return Arithmetic(random.choice("+-*"), self._number(depth + 1), self._operand(depth + 1))
        return self._aggregation(exact=True) if chance < 0.45 and depth < 1 else Column(self._numbers())

    def _operand(self, depth):
        return (
            self._number(depth)
            if self._random.random() < 0.6
            else Constant(self._random.choice(VALUES["size"]))
        )

    def _aggregation(self, *, exact=False):
        """An `exact` one has no more digits than engines agree on."""
        random = self._random
        function = random.choice(
            ["count", "count", "sum", "median", "minimum", "maximum", *["average"] * (not exact)]
        )
        value = Column(self._path(empty=0.3)) if function == "count" else self._number(1)
        where = self._joined(2) if random.random() < 0.25 else None
        return Aggregation(function, value, where, distinct=random.random() < 0.2)

    def _compared(self, value):
        return Compared(self._random.choice(OPERATORS), value, Constant(self._random.choice(VALUES["size"])))

    def _joined(self, depth=0):
        random = self._random
        kinds = ["where", "compared", "between", "missing"] + ["and", "and", "shared", "or", "not"] * (
            depth < 2
        )
        match random.choice(kinds):
            case "and" | "or" as word:
                return (And if word == "and" else Or)((self._joined(depth + 1), self._joined(depth + 1)))
            case "shared":
                link, conditions = self._link(), (self._condition(2) for _ in range(2))
                return And(
                    tuple(Where((link, *path), test, random.random() < 0.2) for path, test in conditions)
                )
            case "not":
                return Not(self._joined(depth + 1))
            case "compared" if random.random() < 0.3:
                return Compared(
                    random.choice(OPERATORS), Column((Edge("born"),)), Column((self._link(), Edge("born")))
                )
            case "compared":
                return Compared(random.choice(OPERATORS), self._number(depth), self._operand(1))
            case "between":
                return Between(self._number(depth), Constant(number(0)), self._operand(1))
            case "missing":
                return Missing(Arithmetic("/", self._number(1), self._operand(1)))
        return Where(*self._condition(2), negate=random.random() < 0.3)
