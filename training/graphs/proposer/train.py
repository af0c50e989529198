"""Train the search's network on generated questions: `python -m training.graphs.proposer.train`."""

from __future__ import annotations

import argparse
import dbm.dumb
import json
import multiprocessing
import time
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from answerpath.models.encoder import Encoder
from answerpath.models.fetch import models_folder
from answerpath.planner.graphs.search.lexicon import Vectors
from answerpath.planner.graphs.search.moves import MAX_MODES, MODES, Op
from answerpath.planner.graphs.search.proposer import WEIGHTS
from answerpath.planner.words import FUNCTION_WORDS, OPENING, SLOTS
from training.graphs.grammar.english import rng
from training.graphs.grammar.questions import question
from training.graphs.grammar.sets import Writer
from training.graphs.proposer.network import REDUCED, Planner, export
from training.graphs.proposer.samples import Sampler

Batch = dict[str, np.ndarray]

BATCH = 48
REPLAYS, REPLAY_GAP = 2, 100
RATE, DECAY = 4e-3, 0.05
BLIND = 0.1  # questions read without their content words' vectors, so that structure and likeness must do
UNTRUSTED = 0.5  # moves scored without the learned match of word and label
_TABLE_WORDS = [
    "also",
    "else",
    "other",
    "same",
    "share",
    "shares",
    "shared",
    "co",
    "grand",
    "fellow",
    "not",
    "no",
    "without",
    "non",
    "both",
    "and",
    "or",
    "than",
    "more",
    "less",
    "fewer",
    "most",
    "least",
    "fewest",
    "many",
    "much",
    "number",
    "count",
    "total",
    "average",
    "each",
    "every",
    "between",
    "before",
    "after",
    "since",
    "until",
    "at",
    "exactly",
    "any",
    "there",
    "name",
    "names",
    "kind",
    "type",
    "together",
    "except",
    "highest",
    "lowest",
    "top",
]
_MODE_MASK = torch.tensor([[at < len(MODES[op]) for at in range(MAX_MODES)] for op in Op])


class _Vectors:
    """Word vectors on disk, so that a second run starts at once."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.stored = dbm.dumb.open(str(path), "c")  # noqa: SIM115  (open for the whole run)

    def get(self, key: str) -> bytes | None:
        return self.stored.get(key)

    def put(self, key: str, value: bytes) -> None:
        self.stored[key] = value


def losses(planner: Planner, batch: dict[str, Tensor]) -> tuple[Tensor, dict[str, float]]:
    ids = batch["ids"]
    blind = (torch.rand(len(ids), 1) < BLIND) | (torch.rand(ids.shape) < 0.03)
    vectors = batch["vectors"] + torch.randn_like(batch["vectors"]) * 0.012
    words = planner.read(vectors * ~(blind & (ids == 0))[..., None], ids, batch["shapes"])[batch["question"]]
    logits = (
        planner.propose(words, batch["marks"], batch["state"]).masked_fill(~batch["allowed"], -1e4).flatten(1)
    )
    proposed = batch["slot"] * len(Op) + batch["op"]

    steps, row_step = batch["grounded"], batch["row_step"]
    ops, slots = batch["op"][steps], batch["slot"][steps]
    covered = batch["marks"][steps]
    marks = torch.cat([covered, functional.one_hot(slots, ids.shape[1])[..., None]], dim=-1)
    focus = planner.focus(
        words[steps], marks, torch.cat([batch["state"][steps], functional.one_hot(ops, len(Op))], dim=-1)
    )
    trust = (torch.rand(len(steps)) > UNTRUSTED).float()[row_step, None, None]
    judged, spans = planner.score(
        focus[row_step],
        planner.describe(batch["row_sketch"]),
        batch["row_likeness"],
        batch["row_extras"],
        trust,
    )
    scores = torch.full((len(steps), int(batch["row_place"].max()) + 1), -1e4).index_put(
        (row_step, batch["row_place"]), judged[:, 0]
    )
    gold_rows = (batch["row_place"] == batch["gold"][row_step]).nonzero()[:, 0]
    modes = judged[gold_rows, 1:].masked_fill(~_MODE_MASK[ops], -1e4)
    span_loss = functional.binary_cross_entropy_with_logits(
        spans[gold_rows], batch["span"].float(), 1 - covered[..., 0], reduction="sum"
    )
    parts = {
        "op": functional.cross_entropy(logits, proposed, reduction="sum"),
        "choice": functional.cross_entropy(scores, batch["gold"], reduction="sum"),
        "mode": functional.cross_entropy(modes, batch["mode"], ignore_index=-1, reduction="sum"),
        "span": span_loss * 0.4,
    }
    return sum(parts.values()) / BATCH, {name: part.item() / len(ids) for name, part in parts.items()}


def in_another_process(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Generate on a second core."""
    context = multiprocessing.get_context("fork")
    queue = context.Queue(20)
    context.Process(target=lambda: deque(map(queue.put, batches), maxlen=0), daemon=True).start()
    while True:
        yield queue.get()


def replayed(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Each batch comes round a few times, well apart: generating one costs more than learning from it."""
    recent: deque[Batch] = deque(maxlen=REPLAY_GAP * (REPLAYS - 1) + 1)
    for batch in batches:
        recent.appendleft(batch)
        yield from islice(recent, 0, None, REPLAY_GAP)


def principal_components(sampler: Sampler) -> np.ndarray:
    """The directions in which the words of generated questions differ most."""
    schemas = [sampler.schema() for _ in range(300)]
    words = {
        word for s in schemas for _ in range(8) for word, _ in question(Writer(s.world.classes, s.typed))[0]
    }
    vectors = np.stack([sampler.lexicons[0].sense(word) for word in sorted(words)])
    return np.ascontiguousarray(np.linalg.svd(vectors, full_matrices=False)[2][:REDUCED].T)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng.seed(options.seed)
    np.random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # it compiles and keeps kernels for each batch's shape

    vectors = _Vectors(models_folder() / "training" / "word-vectors")
    sampler = Sampler(options.data, Vectors(Encoder.load(), vectors, size=200_000))
    options.out.mkdir(parents=True, exist_ok=True)
    np.save(options.out / "sense.npy", sampler.sense.astype(np.float16))
    table = ["", OPENING, *SLOTS, *sorted(FUNCTION_WORDS | set(_TABLE_WORDS))]
    rng.seed(options.seed)
    torch.manual_seed(options.seed)
    basis = principal_components(sampler)
    planner = Planner(len(table), torch.from_numpy(basis))
    optimiser = torch.optim.AdamW(
        planner.parameters(), RATE, betas=(0.9, 0.98), weight_decay=DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, options.steps, pct_start=0.04, anneal_strategy="linear", cycle_momentum=False
    )
    batches = replayed(
        in_another_process(sampler.batches(BATCH, {word: at for at, word in enumerate(table)}, basis))
    )
    totals: Counter[str] = Counter()
    started = time.monotonic()
    for step in range(1, options.steps + 1):
        batch = {key: torch.from_numpy(array) for key, array in next(batches).items()}
        loss, parts = losses(planner, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(planner.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        totals.update(parts)
        if step % 250 == 0:
            means = " ".join(f"{name} {total / 250:.3f}" for name, total in totals.items())
            print(f"step {step}: {means} ({time.monotonic() - started:.0f} s)", flush=True)
            totals.clear()
        if step % 1000 == 0 or step == options.steps:
            export(planner, options.out)
            (options.out / "words.json").write_text(json.dumps(table) + "\n")
            planner.train()


if __name__ == "__main__":
    main()
