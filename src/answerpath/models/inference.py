"""ONNX Runtime and tokenizers, as every model here uses them: on the CPU, quiet, and with telemetry off."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from answerpath.core.errors import ModelError


def open_session(model: Path | bytes) -> Any:
    """One thread: questions are too short to gain from more, and callers run in parallel."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    source = model if isinstance(model, bytes) else str(model)
    return onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])


def open_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(folder / "tokenizer.json")).compile()


def token_ids(tokenizer: Any, text: str) -> list[int]:
    """Of the text alone, in which a special token's name is only text."""
    options = {"add_special_tokens": False, "encode_special_tokens": True}
    return list(tokenizer.encode(text, padding=None, truncation=None, **options).ids)


def once(locate: Callable[[], Path], read: Callable[[Path], Any]) -> Callable[[], Any]:
    """What `read` makes of a model's folder, when it is first wanted. Threads wait for the one reading."""
    lock = threading.Lock()

    @cache
    def load() -> Any:
        with readable(folder := locate()):
            return read(folder)

    def loaded() -> Any:
        with lock:
            return load()

    return loaded


@contextmanager
def readable(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these libraries raise plain exceptions from native code
        remedy = "Delete that folder and run `answerpath download`."
        raise ModelError(f"The model in {folder} cannot be read: {error}. {remedy}") from error
