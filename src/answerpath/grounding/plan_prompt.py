"""Asking a model for a plan: the plan language, and the labelled schema around the question's entities."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from answerpath.core.graph import Graph, Profile
from answerpath.core.plan import Edge, Nodes, Plan
from answerpath.core.plan.spelling import print_name, quote
from answerpath.core.plan.syntax import SYNTAX
from answerpath.core.plan.values_text import STARTS
from answerpath.core.records import Role
from answerpath.core.terms import Kind, Term
from answerpath.grounding.prompts import DATA_IS_DATA
from answerpath.grounding.prose import one_line, relation_words
from answerpath.grounding.replies import find_json
from answerpath.models.calls import Request
from answerpath.store.passages.words import terms

NO_PLAN = "NONE"
_RELATIONS, _TYPES, _EXAMPLES, _OWN_EDGES, _HOPS = 100, 40, 3, 40, 3
_EXAMPLE_LENGTH = 60
_SHOWN_ROLES = (Role.PLAIN, Role.DESCRIPTION)
WORKED_PLANS = {
    "How many colleagues has Ann?": 'from("Ann") | follow(works_at) | follow(^works_at, others) | count',
    "Sales by month": "all(Order) | group(calendar_month(placed)) | table(self, sum(price * quantity))",
    "The two buyers who spent most": "all(Order) | group(buyer) | highest(sum(price * quantity), 2)",
    "Which orders came over a week late?": "all(Order) | where(delivered - due > 7 days)",
    "Orders above the average price": "all(Order) | where(price > (all(Order) | average(price)))",
    "The second latest order": "all(Order) | order(placed descending) | nth(2)",
    "What share of orders is Ann's?": 'all(Order) | summary(count(self where buyer = "Ann") / count())',
    "How is Ann linked to Bo?": 'from("Ann") | connection("Bo")',
}
_WORKED = "\n".join(f"{question}\n  {plan}" for question, plan in WORKED_PLANS.items())
_RULES = f"""\
Write a plan that answers the question from a graph. {DATA_IS_DATA}
{SYNTAX}

Examples, from another graph:
{_WORKED}
Use only the relations and types listed. Start from what the question names, not from an answer you know.
Reply with the plan alone, on one line. If these relations cannot answer the question, reply {NO_PLAN}."""
_START = re.compile(rf"\b(?:{'|'.join(STARTS)})\(")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def plan_request(
    question: str,
    graph: Graph,
    entities: Sequence[tuple[Term, str]],
    glossary: Mapping[str, str],
    unit: Callable[[Edge], str],
) -> Request:
    """`entities` are nodes with their names. `glossary` says what the user's own words stand for.

    `unit` gives the unit of an edge's numbers, or nothing.
    """
    schema, asked = graph.schema(), set(terms(question))
    names = relation_names(graph)
    own = [list(frontier.edges) for frontier in graph.explore([Plan(Nodes((term,))) for term, _ in entities])]
    relations = _around(graph, [edge for edges in own for edge in edges], asked)
    profiles = graph.profiles([Edge(key, inverse) for key in relations for inverse in (True, False)])
    lines = ["Relations (subject -> object):"]
    for key, subjects, objects in zip(relations, profiles[::2], profiles[1::2], strict=True):
        properties = "".join(f"; @{print_name(name)}" for name in schema.relations[key].qualifiers)
        lines.append(
            f"{names[key]}: {_end(subjects, graph)} -> {_end(objects, graph, unit(Edge(key)))}{properties}"
        )
    types = sorted(schema.types.values(), key=lambda it: (not asked & set(terms(it.name)), -it.size, it.id))
    if types:
        lines += ["", "Types: " + ", ".join(print_name(one_line(it.name)) for it in types[:_TYPES])]
    if entities:
        lines += ["", "Nodes that the question may name, with the paths that lead out of each:"]
    namesakes = Counter(name for _, name in entities)
    for (term, name), edges in zip(entities, own, strict=True):
        written = quote(name) if namesakes[name] == 1 else f"{quote(term.key)} (called {quote(name)})"
        lines.append(f"{written}: {show_edges(edges, graph)}")
    if used := [f"{quote(word)} means {it}" for word, it in glossary.items() if set(terms(word)) <= asked]:
        lines += ["", *used]
    return Request("\n".join([*lines, "", f"Question: {one_line(question)}"]), _RULES)


def find_plan(reply: str) -> str | None:
    """The plan in a reply, bare, fenced, in JSON or among words."""
    data = find_json(reply) if reply.lstrip().startswith(("{", "```json")) else None
    if isinstance(data, dict) and isinstance(data.get("plan"), str):
        reply = data["plan"]
    reply = re.sub(r"\s*\n\s*\||\|\s*\n", " |", reply)
    plans, end = [], 0
    while start := _START.search(reply, end):
        rest = reply[start.start() :]
        chatter = re.search(r"[`\n]|[.;](?:\s|$)|\s[-–—]\s", _outside_brackets(rest))
        plans.append(rest[: chatter.start() if chatter else None])
        end = start.start() + len(plans[-1])
    return max(reversed(plans), key=lambda text: "|" in text).strip() if plans else None


def _outside_brackets(text: str) -> str:
    """With strings and closed brackets blanked: a dash in them is a minus, and a new line ends nothing."""
    marks, opened = list(_STRING.sub(lambda string: "_" * len(string[0]), text)), []
    for place, mark in enumerate(marks):
        if mark == "(":
            opened.append(place)
        elif mark == ")" and opened:
            first = opened.pop()
            marks[first:place] = "_" * (place - first)
    return "".join(marks)


def relation_names(graph: Graph) -> dict[str, str]:
    """How a plan writes each relation: by its label, unless another has the same."""
    relations = graph.schema().relations
    uses = Counter(relation.name for relation in relations.values())
    return {key: print_name(it.name if uses[it.name] == 1 else key) for key, it in relations.items()}


def show_edges(edges: Iterable[Edge], graph: Graph) -> str:
    names, relations = relation_names(graph), graph.schema().relations
    plain = sorted(e for e in edges if not e.qualifier and relations[e.relation].role in _SHOWN_ROLES)
    return ", ".join("^" * edge.inverse + names[edge.relation] for edge in plain[:_OWN_EDGES]) or "none"


def _around(graph: Graph, edges: Sequence[Edge], asked: set[int]) -> list[str]:
    """The relations that the question's words name, then the nearest to its entities, then the commonest."""
    relations = {key: it for key, it in graph.schema().relations.items() if it.role in _SHOWN_ROLES}
    distance: dict[str, int] = {}
    for hop in range(_HOPS if len(relations) > _RELATIONS else 0):
        edges = sorted({e for e in edges if e.relation in relations and e.relation not in distance})
        distance |= {edge.relation: hop for edge in edges}
        if len(distance) < _RELATIONS:
            edges = [edge for profile in graph.profiles(edges) for edge in profile.onward]

    def rank(key: str) -> tuple[bool, int, int, str]:
        worded = asked & set(terms(relation_words(relations[key].name)))
        return not worded, distance.get(key, _HOPS), -relations[key].facts, key

    return sorted(sorted(relations, key=rank)[:_RELATIONS])


def _end(profile: Profile, graph: Graph, unit: str = "") -> str:
    types = graph.schema().types
    commonest = max(sorted(profile.types), key=lambda key: profile.types[key], default="")
    kind = types[commonest].name if commonest in types else profile.kind.name.lower()
    kind += f" in {unit}" if unit and profile.kind is Kind.NUMBER else ""
    shown = quote if profile.kind in (Kind.ENTITY, Kind.TEXT) else str
    examples = ", ".join(shown(one_line(name)[:_EXAMPLE_LENGTH]) for name in profile.examples[:_EXAMPLES])
    return f"{one_line(kind)} ({examples})"
