"""A run's trials, matched across arms and reduced to one value for each question."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from statistics import fmean

from more_itertools import last, map_reduce

from answerpath.lab.design import Contrast, Study
from answerpath.lab.trials.scoring import RIGHT, Row

Key = str | int

TRAITS = {
    "hops": "depth",
    "source": "source",
    "model": "model",
    "coverage": "coverage",
    "shape": "query shape",
    "unaided": "what the model knew unaided",
}


class Results:
    """`rows` holds, by arm, only the questions that every model met in every arm. `everything` holds all."""

    def __init__(self, study: Study, rows: Iterable[Row]) -> None:
        self.study = study
        self.everything: dict[str, list[Row]] = {name: [] for name in study.arms}
        met: dict[Key, set[tuple[str, str]]] = {}
        for row in sorted(rows, key=lambda row: (str(row["question_id"]), row["model"], row["repeat"])):
            if row["arm"] in self.everything:
                self.everything[row["arm"]].append(dict(row))
                met.setdefault(row["question_id"], set()).add((row["arm"], row["model"]))
        self.models = sorted({model for cells in met.values() for _, model in cells})
        complete = len(study.arms) * len(self.models)
        self.questions = {key for key, cells in met.items() if len(cells) == complete}
        self.unmatched = len(met) - len(self.questions)
        self.rows = {
            arm: [row for row in rows if row["question_id"] in self.questions]
            for arm, rows in self.everything.items()
        }
        self._mark_knowledge()

    def _mark_knowledge(self) -> None:
        """By the last arm that shows what a model knows unaided, if the study has one."""
        self.probe = last((name for name, arm in self.study.arms.items() if arm.is_unaided), None)
        if self.probe is None:
            return
        for model, rows in grouped(self.rows[self.probe], "model").items():
            known = by_question(rows)
            for row in (row for rows in self.rows.values() for row in rows if row["model"] == model):
                f1 = known[row["question_id"]]
                row["unaided"] = "knew it" if f1 >= RIGHT else "knew part" if f1 else "knew nothing"

    def differences(
        self, contrast: Contrast, score: str = "f1", keep: Callable[[Row], bool] = lambda row: True
    ) -> list[float]:
        """For each question, the mean over models of the second arm's score minus the first's."""
        arms = (filter(keep, self.rows[arm]) for arm in (contrast.first, contrast.second))
        first, second = (grouped(rows, "model") for rows in arms)
        each: dict[Key, list[float]] = {}
        for model in (model for model in first if model in second):
            before, after = by_question(first[model], score), by_question(second[model], score)
            for key in (key for key in before if key in after):
                each.setdefault(key, []).append(after[key] - before[key])
        return list(map(fmean, each.values()))


def by_question(rows: Iterable[Row], score: str = "f1") -> dict[Key, float]:
    """The mean of each question's trials, leaving out those without this score."""
    scored = (row for row in rows if row[score] is not None)
    return dict(map_reduce(scored, itemgetter("question_id"), itemgetter(score), fmean))


def mean_score(rows: Iterable[Row], score: str = "f1") -> float | None:
    values = by_question(rows, score).values()
    return fmean(values) if values else None


def grouped(rows: Iterable[Row], trait: str) -> dict[str, list[Row]]:
    """By a trait's level, as text; numbers in their order. Rows without the trait are left out."""
    groups = map_reduce((row for row in rows if trait in row), itemgetter(trait))
    return {str(level): groups[level] for level in sorted(groups)}


def share(rows: Sequence[Row], test: Callable[[Row], object]) -> float:
    return sum(bool(test(row)) for row in rows) / len(rows)
