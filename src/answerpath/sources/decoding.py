"""From a file to text: decompression, byte-order marks and encodings."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from answerpath.core.errors import InputError
from answerpath.sources import limits
from answerpath.sources.options import DEFAULTS, ReadOptions
from answerpath.sources.reading import Reading, shown

BLOCK_BYTES = 4 << 20
_PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What Windows and older Unix systems save other scripts in. Rarer encodings only cause false guesses.
_LEGACY = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "big5"]
_WESTERN = "cp1252"
_GUESS_BYTES = 1 << 18
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_STRAY_CONTROLS = 4  # more than this at the start, and a file with a NUL is not text
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# Symbols inside a word are what Central European or Mac letters look like when read as Western.
_NOT_WESTERN = re.compile("[A-Za-z][³¹£¥¿¯¾¼‡ˆ‰‹ƒ„†Ÿ][a-z]|[a-z]Ž|\ufffd")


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
            while block := stream.read(BLOCK_BYTES):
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


def read_bytes(path: Path, options: ReadOptions = DEFAULTS) -> bytes:
    return b"".join(byte_blocks(path, options, whole=True))


def check_archive(data: bytes, name: str, options: ReadOptions = DEFAULTS) -> None:
    """Refuse a zip archive, such as a workbook, that would unpack past the limits."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return  # the format's own reader says what is wrong
    limits.check_size(size, len(data), name, options, whole=True)


def decode(data: bytes, name: str, encoding: str | None = None, warnings: list[str] | None = None) -> str:
    """The text of a whole file, with no byte-order mark and its line ends untouched."""
    return b"".join(_as_utf8([data], name, encoding, [] if warnings is None else warnings, {})).decode()


def read_text(path: Path, options: ReadOptions = DEFAULTS, warnings: list[str] | None = None) -> str:
    return decode(read_bytes(path, options), path.name, options.encoding, warnings)


def utf8_blocks(blocks: Iterable[bytes], reading: Reading, encoding: str | None = None) -> Iterator[bytes]:
    """The content as valid UTF-8. `encoding` is one that the file declares."""
    encoding = reading.options.encoding or encoding
    return _as_utf8(blocks, reading.name, encoding, reading.source.warnings, reading.account)


def count_lines(block: bytes) -> int:
    if len(block) < BLOCK_BYTES:
        return block.count(b"\n")
    import numpy as np  # several times faster, but not worth importing for a small file

    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def line_blocks(blocks: Iterable[bytes], reading: Reading) -> Iterator[tuple[int, bytes]]:
    """UTF-8 blocks of whole lines, each ended by a bare line feed, with the number of the first."""
    line, rest, old_mac = 1, b"", None
    for block in utf8_blocks(blocks, reading):
        block = rest + block
        if old_mac is None and (b"\r" in block or b"\n" in block):
            old_mac = block.count(b"\r") > 2 * block.count(b"\n") + block.count(b"\r\n")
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


def _as_utf8(
    blocks: Iterable[bytes], name: str, encoding: str | None, warnings: list[str], account: dict[str, Any]
) -> Iterator[bytes]:
    """Files are taken for UTF-8 until the first block that is not ASCII shows what they are."""
    blocks = iter(blocks)
    first = next(blocks, b"")
    if first.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    encoding = next((wide for mark, wide in _MARKS if first.startswith(mark)), encoding or _unmarked(first))
    wide = codecs.lookup(encoding or "utf-8").name.startswith(("utf-16", "utf-32"))
    if not wide and b"\0" in first and len(_CONTROL.findall(first[:4096])) > _STRAY_CONTROLS:
        message = "this is not a text file; name its format with --format, or its --encoding"
        raise InputError(message, path=name)
    decoder, line, previous = None, 1, b""
    for block in chain([first], blocks, [b""]):
        line += count_lines(previous)
        previous = block
        if not wide and b"\0" in block:
            block = block.replace(b"\0", b" ")
            warnings.extend({"NUL characters were read as spaces"} - set(warnings))
        if encoding is None and block.isascii():
            yield block
            continue
        if decoder is None:
            encoding = encoding or _guess(block, warnings)
            account["encoding"] = encoding
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(block, final=not block)
            # Files joined end to end have a mark at the start of each.
            yield text.lstrip("\ufeff").replace("\n\ufeff", "\n").encode()
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
            message = (
                f"the text is not valid {encoding}; save it as UTF-8, or name its encoding with --encoding"
            )
            raise InputError(message, path=name, line=line) from error


def _unmarked(start: bytes) -> str | None:
    """UTF-16 with no byte-order mark shows as a zero in every other byte."""
    even, odd = start[0:4096:2].count(0), start[1:4096:2].count(0)
    if max(even, odd) > max(min(len(start), 4096) // 20, 10 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guess(block: bytes, warnings: list[str]) -> str:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(block + b"\n" * (len(block) < BLOCK_BYTES))
    except UnicodeDecodeError:
        pass
    else:
        return "utf-8"
    sample = b"\n".join(line for line in block.splitlines() if not line.isascii())[:_GUESS_BYTES]
    high = len(re.findall(rb"[\x80-\xff]", sample))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if any(_is_utf8(line) for line in sample.splitlines()) and in_runs * 2 < high:
        return "utf-8"  # mixed encodings: the decoder names the first line that is not UTF-8
    if sum(map(len, _UTF8_LETTER.findall(sample))) > 0.9 * high:
        return "utf-8"
    if in_runs * 2 < high and not _NOT_WESTERN.search(sample.decode(_WESTERN, "replace")):
        warnings.append("the file is not UTF-8 and was read as Windows-1252; --encoding names another")
        return _WESTERN

    from charset_normalizer import from_bytes

    rivals = _LEGACY if in_runs * 2 >= high else [_WESTERN, "cp1250", "mac_roman", "cp850"]
    best = from_bytes(sample, cp_isolation=rivals).best()
    encoding = best.encoding if best else _WESTERN
    example = shown(sample.partition(b"\n")[0].decode(encoding, "replace"))
    warnings.append(f"the file is not UTF-8 and was read as {encoding} ({example}); --encoding names another")
    return encoding


def _is_utf8(line: bytes) -> bool:
    return "\ufffd" not in line.decode(errors="replace")
