"""Model files: read from a folder, and downloaded into it once if they are not there."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from answerpath.core.errors import ModelError


@dataclass(frozen=True)
class ModelFiles:
    """Files of a Hugging Face repository at one commit, each with its SHA-256."""

    repository: str
    revision: str
    files: Mapping[str, str]


def models_folder() -> Path:
    """`ANSWERPATH_MODELS`, else `answerpath/models` in the user's cache folder."""
    if chosen := os.environ.get("ANSWERPATH_MODELS"):
        return Path(chosen).expanduser()
    return cache_folder() / "models"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "answerpath"


def fetch(model: ModelFiles, folder: Path | None = None) -> Path:
    """The folder that holds the model's files, after downloading any that are missing."""
    target = (folder or models_folder()) / model.repository
    for name, digest in model.files.items():
        if not (target / name).is_file():
            _download(model, name, digest, target / name)
    return target


def _download(model: ModelFiles, name: str, digest: str, target: Path) -> None:
    from huggingface_hub import hf_hub_download

    print(f"Downloading {model.repository}/{name} (once)", file=sys.stderr)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
            fetched = hf_hub_download(model.repository, name, revision=model.revision, local_dir=scratch)
            with open(fetched, "rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
            if found != digest:
                raise ValueError(f"its SHA-256 is {found}, not {digest}")
            shutil.move(fetched, target)
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelError(
            f"Could not download {model.repository}/{name} to {target.parent}: {cause}\n"
            "Run `answerpath download` on a machine with a network, copy the folder that it names here, "
            "and set ANSWERPATH_MODELS to it."
        ) from error
