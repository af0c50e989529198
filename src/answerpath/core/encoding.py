"""Bytes as text. Every file that a user gives is decoded here, in the encoding that chardet names.

It stands in `core` because the settings file needs it. `chardet.detect` alone misreads many short files from
Windows, and long ones whose first accent comes late; each step around it below gives its reason.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice
from typing import Any

from answerpath.core.errors import InputError

_ASCII = bytes(range(128))
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 1 << 16
_LEAD_BYTES = 24  # of a long line, kept before its first byte that is not ASCII
_HEAD_BYTES = 4096  # holds any declaration of a charset
_STRAY_NULS = 4  # more than this at the start, and a file is UTF-16, UTF-32 or not text
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Added to chardet's confidence. A few letters fit many code pages about equally well, and without these it
# misreads a quarter of short Western files.
_HEAD_START = {"cp1252": 0.033, "cp932": 0.033}
# As in browsers, these mean the Windows code pages that extend them. chardet's `prefer_superset` would also
# turn a declared ISO 8859-2 into Windows-1250, whose letters differ.
_EXTENDED = {"ascii": "cp1252", "iso8859-1": "cp1252", "shift_jis_2004": "cp932", "euc_kr": "cp949"}


def encoding_of(data: bytes) -> str | None:
    """The codec of a file, or of some whole lines of one. None if it is not text."""
    head = data[:_HEAD_BYTES]
    if head.count(0) <= _STRAY_NULS and not head.startswith(_WIDE_MARKS):
        # chardet weighs only the start of what it is given, so it gets the lines that can tell it something.
        lines = list(islice(filterfalse(bytes.isascii, io.BytesIO(data)), _SAMPLE_LINES))
        # UTF-8 is not put to it. Its first call takes 130 ms, too long for every start-up, and for one
        # damaged line it would garble the rest, where the decoder names that line.
        sound = sum(line.decode(errors="ignore").encode() == line for line in lines)
        if 2 * sound >= len(lines) or head.startswith(codecs.BOM_UTF8):
            return "utf-8"
        tags = re.findall(rb"(?i)<(?:meta|\?xml)[^<>]*>", head)
        lines = [line[max(0, len(line) - len(line.lstrip(_ASCII)) - _LEAD_BYTES) :] for line in lines]
        # The first line feed keeps a row that starts with "BMW" from passing for a bitmap.
        data = b"".join([b"\n", *tags, *lines, b"\n"]).replace(b"\0", b" ")

    import chardet

    guesses = chardet.detect_all(data, ignore_threshold=True, max_bytes=_SAMPLE_BYTES, compat_names=False)
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
    return _EXTENDED.get(best["encoding"] or "", best["encoding"])


def decode(data: bytes, name: str, encoding: str | None = None, warnings: list[str] | None = None) -> str:
    """The text of a whole file, with no byte-order mark and its line ends untouched."""
    return b"".join(as_utf8([data], name, encoding, [] if warnings is None else warnings, {})).decode()


def as_utf8(
    blocks: Iterable[bytes], name: str, encoding: str | None, warnings: list[str], account: dict[str, Any]
) -> Iterator[bytes]:
    """A stream as valid UTF-8. The first block that is not plain ASCII settles its encoding."""
    decoder, line, previous = None, 1, b""
    for block in chain(blocks, [b""]):
        line, previous = line + count_lines(previous), block
        if decoder is None:
            if encoding is None and block.isascii() and block.count(0, 0, _HEAD_BYTES) <= _STRAY_NULS:
                yield _without_nuls(block, warnings)
                continue
            if encoding is None or block.startswith((codecs.BOM_UTF8, *_WIDE_MARKS)):
                encoding = encoding_of(block)
                if encoding is None:
                    message = "this is not a text file; name its format with --format, or its --encoding"
                    raise InputError(message, path=name)
                if not encoding.startswith("utf"):
                    warnings.append(
                        f"the file is not UTF-8 and was read as {encoding}; --encoding names another"
                    )
            account["encoding"], decoder = encoding, codecs.getincrementaldecoder(encoding)()
        try:
            # Files joined end to end have a mark at the start of each.
            text = decoder.decode(block, final=not block).lstrip("\ufeff").replace("\n\ufeff", "\n")
            yield _without_nuls(text.encode(), warnings)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
            message = (
                f"the text is not valid {encoding}; save it as UTF-8, or name its encoding with --encoding"
            )
            raise InputError(message, path=name, line=line) from error


def _without_nuls(block: bytes, warnings: list[str]) -> bytes:
    if b"\0" not in block:
        return block
    warnings.extend({"NUL characters were read as spaces"} - set(warnings))
    return block.replace(b"\0", b" ")


def count_lines(block: bytes) -> int:
    if len(block) < 4 << 20:
        return block.count(b"\n")
    import numpy as np  # several times faster, but not worth importing for a small file

    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
