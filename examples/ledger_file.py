"""A ledger in one file, for its one writer: it appends safely, and reads history back."""

import fcntl
import os
import sys
import time
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import sprawl_wire as sw
from sprawl_wire import rules

LONGEST_PAGE = 500
PAGE_BYTES = sw.MAX_FRAME_BYTES // 2


class LedgerFile:
    """Opening it takes the lock, checks every line, and cuts off what a crash left half written.

    Raises:
        WireError: if another worker has it open, it is damaged, or it is no ledger. The file is
            left as it was.
    """

    def __init__(self, path: Path) -> None:
        self._fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        try:
            fcntl.flock(self._fd, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Held until the process ends.
        except BlockingIOError:
            code, cause = sw.ErrorCode.E_LEDGER_HELD, "another worker is writing to it"
            raise sw.WireError(code, "open the ledger", "", cause, "Stop that one.") from None
        _sync_folder(path.resolve().parent)

        self.book = rules.Book()
        self._starts, self._lengths = array("Q"), array("Q")  # Of each record's line, by seq.
        torn_bytes = 0
        with open(self._fd, "rb", closefd=False) as file:
            try:
                self.book.feed(self._indexed(file))
            except rules.TornTail as torn:
                torn_bytes = torn.length
        _ = self.book.head  # Raises, before anything is cut, if no record could follow the last.

        self._size = os.fstat(self._fd).st_size - torn_bytes
        if torn_bytes:
            os.ftruncate(self._fd, self._size)
            self.append(sw.EventKind.LOG_TRUNCATED, sw.Payload.of({"dropped_bytes": torn_bytes}))
        elif self._size and os.pread(self._fd, 1, self._size - 1) != b"\n":
            self._write(b"\n")  # The last record is whole, but an editor or a crash took its end.

    def append(
        self,
        kind: sw.EventKind,
        payload: sw.Payload,
        idem: str | None = None,
        *,
        run: str | None = None,
    ) -> None:
        """Put a record on disk, and only then in the book. On `WireError` it is in neither."""
        now = time.time_ns() // 1_000_000
        event = rules.next_event(self.book.head, kind, payload, t=now, run=run, idem=idem)
        start, line = self._size, event.model_dump_json().encode() + b"\n"
        self._write(line)
        self.book.apply(event)
        self._starts.append(start)
        self._lengths.append(len(line))

    def record(self, seq: int) -> sw.EventRecord:
        """Read one record back. Raises `WireError` if it is of a kind that we don't know."""
        return sw.EventRecord.model_validate_json(self._line(seq).decode("utf-8-sig"))

    def history_range(self, query: sw.HistoryRange) -> sw.HistoryRangeAnswer:
        """A page, oldest first. As in a city, an unreadable record ends it, with no `next`."""
        end = min(query.to + 1, self.book.next_seq)
        seqs, has_more = self._one_page(range(query.from_, end), query.limit)
        records: list[sw.EventRecord] = []
        with suppress(sw.WireError):
            for seq in seqs:
                records.append(self.record(seq))
        more = seqs[-1] + 1 if has_more and len(records) == len(seqs) else None
        page = tuple(records)
        return sw.HistoryRangeAnswer(from_=query.from_, to=query.to, records=page, next=more)

    def history(self, query: sw.History | sw.RunHistory) -> sw.HistoryAnswer:
        """The newest page before a seq. Raises `WireError` if one of its records is unreadable."""
        end = self.book.next_seq if query.before is None else min(query.before, self.book.next_seq)
        newest_first: Iterable[int] = reversed(range(end))
        if isinstance(query, sw.RunHistory):
            newest_first = (seq for seq in newest_first if self._is_of_run(seq, query.run))
        seqs, has_more = self._one_page(newest_first, query.limit)
        records = tuple(map(self.record, reversed(seqs)))
        return sw.HistoryAnswer(records=records, earlier=seqs[-1] if has_more else None)

    def _one_page(self, seqs: Iterable[int], limit: int) -> tuple[list[int], bool]:
        """The first of `seqs`, as many as fit a message, and whether any were left out."""
        page: list[int] = []
        size = 0
        for seq in seqs:
            size += self._lengths[seq]
            if page and (len(page) >= min(limit, LONGEST_PAGE) or size > PAGE_BYTES):
                return page, True
            page.append(seq)
        return page, False

    def _is_of_run(self, seq: int, run: str) -> bool:
        # The search spares us parsing the lines of other runs.
        return run.encode() in self._line(seq) and self.record(seq).run == run

    def _line(self, seq: int) -> bytes:
        return os.pread(self._fd, self._lengths[seq], self._starts[seq])

    def _indexed(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Pass `lines` on to the book, and note the place of each that it took as a record."""
        start = 0
        for line in lines:
            yield line
            if self.book.next_seq > len(self._starts):
                self._starts.append(start)
                self._lengths.append(len(line))
            start += len(line)

    def _write(self, data: bytes) -> None:
        try:
            written = 0
            while written < len(data):
                written += os.write(self._fd, data[written:])
            os.fsync(self._fd)
        except OSError as error:
            self._roll_back()
            code, recovery = sw.ErrorCode.E_STORAGE_FATAL, "Fix the disk, and use a new key."
            raise sw.WireError(code, "write the ledger", "", str(error), recovery) from None
        self._size += len(data)

    def _roll_back(self) -> None:
        try:
            os.ftruncate(self._fd, self._size)
        except OSError as error:
            # The record may be there or not, so no reply would be true. A restart finds out.
            sys.exit(f"A failed write to the ledger could not be undone: {error}")


def _sync_folder(folder: Path) -> None:
    """A new file survives a power cut only once its folder is on disk too."""
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)
