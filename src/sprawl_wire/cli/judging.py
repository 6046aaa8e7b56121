"""Judges one frame or one ledger record that someone captured or typed."""

import sys
from typing import Any

import orjson

from .._codec import MAX_FRAME_BYTES, Codec, codec_of, shapes, too_large
from ..errors import WireError, mismatch
from ..frames.envelope import Hello, Welcome
from ..frames.events import EventRecord
from ..frames.names import EventKind
from ..frames.payloads import PAYLOADS
from ..framing import CLIENT, SERVER, line_of
from ..handshake import SPOKEN_VERSIONS, schema_hash
from ..rules.ledger.chain import LedgerReader, Lines, Parsed, on_line, read_record
from ..rules.ledger.events import read_data
from .documents import Document
from .spelling import Fault, spelling_fault

SIDES = {"client": CLIENT, "server": SERVER}

_RECORD = codec_of(EventRecord).shape
_SIDE_OF_TAG = {
    variant.tag: side
    for side in SIDES.values()
    if isinstance(side.shape, shapes.Union)
    for variant in side.shape.variants
}


class RecordJudge(LedgerReader[tuple[Parsed, EventRecord]]):
    """Reads every record of a ledger in full, with its typed payload and its spelling."""

    def judge(self, lines: Lines, exact: bool) -> None:
        """Raises `WireError` at the first fault."""
        for record, event in self._read(lines):
            # Reading has refused any unknown key, and the parsed JSON shows a repeated one.
            written = line_of(event) if exact else orjson.dumps(record)
            if fault := spelling_fault(self._last_line, written, _RECORD, exact):
                raise on_line(self.lines_taken, mismatch("read", *fault))

    def _in_full(self, record: Parsed) -> tuple[Parsed, EventRecord]:
        event = read_record(record)
        if event.kind in PAYLOADS:
            read_data(event.kind, record["data"])
        return record, event

    _READERS = dict.fromkeys(EventKind, _in_full)


def is_record(value: Any) -> bool:
    """Whether it is meant as a ledger's record. A frame has one key, its tag."""
    return type(value) is dict and len(value) > 1 and bool(value.keys() & {"v", "seq", "kind"})


def fault_in(document: Document, side: Codec | None, exact: bool) -> Fault | None:
    """What is wrong with a frame, or with a record apart from its place in a chain."""
    _, text, value, fault = document
    if fault:
        return "", fault
    try:
        if side is CLIENT or not is_record(value):
            return _frame_fault(text, value, side, exact)
        RecordJudge(check_chain=False).judge([text + b"\n"], exact)
    except WireError as error:
        return error.path, error.cause
    return None


def _frame_fault(text: bytes, value: Any, side: Codec | None, exact: bool) -> Fault | None:
    if len(text) > MAX_FRAME_BYTES:
        return "", too_large(MAX_FRAME_BYTES)
    tag = next(iter(value), "") if type(value) is dict else ""
    if (side := side or _SIDE_OF_TAG.get(tag)) is None:
        tags = ", ".join(_SIDE_OF_TAG)
        return "", f"expected a ledger line, or an object with one of the tags {tags}"
    frame = side.read_parsed(value)
    if type(frame) in (Hello, Welcome):
        if frame.wire_v not in SPOKEN_VERSIONS:
            spoken = ", ".join(map(str, SPOKEN_VERSIONS))
            return f"/{tag}/wire_v", f"expected a version that sprawl-wire speaks: {spoken}"
        if frame.schema_ != (ours := schema_hash(frame.wire_v)):
            return f"/{tag}/schema", f"expected the schema hash of version {frame.wire_v}, {ours}"
    return spelling_fault(text, side.encode(frame, sys.maxsize), side.shape, exact)
