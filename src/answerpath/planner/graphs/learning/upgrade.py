"""Lessons of format 1, brought up to date from their examples. The workspace itself is not written to."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from answerpath.core.examples import Example
from answerpath.core.graph import ByteCache
from answerpath.planner.graphs import confidence
from answerpath.planner.graphs.learning.learn import FEWEST_TO_GENERALISE, lessons_from, refusal_threshold
from answerpath.planner.graphs.planner import GraphPlanner
from answerpath.planner.graphs.search.lessons import FORMAT, Lessons

_ASKED = 100  # examples


def upgraded(
    planner: GraphPlanner, stored: bytes, examples: Sequence[Example], cache: ByteCache | None
) -> Lessons:
    """A few examples are fitted anew.

    Many would take minutes, and their weights still hold, so only the threshold for refusing is set again.
    """
    old, key = Lessons.from_bytes(stored), f"lessons {FORMAT} {sha256(stored).hexdigest()}"
    if kept := cache and cache.get(key):
        return Lessons.from_bytes(kept)
    if len(examples) < FEWEST_TO_GENERALISE:
        lessons, report = lessons_from(planner, examples)
        if len(examples) - len(report.unexplained) < old.examples:
            return old  # some of their data is gone, or hidden by `--source`
    else:
        found = (planner.plan(one.question, old) for one in examples[:: len(examples) // _ASKED + 1])
        features = [confidence.features(planning) for planning in found if planning.outcomes]
        lessons = replace(old, models={"refuse above": refusal_threshold(features)} if features else {})
    if cache:
        cache.put(key, lessons.to_bytes())
    return lessons
