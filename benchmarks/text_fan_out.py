"""Fan-out questions over list pages and item pages that are generated from the GeoQuery facts.

    python -m benchmarks.text_fan_out [--half tuning] [--sample 150]

A list page names the members, as a table, as items or in a sentence. The value that is asked for stands
only on each member's own page, in one of several wordings. The halves share their wordings, but no question.
"""

import argparse
import gzip
import random
import statistics
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph

from answerpath import Workspace
from answerpath.evaluation.text_scores import parts_found
from benchmarks.data import DATA

SENTENCES = {
    "capital": ["Its capital is {}.", "The state government sits in {}, the capital.", "{} is the capital."],
    "population": ["It has a population of {}.", "The census counted {} residents.", "{} people live there."],
    "area": ["It covers an area of {} square miles.", "Its area is {} square miles."],
    "highest_point": ["The highest point is {}.", "The land rises to its highest point at {}."],
    "length": ["It is {} km long.", "It runs for a length of {} km."],
    "elevation": ["Its summit has an elevation of {} metres.", "It stands {} metres above sea level."],
}
EACH = [
    "What is the {noun} of each of the {set}?",
    "For each of the {set}, what is its {noun}?",
    "What are the {nouns} of the {set}?",
    "List the {set} and their {nouns}.",
    "Give the {noun} of all {set}.",
]
NUMBERS = {2: "two", 3: "three", 4: "four", 5: "5"}


def facts() -> dict[str, dict[str, list[str]]]:
    """Each node's values by relation. A node's id starts with its kind: `city/austin/texas`."""
    found = defaultdict(lambda: defaultdict(list))
    with gzip.open(DATA / "graphs/geoquery/graph.nt.gz") as file:
        for triple in pyoxigraph.parse(file, pyoxigraph.RdfFormat.N_TRIPLES):
            subject, relation, value = (t.value.partition("/geoquery/")[2] or t.value for t in triple.triple)
            found[subject][relation.rpartition("#")[2]].append(value)
    return found


class Atlas:
    def __init__(self) -> None:
        self.facts = facts()
        self.chance = random.Random(0)
        self.pages: dict[str, str] = {}
        self.questions: list[tuple[str, dict[str, str]]] = []
        for node in sorted(self.facts):
            self.item_page(node)
        for state in self.of_kind("state"):
            self.state_lists(state)
        for river in self.of_kind("river"):
            states = self.facts[river]["flows_through"]
            described = f"states that the {self.name(river)} flows through"
            self.list_page(described, states, f"The {self.name(river)} flows through these states", None)
            self.ask(described, states, self.chance.choice(["capital", "population", "highest_point"]))

    def of_kind(self, kind: str) -> list[str]:
        return sorted(node for node in self.facts if node.startswith(f"{kind}/"))

    def name(self, node: str) -> str:
        return self.facts[node]["label"][0].title() + " River" * node.startswith("river/")

    def value(self, node: str, relation: str) -> str:
        value = self.facts[node][relation][0]
        return self.name(value) if value in self.facts else f"{round(float(value)):,}"

    def item_page(self, node: str) -> None:
        kind, name = node.partition("/")[0], self.name(node)
        if kind in ("state", "city", "river", "mountain", "lake"):
            place = "".join(
                f", {self.name(s)}" for s in self.facts[node]["located_in_state"][: kind == "city"]
            )
            said = [
                self.chance.choice(forms).format(self.value(node, r))
                for r, forms in SENTENCES.items()
                if self.facts[node][r]
            ]
            self.chance.shuffle(said)
            self.pages[node] = (
                f"# {name}{place}\n\n{name} is a {kind} in {place[2:] or 'the United States'}. "
                f"{' '.join(said)}\n"
            )

    def list_page(self, title: str, nodes: list[str], lead: str, figure: str | None) -> None:
        names = [self.name(node) for node in nodes]
        form = self.chance.choice(
            ["table", "items", "sentence"] if 1 < len(nodes) < 9 else ["table", "items"]
        )
        if form == "table":
            rows = [
                f"| {n} | {self.value(node, figure) if figure else ''} |"
                for n, node in zip(names, nodes, strict=True)
            ]
            body = "\n".join([f"{lead}.\n", f"| Name | {(figure or 'notes').title()} |", "|---|---|", *rows])
        elif form == "items":
            body = f"{lead}:\n\n" + "\n".join(f"- {name}" for name in names)
        else:
            body = f"{lead}: {', '.join(names[:-1])} and {names[-1]}."
        self.pages[title] = f"# List of {title}\n\n{body}\n"

    def ask(self, described: str, nodes: list[str], relation: str) -> None:
        if 1 < len(nodes) <= 12 and all(self.facts[node][relation] for node in nodes):
            noun = relation.replace("_", " ")
            question = self.chance.choice(EACH).format(noun=noun, nouns=f"{noun}s", set=described)
            self.questions.append((question, {self.name(node): self.value(node, relation) for node in nodes}))

    def state_lists(self, state: str) -> None:
        name = self.name(state)
        if neighbours := self.facts[state]["borders"]:
            self.list_page(
                f"states that border {name}", neighbours, f"{name} borders these states", "population"
            )
            self.ask(
                f"states that border {name}",
                neighbours,
                self.chance.choice(["capital", "area", "highest_point"]),
            )
            for count, top in self.ranked(neighbours, "population"):
                self.ask(f"{count} most populous states that border {name}", top, "capital")
        for kind, plural, relation, link, best in (
            ("city", "cities", "population", "located_in_state", "largest"),
            ("river", "rivers", "length", "flows_through", "longest"),
            ("mountain", "mountains", "elevation", "located_in_state", "highest"),
        ):
            nodes = [
                n for n in self.of_kind(kind) if state in self.facts[n][link] and self.facts[n][relation]
            ]
            if nodes:
                self.list_page(f"{plural} in {name}", nodes, f"{name} has the following {plural}", None)
                self.ask(f"{plural} in {name}", nodes, relation)
                for count, top in self.ranked(nodes, relation):
                    self.ask(f"{count} {best} {plural} in {name}", top, relation)

    def ranked(self, nodes: list[str], relation: str) -> Iterator[tuple[str, list[str]]]:
        count = self.chance.choice(list(NUMBERS))
        if count < len(nodes):
            yield (
                NUMBERS[count],
                sorted(nodes, key=lambda node: -float(self.facts[node][relation][0]))[:count],
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("tuning", "reporting"), default="reporting")
    parser.add_argument("--sample", type=int, default=150)
    parser.add_argument(
        "--misses", action="store_true", help="print the questions that were not wholly right"
    )
    args = parser.parse_args()
    atlas, parity = Atlas(), args.half == "reporting"
    asked = sorted(atlas.questions, key=lambda pair: zlib.crc32(pair[0].encode()))
    asked = [pair for pair in asked if zlib.crc32(pair[0].encode()) % 2 == parity][: args.sample]
    loose, paired = [], []
    with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch) / "db") as workspace:
        (pages := Path(scratch) / "pages").mkdir()
        for number, text in enumerate(atlas.pages.values()):
            (pages / f"{number}.md").write_text(text, encoding="utf-8")
        workspace.add(pages)
        for question, reference in asked:
            answer = workspace.ask(question)
            loose.append(
                parts_found(
                    " ".join(cell or "" for row in answer.rows or [answer.answers] for cell in row), reference
                )
            )
            rows = {row[0]: row[1] or "" for row in answer.rows}
            paired.append(
                rows.keys() == reference.keys() and all(reference[item] in rows[item] for item in rows)
            )
            if args.misses and not paired[-1]:
                print(question, reference, answer.rows or answer.answers or answer.reason, sep="\n  ")
    print(
        f"{len(atlas.pages)} pages, {len(asked)} questions: loose accuracy {statistics.mean(loose):.3f},",
        end=" ",
    )
    print(
        f"strict {statistics.mean(share == 1 for share in loose):.3f}, "
        f"exactly the right rows {statistics.mean(paired):.3f}"
    )


if __name__ == "__main__":
    main()
