"""From a study, a graph and questions to the trials to run and the record of what they are."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from answerpath.actions.ask.asker import open_scope
from answerpath.actions.ask.scope import Scope
from answerpath.core.errors import InputError
from answerpath.core.model_settings import ModelSettings, split_model
from answerpath.core.progress import Progress
from answerpath.core.strategy_settings import StrategySettings
from answerpath.core.terms import Fact, Term
from answerpath.core.version import __version__
from answerpath.evaluation.questions import Question
from answerpath.lab.design import PROMPTS, UNAIDED, Arm, Study
from answerpath.lab.questions.files import read_questions
from answerpath.lab.questions.subgraphs import BUDGET, SubgraphBuilder
from answerpath.lab.trials.runs import FORMAT_VERSION
from answerpath.lab.trials.trial import Trial, plan_trials
from answerpath.models.calls import estimate_tokens
from answerpath.models.client import Client
from answerpath.store.snapshot import Snapshot
from answerpath.workspace import Workspace

_COUNTS = ("trials", "calls", "input_tokens", "output_tokens", "max_output_tokens")
_USUAL_REPLY = 100  # tokens
_NAMES = 2  # that a question with no gold query may start from


@dataclass(frozen=True, slots=True)
class RunOptions:
    """Each field is the option of `lab run` with the same name. `tiers` is by model."""

    models: Sequence[str]
    sources: Sequence[str] | None = None
    limit: int | None = None
    budget: int = BUDGET
    seed: int = 0
    max_tokens: int | None = None
    tiers: Mapping[str, str] = field(default_factory=dict)
    unaided: bool = False
    force: bool = False

    def __post_init__(self) -> None:
        if not self.models:
            raise InputError("name the model to study, as in --model openai:NAME")
        if deciders := [model for model in self.models if split_model(model)[0] == "jev"]:
            raise InputError(f"{deciders[0]} only chooses among options; the lab needs a model that writes")
        if strays := [model for model in self.tiers if model not in self.models]:
            raise InputError(f"--tier names {strays[0]}, which no --model does")


@dataclass(frozen=True, slots=True)
class Experiment:
    manifest: dict[str, Any]
    trials: list[Trial]


def prepare(
    study: Study,
    workspace: Workspace,
    files: Sequence[Path],
    options: RunOptions,
    progress: Progress | None = None,
) -> Experiment:
    """No language model is called."""
    if not options.force:
        study.check_matched()
    scope = open_scope(workspace.folder, workspace.settings, options.sources)
    if not scope.has_facts:
        raise InputError(
            "there are no facts to build subgraphs from; give --graph FILE, or add a graph first"
        )
    if options.unaided and not any(arm.is_unaided for arm in study.arms.values()):
        study = replace(study, arms={**study.arms, UNAIDED: Arm(context="none", **PROMPTS["plain"])})
    questions, arms = read_questions(files), study.arms.values()
    builder = SubgraphBuilder(
        scope.graph,
        partial(_linked, scope),
        budget=options.budget,
        largest=max([options.budget, *(arm.size for arm in arms if isinstance(arm.size, int))]),
        seed=options.seed,
        retrieve=partial(_retrieved, scope) if any(arm.context == "retrieved" for arm in arms) else None,
    )
    subgraphs = builder.build(questions, options.limit, progress)
    max_tokens = options.max_tokens or scope.settings.models.max_output_tokens
    trials, left_out = plan_trials(
        study, subgraphs, options.models, budget=options.budget, seed=options.seed, max_tokens=max_tokens
    )
    if not trials:
        reasons = "; ".join(f"{count:,} because {reason}" for reason, count in left_out.most_common())
        raise InputError(f"no question can be used: {reasons}")
    manifest = {
        "format_version": FORMAT_VERSION,
        "answerpath": __version__,
        "study": study.to_dict(),
        "models": list(options.models),
        "model_versions": {},
        "tiers": dict(options.tiers),
        "seed": options.seed,
        "budget": options.budget,
        "limit": options.limit,
        "max_tokens": max_tokens,
        "graph": [source.name for source in scope.sources if source.rows],
        "graph_sha256": _graph_hash(scope.snapshot, [source.key for source in scope.sources]),
        "question_files": [file.name for file in files],
        "questions_sha256": _questions_hash(questions),
        "questions": len({trial.about["question_id"] for trial in trials}),
        "left_out": dict(left_out.most_common()),
        "trials": len(trials),
    }
    return Experiment(manifest, trials)


def estimate(trials: Sequence[Trial], client: Client) -> dict[str, Any]:
    """What the trials would take. Tokens are estimated from characters; a cost with no price is None."""
    by_model = map_reduce(trials, lambda trial: trial.model)
    models = {model: _estimate(model, own, client) for model, own in by_model.items()}
    names = (*_COUNTS, "cost_usd", "max_cost_usd")
    columns = {name: [totals[name] for totals in models.values()] for name in names}
    whole = {name: None if None in column else sum(column) for name, column in columns.items()}
    return whole | {"models": models}


def _estimate(model: str, trials: Sequence[Trial], client: Client) -> dict[str, Any]:
    prompts = [trial.prompt(hop) for trial in trials for hop in range(len(trial.contexts))]
    caps = [trial.max_tokens or client.settings.max_output_tokens for trial in trials for _ in trial.contexts]
    sent, usual = sum(map(estimate_tokens, prompts)), sum(min(cap, _USUAL_REPLY) for cap in caps)
    counts = dict(zip(_COUNTS, (len(trials), len(prompts), sent, usual, sum(caps)), strict=True))
    cost, most = client.price(model, sent, usual), client.price(model, sent, sum(caps))
    return {**counts, "cost_usd": cost, "max_cost_usd": most}


def _linked(scope: Scope, question: str) -> list[Term]:
    mentions = scope.local.planner.linker.mentions(question)[:_NAMES]
    return list(dict.fromkeys(match.term for mention in mentions for match in mention.matches[:_NAMES]))


def _retrieved(scope: Scope, question: str, most: int) -> Sequence[Fact]:
    """What the strategy `read-facts` would show a reader, found with no language model."""
    from answerpath.strategies.gathering import facts_of, walk_from_names
    from answerpath.strategies.job import Job

    job = Job(question, scope, Client(), ModelSettings(), StrategySettings(facts=most), "read-facts")
    return facts_of(job, walk_from_names(job)).facts


def _graph_hash(snapshot: Snapshot, sources: Sequence[str]) -> str:
    """Of the facts in their order, so that it is the same wherever the files lie and however often added."""
    digest = hashlib.sha256()
    for source in sources:
        for batch in snapshot.read_facts(source):
            columns = (batch[name].to_pylist() for name in ("subject", "relation", "object"))
            rows = ("\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
            digest.update("".join(rows).encode(errors="replace"))
    return digest.hexdigest()


def _questions_hash(questions: Sequence[Question]) -> str:
    written = ascii([(question.id, question.fields) for question in questions])
    return hashlib.sha256(written.encode()).hexdigest()
