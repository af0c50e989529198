"""From a file to text: unpacking it, and cutting it into blocks of lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from answerpath.core.encoding import as_utf8, count_lines, decode
from answerpath.core.errors import InputError
from answerpath.sources import limits
from answerpath.sources.options import DEFAULTS, ReadOptions
from answerpath.sources.reading import Reading

BLOCK_BYTES = 4 << 20
_PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}


def plain_name(path: str | Path) -> Path:
    """A file's name without the suffix of its compression."""
    name = Path(Path(path).name)
    return Path(name.stem) if name.suffix.lower() in _PACKED_SUFFIXES else name


def suffix_of(path: str | Path) -> str:
    """`.md` for `a.MD.gz`."""
    return plain_name(path).suffix.lower()


def byte_blocks(path: Path, options: ReadOptions, *, whole: bool = False) -> Iterator[bytes]:
    """A file's content, unpacked if it is compressed, whatever it is called."""
    try:
        with path.open("rb") as file:
            start = file.peek(10)
            unpack = next((opener for magic, opener in _UNPACKERS.items() if re.match(magic, start)), None)
            stream, size = unpack(file) if unpack else file, 0
            held: list[bytes] = []
            # A block runs on to a line's end, so that its encoding is not judged by half a character.
            while block := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
                size += len(block)
                packed = file.tell() if unpack and file.seekable() else None
                limits.check_size(size, packed, path.name, options, whole=whole)
                held.append(block)
                # Unpacking runs ahead at first, so that a file past the limit is refused before it is parsed.
                while held and (not unpack or size > 2 * limits.RATIO_FLOOR):
                    yield held.pop(0)
            yield from held
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        message = f"the compressed data is damaged or cut short ({error}); copy or download it again"
        raise InputError(message, path=path.name) from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", path=str(path)) from error


def check_archive(data: bytes, name: str, options: ReadOptions = DEFAULTS) -> None:
    """Refuse a zip archive, such as a workbook, that would unpack past the limits."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return  # the format's own reader says what is wrong
    limits.check_size(size, len(data), name, options, whole=True)


def read_text(path: Path) -> str:
    return decode(b"".join(byte_blocks(path, DEFAULTS, whole=True)), path.name)


def utf8_blocks(blocks: Iterable[bytes], reading: Reading) -> Iterator[bytes]:
    return as_utf8(blocks, reading.name, reading.options.encoding, reading.source.warnings, reading.account)


def line_blocks(blocks: Iterable[bytes], reading: Reading) -> Iterator[tuple[int, bytes]]:
    """UTF-8 blocks of whole lines, each ended by a bare line feed, with the number of the first."""
    line, rest, old_mac = 1, b"", None
    for block in utf8_blocks(blocks, reading):
        block = rest + block
        if old_mac is None and (b"\r" in block or b"\n" in block):
            old_mac = b"\r" in block and block.count(b"\r") > 2 * block.count(b"\n") + block.count(b"\r\n")
        if b"\r" in block:
            held = b"\r" if block.endswith(b"\r") else b""  # its line feed may be in the next block
            block = block.removesuffix(held).replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
            block = (block.replace(b"\r", b"\n") if old_mac else block) + held
        end = block.rfind(b"\n") + 1
        if (block.find(b"\n") if end else len(block)) > limits.LINE_BYTES:
            raise limits.too_long(reading.name, line)
        rest = block[end:]
        if end:
            yield line, block[:end]
            line += count_lines(block)
    if rest := rest.rstrip(b"\r\x1a"):
        yield line, rest + b"\n"
