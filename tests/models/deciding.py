"""Scripted deciders for the loopback server."""

import json
import re

from tests.models.scripted import Say


def options_of(call):
    """A chat decider's options, by letter."""
    return dict(re.findall(r"^([A-Z])\. (.*)$", call.prompt, re.MULTILINE))


def preferring(*patterns, logprobs=True):
    """Picks the option that matches the earliest pattern which it has not followed yet, else the last."""

    def pick(options, situation):
        fresh = [pattern for pattern in patterns if not re.search(f"(?m)^(?=Follow).*{pattern}", situation)]
        fitting = (key for pattern in fresh for key, text in options.items() if re.search(pattern, text))
        return next(fitting, list(options)[-1])

    def reply(call):
        if "questions" in call.body:
            return json.dumps(
                {
                    name: {pick(asked["criteria"], f"{call.body['state']}\n{asked['instructions']}"): 1.0}
                    for name, asked in call.body["questions"].items()
                }
            )
        options = options_of(call)
        best = pick(options, call.prompt)
        if "Score each option" in call.prompt:
            return json.dumps({letter: 9 if letter == best else 1 for letter in options})
        rival = next(letter for letter in options if letter != best)
        return Say(best, chances={best: 0.72, rival: 0.08, "The": 0.2} if logprobs else None)

    return reply
