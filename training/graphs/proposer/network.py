"""The small network that proposes moves in the search, and its export as four ONNX graphs."""

from __future__ import annotations

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from answerpath.models.encoder import DIMENSION
from answerpath.planner.graphs.search.lexicon import SHAPE
from answerpath.planner.graphs.search.moves import (
    FLAGS,
    HINTS,
    LIKENESS,
    MAX_MODES,
    RECALL,
    STATE,
    TIES,
    Op,
    Sort,
)

REDUCED = 128  # principal components of a label's vector
WIDTH, STEP_WIDTH, PAIR = 128, 64, 48
KEYS = (32, 32, 16)  # learned matches of a word with a label, with its direction, and with what it leads to
MARKS = 2 + HINTS
_VECTOR_SCALE = 8.0  # unit vectors have tiny components


class Planner(nn.Module):
    def __init__(self, words: int, basis: Tensor) -> None:
        super().__init__()
        self.register_buffer("basis", basis)
        self.project = nn.Linear(DIMENSION, WIDTH, bias=False)
        self.table = nn.Embedding(words, WIDTH)
        nn.init.normal_(self.table.weight, std=0.3)
        self.shapes = nn.Linear(SHAPE, WIDTH)
        self.reader = nn.LSTM(WIDTH, 96, batch_first=True, bidirectional=True)
        self.read_out = nn.Linear(192, WIDTH)
        self.drop = nn.Dropout(0.15)

        self.propose_marks, self.propose_state = nn.Linear(MARKS, WIDTH), nn.Linear(STATE, WIDTH)
        self.proposer = nn.LSTM(WIDTH, STEP_WIDTH, batch_first=True, bidirectional=True)
        self.propose_word, self.propose_all = (
            nn.Linear(2 * STEP_WIDTH, 96),
            nn.Linear(2 * STEP_WIDTH + STATE, 96),
        )
        self.propose_out = nn.Linear(96, len(Op))

        self.ground_marks, self.ground_state = nn.Linear(MARKS + 1, WIDTH), nn.Linear(STATE + len(Op), WIDTH)
        self.grounder = nn.LSTM(WIDTH, STEP_WIDTH, batch_first=True, bidirectional=True)
        self.ground_out = nn.Linear(2 * STEP_WIDTH + WIDTH + MARKS + 1, PAIR + sum(KEYS))

        self.label_form = nn.Linear(2 * REDUCED + FLAGS, 64)
        self.label_key, self.target_key = nn.Linear(REDUCED, KEYS[0]), nn.Linear(REDUCED, KEYS[2])
        self.direction = nn.Linear(64, PAIR + KEYS[1])
        self.label_flags = nn.Linear(FLAGS, PAIR)

        self.pair_likeness, self.pair_extras = nn.Linear(LIKENESS + 3, PAIR), nn.Linear(RECALL + TIES, PAIR)
        self.pair_mix, self.pair_out = nn.Linear(PAIR, PAIR), nn.Linear(PAIR, 3)
        # A direct path from likeness to a choice's logit, which starts out as plain similarity matching.
        self.direct, self.direct_recall = (
            nn.Linear(LIKENESS, 1, bias=False),
            nn.Linear(RECALL + TIES, 1, bias=False),
        )
        with torch.no_grad():
            self.direct.weight.zero_()[0, [0, 1, 2, 7, 9]] = torch.tensor([1.0, 1.0, 0.7, 0.7, 0.7])
            self.direct_recall.weight.zero_()[0, :2] = 0.3
        self.judge = nn.Sequential(nn.Linear(3 * PAIR, 96), nn.ReLU(), nn.Linear(96, 1 + MAX_MODES))

    def read(self, vectors: Tensor, ids: Tensor, shapes: Tensor) -> Tensor:
        words = self.drop(self.project(vectors * _VECTOR_SCALE)) + self.table(ids) + self.shapes(shapes)
        return words + self.read_out(self.reader(words)[0])

    def propose(self, words: Tensor, marks: Tensor, state: Tensor) -> Tensor:
        """A logit for each word and operation."""
        seen = self.proposer(words + self.propose_marks(marks * 3) + self.propose_state(state)[:, None])[0]
        whole = self.propose_all(torch.cat([seen.amax(dim=1), state], dim=-1))
        return self.propose_out(functional.relu(self.propose_word(seen) + whole[:, None]))

    def focus(self, words: Tensor, marks: Tensor, state: Tensor) -> Tensor:
        """What each word asks of a choice.

        `marks` end with the argument, and `state` ends with the operation.
        """
        seen = self.grounder(words + self.ground_marks(marks * 3) + self.ground_state(state)[:, None])[0]
        return self.ground_out(torch.cat([seen, words, marks], dim=-1))

    def describe(self, descriptions: Tensor) -> Tensor:
        label, first, target, flags = descriptions.split([REDUCED, REDUCED, REDUCED, FLAGS], dim=-1)
        label, first, target = (self.drop(part * _VECTOR_SCALE / 2) for part in (label, first, target))
        sign = flags[:, len(Sort) : len(Sort) + 1]
        unsigned = torch.cat([flags[:, : len(Sort)], sign.abs(), flags[:, len(Sort) + 1 :]], dim=-1)
        form = functional.relu(self.label_form(torch.cat([label, first, unsigned], dim=-1)))
        bias, direction = (self.direction(form) * sign).split([PAIR, KEYS[1]], dim=-1)
        return torch.cat(
            [bias + self.label_flags(flags), self.label_key(label), direction, self.target_key(target)],
            dim=-1,
        )

    def score(
        self, focus: Tensor, described: Tensor, likeness: Tensor, extras: Tensor, trust: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each choice: its logit and those of the modes, and for each word whether the move uses it up.

        `trust` scales the learned match of word and label, which knows only the relations that it was trained
        on.
        """
        products = (focus[..., PAIR:] * described[:, None, PAIR:]).split(list(KEYS), dim=-1)
        meaning, direction, target = (part.sum(dim=-1, keepdim=True) / 4 for part in products)
        features = torch.cat([likeness * 3, meaning * trust, direction, target], dim=-1)
        choice = described[:, :PAIR] + self.pair_extras(extras * 3)
        pairs = functional.relu(focus[..., :PAIR] + self.pair_likeness(features) + choice[:, None])
        pairs = pairs + functional.relu(self.pair_mix(pairs))
        span, attention, gate = self.pair_out(pairs).unbind(dim=-1)
        direct = self.direct(likeness * 3)
        weights = torch.stack([(attention + direct[..., 0] / 2).softmax(dim=-1), gate.sigmoid() / 2], dim=1)
        judged = self.judge(torch.cat([(weights @ pairs).flatten(1), choice], dim=-1))
        plain = (weights @ direct).mean(dim=1) + self.direct_recall(extras * 3)
        return torch.cat([judged[:, :1] + plain, judged[:, 1:]], dim=-1), span


class _Part(nn.Module):
    """One graph to export."""

    def __init__(self, planner: Planner, name: str) -> None:
        super().__init__()
        self.planner, self.name = planner, name

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        planner = self.planner
        if self.name == "describe":
            vectors, flags = inputs
            return planner.describe(torch.cat([(vectors @ planner.basis).flatten(1), flags], dim=-1))
        if self.name == "ground":
            return planner.score(planner.focus(*inputs[:3]), *inputs[3:])
        return getattr(planner, self.name)(*inputs)


def export(planner: Planner, folder: Path) -> None:
    shapes = {  # `n` counts words and `c` choices
        "describe": {"vectors": ("c", 3, DIMENSION), "flags": ("c", FLAGS)},
        "read": {"vectors": (1, "n", DIMENSION), "ids": (1, "n"), "shapes": (1, "n", SHAPE)},
        "propose": {"words": (1, "n", WIDTH), "marks": (1, "n", MARKS), "state": (1, STATE)},
        "ground": {
            "words": (1, "n", WIDTH),
            "marks": (1, "n", MARKS + 1),
            "state": (1, STATE + len(Op)),
            "described": ("c", PAIR + sum(KEYS)),
            "likeness": ("c", "n", LIKENESS),
            "extras": ("c", RECALL + TIES),
            "trust": (1,),
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, inputs in shapes.items():
        examples = tuple(
            torch.zeros(
                [{"n": 7, "c": 5}.get(size, size) for size in shape],
                dtype=torch.long if key == "ids" else None,
            )
            for key, shape in inputs.items()
        )
        axes = {
            key: {at: size for at, size in enumerate(shape) if isinstance(size, str)}
            for key, shape in inputs.items()
        }
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Part(planner, name).eval(),
                examples,
                folder / f"{name}.onnx",
                input_names=list(inputs),
                dynamic_axes=axes,
                dynamo=False,
            )
