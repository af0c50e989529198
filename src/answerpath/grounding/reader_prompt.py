"""The reader's prompt: all the evidence at once, a strict instruction, and a short reply with citations."""

from collections.abc import Sequence

from answerpath.grounding.prompts import DATA_IS_DATA, UNKNOWN
from answerpath.grounding.prose import one_line, prose
from answerpath.grounding.quotes import show_passages
from answerpath.grounding.support import Shown
from answerpath.models.calls import Request

_RULES = f"""\
Answer the question from the facts and passages provided, and from nothing else. {DATA_IS_DATA}
Reply in this form:
Answer: the answer alone, as short as it can be, in the words provided
Evidence:
- each fact or sentence that you used, copied exactly, one a line
Put semicolons between several answers. For a value of each of several items, write item: value; item: value.
If what is provided does not give the answer, answer {UNKNOWN}."""
_SEARCHING = """\
If something is missing, do not answer yet. Reply with one or more lines of either kind:
Search: words to look for
Title: the name of a page or thing to read about"""


def reader_request(question: str, shown: Shown, searched: Sequence[str] | None = None) -> Request:
    """With `searched`, the searches so far, the reader may ask for more."""
    parts = [f"Facts:\n{prose(shown.facts)}"] if shown.facts else []
    parts += [f"Passages:\n{show_passages(shown.passages)}"] if shown.passages else []
    parts += [f"Already searched for: {'; '.join(map(one_line, searched))}"] if searched else []
    prompt = "\n\n".join([*parts, f"Question: {one_line(question)}"])
    return Request(prompt, _RULES if searched is None else f"{_RULES}\n{_SEARCHING}")
