"""Train the network on tables and graphs: `python -m training.network.train`. A stopped run resumes."""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from answerpath.models.encoder import Encoder
from answerpath.planner.network import actions
from answerpath.planner.network.decoding import MOST_CHOICES, WEIGHTS, Action, owners_of, pieces_of
from answerpath.planner.network.inputs import PAIRS, Input, Role, input_for
from answerpath.planner.network.sketch import SketchError
from benchmarks.data import DATA
from training.graphs.chain_examples import ChainExamples
from training.graphs.grammar.english import rng
from training.network.model import SHUT, Reader, Writer, chance, export, pretrained
from training.tables.damage import damaged
from training.tables.examples import CACHE, Example, examples_of, sources

FIRST_STEPS, STEPS = 4400, 11_400  # the first are on tables alone; then the rates warm up again
WARM_UP, COOLING = 100, 0.5  # steps; the last share of a stage, over which the rates fall to nothing
PRETRAINED_RATE, NEW_RATE, DECAY = 2e-4, 7e-4, 0.03
SECOND_RATE = 0.75  # of those, in the second stage
BATCH, THREADS = 12, 2  # a step takes a batch for each thread
CHAIN_SHARE = 0.6  # of the questions, that are about graphs
USED_WEIGHT = 0.3  # of the loss for saying which items a sketch uses
_SORTED_TOGETHER = 24  # batches
_SAVE_EVERY, _CHECK_EVERY = 50, 500
_CHECKED = 240  # held-out questions from each origin


class Sample(NamedTuple):
    given: Input
    choices: list[int]
    slots: list[int]
    masks: list[NDArray[np.bool_]]

    @property
    def size(self) -> int:
        return (
            len(self.given.spans) + sum(map(len, self.given.texts)) + len(self.given.items) + len(self.slots)
        )


def sample_of(example: Example) -> Sample | None:
    """None if the data lacks something that the sketch names, such as a table with no rows."""
    with suppress(SketchError):
        given = input_for(example.question, example.tables, example.mentions)
        choices, slots = actions.choices_of(example.sketch, given)
        if len(choices) <= MOST_CHOICES and example.tables:
            steps = zip(slots, [actions.END, *choices], strict=False)
            return Sample(given, choices, slots, [actions.allowed(slot, given, last) for slot, last in steps])
    return None


def chain_sample(given: Input, decisions: Sequence[Action]) -> Sample:
    slots, choices, masks = map(list, zip(*decisions, strict=True))
    return Sample(given, choices, slots, masks)


class Batcher:
    """Keeps what the untrained layers make of each text."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._tokenize = reader, cache(Encoder.load().tokens)
        self._states: dict[tuple[str, ...], Tensor] = {}

    def read(self, samples: Sequence[Sample]) -> None:
        texts = {text for sample in samples for text in (sample.given.words, *sample.given.texts)}
        by_length = defaultdict(list)
        for text in sorted(texts - self._states.keys()):
            ids = pieces_of(text, self._tokenize)[0]
            by_length[len(ids)].append((text, ids))
        for some in by_length.values():
            states = self._reader(torch.tensor([ids for _, ids in some])).half()
            self._states |= zip((text for text, _ in some), states, strict=True)

    def tensors(self, samples: Sequence[Sample]) -> dict[str, Tensor]:
        parts: dict[str, list[Tensor]] = defaultdict(list)
        size = max(len(sample.given.features) for sample in samples)
        for given, choices, slots, masks in samples:
            names = [self._states[text][1:-1] for text in given.texts]
            owners = owners_of(
                given, pieces_of(given.words, self._tokenize)[1], [len(name) for name in names]
            )
            previous, extra = [actions.END, *choices[:-1]], size - len(given.features)
            parts["states"].append(torch.cat([self._states[given.words], *names]).float())
            arrays = {
                "owners": owners,
                "features": given.features,
                "pairs": np.pad(given.pairs, (0, extra), constant_values=PAIRS),
                "present": np.ones(len(given.features), np.bool_),
                "allowed": np.pad(masks, ((0, 0), (0, extra))),
                "previous": np.array(previous),
                "slots": np.array(slots),
                "choices": np.array(choices),
                "used": np.isin(np.arange(size) + len(actions.OPERATORS), choices),
            }
            for name, array in arrays.items():
                parts[name].append(torch.from_numpy(array))
        return {
            name: torch.nn.utils.rnn.pad_sequence(
                some, batch_first=True, padding_value=-1 if name in ("owners", "choices") else 0
            )
            for name, some in parts.items()
        }


def losses(writer: Writer, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The batch's loss, and whether each of its sketches would be written without a fault."""
    places = writer.places(batch["states"], batch["owners"], batch["features"], batch["pairs"])
    logits = writer(places, batch["present"], batch["previous"], batch["slots"]) + ~batch["allowed"] * SHUT
    choices, items = batch["choices"], batch["features"][..., 0] >= Role.TABLE
    written = functional.cross_entropy(
        logits.flatten(0, 1), choices.flatten(), ignore_index=-1, reduction="sum"
    )
    used = functional.binary_cross_entropy_with_logits(
        writer.needed(places)[items], batch["used"][items].float(), reduction="sum"
    )
    return (written + USED_WEIGHT * used) / len(choices), (
        (logits.argmax(-1) == choices) | (choices < 0)
    ).all(1)


def batches(
    questions: Sequence[Sequence[Example]], chains: ChainExamples, batcher: Batcher, done: int
) -> Iterator[list[Sample]]:
    """Of like sizes, from the batch after those `done`. Each pass shows one wording of each question."""
    length = BATCH * _SORTED_TOGETHER

    @cache
    def order(number: int) -> list[int]:
        return Random(number).sample(range(len(questions)), len(questions))

    for group in count(done // _SORTED_TOGETHER):
        random, samples = Random(f"group {group}"), []
        of_tables = (
            length if group * length < FIRST_STEPS * BATCH * THREADS else round(length * (1 - CHAIN_SHARE))
        )
        for number, place in (
            divmod(at, len(questions)) for at in range(group * of_tables, (group + 1) * of_tables)
        ):
            example = random.choice(questions[order(number)[place]])
            samples.append(sample_of(damaged(example, random)) or sample_of(example))
        samples += [chain_sample(*chains.draw(f"{group} {at}")) for at in range(length - of_tables)]
        batcher.read(samples)
        samples.sort(key=lambda sample: sample.size)
        # A step's batches are neighbours in size, so that its threads end together.
        steps = [samples[at : at + BATCH * THREADS] for at in range(0, length, BATCH * THREADS)]
        random.shuffle(steps)
        made = [step[thread::THREADS] for step in steps for thread in range(THREADS)]
        yield from made[max(0, done - group * _SORTED_TOGETHER) :]


def check(writer: Writer, batcher: Batcher, held_out: dict[str, list[Sample]]) -> str:
    writer.eval()
    figures = []
    with torch.no_grad():
        for origin, samples in filter(lambda pair: pair[1], held_out.items()):
            batcher.read(samples)
            found = [
                losses(writer, batcher.tensors(samples[at : at + 8])) for at in range(0, len(samples), 8)
            ]
            loss, right = np.mean([loss for loss, _ in found]), torch.cat([right for _, right in found])
            figures.append(f"{origin} loss {loss:.2f}, same sketch {right.float().mean():.3f}")
    writer.train()
    return "; ".join(figures)


def load_questions() -> tuple[list[list[Example]], dict[str, list[Sample]]]:
    questions, held_out, counts = [], defaultdict(list), defaultdict(int)
    for source in sources():
        usable = [kept for some in examples_of(source) if (kept := list(filter(sample_of, some)))]
        if source.is_held_out:
            held_out[source.origin] += [sample_of(wordings[0]) for wordings in usable]
        else:
            questions += usable
            counts[source.origin] += len(usable)
    print(
        "questions:",
        dict(counts),
        "held out:",
        {name: len(some) for name, some in held_out.items()},
        flush=True,
    )
    chosen = {name: Random(0).sample(some, min(_CHECKED, len(some))) for name, some in held_out.items()}
    return questions, {name: sorted(some, key=lambda sample: sample.size) for name, some in chosen.items()}


def _pace(step: int, steps: int) -> float:
    """The share of the full learning rates to use."""
    first, last, most = (0, FIRST_STEPS, 1.0) if step <= FIRST_STEPS else (FIRST_STEPS, steps, SECOND_RATE)
    return most * min((step - first) / WARM_UP, 1, (1.01 - (step - first) / (last - first)) / COOLING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--checkpoint", type=Path, default=CACHE / "checkpoint.pt")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    weights = pretrained()
    reader, writer = Reader(weights), Writer(weights)
    parameters = list(writer.parameters())
    old = set(writer.pretrained.parameters())
    groups = [
        {"params": [p for p in parameters if (p in old) == was], "rate": rate, "weight_decay": decay}
        for was, rate, decay in ((True, PRETRAINED_RATE, 0.0), (False, NEW_RATE, DECAY))
    ]
    optimiser, done = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), 0
    if options.checkpoint.exists():
        saved = torch.load(options.checkpoint)
        writer.load_state_dict(saved["writer"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    batcher = Batcher(reader)
    questions, held_out = load_questions() if done < options.steps else ([], {})
    chains = ChainExamples(DATA)
    rng.seed(0)
    held_out["graphs"] = [chain_sample(*chains.shown(*one)) for one in chains.held_out[:_CHECKED]]
    stream, started, recent = batches(questions, chains, batcher, done * THREADS), time.monotonic(), []

    def gradients(batch: dict[str, Tensor], seed: int) -> tuple[float, tuple[Tensor, ...]]:
        torch.set_flush_denormal(True)
        chance.random = Random(seed)
        loss, _ = losses(writer, batch)
        return loss.item(), torch.autograd.grad(loss, parameters)

    def next_step() -> list[dict[str, Tensor]]:
        return [batcher.tensors(samples) for samples in islice(stream, THREADS)]

    with ThreadPoolExecutor(THREADS + 1) as threads:
        coming = threads.submit(next_step)
        for step in range(done + 1, options.steps + 1):
            ready, coming = coming.result(), threads.submit(next_step)
            found = list(threads.map(gradients, ready, count(step * THREADS)))
            for parameter, first, *others in zip(parameters, *(some for _, some in found), strict=True):
                parameter.grad = sum(others, first).contiguous()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            for group in optimiser.param_groups:
                group["lr"] = group["rate"] * _pace(step, options.steps)
            optimiser.step()
            recent += [loss for loss, _ in found]
            if step % _SAVE_EVERY == 0 or step == options.steps:
                saved = {"writer": writer.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
                torch.save(saved, unfinished := options.checkpoint.with_suffix(".new"))
                unfinished.replace(options.checkpoint)
                print(
                    f"step {step}, {time.monotonic() - started:.0f} s: loss {np.mean(recent):.2f}", flush=True
                )
                recent = []
            if step % _CHECK_EVERY == 0 or step == options.steps:
                print(f"step {step}: {check(writer, batcher, held_out)}", flush=True)
    export(reader, writer, options.out)


if __name__ == "__main__":
    main()
