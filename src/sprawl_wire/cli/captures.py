"""Judges the frames and ledger lines in a file that someone captured or typed."""

from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from .._codec import Codec, codec_of, shapes
from ..errors import WireError
from ..frames.events import EventRecord
from ..framing import CLIENT, SERVER
from .documents import Broken, documents

_LEDGER_LINE = codec_of(EventRecord)
_LEDGER_KEYS = frozenset({"v", "seq", "prev", "kind"})
_SIDE_OF_TAG = {
    variant.tag: side
    for side in (CLIENT, SERVER)
    if isinstance(side.shape, shapes.Union)
    for variant in side.shape.variants
}


class Fault(NamedTuple):
    pointer: str
    cause: str


def verdicts(stream: BinaryIO, side: Codec | None) -> Iterator[tuple[int, Fault | None]]:
    """For each frame or ledger line, its line's number and what is wrong with it, if anything."""
    for line, value in documents(stream, [*_SIDE_OF_TAG, *_LEDGER_KEYS]):
        yield line, _fault_in(value, side)


def _fault_in(value: Any, side: Codec | None) -> Fault | None:
    if isinstance(value, Broken):
        return Fault("", value.cause)
    if (codec := _codec_for(value, side)) is None:
        tags = ", ".join(_SIDE_OF_TAG)
        return Fault("", f"expected a ledger line, or an object with one of the tags {tags}")
    try:
        codec.read_parsed(value)
    except WireError as error:
        return Fault(error.path, error.cause)
    return None


def _codec_for(value: Any, side: Codec | None) -> Codec | None:
    if type(value) is not dict:
        return side
    if len(value) > 1 and side is not CLIENT and not _LEDGER_KEYS.isdisjoint(value):
        return _LEDGER_LINE
    return side or _SIDE_OF_TAG.get(next(iter(value), ""))
