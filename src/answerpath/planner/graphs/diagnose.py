"""Why a question has no answer, or more than one, in words that say what to do about it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from answerpath.core.answer import Candidate
from answerpath.core.graph import Graph
from answerpath.core.plan import Follow, Nodes, Path, Plan, Where
from answerpath.core.records import Role
from answerpath.core.terms import Fact, Term
from answerpath.language.phrases import first_few
from answerpath.planner.graphs.planner import GraphPlanner, Outcome, Planning
from answerpath.planner.graphs.search.drafts import Draft, Move, nodes
from answerpath.planner.graphs.search.moves import Op
from answerpath.planner.graphs.search.search import DeadEnd
from answerpath.planner.logistic import score
from answerpath.planner.words import FUNCTION_WORDS, OPERATOR_WORDS, tokens

_RIVAL_NAMESAKE = 1.3  # nats: a namesake whose plan is this close to the best makes the question ambiguous
_LISTED = 8


def _quoted(texts: Sequence[str], joint: str = "or") -> str:
    quoted = [f'"{text}"' for text in texts]
    return f" {joint} ".join([", ".join(quoted[:-1]), quoted[-1]] if len(quoted) > 1 else quoted)


def refusal(planner: GraphPlanner, planning: Planning) -> str:
    """Which name the graph lacks, or which relation, or else which words were not understood."""
    end = _lacking(planning) or (planning.dead_ends[0] if planning.dead_ends else None)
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


def _lacking(planning: Planning) -> DeadEnd | None:
    """The move of the best chain at which the network finds it likely that nothing fits."""
    for candidate in planning.outcomes[0].candidates[:1] if planning.outcomes else ():
        draft, odds = candidate.draft, iter(candidate.lacking)
        for move in draft.moves:
            if move.option and move.op != Op.ENTITY and next(odds) > 0:
                end = DeadEnd(replace(draft, plan=move.before), move.op, move.span, 0.0)
                return end if _words(end) else None
    return None


def _words(end: DeadEnd) -> str:
    reading = end.draft.reading
    places = [
        at for at in range(1, len(reading.words)) if end.span[at] and reading.words[at] not in FUNCTION_WORDS
    ]
    places = [at for at in places if reading.words[at] not in OPERATOR_WORDS] or places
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


def missing_fact(planner: GraphPlanner, outcome: Outcome) -> str | None:
    """If the plan gives nothing because a walk found no fact, and not because a filter let nothing pass:
    which fact.
    """
    plan, graph = outcome.plan, planner.graph
    if outcome.result.terms and (plan.end is None or not _is_void(outcome)):
        return _unsupported_no(planner, outcome) or _left_out(planner, outcome)
    prefixes = [Plan(plan.start, plan.steps[:at]) for at in range(len(plan.steps) + 1)]
    sizes = [frontier.size for frontier in graph.explore(prefixes)]
    for at, step in enumerate(plan.steps):
        if sizes[at] and not sizes[at + 1]:
            if not isinstance(step, Follow) or (
                step.others and graph.explore([prefixes[at].then(Follow(step.path))])[0].size
            ):
                return None
            return _no_fact(planner, step.path, prefixes[at])
    return None


def _is_void(outcome: Outcome) -> bool:
    """Whether a count or a "no" rests on a set that an earlier missing fact left empty."""
    moves = [move for move in outcome.drafts[0].moves if move.option and move.op != Op.ENTITY]
    return any(move.lacked and move.op == Op.FOLLOW for move in moves[:-1])


def _unsupported_no(planner: GraphPlanner, outcome: Outcome) -> str | None:
    """A "no" about one thing needs a fact that says otherwise. Having none of several is such a fact."""
    *moves, end = (move for move in outcome.drafts[0].moves if move.op != Op.ALSO)
    if not (moves and moves[0].op == Op.ENTITY and end.op == Op.EXISTS and outcome.result.names[0] == "no"):
        return None
    tested = moves[-1]
    hop = next((move for move in reversed(moves[-2:]) if move.option and move.option.path), None)
    if not (tested.op in (Op.LINK, Op.COMPARE, Op.RIVAL) and hop and hop.option and hop.before):
        return None
    edge, shown = hop.option.path[0], hop.option.description
    sides = [(hop.before, edge, shown.many)]
    sides += [(nodes(*tested.terms), edge, False)] if tested.op == Op.RIVAL else []
    if tested.op == Op.LINK and len(hop.option.path) == 1:
        sides.append((nodes(*tested.terms), edge.reversed(), shown.many_back))
    found = planner.graph.explore([plan for plan, _, _ in sides])
    silent = [side for side, at in zip(sides, found, strict=True) if at.size and side[1] not in at.edges]
    for plan, way, many in silent:
        if not way.inverse and (not many or len(silent) == len(sides)):
            return _no_fact(planner, (way,), plan)
    return None


def _left_out(planner: GraphPlanner, outcome: Outcome) -> str | None:
    """Things that are named to be ranked or added up must each have the figure."""
    for move in outcome.drafts[0].moves:
        named, path = move.before, move.option.path if move.option else ()
        if move.op in (Op.TOP, Op.AGGREGATE) and named and isinstance(named.start, Nodes) and not named.steps:
            lacking = named.then(Where(path, None, True))
            if len(named.start.terms) > 1 and planner.graph.explore([lacking])[0].size:
                return _no_fact(planner, path, lacking)
    return None


def _no_fact(planner: GraphPlanner, path: Path, start: Plan) -> str:
    relation, end = " / ".join(map(planner.options.name, path)), "object" if path[0].inverse else "subject"
    names = _subject(planner.graph, start)
    return f'The graph has the relation "{relation}", but no such fact with {names} as its {end}.'


def uses_no_word(outcome: Outcome) -> bool:
    """Whether a chain stands on no name, no value and no word that carries meaning."""
    draft = outcome.drafts[0]
    return not any(move.slot or (move.span & draft.matcher.content).any() for move in draft.moves)


def namesakes(graph: Graph, planning: Planning) -> tuple[str, list[Candidate]] | None:
    """If the best plan would do as well from another entity of the same name, the name and its bearers."""
    best = (first := planning.outcomes[0].candidates[0]).draft
    start = best.moves[0]
    if start.op != Op.ENTITY or len(start.terms) > 1:
        return None
    rivals = [
        one
        for outcome in planning.outcomes[1:]
        if outcome.result.terms
        for one in outcome.candidates
        if one.draft.reading is best.reading
        and one.draft.moves[0].slot == start.slot
        and len(one.draft.moves[0].terms) == 1
        and one.draft.moves[0].terms != start.terms
        and _shape(one.draft) == _shape(best)
    ]
    least = score(first.features, planning.weights) - _RIVAL_NAMESAKE
    if not any(score(one.features, planning.weights) > least for one in rivals):
        return None
    mention = best.reading.names[start.slot]
    found = {one.draft.moves[0].terms[0] for one in (first, *rivals)}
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


def why_it_lost(planner: GraphPlanner, winner: Outcome, rival: Outcome) -> str:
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


def _choice(planner: GraphPlanner, move: Move) -> str:
    if move.option is None:
        return ""
    options = planner.options
    path = "/".join("^" * edge.inverse + options.name(edge) for edge in move.option.path)
    kind = options.schema.types.get(move.option.type or "")
    return f"{path} {kind.name if kind else ''}".strip() or "the entity itself"
