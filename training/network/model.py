"""The network in torch, and its export to ONNX.

All-MiniLM-L6-v2 is cut in three. Its first two layers stay as they are and read each text alone, so their
states can be kept. The next two read every piece of the question and the schema together. The last two, and a
new one, read one pooled vector for each word and item. A small decoder then points at those.
"""

import io
import threading
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from answerpath.planner.network.actions import OPERATORS, SLOT_COUNT
from answerpath.planner.network.decoding import MOST_CHOICES
from answerpath.planner.network.inputs import FEATURES, PAIRS, Match, Pair

PRETRAINED = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
WIDE, HEADS = 384, 12
NARROW, DECODER_HEADS, DECODER_LAYERS = 256, 8, 3
DROPOUT = 0.1
BIAS_SCALE = 10.0  # attention biases move this much faster than other weights
SHUT = -1e4
# At first, attention mostly keeps within a text, as the pretrained layers expect, or follows a match.
_FIRST_BIAS = dict(zip(Pair, (0, 0, -1, -2, -3, -2, -2, -3, -3, -5, -5), strict=True))
_FIRST_MATCH_BIAS = dict(zip(Match, (-3, -1, -0.5, 0, -1, 0), strict=True))


chance = threading.local()
"""Its `random` is the generator for the batch that this thread is working on."""


@cache
def _masks() -> Tensor:
    return (torch.rand(1 << 23, generator=torch.Generator().manual_seed(0)) > DROPOUT) / (1 - DROPOUT)


def dropped(x: Tensor, training: bool) -> Tensor:
    """Dropout, with a slice of one long mask: drawing a new one is slow, and unseeded across threads."""
    if not training:
        return x
    start = chance.random.randrange(len(_masks()) - x.numel())
    return x * _masks()[start : start + x.numel()].view(x.shape)


def heads(x: Tensor, count: int) -> Tensor:
    return x.reshape(x.shape[0], -1, count, x.shape[-1] // count).transpose(1, 2)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)


class BertLayer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], number: int) -> None:
        super().__init__()
        self.project, self.mix = nn.Linear(WIDE, 3 * WIDE), nn.Linear(WIDE, WIDE)
        self.widen, self.narrow = nn.Linear(WIDE, 4 * WIDE), nn.Linear(4 * WIDE, WIDE)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDE, 1e-12), nn.LayerNorm(WIDE, 1e-12)
        names = {
            "project": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "mix": ["attention.output.dense"],
            "first_norm": ["attention.output.LayerNorm"],
            "widen": ["intermediate.dense"],
            "narrow": ["output.dense"],
            "second_norm": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{ours}.{kind}": torch.cat([weights[f"encoder.layer.{number}.{n}.{kind}"] for n in theirs])
                for ours, theirs in names.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, x: Tensor, bias: Tensor | None) -> Tensor:
        mixed = self.mix(attend(*(heads(part, HEADS) for part in self.project(x).split(WIDE, -1)), bias))
        x = self.first_norm(x + dropped(mixed, self.training))
        inner = self.narrow(functional.gelu(self.widen(x)))
        return self.second_norm(x + dropped(inner, self.training))


class Reader(nn.Module):
    """The part that is not trained. Its word vectors are kept in eight bits."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        words = weights["embeddings.word_embeddings.weight"]
        self.register_buffer("scales", words.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("words", (words / self.scales).round().to(torch.int8))
        places = weights["embeddings.position_embeddings.weight"][:256]
        self.register_buffer("places", places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDE, 1e-12)
        self.norm.load_state_dict(
            {kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")}
        )
        self.layers = nn.ModuleList(BertLayer(weights, number) for number in (0, 1))
        self.requires_grad_(False).eval()

    def forward(self, ids: Tensor) -> Tensor:
        x = self.norm(self.words[ids].float() * self.scales[ids] + self.places[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, None)
        return x


class Block(nn.Module):
    """A new layer, normalised before each part. In the decoder it also attends to the memory."""

    def __init__(self, reads_memory: bool) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(NARROW) for _ in range(2 + reads_memory))
        self.project, self.mix = nn.Linear(NARROW, 3 * NARROW), nn.Linear(NARROW, NARROW)
        self.widen, self.narrow = nn.Linear(NARROW, 3 * NARROW), nn.Linear(3 * NARROW, NARROW)
        if reads_memory:
            self.ask, self.take = nn.Linear(NARROW, NARROW), nn.Linear(NARROW, NARROW)

    def forward(
        self,
        x: Tensor,
        bias: Tensor | None,
        memory: Tensor | None = None,
        memory_bias: Tensor | None = None,
        past: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """`memory` and `past` are keys and values, stacked. So is the second result, with these steps'."""
        query, key, value = (
            heads(p, DECODER_HEADS) for p in self.project(self.norms[0](x)).split(NARROW, -1)
        )
        if past is not None:
            key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        x = x + self._dropped(self.mix(attend(query, key, value, bias)))
        if memory is not None:
            query = heads(self.ask(self.norms[2](x)), DECODER_HEADS)
            x = x + self._dropped(self.take(attend(query, memory[0], memory[1], memory_bias)))
        x = x + self._dropped(self.narrow(functional.gelu(self.widen(self.norms[1](x)))))
        return x, torch.stack([key, value]) if past is not None else x

    def _dropped(self, x: Tensor) -> Tensor:
        return dropped(x, self.training)


class Writer(nn.Module):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.pretrained = nn.ModuleList(BertLayer(weights, number) for number in range(2, 6))
        self.register_buffer("offsets", torch.tensor([0, *np.cumsum(FEATURES)[:-1]]))
        self.features = nn.Parameter(torch.zeros(sum(FEATURES), 2 * WIDE + NARROW))
        first = [*_FIRST_BIAS.values(), *_FIRST_MATCH_BIAS.values(), *_FIRST_MATCH_BIAS.values()]
        self.biases = nn.Parameter(
            torch.tensor(first)[:, None].repeat(1, 2 * HEADS + 2 * DECODER_HEADS) / BIAS_SCALE
        )
        self.shrink, self.norm = nn.Linear(WIDE, NARROW), nn.LayerNorm(NARROW)
        self.blocks = nn.ModuleList(Block(False) for _ in range(2))
        self.keys, self.as_choice = nn.Linear(NARROW, NARROW), nn.Linear(NARROW, NARROW)
        self.memory, self.used = nn.Linear(NARROW, 2 * DECODER_LAYERS * NARROW), nn.Linear(NARROW, 1)
        self.operators, self.operator_keys, self.slots, self.steps = (
            nn.Parameter(torch.randn(count, NARROW) * size)
            for count, size in (
                (len(OPERATORS), 0.5),
                (len(OPERATORS), 0.3),
                (SLOT_COUNT, 0.5),
                (MOST_CHOICES, 0.2),
            )
        )
        self.decoder = nn.ModuleList(Block(True) for _ in range(DECODER_LAYERS))
        self.last_norm, self.query = nn.LayerNorm(NARROW), nn.Linear(NARROW, NARROW)

    def places(self, states: Tensor, owners: Tensor, features: Tensor, pairs: Tensor) -> Tensor:
        """A vector for each place. Padding is the pair `PAIRS`, and a piece that pads has the owner -1."""
        owned = (owners[:, :, None] == torch.arange(features.shape[1])).float()
        marks = functional.embedding(features + self.offsets, self.features).sum(2) * 3
        of_pieces, of_places, of_blocks = marks.split([WIDE, WIDE, NARROW], -1)
        table = torch.cat([self.biases * BIAS_SCALE, torch.full_like(self.biases[:1], SHUT)])
        biases = ((pairs[..., None] == torch.arange(PAIRS + 1)).float() @ table).permute(0, 3, 1, 2)
        early, late, *new = biases.split([HEADS, HEADS, DECODER_HEADS, DECODER_HEADS], 1)
        early = owned[:, None] @ early @ owned.transpose(1, 2)[:, None] + (owners < 0)[:, None, None] * SHUT
        x = states + owned @ of_pieces
        for layer in self.pretrained[:2]:
            x = layer(x, early)
        pooling = owned.transpose(1, 2)
        x, late = (
            pooling @ x / pooling.sum(2, keepdim=True).clamp(min=1) ** 0.75 + of_places,
            late.contiguous(),
        )
        for layer in self.pretrained[2:]:
            x = layer(x, late)
        x = self.shrink(x) * 3 + of_blocks
        for block, bias in zip(self.blocks, new, strict=True):
            x, _ = block(x, bias)
        return self.norm(x)

    def offered(self, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each choice, its vector once made and its key; and the memory of each decoder layer."""
        count = places.shape[0]
        choices = torch.cat([self.operators.expand(count, -1, -1), self.as_choice(places)], 1)
        keys = torch.cat([self.operator_keys.expand(count, -1, -1), self.keys(places)], 1)
        memory = self.memory(places).reshape(
            count, -1, DECODER_LAYERS, 2, DECODER_HEADS, NARROW // DECODER_HEADS
        )
        return choices, keys, memory.permute(2, 3, 0, 4, 1, 5)

    def needed(self, places: Tensor) -> Tensor:
        """The log-odds that the sketch points at each item."""
        return self.used(places)[..., 0] * 3

    def logits(self, x: Tensor, keys: Tensor) -> Tensor:
        return self.query(self.last_norm(x)) @ keys.transpose(1, 2) / NARROW**0.5 * 2

    def forward(self, places: Tensor, present: Tensor, previous: Tensor, slots: Tensor) -> Tensor:
        """The logits of every choice of some sketches, each given the right ones before it."""
        choices, keys, memory = self.offered(places)
        count = slots.shape[1]
        x = (
            choices.gather(1, previous[..., None].expand(-1, -1, NARROW))
            + self.slots[slots]
            + self.steps[:count]
        )
        causal, padding = torch.full((count, count), SHUT).triu(1), ~present[:, None, None] * SHUT
        for block, own in zip(self.decoder, memory.contiguous().unbind(), strict=True):
            x, _ = block(x, causal, own.unbind(), padding)
        return self.logits(x, keys)


def pretrained() -> dict[str, Tensor]:
    return load_file(hf_hub_download(PRETRAINED[0], "model.safetensors", revision=PRETRAINED[1]))


class _Encode(nn.Module):
    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self.writer = writer

    def forward(self, states: Tensor, owners: Tensor, features: Tensor, pairs: Tensor) -> tuple[Tensor, ...]:
        places = self.writer.places(states, owners, features, pairs)
        return *self.writer.offered(places), self.writer.needed(places)


class _Decode(_Encode):
    def forward(  # type: ignore[override]
        self,
        previous: Tensor,
        slots: Tensor,
        step: Tensor,
        keys: Tensor,
        memory: Tensor,
        past: Tensor,
        bias: Tensor,
    ) -> tuple[Tensor, Tensor]:
        writer, grown = self.writer, []
        x = previous + writer.slots[slots] + writer.steps[step]
        for number, block in enumerate(writer.decoder):
            x, own = block(x, bias, memory[number], None, past[number])
            grown.append(own)
        return writer.logits(x, keys), torch.stack(grown)


def export(reader: Reader, writer: Writer, folder: Path) -> None:
    writer.eval()
    zeros = lambda *shape: torch.zeros(*shape, dtype=torch.int64)  # noqa: E731
    encoded = {
        "states": torch.zeros(1, 9, WIDE),
        "owners": zeros(1, 9),
        "features": zeros(1, 7, len(FEATURES)),
        "pairs": zeros(1, 7, 7),
    }
    _, keys, memory, _ = _Encode(writer)(*encoded.values())
    decoded = {
        "previous": torch.zeros(4, 3, NARROW),
        "slots": zeros(4, 3),
        "step": zeros(3),
        "keys": keys,
        "memory": memory,
        "past": torch.zeros(DECODER_LAYERS, 2, 4, DECODER_HEADS, 5, NARROW // DECODER_HEADS),
        "bias": torch.zeros(3, 8),
    }
    varying = {"pairs": [1, 2], "step": [0], "memory": [4], "past": [2, 4]}
    varying |= {name: [0, 1] for name in ("previous", "slots", "bias")}
    folder.mkdir(parents=True, exist_ok=True)
    for name, module, inputs in (
        ("read", reader, {"ids": zeros(1, 5)}),
        ("encode", _Encode(writer).eval(), encoded),
        ("decode", _Decode(writer).eval(), decoded),
    ):
        written = io.BytesIO()
        axes = {key: {axis: f"{key}{axis}" for axis in varying.get(key, [1])} for key in inputs}
        torch.onnx.export(
            module, tuple(inputs.values()), written, input_names=list(inputs), dynamic_axes=axes, dynamo=False
        )
        onnx.save(_in_eight_bits(onnx.load_from_string(written.getvalue())), folder / f"{name}.onnx")


def _in_eight_bits(model: onnx.ModelProto) -> onnx.ModelProto:
    """Large matrices are stored as bytes with a scale for each column, and become floats on loading."""
    graph, nodes = model.graph, []
    for node in graph.node:  # traces name files of the machine
        node.ClearField("doc_string")
    for tensor in list(graph.initializer):
        matrix, name = numpy_helper.to_array(tensor), tensor.name
        if (
            matrix.ndim == 2
            and min(matrix.shape) >= NARROW
            and matrix.dtype == np.float32
            and "MatMul" in name
        ):
            scales = np.abs(matrix).max(0) / 127
            graph.initializer.remove(tensor)
            graph.initializer.append(
                numpy_helper.from_array(np.rint(matrix / scales).astype(np.int8), f"{name}.bytes")
            )
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
            nodes.append(
                helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.whole"], to=onnx.TensorProto.FLOAT)
            )
            nodes.append(helper.make_node("Mul", [f"{name}.whole", f"{name}.scales"], [name]))
    nodes += graph.node
    graph.ClearField("node")
    graph.node.extend(nodes)
    return model
