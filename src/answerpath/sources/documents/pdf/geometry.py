"""Things with a place on a page. Lengths are in points, from the top left of the page as its text stands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

FAR = 1e6
"""Nothing on a page is this far out. A damaged file's lengths may be, or may be no numbers at all."""
_BAND = 16.0
_LARGEST_PAGE = 14_400.0  # the format's own limit


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def shares(self, other: "Box") -> float:
        """The width that both cover. It is negative if a gap parts them."""
        return min(self.right, other.right) - max(self.left, other.left)


def around(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    if len(boxes) == 1:
        return boxes[0].left, boxes[0].top, boxes[0].right, boxes[0].bottom
    return (
        min([box.left for box in boxes]),
        min([box.top for box in boxes]),
        max([box.right for box in boxes]),
        max([box.bottom for box in boxes]),
    )


B = TypeVar("B", bound=Box)


class Bands(Generic[B]):
    """Boxes filed by height, so that a word is compared only with those near it. Their order is kept."""

    def __init__(self, boxes: Iterable[B], margin: float = 0) -> None:
        self._bands: defaultdict[int, list[B]] = defaultdict(list)
        for box in boxes:
            first, last = max(box.top - margin, 0), min(box.bottom + margin, _LARGEST_PAGE)
            for band in range(int(first // _BAND), int(last // _BAND) + 1):
                self._bands[band].append(box)

    def near(self, y: float) -> Sequence[B]:
        return self._bands.get(int(y // _BAND), ())
