"""What each release left in its folder, and how today's results are compared with it."""

import json
import math
from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in FOLDER.glob("*/surface.json"))


def recorded(release, name):
    return json.loads((FOLDER / release / name).read_text(encoding="utf-8"))


def differences(then, now, place=""):
    """Where two pieces of JSON data differ, other than by keys that `now` adds."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from differences(value, now[key], f"{place}/{key}")
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(then, list) and isinstance(now, list | tuple) and len(then) == len(now):
        for number, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from differences(old, new, f"{place}/{number}")
    elif not _same(then, now):
        yield f"{place} was {then!r} and is {now!r}"


def _same(then, now):
    if {type(then), type(now)} <= {int, float}:
        return math.isclose(then, now, abs_tol=1e-12)
    return then == now and isinstance(then, bool) == isinstance(now, bool)
