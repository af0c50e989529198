import json

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from answerpath.core.errors import ModelError
from answerpath.models.reader import READER, Reader

TEXT = "Café notes ☕\nMill Oru's wheel (built 1840) grinds rye."


def exact_logits(folder, ids):
    """RoBERTa in full precision, from its published definition."""
    weights = {k.removeprefix("roberta."): v for k, v in load_file(folder / "model.safetensors").items()}
    config = json.loads((folder / "config.json").read_text())

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)) + 2, "token_type": 0}
    x = norm("embeddings", sum(weights[f"embeddings.{t}_embeddings.weight"][row] for t, row in rows.items()))
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        query, key, value = (
            dense(f"{layer}.attention.self.{part}", x).reshape(len(ids), -1, 64).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = (softmax(query @ key.swapaxes(1, 2) / 8, axis=-1) @ value).swapaxes(0, 1).reshape(x.shape)
        x = norm(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", mixed))
        inner = dense(f"{layer}.intermediate.dense", x)
        x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))
    return dense("qa_outputs", x)


def test_the_quantised_graph_follows_the_checkpoint():
    model = Reader.load().model
    ids = [0, *model.tokens("What does Mill Oru grind?")[0], 2, 2, *model.tokens(TEXT)[0], 2]
    ours, exact = model.run(ids), exact_logits(model.prepare(), ids)
    assert np.corrcoef(ours.ravel(), exact.ravel())[0, 1] > 0.98
    assert ours.argmax(axis=0).tolist() == exact.argmax(axis=0).tolist()


def test_words_are_encoded_as_the_whole_text_would_be():
    model, text = Reader.load().model, TEXT.replace("\n", " ")
    whole = Tokenizer.from_file(str(model.prepare() / "tokenizer.json")).compile()
    assert model.tokens(text)[0] == list(whole.encode(text, add_special_tokens=False).ids)


def test_the_margin_says_whether_the_text_answers():
    best = Reader.load().read("What does Mill Oru grind?", TEXT)[0]
    assert TEXT[best.start : best.end] == "rye"
    assert best.margin > 0 > Reader.load().read("Who owns Quill Works?", TEXT)[0].margin


def test_empty_and_overlong_texts():
    assert Reader.load().read("Who?", " ") == []
    assert Reader.load().read("What is ground?", "Rye is ground. " * 200)


def test_a_damaged_model_names_the_remedy(tmp_path):
    (folder := tmp_path / READER.repository).mkdir(parents=True)
    for name in READER.files:
        (folder / name).write_text("{}")
    with pytest.raises(ModelError, match="Delete that folder"):
        Reader(tmp_path).read("Who?", "Ann.")
