"""The systems and budgets of the graphwalk report on question answering over graphs built from text."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Preset:
    """Systems are strategies, by their row's name. `normalised` ones run after the graph is normalised."""

    sample: int
    systems: Mapping[str, str]
    normalised: Mapping[str, str] = field(default_factory=dict)
    page_characters: int | None = None


# The report's systems know nothing of the local planner, and its baselines search by meaning.
_WALKED = "decider=model,planner=false,type_hint=true,beam=1"
_SEARCHED = "search=vectors,planner=false"
_WALK = f"walk:{_WALKED}"
_FACTS = f"read-facts:{_WALKED},facts_per_node=12"
_SOURCE = f"read-source:{_WALKED},passages=5"
_BASELINES = {"multi-rag": f"multi-rag:{_SEARCHED},passages=5,steps=5", "rag": f"rag:{_SEARCHED},passages=5"}

PRESETS = {
    "multi-hop": Preset(120, {**_BASELINES, "walk": _WALK, "read-facts": _FACTS}),
    "walk-read": Preset(
        120,
        {**_BASELINES, "walk": _WALK, "read-facts": _FACTS, "read-source": _SOURCE, "hybrid": "hybrid"},
        {"walk, normalised": _WALK, "read-source, normalised": _SOURCE},
    ),
    "fan-out": Preset(
        40,
        {
            "multi-rag": f"multi-rag:{_SEARCHED},pages=true,passages=10,max_passages=20",
            "rag": f"rag:{_SEARCHED},pages=true,passages=10",
            "read-facts": _FACTS,
            "read-source": f"read-source:{_WALKED},pages=true,passages=20",
            "hybrid": "hybrid:pages=true,max_passages=20",
        },
        page_characters=8000,
    ),
}
