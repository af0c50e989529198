"""Facts as sentences: the cheapest form, and as well read as any other that has labels."""

import re
from collections.abc import Iterable

from answerpath.core.terms import Fact
from answerpath.language.names import split_humps

_LINKING = frozenset("by in of at to on for from with as into under a an".split())  # noqa: SIM905
_VERB = re.compile(r"is|are|was|were|has|have|had|can|won|wrote|starring|made|[a-z]{2,}ed|[a-z]+[^sui]s")


def one_line(text: str) -> str:
    """Data stays on its own line, so that it cannot pass for a part of the prompt."""
    return " ".join(text.split())


def relation_words(name: str) -> str:
    """`directed_by`, `directedBy` and `DIRECTED_BY` as `directed by`. An opaque id stays as it is."""
    if re.fullmatch(r"(\w+:)?[A-Z]\d+", name):
        return name
    return one_line(re.sub(r"[_./]+", " ", split_humps(name))).lower() or name


def sentence(fact: Fact) -> str:
    """`Heat directed by Michael Mann.` or `The genre of Heat is Crime.`, with any qualifiers in brackets."""
    relation = relation_words(fact.relation)
    words = relation.split() or [""]
    if words[-1] in _LINKING or _VERB.fullmatch(words[0]):
        text = f"{fact.subject} {relation} {fact.object}"
    else:
        text = f"The {relation} of {fact.subject} is {fact.object}"
    details = "; ".join(f"{relation_words(name)}: {value}" for name, value in fact.qualifiers.items())
    return one_line(f"{text} ({details})." if details else f"{text}.")


def prose(facts: Iterable[Fact]) -> str:
    """One sentence a line, in the order given."""
    return "\n".join(map(sentence, facts))
