"""Fetching the models ahead of their first use."""

from pathlib import Path

from answerpath.models.encoder import ENCODER
from answerpath.models.fetch import fetch, models_folder


def download(*, encoder: bool = True, reader: bool = True) -> Path:
    """Fetch the models that are not here yet. Returns their folder."""
    if encoder:
        fetch(ENCODER)
    if reader:
        from answerpath.models.reader import Reader

        Reader.load().model.prepare()
    return models_folder()
