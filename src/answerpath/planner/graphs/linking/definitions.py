"""Words that stand for a set: the user's terms, and nouns that many names hold, as in "the valves"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from answerpath.core.errors import InputError
from answerpath.core.plan import Contains, Each, Follow, Group, Instances, Plan, Where
from answerpath.core.terms import Kind
from answerpath.planner.graphs.linking.name_words import WordKnowledge
from answerpath.planner.graphs.linking.readings import Definition
from answerpath.planner.graphs.linking.variants import singulars
from answerpath.planner.graphs.search.drafts import nodes
from answerpath.planner.graphs.search.options import Options
from answerpath.planner.plan_names import read_plan
from answerpath.planner.words import FUNCTION_WORDS, stem, words_of

_USERS_TERM = 12.0  # on the scale of a mention's score
_FAMILY = -0.5  # and what the word itself adds
_FAMILY_SIZE = 3
_LIKE_SCHEMA = 0.6  # a noun this like a word of the schema is taken for that


class Definitions:
    """Thread-safe."""

    def __init__(self, options: Options, knowledge: WordKnowledge) -> None:
        self._options, self._knowledge = options, knowledge
        self._terms: dict[tuple[str, str], Definition | None] = {}

    def of(self, question: str, terms: Mapping[str, str]) -> list[Definition]:
        for term in terms.items() - self._terms.keys():
            self._terms[term] = self._term(*term)
        return [*(found for term in terms.items() if (found := self._terms[term])), *self._families(question)]

    def _term(self, phrase: str, text: str) -> Definition | None:
        try:
            plan = read_plan(text, self._options.graph)
        except InputError:  # it names what this graph, or the sources allowed, do not hold
            return None
        if any(isinstance(step, Group | Each) for step in plan.steps):
            plan = plan.then(Follow(()))  # so that a question's steps are about the keys, and not the groups
        words = words_of(phrase)
        head = self._head(plan) if len(words) == 1 else ()
        return (
            Definition(tuple(map(stem, words)), head or words[-1:], plan, _USERS_TERM + len(words))
            if words
            else None
        )

    def _head(self, plan: Plan) -> tuple[str, ...]:
        return (
            words_of(self._options.schema.types[plan.start.type].name)
            if isinstance(plan.start, Instances)
            else ()
        )

    def _families(self, question: str) -> Iterator[Definition]:
        options, words = self._options, words_of(question)
        nouns = {
            (word, form)
            for before, word in zip(("", *words), words, strict=False)
            if options.typed
            and word.isalpha()
            and word not in FUNCTION_WORDS
            and not self._knowledge.is_schema_word(word)
            for form in singulars(word) or [word] * (before in ("any", "a") or before.endswith("est"))
            if (options.words.vectors[1:] @ options.lexicon.sense(word)).max() < _LIKE_SCHEMA
        }
        found = options.graph.lookup([form for _, form in sorted(nouns)], "part") if nouns else []
        for (word, form), matches in zip(sorted(nouns), found, strict=True):
            members = [match.term for match in matches if match.term.kind == Kind.ENTITY]
            if len(members) >= _FAMILY_SIZE and (
                type_ := options.main_type(options.graph.explore([nodes(*members)])[0].types)
            ):
                plan = Plan(Instances(type_), (Where((), Contains(form)),))
                yield Definition((stem(word),), self._head(plan), plan, _FAMILY + self._knowledge.gain(word))
