"""Finds and opens the files that a command is given, and says in which of them a fault lies."""

import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from gzip import BadGzipFile, GzipFile
from io import BufferedIOBase, BufferedReader, BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, cast

from .._codec import too_large
from ..errors import WireError
from ..rules.ledger.chain import READ_ALL_SEGMENTS, LedgerReader, TornTail
from .command import CannotRun, Finding, Progress, note, printable

STANDARD_INPUT = "-"

LONGEST_PIECE = 64 * 1024 * 1024
"""The most that is held at once. It is the size of a city's segment, so of its longest line."""

_BLOCK = 256 * 1024
_SEGMENT_START = re.compile("ledger-[0-9]{20}")
_GIVE_THE_FOLDER = "Give the folder that has them all. `validate --no-chain` reads a part alone."


def is_segment(name: str | Path) -> bool:
    return bool(re.fullmatch(rf"{_SEGMENT_START.pattern}\.jsonl(\.gz)?", Path(name).name))


def is_folder(name: str) -> bool:
    return name != STANDARD_INPUT and Path(name).is_dir()


def label_of(name: str) -> str:
    return "<stdin>" if name == STANDARD_INPUT else printable(name)


def segments_in(folder: str) -> list[str]:
    """The files of the ledger in `folder`, or of the city there, in order; none if it has none.

    Raises:
        CannotRun: if a file is named nearly as a segment, and no other has its number. Also if
            both places have segments, since either could be the ledger.
    """
    places = filter(Path.is_dir, [Path(folder, ".sprawling", "ledger"), Path(folder)])
    paths = [path for place in places for path in sorted(place.iterdir())]
    numbered = [(start[0], path) for path in paths if (start := _SEGMENT_START.match(path.name))]
    if len({path.parent for path in paths if is_segment(path)}) > 1:
        raise CannotRun(f"{folder}: segments are both here and in .sprawling/ledger; keep one set")
    # The first of each number wins, so a plain segment is read in place of a gzipped one.
    segments = {number: path for number, path in reversed(numbered) if is_segment(path)}
    for number, path in numbered:
        if number not in segments:
            raise CannotRun(f"{path}: this may be a segment; name it {number}.jsonl, or move it")
        if path != segments[number]:
            note(f"{path}: note: left out, because {segments[number]} is read as that segment")
    return [str(segments[number]) for number in sorted(segments)]


@contextmanager
def opened(name: str, progress: Progress | None = None) -> Iterator[Iterator[bytes]]:
    """A file's lines, each with its line end. A name that ends in .gz is read through gzip."""
    if name == STANDARD_INPUT and sys.stdin is None:
        raise CannotRun("standard input is closed")
    try:
        file = nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else open(name, "rb", _BLOCK)  # noqa: PTH123, SIM115
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
    try:
        with file as raw, _unzipped(name, cast(BufferedReader, raw)) as stream:
            yield chain.from_iterable(_batches_of_lines(label_of(name), stream, progress))
    except (BadGzipFile, EOFError, zlib.error):
        raise CannotRun(f"{name}: not gzip, or the gzip is damaged or cut short") from None
    finally:
        if progress:
            progress.clear()


@contextmanager
def _unzipped(name: str, file: BufferedReader) -> Iterator[BufferedIOBase]:
    if not name.endswith(".gz"):
        yield file
        return
    if not file.peek(1):  # Python takes an empty file for a whole gzip.
        raise EOFError
    with GzipFile(fileobj=file) as stream:
        try:
            yield stream
        except (WireError, Finding):
            # Only the checksum at its end shows whether the gzip is at fault.
            while stream.read(_BLOCK):
                pass
            raise


def _batches_of_lines(
    label: str, stream: BufferedIOBase, progress: Progress | None
) -> Iterator[list[bytes]]:
    count = 0
    while block := stream.read1(_BLOCK):
        *lines, last = BytesIO(block)
        yield lines
        count += len(lines) + 1
        if progress:
            progress.add(len(lines) + 1)
        if not last.endswith(b"\n"):
            last += stream.readline(LONGEST_PIECE - len(last))
        if len(last) >= LONGEST_PIECE and not last.endswith(b"\n"):
            raise Finding(label, count, "(line)", too_large(LONGEST_PIECE))
        yield [last]
        if not last.endswith(b"\n"):
            return  # A city may finish this line at any moment, and the rest would be no line.


@contextmanager
def faults_of(reader: LedgerReader[Any], name: str, is_last: bool) -> Iterator[None]:
    """Turns what `reader` raises for one of a ledger's files into a `Finding` or a note."""
    label, lines_in_earlier_files = label_of(name), reader.lines_taken
    try:
        yield
    except WireError as error:
        line = (error.line or 0) - lines_in_earlier_files
        if not isinstance(error, TornTail):
            recovery = _GIVE_THE_FOLDER if error.recovery == READ_ALL_SEGMENTS else error.recovery
            cause = f"{error.cause}. {recovery}" if recovery else error.cause
            raise Finding(label, line, error.path or "(line)", cause) from None
        if not is_last:
            cause = "an unfinished line, which only the last segment can end in"
            raise Finding(label, line, "(line)", cause) from None
        note(f"{label}:{line}: note: a torn tail of {error.length} bytes was left out")
