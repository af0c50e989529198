"""An answer as people read it: each answer with its path, then the plan and the confidence."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import replace

from answerpath.core.answer import Answer, Evidence
from answerpath.core.terms import Fact
from answerpath.interfaces.cli.output.terminal import clean, emit, note, say, say_table, table, used
from answerpath.interfaces.places import fact_place, quote_place
from answerpath.interfaces.wording import headings, with_unit
from answerpath.language.phrases import plural

_ANSWERS_WITH_PATHS = 10  # unless more evidence was asked for
_LINES_OF_PATH = 12


def report(answer: Answer, args: argparse.Namespace) -> int:
    """Print a command's one answer, and return its exit status."""
    if args.json:
        emit(answer.to_dict())
    elif answer.status != "error":
        show_answer(answer, whole=args.evidence is not None)
    if answer.status == "error":
        note(f"error: {answer.reason}")
    return 1 if answer.status == "error" else 0


def show_answer(answer: Answer, *, whole: bool = False) -> None:
    """Print an answer. Every one of its answers is printed; all its evidence only if `whole`."""
    if answer.status == "answered":
        _show_answers(answer, whole)
    elif answer.status == "ambiguous":
        say(f"Ambiguous: {clean(answer.reason)}", bold=True)
        choices = [(c.name, c.description, f"--entity {shlex.quote(c.id)}") for c in answer.candidates]
        say(table(choices, indent="  "))
    else:
        say(f"{'Error' if answer.status == 'error' else 'No answer'}: {clean(answer.reason)}", bold=True)
    if footer := _footer(answer):
        say_table(footer)
    if answer.rivals:
        say()
        say("Rival plans", bold=True)
        for rival in answer.rivals:
            say(f"  {rival.probability:.2f}  {clean(rival.plan)}")
            say(
                table([("gives", "; ".join(rival.answers) or "nothing"), ("lost", rival.why)], indent=" " * 8)
            )


def _show_answers(answer: Answer, whole: bool) -> None:
    shown = answer.evidence if whole else answer.evidence[:_ANSWERS_WITH_PATHS]
    if answer.rows:
        heading, _, rows = table(answer.rows, headings(answer)).partition("\n")
        say(heading, bold=True)
        say(rows)
        if shown:
            say()
            say("Evidence", bold=True)
            facts = list(dict.fromkeys(fact for evidence in shown for fact in evidence.facts))
            quotes = list(dict.fromkeys(quote for evidence in shown for quote in evidence.quotes))
            _show_paths([Evidence("", facts, quotes)], whole)
        return
    if not answer.answers:
        say("Nothing matches.", bold=True)
    _show_paths([replace(one, answer=with_unit(one.answer, answer.unit)) for one in shown], whole)
    explained = [evidence.answer for evidence in shown]
    rest = []
    for name in answer.answers:
        if name in explained:
            explained.remove(name)
        else:
            rest.append(name)
    if rest and shown:
        say()
        say(f"and {len(rest):,} more (--evidence all shows the path to each):")
    for name in rest:
        say(clean(with_unit(name, answer.unit)), bold=True)


def _show_paths(shown: Sequence[Evidence], whole: bool) -> None:
    paths = [evidence.facts if whole else evidence.facts[:_LINES_OF_PATH] for evidence in shown]
    rows = [(_statement(fact), fact_place(fact)) for path in paths for fact in path]
    lines = iter(table(rows, indent="  ").split("\n"))  # one table, so that the places line up throughout
    for evidence, path in zip(shown, paths, strict=True):
        if evidence.answer:
            say(clean(evidence.answer), bold=True)
        for _ in path:
            say(next(lines))
        if hidden := len(evidence.facts) - len(path):
            say(f"  and {plural(hidden, 'more fact')} (--evidence all)")
        for quote in evidence.quotes:
            say(f'  "{clean(quote.quote)}"')
            say(f"    {clean(quote_place(quote))}")


def _statement(fact: Fact) -> str:
    qualifiers = ", ".join(f"{name}: {value}" for name, value in fact.qualifiers.items())
    return f"{fact.subject} -{fact.relation}-> {fact.object}" + (f" ({qualifiers})" if qualifiers else "")


def _footer(answer: Answer) -> list[tuple[str, str]]:
    footer = [("understood", answer.understood)] if answer.understood else []
    if answer.plan:
        footer.append(("plan", answer.plan))
    if answer.status == "answered" and answer.strategy != "query":
        footer.append(("confidence", f"{answer.confidence:.2f}"))
    if answer.usage.model_calls:
        footer.append(("model", f"{answer.strategy}: {used(answer.usage)}"))
    return footer
