"""Reads one ledger from its files, and says in which of them a fault lies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from .._codec import too_large
from ..errors import WireError
from ..frames.names import EventKind
from ..rules.ledger.chain import READ_ALL_SEGMENTS, Chain, Parsed, TornTail
from .command import Finding, note
from .files import LONGEST_PIECE, label_of, opened

T = TypeVar("T")

_GIVE_THE_FOLDER = "Give the folder that has them all. `validate --no-chain` reads a part alone."


class BadLedger(Exception):
    """Its text is the finding."""


class LedgerFiles(Generic[T]):
    """Yields what `readers` give for each line, and raises `BadLedger` at the first fault."""

    def __init__(self, readers: Mapping[EventKind, Callable[[Parsed], T | None]]) -> None:
        self.chain = Chain()
        self._readers = readers
        self._label = ""
        self._lines_in_earlier_files = 0

    def read(self, segments: Sequence[str]) -> Iterator[T]:
        for name in segments:
            with opened(name) as lines:
                yield from self.read_opened(name, lines, is_last=name == segments[-1])

    def read_opened(self, name: str, lines: Iterator[bytes], is_last: bool = True) -> Iterator[T]:
        self._label, self._lines_in_earlier_files = label_of(name), self.chain.lines_taken
        try:
            yield from self.chain.read(self._within_limit(lines), self._readers)
        except TornTail as torn:
            if not is_last:
                cause = "an unfinished line, which only the last segment can end in"
                raise self._fault_in_next_line("", cause) from None
            where = f"{self._label}:{self._line + 1}"
            note(f"{where}: note: a torn tail of {torn.length} bytes was left out")
        except WireError as error:
            recovery = _GIVE_THE_FOLDER if error.recovery == READ_ALL_SEGMENTS else error.recovery
            raise self._fault_in_next_line(error.path, f"{error.cause}. {recovery}") from None

    def fault_in_last_record(self, pointer: str, cause: str) -> BadLedger:
        return self._fault(self._line, pointer, cause)

    def _within_limit(self, lines: Iterator[bytes]) -> Iterator[bytes]:
        for line in lines:
            if len(line) == LONGEST_PIECE and not line.endswith(b"\n"):
                raise self._fault_in_next_line("", too_large(LONGEST_PIECE))
            yield line

    @property
    def _line(self) -> int:
        """The number, in its own file, of the last line that the chain took."""
        return self.chain.lines_taken - self._lines_in_earlier_files

    def _fault_in_next_line(self, pointer: str, cause: str) -> BadLedger:
        return self._fault(self._line + 1, pointer, cause)

    def _fault(self, line: int, pointer: str, cause: str) -> BadLedger:
        return BadLedger(Finding(self._label, line, pointer or "(line)", cause))
