"""How much input is accepted. Each limit is well above what real files need, and stands in docs/data.md."""

from answerpath.core.errors import InputError
from answerpath.sources.options import ReadOptions

LINE_BYTES = 16 << 20  # one line or row of a line-based format
NESTING = 100  # levels of JSON, XML or quoted triples
ENTITY_CHARACTERS = 10_000  # what one XML entity may expand to
COLUMNS = 20_000
SHEET_CELLS = 200_000_000  # the rectangle that a sheet's cells span
STREAMED_GIGABYTES = 64.0  # unpacked size of a file that is read piece by piece
WHOLE_GIGABYTES = 2.0  # unpacked size of a file that must be held in memory
RATIO = 500  # unpacked size over packed size ...
RATIO_FLOOR = 64 << 20  # ... once this many bytes have come out


def check_size(size: int, packed: int | None, name: str, options: ReadOptions, *, whole: bool) -> None:
    """Refuse `size` bytes of content, which came from `packed` bytes if the file is compressed."""
    gigabytes = options.max_gigabytes or (WHOLE_GIGABYTES if whole else STREAMED_GIGABYTES)
    remedy = "if you trust the file, raise the limit with --max-gigabytes"
    if size > gigabytes * 1e9:
        raise InputError(f"holds more than the limit of {gigabytes:g} GB; {remedy}", path=name)
    if packed is not None and options.max_gigabytes is None and size > max(RATIO_FLOOR, packed * RATIO):
        raise InputError(f"unpacks to over {RATIO} times its size, which is the limit; {remedy}", path=name)


def too_long(name: str, line: int) -> InputError:
    return InputError(
        f"the line is longer than the limit of {LINE_BYTES >> 20} MB; put each record on a line of its own",
        path=name,
        line=line,
    )


def too_deep(name: str, line: int | None = None) -> InputError:
    return InputError(
        f"nested more than the limit of {NESTING} levels deep; flatten the data", path=name, line=line
    )
