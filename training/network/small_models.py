"""The file of small models beside the network's weights, which tables and graphs each fit a part of."""

import json
from collections.abc import Mapping
from pathlib import Path

from answerpath.planner.logistic import Weights


def store(models: Mapping[str, Weights], folder: Path) -> None:
    path = folder / "models.json"
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    thresholds = {**stored.get("refuse above", {}), **models["refuse above"]}
    path.write_text(json.dumps({**stored, **models, "refuse above": thresholds}, indent=1) + "\n", "utf-8")
