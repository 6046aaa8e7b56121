"""Reads a ledger's lines in order, and checks that each follows the one before.

Each line holds its place, `seq`, and the hash of the line before, `prev`. So a line that is
missing, repeated or moved shows at once, and an edited line shows on the next. Every reader of a
ledger goes through `Chain.read`, and says only what to do with the kinds that it has a use for.

A city hashes a record's *canonical* bytes, which are also the line that it stores. A tool such as
`jq` may spell the same record differently, so when a line's own hash does not fit, the record is
written again and that is hashed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from io import BytesIO, IOBase, StringIO
from typing import Any, TypeAlias, TypeVar

import orjson
from blake3 import blake3

from ..._codec import codec_of, not_json, without_bom
from ...errors import ErrorCode, WireError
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
_starts_array = re.compile(rb"\s*\[\s*\{").match
_RESTORE = "Restore the ledger from a backup."
_UPGRADE = "Upgrade sprawl-wire."


class TornTail(WireError):
    """The ledger ends in part of a line, as after a crash or while a city is writing.

    All before it has been read. A follower steps back by `length` and reads on later, and the
    ledger's writer cuts that much off.

    Attributes:
        length: the size of that last piece, in bytes.
    """

    length: int


def read_ledger(lines: Lines, *, check_chain: bool = True) -> Iterator[EventRecord]:
    """Yield each record of a ledger, read in full. One of an unknown kind with `ig` is skipped.

    Raises:
        WireError: at the first line that is unreadable or breaks the chain. `.line` is its number.
        TornTail: after the last whole record, if part of a line follows it.
    """
    return Chain(check_chain).read(lines, dict.fromkeys(EventKind, read_record))


class Chain:
    """How far a reader has got. A line that is refused changes nothing here.

    Attributes:
        checked: whether `seq` and `prev` are checked.
        lines_taken: how many lines it has taken, blank ones too.
        last_line: the last record's line, without its line end; empty before the first.
    """

    def __init__(self, checked: bool = True) -> None:
        self.checked = checked
        self.lines_taken = 0
        self.next_seq = 0
        # Records are kept as their lines, and read in full only if someone asks.
        self.last_line = self._first_line = b""
        self._last_line_number = 0
        self._applied: EventRecord | None = None  # The last record, if `apply` took it.

    @property
    def epoch(self) -> str | None:
        return _canonical_hash(self._first_line) if self._first_line else None

    @property
    def head_hash(self) -> str | None:
        return _canonical_hash(self.last_line) if self.last_line else None

    @property
    def head(self) -> EventRecord | None:
        if self._applied or not self.last_line:
            return self._applied
        record = orjson.loads(self.last_line)
        try:
            if record["kind"] not in _KNOWN_KINDS:
                raise _from_a_newer_city("/kind", "the last record's kind is unknown")
            return read_record(record)
        except WireError as error:
            fault = on_line(self._last_line_number, error)
        raise fault

    def read(
        self, lines: Lines, readers: Mapping[EventKind, Callable[[Parsed], T | None]]
    ) -> Iterator[T]:
        """Check each line, pass it to the reader of its kind, and yield what that gives, if any."""
        pieces = _pieces_of(lines)
        hasher = blake3()  # Resetting one saves a third of the time that hashing takes.
        self._applied = None  # From here on, `head` is read from `last_line`.
        try:
            for piece in pieces:
                line = (piece if type(piece) is bytes else _as_bytes(piece)).rstrip(b"\r\n")
                # A replay spends its time here, so a usual line is passed by one quick test.
                # Any other goes to `_check`, which accepts it or says what is wrong.
                try:
                    record = orjson.loads(line)
                    v, seq, kind = record["v"], record["seq"], record["kind"]
                    usual = (
                        type(v) is type(seq) is int
                        and 0 < v <= RECORD_FORMAT
                        and seq > 0
                        and kind in _KNOWN_KINDS
                    )
                    if usual and self.checked:
                        hasher.reset()
                        last_hash, prev = hasher.update(self.last_line).digest(), record["prev"]
                        usual = seq == self.next_seq and (
                            prev == last_hash.hex() or prev == self.head_hash
                        )
                except (orjson.JSONDecodeError, KeyError, TypeError):
                    usual = False
                number = self.lines_taken + 1
                try:
                    if not usual:
                        if not (line := without_bom(line)).strip():
                            self.lines_taken = number
                            continue
                        record = self._check(line, piece, pieces)
                        kind = record["kind"]
                        seq = record["seq"] if _is_u64(record.get("seq")) else self.next_seq - 1
                    result = readers[kind](record) if kind in readers else None
                except WireError as error:
                    fault = on_line(number, error)
                    break
                self.lines_taken = self._last_line_number = number
                self.next_seq = seq + 1
                self.last_line = line
                self._first_line = self._first_line or line
                if result is not None:
                    yield result
            else:
                return
        except UnicodeDecodeError:  # From a file in text mode, which decodes ahead of its lines.
            cause, recovery = "this line or a later one is not UTF-8", 'Open the file with "rb".'
            fault = on_line(self.lines_taken + 1, _broken("", cause, recovery))
        raise fault  # Out here, so that no error which holds the line is chained to it.

    def apply(self, event: EventRecord, reader: Callable[[EventRecord], None]) -> None:
        """As `read`, for one record that is already decoded."""
        number, line = self.lines_taken + 1, line_of(event)
        try:
            _check_format(event.v)
            if self.checked:
                self._check_seq(event.seq)
                self._check_prev(event.prev)
            reader(event)
        except WireError as error:
            fault = on_line(number, error)
        else:
            self.lines_taken = self._last_line_number = number
            self.next_seq = event.seq + 1
            self.last_line, self._applied = line, event
            self._first_line = self._first_line or line
            return
        raise fault

    def _check(self, line: bytes, piece: str | bytes, rest: Iterator[str | bytes]) -> Parsed:
        """Every check, in the order in which a fault is reported."""
        try:
            record = _parse(line, self.checked)
        except WireError:
            # Text that never began as a ledger, such as a file's path, is not an empty ledger.
            began = self.last_line or line.lstrip().startswith((b"{", b"\0"))
            if not (began and _is_torn_tail(piece, rest)):
                raise
            raise _torn_tail(piece) from None
        if type(v := record.get("v")) is int:
            _check_format(v)
        if self.checked:
            self._check_seq(record["seq"])
            self._check_prev(record["prev"])
        if record["kind"] not in _KNOWN_KINDS and record.get("ig") is not True:
            raise _from_a_newer_city("/kind", "an unknown kind, which is not marked to be skipped")
        return record

    def _check_seq(self, seq: int) -> None:
        if seq == self.next_seq:
            return
        if not self.last_line:
            cause = f"the ledger starts at seq {seq}, so its earlier segments or lines are missing"
            raise _broken("/seq", cause, READ_ALL_SEGMENTS)
        fault = "a line is missing" if seq > self.next_seq else "this line is repeated"
        raise _broken("/seq", f"{fault} or out of order: seq is {seq}, not {self.next_seq}")

    def _check_prev(self, prev: str) -> None:
        if not self.last_line:
            if prev != FIRST_PREV:
                raise _broken("/prev", "expected 64 zeros on the first line")
        elif prev != blake3(self.last_line).hexdigest() and prev != self.head_hash:
            cause = "not the hash of the record before, so that record or this hash was edited"
            raise _broken("/prev", cause)


def _check_format(v: int) -> None:
    if v > RECORD_FORMAT:
        raise _from_a_newer_city("/v", f"format {v} is newer than our {RECORD_FORMAT}")
    if v < 1:
        raise _broken("/v", "record formats start at 1")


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
    recovery = "A ledger is UTF-8 text with one whole record on each line, ended by LF."
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise _broken("", not_json(error), recovery) from None
    if type(record) is not dict:
        raise _broken("", "expected an object", recovery)
    for key in ("v", "seq") if chained else ():
        if not _is_u64(record.get(key)):
            raise _broken(f"/{key}", f"expected an integer from 0 to {2**64 - 1}")
    for key in ("prev", "kind") if chained else ("kind",):
        if type(record.get(key)) is not str:
            raise _broken(f"/{key}", "expected text")
    return record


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


def _is_torn_tail(piece: str | bytes, rest: Iterator[str | bytes]) -> bool:
    """Whether `piece`, which is no record, is the unfinished end of the ledger."""
    data = _as_bytes(piece)
    # A ledger saved as one array, or with CR alone for line ends, must not be cut off as a tail.
    if data.endswith(b"\n") or _starts_array(without_bom(data)) or b"}\r{" in data:
        return False
    # A file was at its end when it gave this piece, even if a city has written more since.
    return isinstance(rest, IOBase) or next(rest, None) is None


def _torn_tail(piece: str | bytes) -> TornTail:
    length = len(piece.encode(errors="replace") if isinstance(piece, str) else piece)
    cause = f"the ledger ends in {length} bytes of an unfinished line"
    recovery = "Read on when its writer has finished. After a crash, the writer cuts it off."
    torn = TornTail(ErrorCode.E_WIRE_MISMATCH, "read", "", cause, recovery)
    torn.length = length
    return torn


def _broken(path: str, cause: str, recovery: str = _RESTORE) -> WireError:
    return WireError(ErrorCode.E_WIRE_MISMATCH, "read", path, cause, recovery)


def _from_a_newer_city(path: str, cause: str) -> WireError:
    return WireError(ErrorCode.E_LOG_VERSION_UNSUPPORTED, "read", path, cause, _UPGRADE)


def on_line(number: int, error: WireError) -> WireError:
    """A copy of `error` that names its line, and has no other error chained to it."""
    action = f"read ledger line {number}"
    copy = type(error)(error.code, action, error.path, error.cause, error.recovery, line=number)
    if isinstance(error, TornTail) and isinstance(copy, TornTail):
        copy.length = error.length
    return copy
