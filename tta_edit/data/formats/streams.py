"""Opening files, gzipped or not, within limits."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tta_edit.errors import InputError

MIB = 1 << 20
#: Text with much repetition shrinks up to 100-fold, and a file built to fill memory 1,000-fold.
MOST_EXPANSION = 250
ANY_EXPANSION_UP_TO = 16 * MIB
#: For formats that are read whole. JSON Lines has no limit but the one on a line.
MOST_BYTES = 1024 * MIB
MOST_LINE = 64 * MIB
CURE = "save it as UTF-8, or pass --encoding (cp1252, utf-16, ...)"


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_EXPANSION_UP_TO, MOST_EXPANSION * packed):
        raise InputError(f"{path}: it expands more than {MOST_EXPANSION}-fold: if you trust it, unpack it")


def unpacked_size(path: Path) -> int:
    """Goes through a gzip file once, so that a bomb or a damaged end is refused before any work."""
    if not is_gzipped(path):
        return path.stat().st_size
    size = 0
    try:
        with path.open("rb") as packed, gzip.open(packed) as stream:
            while block := stream.read(MIB):
                size += len(block)
                check_expansion(path, packed.tell(), size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged, or not gzip ({error}): copy it again, or drop the .gz") from error
    return size


def check_fits_memory(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path}: over {MOST_BYTES // MIB:,} MiB is too much to read whole: use JSON Lines")


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if is_gzipped(path) else path.open("rb")


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None, cure: str = CURE) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with io.TextIOWrapper(open_bytes(path), codec, newline=newline) as stream:
            yield stream
    except UnicodeError as error:
        raise InputError(f"{path}: it is not {encoding} text: {cure}") from error


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    with open_text(path, encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MOST_LINE), ""), 1):
            if len(line) == MOST_LINE:
                raise InputError(f"{path}, line {number}: over {MOST_LINE // MIB} MiB: give each row a line")
            if not line.isspace():
                yield number, line
