"""Finds and opens the files that a command is given."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .command import CannotRun

STANDARD_INPUT = "-"

LONGEST_PIECE = 64 * 1024 * 1024
"""The most that is read at once. It is the size of a city's segment, so of its longest line."""

_SEGMENT_NAME = re.compile(r"ledger-[0-9]{20}\.jsonl")


def is_segment(name: str) -> bool:
    return bool(_SEGMENT_NAME.fullmatch(Path(name).name))


def is_folder(name: str) -> bool:
    return name != STANDARD_INPUT and Path(name).is_dir()


def segments_in(folder: str) -> list[str]:
    """The files of the ledger in `folder`, or of the city there, in order; none if it has none."""
    for place in (Path(folder), Path(folder, ".sprawling", "ledger")):
        if place.is_dir() and (names := sorted(filter(is_segment, map(str, place.iterdir())))):
            return names
    return []


def label_of(name: str) -> str:
    return "<stdin>" if name == STANDARD_INPUT else name


@contextmanager
def opened(name: str) -> Iterator[Iterator[bytes]]:
    """A file's lines, each with its line end. One over `LONGEST_PIECE` comes in several pieces."""
    if name == STANDARD_INPUT and sys.stdin is None:
        raise CannotRun("standard input is closed")
    try:
        file = nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else Path(name).open("rb")  # noqa: SIM115
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
    with file as stream:
        yield _pieces(stream)


def _pieces(stream: BinaryIO) -> Iterator[bytes]:
    for piece in iter(partial(stream.readline, LONGEST_PIECE), b""):
        yield piece
        if piece[-1:] != b"\n" and len(piece) < LONGEST_PIECE:
            return  # A city may finish this line at any moment, and the rest would be no line.
