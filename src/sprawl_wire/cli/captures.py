"""Judges the frames and ledger records in a file that someone captured or typed."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from .._codec import Codec, codec_of, shapes
from ..errors import WireError
from ..frames.envelope import Hello, Welcome
from ..frames.events import EventRecord
from ..frames.names import EventKind
from ..frames.payloads import PAYLOADS
from ..framing import CLIENT, SERVER, line_of
from ..handshake import SPOKEN_VERSIONS, schema_hash
from ..rules.ledger.chain import Chain, Parsed, read_record
from ..rules.ledger.payloads import read_data
from .documents import Document, documents
from .spelling import Fault, spelling_fault

SIDES = {"client": CLIENT, "server": SERVER}

_RECORD = codec_of(EventRecord).shape
_RECORD_KEYS = frozenset({"v", "seq", "prev", "kind"})
_SIDE_OF_TAG = {
    variant.tag: side
    for side in SIDES.values()
    if isinstance(side.shape, shapes.Union)
    for variant in side.shape.variants
}


def _read_in_full(record: Parsed) -> Parsed:
    read_record(record)
    if record["kind"] in PAYLOADS:
        read_data(record["kind"], record["data"])
    return record


IN_FULL = dict.fromkeys(EventKind, _read_in_full)
"""Readers for a chain. They check each record and its typed payload, and give it as parsed."""


def is_record(value: Any) -> bool:
    """Whether it is meant as a ledger's record. A frame has one key, its tag."""
    return type(value) is dict and len(value) > 1 and not _RECORD_KEYS.isdisjoint(value)


def record_spelling_fault(text: bytes, record: Parsed, exact: bool) -> Fault | None:
    """As `spelling_fault`, for a record that `IN_FULL` gave."""
    # Reading has refused any unknown key, and the parsed JSON is enough to show a repeated one.
    written = line_of(read_record(record)) if exact else orjson.dumps(record)
    return spelling_fault(text, record, written, _RECORD, exact)


class Capture:
    """Judges each frame or record of one file.

    A ledger may have been pretty-printed, or saved as an array. So if the file starts with a
    record, the chain of its records is checked too, up to the first fault.
    """

    def __init__(self, side: Codec | None, exact: bool, check_chain: bool) -> None:
        self.read = self.unchained_records = 0
        self._side, self._exact = side, exact
        self._chain = Chain(check_chain)

    @property
    def head_hash(self) -> str | None:
        """Only if the chain has held so far."""
        return self._chain.head_hash if self._chain.checked else None

    def faults(self, file: Iterable[bytes]) -> Iterator[tuple[int, Fault]]:
        """What is wrong with each bad document, after the number of its line."""
        for document in documents(file, [*_SIDE_OF_TAG, *_RECORD_KEYS]):
            try:
                fault = self._judge(document)
            except WireError as error:
                fault = error.path, error.cause
            self.read += 1
            if fault or not self._chain.last_line:
                self._chain.checked = False
            if fault:
                yield document.line, fault

    def _judge(self, document: Document) -> Fault | None:
        _, text, value, fault = document
        if fault:
            return "", fault
        if self._side is not CLIENT and is_record(value):
            self.unchained_records += not self._chain.checked
            record = next(self._chain.read([text + b"\n"], IN_FULL), None)
            return record_spelling_fault(text, record, self._exact) if record else None
        tag = next(iter(value), "") if type(value) is dict else ""
        if (side := self._side or _SIDE_OF_TAG.get(tag)) is None:
            tags = ", ".join(_SIDE_OF_TAG)
            return "", f"expected a ledger line, or an object with one of the tags {tags}"
        frame = side.read_parsed(value)
        if type(frame) in (Hello, Welcome) and (unspoken := _handshake_fault(tag, frame)):
            return unspoken
        written = side.encode(frame, sys.maxsize)
        return spelling_fault(text, value, written, side.shape, self._exact)


def _handshake_fault(tag: str, frame: Hello | Welcome) -> Fault | None:
    if frame.wire_v not in SPOKEN_VERSIONS:
        spoken = ", ".join(map(str, SPOKEN_VERSIONS))
        return f"/{tag}/wire_v", f"expected a version that sprawl-wire speaks: {spoken}"
    if frame.schema_ != (ours := schema_hash(frame.wire_v)):
        return f"/{tag}/schema", f"expected the schema hash of version {frame.wire_v}, {ours}"
    return None
