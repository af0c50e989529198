import random
from dataclasses import is_dataclass, replace

import pytest

from answerpath.core import plan as p
from answerpath.core.errors import InputError
from answerpath.core.plan import forms
from answerpath.core.plan.conditions import all_of, any_of, negation
from answerpath.core.plan.functions import FUNCTIONS
from answerpath.core.plan.text import parse_plan, print_plan
from answerpath.core.plan.tokens import PlanError
from answerpath.core.plan.values_text import MAX_DEPTH
from answerpath.core.terms import Kind, Term

AWKWARD = [
    *("year", "written_by", "a.b..c", "größe", "東京", "two words", "1st", "a/b", "http://x.org/a#b", "x-1"),
    *("self", "not", "in", "contains", "count", "from", "text", "date", "true", "others", "to", "and", "or"),
    *("distinct", "where", "as", "is", "missing", "between", "descending", "starts", "via", "today", "%"),
    *(
        'say "hi"',
        "it's",
        "back\\slash",
        "line\nbreak",
        "\x1b[31m",
        "\u202e",
        "\U000e0041",
        "a | b",
        ")",
        " ",
    ),
]
VALUES = [
    *(Term(key, Kind.NUMBER) for key in ("0", "-3", "1990", "0.25", "12345678901234567890123456789012345.5")),
    *(
        Term(key, Kind.DATE)
        for key in ("1995", "1995-12", "1995-12-15", "1995-12-15T20:30:00", "-0044-03-15")
    ),
    *(Term(key, Kind.BOOLEAN) for key in ("true", "false")),
    *(Term(key, kind) for key in [*AWKWARD, ""] for kind in (Kind.ENTITY, Kind.TEXT)),
]


def random_plan(rng, depth=0):
    def flip():
        return rng.random() < 0.5

    def some(make, least, most):
        return tuple(make() for _ in range(rng.randint(least, most)))

    def name():
        return rng.choice(AWKWARD)

    def term():
        return rng.choice(VALUES[:12] if flip() else VALUES)

    def edge():
        return p.Edge(name(), flip(), name() if rng.random() < 0.2 else "")

    def path():
        return some(edge, 0, 3)

    def inner():
        return random_plan(rng, depth + 1)

    def of():
        return inner() if depth < 2 and rng.random() < 0.3 else None

    def sign():
        return rng.choice(["<", "<=", "=", "!=", ">=", ">"])

    def typed_path():
        return tuple(replace(edge, type=name()) if rng.random() < 0.2 else edge for edge in path())

    def constant():
        if flip():
            return p.Constant(rng.choice(VALUES[:5]), name())
        return p.Constant(rng.choice([v for v in VALUES if v.kind in (Kind.NUMBER, Kind.DATE, Kind.TEXT)]))

    def call(level):
        function, definition = rng.choice(list(FUNCTIONS.items()))
        count = len(definition.takes)
        return p.Call(function, some(lambda: argument(level), count - definition.optional, count))

    def aggregation(level):
        if rng.random() < 0.1:
            return p.Aggregation("count")
        function = rng.choice(["count", "sum", "average", "median", "minimum", "maximum"])
        return p.Aggregation(function, argument(level), condition(level) if flip() else None, flip())

    def value(level=0):
        simple = [lambda: p.Column(typed_path()), lambda: p.Column((edge(),)), constant]
        nested = [
            lambda: p.Arithmetic(rng.choice("+-*/"), value(level + 1), value(level + 1)),
            lambda: p.Convert(argument(level + 1), name()),
            lambda: p.Subplan(inner()),
            lambda: call(level + 1),
            lambda: aggregation(level + 1),
        ]
        return rng.choice(simple + nested * (level + depth < 2))()

    def argument(level=0):
        return condition(level + 1) if level < 2 and rng.random() < 0.1 else value(level)

    def condition(level=0):
        simple = [
            lambda: p.Where(typed_path()),
            lambda: forms.compared(sign(), value(level), value(level)),
            lambda: forms.compared(sign(), value(level), p.Constant(term())),
            lambda: p.Between(value(level), value(level), value(level)),
            lambda: p.Matches(rng.choice(["starts with", "ends with"]), value(level), name()),
            lambda: forms.contains(value(level), name()),
            lambda: forms.missing(value(level)),
        ]
        nested = [
            lambda: forms.within(value(level), inner()),
            lambda: negation(condition(level + 1)),
            lambda: rng.choice([all_of, any_of])(some(lambda: condition(level + 1), 2, 3)),
        ]
        return rng.choice(simple + nested * 2 * (level + depth < 2))()

    def columns():
        values = some(argument, 1, 3)
        return values, (name(), *[""] * (len(values) - 1)) if flip() else ()

    starts = [lambda: p.Nodes(some(term, 0, 3)), lambda: p.Instances(name()), lambda: p.Having(edge())]
    steps = [
        lambda: p.Follow(path(), flip(), flip()),
        lambda: p.Follow((p.Edge(name(), flip(), name()),), flip(), to=some(term, 1, 2)),
        lambda: p.OfType(name()),
        lambda: p.Where(path(), None, flip()),
        lambda: p.Where(path(), p.Among(inner()), flip()),
        lambda: p.Where(path(), p.Compare(sign(), rng.choice(VALUES[:12]) if flip() else inner()), flip()),
        lambda: p.Where(path(), p.Compare("=", term()), flip()),
        lambda: p.Where(path(), p.Contains(name()), flip()),
        lambda: p.Where(path(), p.Tally(sign(), rng.randint(0, 9), of()), flip()),
        lambda: p.Unite(inner()),
        lambda: p.Top(path(), flip(), rng.randint(1, 3)),
        lambda: p.Top(path(), flip(), rng.randint(1, 3), True, of()),
        *[lambda: forms.keeping(condition())] * 4,
        lambda: forms.best(argument(), flip(), rng.randint(1, 3)),
        lambda: p.Group(some(argument, 1, 2)),
        lambda: p.Order(some(lambda: p.SortKey(argument(), flip()), 1, 2)),
        lambda: p.Slice(rng.choice(["first", "last", "skip", "nth"]), rng.randint(1, 3)),
        lambda: p.Shift(rng.choice(["next", "previous"])),
        lambda: p.Each(typed_path()),
        p.Distinct,
    ]
    ends = [
        lambda: None,
        p.Count,
        p.Exists,
        lambda: p.Aggregate(rng.choice(["sum", "average", "minimum", "maximum"]), path()),
        lambda: p.Table(some(lambda: rng.choice([p.Column, p.tally])(path(), of()), 1, 3)),
        lambda: p.Table(*columns()),
        lambda: forms.summary(*columns()),
        lambda: p.Connection(
            inner() if depth < 2 else p.Plan(p.Nodes((term(),))), some(edge, 0, 2), flip(), flip()
        ),
    ]
    if depth < 2 and rng.random() < 0.05:
        return p.Plan(p.Nodes(()), (), forms.summary(*columns()))
    if depth < 2 and rng.random() < 0.05:
        after = rng.choice([p.Distinct(), p.Unite(inner()), p.Where((), p.Among(inner()), flip())])
        return p.Plan(rng.choice(starts)(), (p.Table(*columns()), after), rng.choice([None, p.Count()]))
    return p.Plan(
        rng.choice(starts)(), some(lambda: rng.choice(steps)(), 0, 4 - 2 * depth), rng.choice(ends)()
    )


def test_every_plan_reads_back_from_its_text():
    rng, used = random.Random(0), set()
    for _ in range(1500):
        plan = random_plan(rng)
        text = print_plan(plan)
        assert text.isprintable()
        assert parse_plan(text) == plan, text
        assert all(plan.instructions())
        used |= {type(part).__name__ for part in plan.walk()}
    assert used >= {name for name in p.__all__ if is_dataclass(getattr(p, name))} - {"Edge"}


def test_damaged_text_gives_a_plan_or_an_error_inside_the_text():
    rng = random.Random(1)
    refused = 0
    for _ in range(1500):
        text = print_plan(random_plan(rng, depth=1))
        cut = rng.randrange(len(text))
        text = (
            text[:cut]
            + rng.choice(["", '"', "(", ")", "|", "\\", " 1 ", ","])
            + text[cut + rng.randint(0, 9) :]
        )
        try:
            parse_plan(text)
        except PlanError as error:
            refused += 0 <= error.position <= len(text)
    assert refused > 750


def test_a_plan_reads_as_a_pipeline():
    written_by, year = p.Edge("written_by"), p.Edge("year")
    plan = p.Plan(
        p.Nodes((Term("Heat"),)),
        (
            p.Follow((written_by,)),
            p.Follow((written_by.reversed(),), others=True),
            p.Where((year,), p.Compare(">", Term("1990", Kind.NUMBER))),
        ),
        p.Count(),
    )
    text = 'from("Heat") | follow(written_by) | follow(^written_by, others) | where(year > 1990) | count'
    assert print_plan(plan) == text


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("from('Heat')|count()", 'from("Heat") | count'),
        ("from(“Heat”, Ronin)\n  | sum(self)", 'from("Heat", "Ronin") | sum'),
        ("""from('O\\'Neil "Jr"')""", 'from("O\'Neil \\"Jr\\"")'),
        ("all(A) | where(x == 1.50e1) | where(y < .5)", "all(A) | where(x = 15) | where(y < 0.5)"),
        ("all(A) | where(not self in all(B))", "all(A) | except(all(B))"),
        ("all(A) | where(x > 20% or y < 5 €)", 'all(A) | where(x > 20 "%" or y < 5 "€")'),
        ("all(A) | where(x > all(A) | sum(x) or y)", "all(A) | where(x > (all(A) | sum(x)) or y)"),
        ("all(A) | where(not not > 1) | sum(not/x)", 'all(A) | where(not "not" > 1) | sum("not"/x)'),
        ("all(A) | table(not in all(B))", 'all(A) | table("not" in all(B))'),
        ("all(A) | where(d > date(1995))", 'all(A) | where(d > date("1995"))'),
    ],
)
def test_common_variants_are_understood(typed, printed):
    assert print_plan(parse_plan(typed)) == printed


@pytest.mark.parametrize(
    ("before", "after", "problem"),
    [
        ("", "", "expected a start"),
        ("", "follow(x)", "expected a start"),
        ('from("Heat") | ', "folow(x)", "expected a step .*found folow"),
        ("from(", '"Heat) | count', "never closed"),
        ('from("Heat") | follow(x', "", r"expected \), found nothing more"),
        ('from("Heat") | count | ', "follow(x)", "nothing can follow count"),
        ('from("Heat") ', "follow(x)", r"expected \|"),
        ("all(A) | highest(x, ", "0)", "whole number from 1"),
        ("all(A) | where(count(x)", ")", "expected a comparison"),
        ("all(A) | where(x > ", "1995-13-01)", "expected a date"),
        ("all(A) | where(x > ", "1e999999999)", "cannot read"),
        ("all(A) | follow(x, ", 'to("B"))', "applies only"),
        ("from(", '"C:\\users")', "bad escape"),
        ("from(", '"\\ud800")', "bad escape"),
    ],
)
def test_an_error_points_at_the_fault(before, after, problem):
    with pytest.raises(PlanError, match=problem) as caught:
        parse_plan(before + after)
    assert caught.value.position == len(before)
    shown, pointer = str(caught.value).splitlines()[-2:]
    assert shown[pointer.index("^") :] == after


def test_absurd_sizes_are_refused():
    with pytest.raises(PlanError, match=f"{MAX_DEPTH} deep"):
        parse_plan("all(A) | unite(" * 2000)
    with pytest.raises(InputError, match="limit"):
        parse_plan("all(A)" + " " * 200_000)
