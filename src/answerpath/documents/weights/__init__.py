"""Fitted weights that come with the package. `training/text` holds their recipes."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from answerpath.store.passages.corpus import Floats

Weights = Mapping[str, Floats]


@cache
def shipped(name: str) -> Weights:
    with (files(__name__) / f"{name}.npz").open("rb") as file:
        return dict(np.load(file))
