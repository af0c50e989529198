"""Choices among given options. A decider can only weigh them, so it cannot invent one."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_uppercase

from more_itertools import chunked

from answerpath.core.errors import InputError
from answerpath.grounding.prompts import DATA_IS_DATA
from answerpath.grounding.prose import one_line
from answerpath.grounding.replies import find_json
from answerpath.models.calls import FatalModelError, Reply, Request, UnusableReply, record
from answerpath.models.client import Client
from answerpath.runtime.workers import map_in_threads

LIMITS = {"tokens": 20, "scores": 26, "jev": 255}
"""Options in one question. OpenAI gives the probabilities of at most 20 tokens."""

_JEV_QUESTIONS = 32  # in one call
_LETTER_TOKENS = 8
_OPTION_LENGTH = 300
_TOP_SCORE = 10
_LETTER = re.compile(r"\W*(?:(?i:answer|option)\W+)?([A-Z])(?:[.):\]*\"\n]|\s*$)")


@dataclass(frozen=True, slots=True)
class Choice:
    """`prior` is the local engine's weight for each option. The last, the way out, is always offered."""

    situation: str
    question: str
    options: Sequence[str]
    prior: Sequence[float]


def shortlist(prior: Sequence[float], limit: int) -> list[int]:
    """The places of the likeliest options and of the last, in their order."""
    ranked = sorted(range(len(prior) - 1), key=lambda place: -prior[place])
    return [*sorted(ranked[: limit - 1]), len(prior) - 1]


class Decider:
    """With no model it goes by each choice's prior. `method` is the setting `decider`."""

    def __init__(self, client: Client, model: str | None, method: str = "model") -> None:
        if model is None and method in ("model", "tokens", "scores"):
            raise InputError(f"decider={method} needs a model; give --model PROVIDER:NAME")
        self.model = None if method == "local" else model
        self._client = client
        self._insist = method == "tokens"
        provider = (model or "").partition(":")[0]
        if provider == "anthropic" and self._insist:
            raise InputError("Anthropic gives no token probabilities; use decider=scores")
        stated = method == "scores" or provider == "anthropic"
        self._method = "jev" if provider == "jev" else "scores" if stated else "tokens"
        self.limit = LIMITS[self._method]

    def decide(self, choices: Sequence[Choice]) -> list[list[float]]:
        """For each choice, each option's probability. Options past the limit get none."""
        if self.model is None:
            return [_normalised(choice.prior) for choice in choices]
        kept = [shortlist(choice.prior, self.limit) for choice in choices]
        offered = [
            replace(choice, options=[one_line(choice.options[place])[:_OPTION_LENGTH] for place in places])
            for choice, places in zip(choices, kept, strict=True)
        ]
        if self._method == "jev":
            found = [p for batch in chunked(offered, _JEV_QUESTIONS) for p in self._by_jev(self.model, batch)]
        else:
            threads = self._client.settings.concurrency
            found = list(map_in_threads(partial(self._by_chat, self.model), offered, threads))
        spread = [[0.0] * len(choice.options) for choice in choices]
        for whole, places, chances in zip(spread, kept, found, strict=True):
            for place, chance in zip(places, chances, strict=True):
                whole[place] = chance
        return spread

    def _by_chat(self, model: str, choice: Choice) -> list[float]:
        letters = list(ascii_uppercase[: len(choice.options)])
        listed = "\n".join(
            f"{letter}. {option}" for letter, option in zip(letters, choice.options, strict=True)
        )
        prompt = f"{choice.situation}\n\n{choice.question}\n{listed}\n\n"
        if self._method == "tokens" and (self._insist or model not in self._client.without_logprobs):
            request = Request(
                prompt + "Reply with the letter of the best option, and nothing else.",
                DATA_IS_DATA,
                max_tokens=_LETTER_TOKENS,
                top_logprobs=LIMITS["tokens"],
            )
            reply = self._client.complete(model, request)
            if chances := _token_chances(reply, letters):
                return chances
            if not reply.logprobs:
                if self._insist:
                    raise FatalModelError(f"{model} gives no token probabilities; use decider=scores.")
                self._client.without_logprobs.add(model)
        score = {"type": "integer", "enum": list(range(_TOP_SCORE + 1))}
        schema = record(**dict.fromkeys(letters, score))
        prompt += (
            f'Score each option from 0 (wrong) to {_TOP_SCORE} (right). Reply with JSON: {{"A": 7, "B": 2}}'
        )
        request = Request(prompt, DATA_IS_DATA, schema=schema)
        return self._client.ask(model, request, partial(_scores, letters))

    def _by_jev(self, model: str, choices: Sequence[Choice]) -> list[list[float]]:
        shared = len({choice.situation for choice in choices}) == 1
        questions = {
            f"q{number}": {
                "type": "choice",
                "instructions": choice.question if shared else f"{choice.situation}\n\n{choice.question}",
                "criteria": {str(place): option for place, option in enumerate(choice.options, 1)},
            }
            for number, choice in enumerate(choices)
        }
        state = choices[0].situation if shared else "Each question gives its own situation."

        def read(reply: Reply) -> list[list[float]]:
            answers = json.loads(reply.text)
            return [
                _weighed([answers.get(name, {}).get(key, 0.0) for key in question["criteria"]])
                for name, question in questions.items()
            ]

        body = json.dumps({"state": state, "questions": questions})
        return self._client.ask(model, Request(body, task="choose"), read)


def _token_chances(reply: Reply, letters: Sequence[str]) -> list[float] | None:
    """From the place where the reply gives its letter. None if it gives none."""
    said = _LETTER.match(reply.text)
    if not said or said[1] not in letters:
        return None
    for place in reply.logprobs:
        tokens = [(token.strip(' \n.):*"(['), logprob) for token, logprob in place.items()]
        if tokens and max(tokens, key=lambda pair: pair[1])[0] in letters:
            return _normalised([sum(math.exp(p) for token, p in tokens if token == it) for it in letters])
    return None


def _scores(letters: Sequence[str], reply: Reply) -> list[float]:
    data = find_json(reply.text)
    match list(data.values()) if isinstance(data, dict) else None:
        case [dict() | list() as inner]:
            data = inner
    if isinstance(data, list) and len(data) == len(letters):
        data = dict(zip(letters, data, strict=True))
    if data is None and (said := _LETTER.match(reply.text)):
        data = {said[1]: 1}
    if not isinstance(data, dict):
        raise UnusableReply("it holds no JSON object of scores.")
    scores = [data.get(letter, 0) for letter in letters]
    if not all(isinstance(score, int | float) and 0 <= score < math.inf for score in scores):
        raise UnusableReply("each score must be a number from 0 up.")
    return _weighed([score**2 for score in scores])  # stated scores are flatter than the beliefs behind them


def _weighed(weights: Sequence[float]) -> list[float]:
    if not sum(weights) > 0:
        raise UnusableReply("it favours none of the options that were offered.")
    return _normalised(weights)


def _normalised(weights: Sequence[float]) -> list[float]:
    whole = sum(weights)
    return [weight / whole if whole else 1 / len(weights) for weight in weights]
