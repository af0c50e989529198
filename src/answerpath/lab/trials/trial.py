"""Trials: plain, picklable units of work, each needing nothing but a model client."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from answerpath.core.errors import ModelError
from answerpath.grounding.formats import write
from answerpath.grounding.instructions import instructions
from answerpath.grounding.prompts import facts_prompt
from answerpath.grounding.prose import one_line
from answerpath.grounding.replies import parse_reply
from answerpath.lab.design import Arm, Study
from answerpath.lab.questions.gold import LeftOut
from answerpath.lab.questions.subgraphs import Item, Subgraphs
from answerpath.lab.trials.arranging import by_hop, is_present, is_reachable, ordered
from answerpath.lab.trials.contexts import Contexts
from answerpath.lab.trials.renaming import Renaming
from answerpath.lab.trials.scoring import Row, pack, scored
from answerpath.models.calls import FatalModelError, Reply, Request
from answerpath.models.client import Client

_HOP = "This is step {} of {} towards the question."
_ONWARD = "For now, answer only with what these facts lead to on the way."
_FOUND = "The step before found: {}."


@dataclass(frozen=True, slots=True)
class Trial:
    """One question in one arm, put once to one model. `about` is what its line of results begins with."""

    about: Mapping[str, Any]
    contexts: tuple[str, ...]  # the facts as written: several, for one call a hop
    instructions: tuple[str, ...]
    model: str
    repeat: int
    temperature: float
    max_tokens: int | None

    @property
    def key(self) -> str:
        """The same only for the same calls about the same question."""
        about = [self.about[name] for name in ("question_id", "arm", "question")]
        calls = (self.contexts, self.instructions, self.model, self.repeat, self.temperature, self.max_tokens)
        return hashlib.sha256(ascii((about, calls)).encode()).hexdigest()[:24]

    def prompt(self, hop: int = 0, found: str = "") -> str:
        steps = []
        if len(self.contexts) > 1:
            steps = [_HOP.format(hop + 1, len(self.contexts))]
            steps += [_FOUND.format(found or "nothing")] if hop else []
            steps += [_ONWARD] if hop + 1 < len(self.contexts) else []
        return facts_prompt(self.about["question"], self.contexts[hop], *self.instructions, " ".join(steps))


def plan_trials(
    study: Study,
    subgraphs: Subgraphs,
    models: Sequence[str],
    *,
    budget: int,
    seed: int,
    max_tokens: int | None,
) -> tuple[list[Trial], Counter[str]]:
    """Question by question, so that a run cut short still has whole questions to compare.

    A question that some arm cannot be built for is in no arm. Those left out are counted by reason.
    """
    noisy = any(arm.noise for arm in study.arms.values())
    contexts = Contexts([*subgraphs.items, *subgraphs.spare], budget, seed, constant=noisy)
    trials: list[Trial] = []
    left_out = subgraphs.left_out.copy()
    for item in subgraphs.items:
        try:
            made = list(_trials(item, study, contexts, budget, seed, max_tokens))
        except LeftOut as reason:
            left_out[str(reason)] += 1
            continue
        trials += [replace(trial, model=model) for model in models for trial in made]
    return trials, left_out


def _trials(
    item: Item, study: Study, contexts: Contexts, budget: int, seed: int, max_tokens: int | None
) -> Iterator[Trial]:
    own = item.subgraph(budget)
    traits = {
        "source": item.source,
        "hops": item.hops,
        "predicates": item.predicates,
        "shape": item.shape,
        "chain_from": item.origin,
        "coverage": "reachable" if item.whole else "present" if is_present(own, item) else "absent",
    }
    for name, arm in study.arms.items():
        shown, texts = _shown(item, arm, contexts, seed)
        about = {"question_id": item.id, "arm": name, **traits, **shown}
        said = instructions(arm.restriction, arm.reply, arm.steps)
        for repeat in range(arm.repeats):
            yield Trial(about, texts, said, "", repeat, arm.temperature, max_tokens)


def _shown(item: Item, arm: Arm, contexts: Contexts, seed: int) -> tuple[Row, tuple[str, ...]]:
    context = contexts.of(item, arm)
    facts = ordered(context.facts, arm.order, item, seed)
    parts = by_hop(facts, item) if arm.scoping == "per-hop" and facts else [facts]
    question, gold, planted = item.question, item.gold, context.planted
    if arm.renamed:
        renaming = Renaming(item, seed)
        named = any(fact.subject == planted or (fact.object == planted and fact.object_id) for fact in facts)
        planted = renaming.name(planted) if planted and named else planted
        question, gold, parts = renaming.question, renaming.gold, list(map(renaming.facts, parts))
    shown = {
        "size": len(facts),
        "present": is_present(facts, item),
        "reachable": is_reachable(facts, item),
        "question": one_line(question),
        "gold": list(map(list, gold)),
        "planted": planted,
        "format": arm.format,
        "labels": arm.labels,
        "facts": list(map(pack, parts[-1])),  # those that the scored reply could cite
    }
    return shown, tuple(write(part, arm.format, arm.labels).text for part in parts)


def perform(trial: Trial, client: Client) -> Row:
    """Call the model and score its reply. A failed call is a result too, unless no other call could work."""
    replies: list[Reply] = []
    prompts, found, error = [], "", None
    for hop in range(len(trial.contexts)):
        prompts.append(trial.prompt(hop, found))
        request = Request(
            prompts[-1], temperature=trial.temperature, max_tokens=trial.max_tokens, repeat=trial.repeat
        )
        try:
            replies.append(client.complete(trial.model, request))
        except FatalModelError:
            raise
        except ModelError as failure:
            error = str(failure)
            break
        if hop + 1 < len(trial.contexts):
            found = "; ".join(parse_reply(replies[-1].text).answers)
    costs = [reply.cost_usd for reply in replies]
    finish = next((reply.finish for reply in replies if reply.finish != "complete"), "complete")
    row = {
        **trial.about,
        "model": trial.model,
        "repeat": trial.repeat,
        "key": trial.key,
        "prompt": prompts[-1],
        "response": "" if error else replies[-1].text,
        "finish": "error" if error else finish,
        "error": error,
        "model_version": replies[-1].model if replies else None,
        "dropped": sorted({parameter for reply in replies for parameter in reply.dropped}),
        "input_tokens": sum(reply.input_tokens for reply in replies),
        "output_tokens": sum(reply.output_tokens for reply in replies),
        "cost_usd": None if None in costs else sum(cost or 0.0 for cost in costs),
        "earlier": [{"prompt": p, "response": r.text} for p, r in zip(prompts[:-1], replies, strict=False)],
    }
    return scored(row)
