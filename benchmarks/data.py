"""Where the public data sets are: ../shared/data, or the folder that ANSWERPATH_DATA names."""

import gzip
import json
import os
import random
from pathlib import Path

DATA = Path(os.environ.get("ANSWERPATH_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()


def read_records(file: Path) -> list[dict]:
    """The records of a gzipped JSON Lines file."""
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sample(questions: list[dict], limit: int | None) -> list[dict]:
    """At most `limit` of the questions, always the same ones."""
    return (
        questions if limit is None or limit >= len(questions) else random.Random(0).sample(questions, limit)
    )
