"""Turns the events that reach a client into the ledger's: each once, in order, with no hole.

Two numbers say where the client stands:

    next_seq    the seq of the next event to deliver
    end         how many records the city is known to have, from its welcome, events and `Lagged`

A live event is delivered if its seq is `next_seq`, and dropped as a repeat if it is lower. While
`next_seq` is below `end` the client is *behind*, and asks for the missing records a page at a time.

Live events that arrive early are held, or a client of a busy city would stay one page behind for
ever. Only a few are held: the rest are dropped, and come again in a page.

A city limits a page by count and not by size, so a page can be too large for the socket. The page
length is therefore halved when a socket ends with a page asked for, and doubled after a small page.
"""

from collections.abc import Iterable

from ..errors import ErrorCode, WireError
from ..frames.envelope import Outcome, Welcome
from ..frames.events import EventRecord
from ..frames.history import HistoryRange, HistoryRangeAnswer
from ..frames.refusal import Refusal
from ..framing import hash_of

_LONGEST_PAGE = 500
_MOST_HELD_CHARACTERS = 256 * 1024


class EventOrder:
    """A client's place in a ledger. A call that raises leaves it as it was."""

    def __init__(self, next_seq: int | None, epoch: str | None) -> None:
        self.has_start = next_seq is not None  # If not, the first welcome gives it.
        self.next_seq = next_seq or 0
        self.epoch = epoch
        self._end = 0
        self._held: dict[int, EventRecord] = {}
        self._held_characters = 0
        self._page_length = _LONGEST_PAGE
        self._asked: HistoryRange | None = None

    @property
    def is_behind(self) -> bool:
        return self.next_seq < self._end

    def resume(self, welcome: Welcome) -> None:
        """Start on a new socket, unless the welcome shows a ledger that is not ours."""
        end = 0 if welcome.resume_from is None else welcome.resume_from + 1
        recovery = "Connect to the right city, or start again with no next_seq and no epoch."
        if self.epoch and welcome.epoch and self.epoch != welcome.epoch:
            raise self._error("/welcome/epoch", "the city has a different ledger", recovery)
        if end < self.next_seq:
            raise self._error("/welcome/resume_from", f"the city has only {end} records", recovery)

        if not self.has_start:
            self.has_start, self.next_seq = True, end
        self.epoch = self.epoch or welcome.epoch
        self._end = end
        self._drop_held()
        if lost := self._asked:
            self._page_length = max(1, min(lost.limit, lost.to - lost.from_ + 1) // 2)
            self._asked = None

    def note_record(self, seq: int) -> None:
        """The city has a record of this seq."""
        self._end = max(self._end, seq + 1)

    def take_live(self, event: EventRecord, characters: int) -> list[EventRecord]:
        """The events to deliver now that this one has arrived."""
        seq = event.seq
        if seq == self.next_seq:
            if seq == 0 or self._held:  # It gives the epoch, or held events may follow it.
                return self._advance([event])
            self.next_seq = seq + 1  # The usual case, kept short for speed.
            return [event]
        if seq > self.next_seq:
            self.note_record(seq)
            self._held[seq] = event
            self._held_characters += characters
            if self._held_characters > _MOST_HELD_CHARACTERS:
                self._drop_held()
        return []

    def next_page(self) -> HistoryRange | None:
        """The page to ask for, if the client is behind and is not waiting for one."""
        if self._asked or not self.is_behind:
            return None
        self._asked = HistoryRange(from_=self.next_seq, to=self._end - 1, limit=self._page_length)
        return self._asked

    def take_page(self, page: Outcome, is_small: bool) -> list[EventRecord]:
        """The events to deliver now that the page which was asked for has been answered."""
        assert self._asked is not None
        first = self._asked.from_
        recovery = "Connect again. If it always fails here, start a new client past this record."
        if isinstance(page, Refusal):
            raise self._error("", f"a page of history failed ({page})", recovery, page.code)
        if not isinstance(page, HistoryRangeAnswer) or not page.records:
            raise self._error("", "the city gave no records for a page of history", recovery)
        if page.records[0].seq != first:
            cause = f"a page of history starts at {page.records[0].seq}, not at {first}"
            raise self._error("", cause, recovery)

        self._asked = None
        if is_small:
            self._page_length = min(2 * self._page_length, _LONGEST_PAGE)
        return self._advance(page.records)

    def _advance(self, records: Iterable[EventRecord]) -> list[EventRecord]:
        """Move past those of `records`, and then of the held events, that come next."""
        events, seq = [], self.next_seq
        for record in records:
            if record.seq == seq:
                events.append(record)
                seq += 1
        while seq in self._held:
            events.append(self._held[seq])
            seq += 1
        if self.epoch is None and self.next_seq == 0:
            self.epoch = hash_of(events[0])
        if seq >= self._end:
            self._drop_held()
        self.next_seq = seq
        return events

    def _drop_held(self) -> None:
        self._held, self._held_characters = {}, 0

    def _error(
        self, path: str, cause: str, recovery: str, code: ErrorCode = ErrorCode.E_WIRE_MISMATCH
    ) -> WireError:
        cause = f"{cause}, and next_seq is {self.next_seq if self.has_start else 'not set'}"
        return WireError(code, "follow the ledger", path, cause, recovery)
