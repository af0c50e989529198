"""What the lab makes of every gold query of QALD-10 and LC-QuAD 2.0. pyoxigraph judges which are valid.

python -m benchmarks.lab_sparql
"""

import argparse
from collections import Counter
from pathlib import Path

import pyoxigraph

from answerpath.lab.questions.files import read_questions
from answerpath.lab.questions.sparql import PREFIXES, UnusableQuery, analyse
from benchmarks.data import DATA

FILES = ("qald10-train", "qald10-test", "lcquad2-test")


def is_valid(query: str) -> bool:
    """On an empty store. A query that names a service is not tried, since it would be called."""
    try:
        if "SERVICE" not in query.upper():
            pyoxigraph.Store().query(query, prefixes=PREFIXES)
    except SyntaxError:
        return False
    return True


def survey(path: Path, every: int = 1) -> dict[str, Counter]:
    counts = {name: Counter() for name in ("shapes", "hops", "unusable")}
    for question in read_questions([path])[::every]:
        text = question.fields["sparql"]
        try:
            query = analyse(text)
            counts["shapes"][query.shape] += 1
            counts["hops"][query.hops] += 1
        except UnusableQuery as error:
            counts["unusable"][error.reason + (", though pyoxigraph takes it" if is_valid(text) else "")] += 1
    return counts


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    folder = DATA / "questions"
    for name in FILES:
        found = survey(folder / f"{name}.jsonl.gz")
        print(f"{name}: {found['shapes'].total():,} used, {found['unusable'].total():,} not", flush=True)
        for title, counter in found.items():
            print(f"  {title}: {dict(sorted(counter.items()))}")
