"""Reads a ledger's lines in order, and checks that each follows the one before.

Each line holds its place, `seq`, and the hash of the line before, `prev`. So a line that is
missing, repeated or moved shows at once, and an edited line shows on the next. Every reader of a
ledger is a `LedgerReader`, and says only what to do with the kinds that it has a use for.

A city hashes a record's *canonical* bytes, which are also the line that it stores. A tool such as
`jq` may spell the same record differently, so when a line's own hash does not fit, the record is
written again and that is hashed.
"""

import re
from codecs import BOM_UTF8, utf_8_decode
from collections.abc import Callable, Iterable, Iterator, Mapping
from io import BytesIO, IOBase, StringIO
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import orjson
from blake3 import blake3
from pydantic_core import from_json

from ..._codec import codec_of, not_json, without_bom
from ...errors import ErrorCode, WireError, mismatch
from ...frames.events import RECORD_FORMAT, EventRecord
from ...frames.names import EventKind
from ...framing import line_of

T = TypeVar("T")

Lines: TypeAlias = Iterable[str | bytes] | str | bytes
"""A file opened with "rb", any other source of lines, or a ledger's whole text."""

Parsed: TypeAlias = dict[str, Any]
"""A line as the JSON parser gave it."""

FIRST_PREV = "0" * 64
READ_ALL_SEGMENTS = "Read all of its segments, in the order of their names."

read_record: Callable[[Parsed], EventRecord] = codec_of(EventRecord).read_parsed

_KNOWN_KINDS = frozenset(map(str, EventKind))
_RECORD_START = b'{"v":'
# Near the end of a text, the parser takes a bad \u escape for an unfinished one.
_has_bad_escape = re.compile(rb"(?<!\\)(?:\\\\)*+\\u(?![0-9a-fA-F]{4}|[0-9a-fA-F]*+\Z)").search
_NEWER, _UPGRADE = ErrorCode.E_LOG_VERSION_UNSUPPORTED, "Upgrade sprawl-wire."
_RESTORE = "Restore the ledger from a backup."
_ONE_RECORD_A_LINE = (
    "A ledger is UTF-8 text with one whole record on each line, ended by LF. "
    "Convert pretty-printed records with `jq -c .`, and an array with `jq -c '.[]'`."
)


class TornTail(WireError):
    """The ledger ends in the beginning of a record, as after a crash or while a city is writing.

    Every line before it has been read. A follower steps back by `length` and reads on later, and
    the ledger's writer cuts that much off.

    Attributes:
        length: the size of the unfinished line, in bytes.
    """

    length: int


class LedgerReader(Generic[T]):
    """A place in a ledger, and the checks that move it on. A refused line changes nothing.

    Args:
        check_chain: False lets lines be missing or out of order, as in a filtered ledger.

    Attributes:
        lines_taken: how many lines and records it has taken, blank lines too.
    """

    _READERS: ClassVar[Mapping[EventKind, Callable[[Any, Parsed], Any]]]
    """For each kind that the subclass has a use for, its method, which gives a `T` or None."""

    def __init__(self, check_chain: bool = True) -> None:
        self._check_chain = check_chain
        self.lines_taken = self._last_line_number = self._next_seq = 0
        # Records are kept as their lines, and read in full only if someone asks.
        self._first_line = self._last_line = b""

    @property
    def next_seq(self) -> int:
        """The `seq` that the next record must have; 0 for an empty ledger."""
        return self._next_seq

    @property
    def epoch(self) -> str | None:
        """The hash of the first record, which tells one ledger from another."""
        return _canonical_hash(self._first_line) if self._first_line else None

    @property
    def head_hash(self) -> str | None:
        """The hash of the last record. Keep it to show later that the end was not changed."""
        return _canonical_hash(self._last_line) if self._last_line else None

    @property
    def head(self) -> EventRecord | None:
        """The last record, for `next_event`.

        Raises:
            WireError: if its kind is unknown, or it is unreadable where `feed` had no need to look.
        """
        if not self._last_line:
            return None
        record = orjson.loads(self._last_line)
        try:
            if record["kind"] not in _KNOWN_KINDS:
                raise WireError(_NEWER, "read", "/kind", "the last kind is unknown", _UPGRADE)
            return read_record(record)
        except WireError as error:
            on_line(self._last_line_number, error)
            raise

    def _read(self, lines: Lines) -> Iterator[T]:
        """Check each line, pass it to the reader of its kind, and yield what that gives, if any."""
        pieces, readers = _pieces_of(lines), self._READERS
        hasher = blake3()  # Resetting one saves a third of the time that hashing takes.
        try:
            for piece in pieces:
                line = (piece if type(piece) is bytes else _as_bytes(piece)).rstrip(b"\r\n")
                try:
                    if record := self._if_usual(line, hasher):
                        seq = record["seq"]
                    elif record := self._check(line := without_bom(line), piece, pieces):
                        seq = record["seq"] if _is_u64(record.get("seq")) else self._next_seq - 1
                    else:
                        self.lines_taken += 1
                        continue
                    kind = record["kind"]
                    result = readers[kind](self, record) if kind in readers else None
                except WireError as error:
                    on_line(self.lines_taken + 1, error)
                    raise
                self._move_past(line, seq)
                if result is not None:
                    yield result
            return
        except UnicodeDecodeError:  # From a file in text mode, which decodes ahead of its lines.
            cause, recovery = "this line or a later one is not UTF-8", 'Open the file with "rb".'
        # Raised out here, so that the error which holds the text is not chained to it.
        raise on_line(self.lines_taken + 1, mismatch("read", "", cause, recovery))

    def _apply(self, event: EventRecord) -> T | None:
        """As `_read`, for one record that is already decoded."""
        line, reader = line_of(event), self._READERS.get(event.kind)
        try:
            _check_format(event.v)
            if self._check_chain:
                self._check_place(event.seq, event.prev)
            result: T | None = reader(self, orjson.loads(line)) if reader else None
        except WireError as error:
            on_line(self.lines_taken + 1, error)
            raise
        self._move_past(line, event.seq)
        return result

    def _move_past(self, line: bytes, seq: int) -> None:
        self.lines_taken = self._last_line_number = self.lines_taken + 1
        self._next_seq, self._last_line = seq + 1, line
        self._first_line = self._first_line or line

    def _if_usual(self, line: bytes, hasher: blake3) -> Parsed | None:
        """The quick path: the record, if one test shows that it passes every check.

        A replay spends its time here. Any other line goes to `_check`, which says what is wrong.
        """
        try:
            record: Parsed = orjson.loads(line)
            v, seq, kind = record["v"], record["seq"], record["kind"]
            usual = type(v) is type(seq) is int and 0 < v <= RECORD_FORMAT and seq > 0
            if usual and self._check_chain:
                hasher.reset()
                last_hash, prev = hasher.update(self._last_line).digest().hex(), record["prev"]
                usual = seq == self._next_seq and (prev == last_hash or prev == self.head_hash)
            return record if usual and kind in _KNOWN_KINDS else None
        except (orjson.JSONDecodeError, KeyError, TypeError):
            return None

    def _check(self, line: bytes, piece: str | bytes, rest: Iterator[str | bytes]) -> Parsed | None:
        """Every check, in the order in which a fault is reported. None is a blank line."""
        if not line.strip():
            return None
        # A file was at its end when it gave a piece with no LF, even if it has grown since.
        if _is_unfinished(data := _as_bytes(piece)) and (
            isinstance(rest, IOBase) or next(rest, None) is None
        ):
            cause = f"the ledger ends in {len(data)} bytes of an unfinished line"
            recovery = "Read on when its writer has finished. After a crash, the writer cuts it."
            torn = TornTail(ErrorCode.E_WIRE_MISMATCH, "read", "", cause, recovery)
            torn.length = len(data)
            raise torn
        record = _parse(line, self._check_chain)
        if type(v := record.get("v")) is int:
            _check_format(v)
        if self._check_chain:
            self._check_place(record["seq"], record["prev"])
        if record["kind"] not in _KNOWN_KINDS and record.get("ig") is not True:
            cause = "an unknown kind, which is not marked to be skipped"
            raise WireError(_NEWER, "read", "/kind", cause, _UPGRADE)
        return record

    def _check_place(self, seq: int, prev: str) -> None:
        if not self._last_line:
            if seq != 0:
                cause = f"the ledger starts at seq {seq}, so earlier segments or lines are missing"
                raise mismatch("read", "/seq", cause, READ_ALL_SEGMENTS)
            if prev != FIRST_PREV:
                raise mismatch("read", "/prev", "expected 64 zeros on the first line", _RESTORE)
        elif seq != self._next_seq:
            fault = "a line is missing" if seq > self._next_seq else "this line is repeated"
            cause = f"{fault} or out of order: seq is {seq}, not {self._next_seq}"
            raise mismatch("read", "/seq", cause, _RESTORE)
        elif prev != blake3(self._last_line).hexdigest() and prev != self.head_hash:
            cause = "not the hash of the record before, so that record or this hash was edited"
            raise mismatch("read", "/prev", cause, _RESTORE)


class _EveryRecord(LedgerReader[EventRecord]):
    _READERS = dict.fromkeys(EventKind, lambda _, record: read_record(record))


def read_ledger(lines: Lines, *, check_chain: bool = True) -> Iterator[EventRecord]:
    """Yield each record of a ledger, read in full. One of an unknown kind with `ig` is skipped.

    Raises:
        WireError: at the first line that is unreadable or breaks the chain. `.line` is its number.
        TornTail: after the last whole record, if part of a line follows it.
    """
    return _EveryRecord(check_chain)._read(lines)


def on_line(number: int, error: WireError) -> WireError:
    """Amend `error` so that it names its line."""
    error.action, error.line = f"read ledger line {number}", number
    return error


def _check_format(v: int) -> None:
    if v > RECORD_FORMAT:
        cause = f"format {v} is newer than our {RECORD_FORMAT}"
        raise WireError(_NEWER, "read", "/v", cause, _UPGRADE)
    if v < 1:
        raise mismatch("read", "/v", "record formats start at 1", _RESTORE)


def _canonical_hash(line: bytes) -> str:
    """The hash of the line's record, or of the line itself if it can't be read as one."""
    try:
        return blake3(_canonical_bytes(orjson.loads(line))).hexdigest()
    except WireError:
        return blake3(line).hexdigest()


def _canonical_bytes(record: Parsed) -> bytes:
    if record["kind"] in _KNOWN_KINDS:
        return line_of(read_record(record))
    # An unknown kind is written as a known one would be. The record's own `kind` comes first.
    written = _canonical_bytes(record | {"kind": "run_started"})
    return written.replace(b',"kind":"run_started"', b',"kind":' + orjson.dumps(record["kind"]), 1)


def _parse(line: bytes, chained: bool) -> Parsed:
    """The line's JSON. It must have a `kind`, and if `chained`, also `v`, `seq` and `prev`."""
    try:
        record, cause = orjson.loads(line), "expected an object"
    except orjson.JSONDecodeError as error:  # It holds the line, so ours is not chained to it.
        record, cause = None, not_json(error)
    if type(record) is not dict:
        raise mismatch("read", "", cause, _ONE_RECORD_A_LINE)
    for key in ("v", "seq") if chained else ():
        if not _is_u64(record.get(key)):
            cause = f"expected an integer from 0 to {2**64 - 1}"
            raise mismatch("read", f"/{key}", cause, _RESTORE)
    for key in ("prev", "kind") if chained else ("kind",):
        if type(record.get(key)) is not str:
            raise mismatch("read", f"/{key}", "expected text", _RESTORE)
    return record


def _is_unfinished(piece: bytes) -> bool:
    """Whether it is the beginning of one record's line, perhaps with the NULs that a crash leaves.

    A writer deletes such a piece, so nothing else may pass, such as records with no LF between.
    """
    written = piece.rstrip(b"\0")
    text = without_bom(written)
    if BOM_UTF8.startswith(written) or _RECORD_START.startswith(text):
        return True
    if not text.startswith(_RECORD_START) or b"\n" in text or _has_bad_escape(text):
        return False
    try:
        utf_8_decode(text)  # Unlike `text.decode()`, this lets it end inside a character.
        from_json(text, allow_inf_nan=False)
    except ValueError as error:
        return str(error).startswith("EOF")  # Unlike orjson, it tells this from a mistake.
    return written != piece  # A whole object is a line, unless NULs are where its LF should be.


def _is_u64(value: object) -> bool:
    return type(value) is int and value >= 0  # The parser gives a float for a larger number.


def _pieces_of(lines: Lines) -> Iterator[str | bytes]:
    if isinstance(lines, str):
        return StringIO(lines)
    return BytesIO(lines) if isinstance(lines, bytes | bytearray) else iter(lines)


def _as_bytes(piece: str | bytes) -> bytes:
    if isinstance(piece, str):
        return piece.encode(errors="surrogatepass")  # The parser then refuses a lone surrogate.
    return memoryview(piece).tobytes()
