"""Why a question has no answer, or more than one, in words that say what to do about it."""

from __future__ import annotations

from collections.abc import Sequence

from answerpath.core.answer import Candidate
from answerpath.core.graph import Graph
from answerpath.core.plan import Follow, Plan
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.language.phrases import first_few
from answerpath.planner.drafts import Draft, Move
from answerpath.planner.moves import Op
from answerpath.planner.planner import Outcome, Planner, Planning
from answerpath.planner.search import DeadEnd
from answerpath.planner.words import FUNCTION_WORDS, tokens

_RIVAL_NAMESAKE = 1.3  # nats: a namesake whose plan is this close to the best makes the question ambiguous
_LISTED = 8


def _quoted(texts: Sequence[str], joint: str = "or") -> str:
    quoted = [f'"{text}"' for text in texts]
    return f" {joint} ".join([", ".join(quoted[:-1]), quoted[-1]] if len(quoted) > 1 else quoted)


def refusal(planner: Planner, planning: Planning) -> str:
    """Which name the graph lacks, or which relation, or else which words were not understood."""
    end = planning.dead_ends[0] if planning.dead_ends else None
    reading = end.draft.reading if end else planning.readings[0]
    guessed = [m for m in reading.names.values() if m.is_guess and m.score < 1]
    unknown = planner.linker.unlinked(
        planning.question, [m for m in reading.names.values() if m not in guessed]
    )
    if unknown and (
        not unknown[0].islower()
        or (
            len(guessed) == len(reading.names) and (not end or end.op == Op.UNKNOWN or end.draft.plan is None)
        )
    ):
        return _unknown_name(planner.graph, unknown[0])
    if end is None:
        return (
            "No plan fits the question. Name an entity or a type of the graph; `answerpath info` "
            "lists its relations."
        )
    words = _words(end)
    if end.op == Op.UNKNOWN or not words:
        return f"These words were not understood: {_quoted([words or planning.question.strip()])}."
    lack = f"The graph has no {'type' if end.op == Op.KIND else 'relation'} that fits {_quoted([words])}"
    if end.draft.plan is None:
        return f"{lack}. `answerpath info` lists what it has."
    options = planner.options
    edges = planner.graph.explore([end.draft.plan])[0].edges
    names = sorted({options.name(edge) for edge in edges if options.role(edge) == Role.PLAIN})
    listed = first_few(names, _LISTED)
    return f"{lack} for {_subject(planner.graph, end.draft.plan)}." + (f" It has: {listed}." if names else "")


def unmet(words: str) -> str:
    """For a plan that passed over some of the question's words."""
    said = f" {_quoted([words])}" if words else " the question"
    return f"Nothing in the graph, and no operation, fits{said}. `answerpath info` lists the relations."


def _words(end: DeadEnd) -> str:
    reading = end.draft.reading
    places = [
        at for at in range(1, len(reading.words)) if end.span[at] and reading.words[at] not in FUNCTION_WORDS
    ]
    return (
        " ".join(filter(None, (reading.typed[at] for at in range(places[0], places[-1] + 1) if end.span[at])))
        if places
        else ""
    )


def _unknown_name(graph: Graph, name: str) -> str:
    parts = [
        token.text
        for token in tokens(name)
        if len(token.text) > 3 and token.text.lower() not in FUNCTION_WORDS
    ]
    found = [
        *graph.lookup([name, *parts], "near", 2),
        *graph.lookup([name, *parts], "part", 2),
        *graph.lookup(parts, "exact", 1),
    ]
    near = list(dict.fromkeys(match.name for matches in found for match in matches if len(match.name) < 80))[
        :3
    ]
    return f"Nothing in the graph is named {_quoted([name])}." + (
        f" Did you mean {_quoted(near)}?" if near else ""
    )


def _subject(graph: Graph, plan: Plan) -> str:
    names = graph.run([plan], evidence=0)[0].names
    return first_few(names, 3) if names else "this question"


def missing_fact(planner: Planner, outcome: Outcome) -> str | None:
    """If the plan gives nothing because a walk found no fact, and not because a filter let nothing pass:
    which fact.
    """
    plan, graph = outcome.plan, planner.graph
    if outcome.result.terms and (plan.end is None or not _is_void(outcome)):
        return None
    prefixes = [Plan(plan.start, plan.steps[:at]) for at in range(len(plan.steps) + 1)]
    sizes = [frontier.size for frontier in graph.explore(prefixes)]
    for at, step in enumerate(plan.steps):
        if sizes[at] and not sizes[at + 1]:
            if not isinstance(step, Follow) or (
                step.others and graph.explore([prefixes[at].then(Follow(step.path))])[0].size
            ):
                return None
            relation = " / ".join(map(planner.options.name, step.path))
            end = "object" if step.path[0].inverse else "subject"
            return (
                f'The graph has the relation "{relation}", but no such fact with '
                f"{_subject(graph, prefixes[at])} as its {end}."
            )
    return None


def _is_void(outcome: Outcome) -> bool:
    """Whether a count or a "no" rests on a set that an earlier missing fact left empty."""
    moves = [move for move in outcome.drafts[0].moves if move.option and move.op != Op.ENTITY]
    return any(move.lacked and move.op == Op.FOLLOW for move in moves[:-1])


def namesakes(graph: Graph, planning: Planning) -> tuple[str, list[Candidate]] | None:
    """If the best plan would do as well from another entity of the same name, the name and its bearers."""
    best = planning.outcomes[0].drafts[0]
    start = best.moves[0]
    if start.op != Op.ENTITY or len(start.terms) > 1:
        return None
    rivals = [
        draft
        for outcome in planning.outcomes[1:]
        if outcome.result.terms
        for draft in outcome.drafts
        if draft.reading is best.reading
        and draft.moves[0].slot == start.slot
        and len(draft.moves[0].terms) == 1
        and draft.moves[0].terms != start.terms
        and _shape(draft) == _shape(best)
    ]
    if not any(draft.score > best.score - _RIVAL_NAMESAKE for draft in rivals):
        return None
    mention = best.reading.names[start.slot]
    found = {draft.moves[0].terms[0] for draft in (best, *rivals)}
    alike = {match.name for match in mention.matches if match.term in found}
    matches = [match for match in mention.matches if match.term in found or match.name in alike]
    described = describe(graph, [match.term for match in matches])
    return mention.text, [
        Candidate(m.term.key, m.name, text) for m, text in zip(matches, described, strict=True)
    ]


def _shape(draft: Draft) -> list[object]:
    return [(move.op, move.option and move.option.path) for move in draft.moves]


def describe(graph: Graph, terms: Sequence[Term]) -> list[str]:
    """A few facts for each node, preferring those that the others lack."""
    roles = {relation.name: relation.role for relation in graph.schema().relations.values()}

    def said(term: Term, fact: Fact) -> str:
        if fact.subject_id != term.key:
            return f"{fact.subject} {fact.relation} this"
        return (
            fact.object
            if roles.get(fact.relation) in (Role.DESCRIPTION, Role.TYPE)
            else f"{fact.relation}: {fact.object}"
        )

    lists = [
        [
            said(term, fact)
            for fact in sorted(facts, key=lambda fact: roles.get(fact.relation) == Role.PLAIN)
            if roles.get(fact.relation) not in (Role.LABEL, Role.ALIAS)
        ]
        for term, facts in zip(terms, graph.facts(terms, 20), strict=True)
    ]
    common = set.intersection(*map(set, lists))
    return [
        "; ".join(text[:120] for text in sorted(dict.fromkeys(texts), key=common.__contains__)[:3])
        for texts in lists
    ]


def why_it_lost(planner: Planner, winner: Outcome, rival: Outcome) -> str:
    """The first point at which a rival plan parts from the best."""
    best, other = winner.drafts[0], rival.drafts[0]
    if {m.text for m in other.reading.names.values()} != {m.text for m in best.reading.names.values()}:
        names = [mention.text for mention in other.reading.names.values()]
        return (
            f"it takes {_quoted(names, 'and')} for the names in the question"
            if names
            else "it takes no word for a name"
        )
    if not rival.result.terms:
        return "it gives nothing"
    for ours, theirs in zip(best.moves, other.moves, strict=False):
        said = " ".join(other.reading.typed[at] for at in theirs.span.nonzero()[0])
        if theirs.op != ours.op:
            return (
                f"after the same steps, the wording asks less for `{theirs.op.name.lower()}` than for "
                f"`{ours.op.name.lower()}`"
            )
        if theirs.terms != ours.terms or theirs.slot != ours.slot:
            return f"it reads {_quoted([said])} as a less likely entity"
        if _choice(planner, theirs) != _choice(planner, ours):
            return (
                f"{_choice(planner, theirs)} fits {_quoted([said])} less well than {_choice(planner, ours)}"
            )
        if theirs.mode != ours.mode:
            return f"the wording suits `{theirs.mode or 'plain'}` less than `{ours.mode or 'plain'}`"
    return "it explains the words less well"


def _choice(planner: Planner, move: Move) -> str:
    if move.option is None:
        return ""
    options = planner.options
    path = "/".join("^" * edge.inverse + options.name(edge) for edge in move.option.path)
    kind = options.schema.types.get(move.option.type or "")
    return f"{path} {kind.name if kind else ''}".strip() or "the entity itself"
