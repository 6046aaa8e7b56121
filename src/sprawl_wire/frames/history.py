"""Past events, a page at a time."""

from typing import Annotated, TypeAlias

from .._codec import Model, Untagged
from .events import EventRecord
from .scalars import RunId, u32, u64

_Records: TypeAlias = tuple[Annotated[EventRecord, Untagged()], ...]


class History(Model, tag="history", frozen=True):
    """Ask for the records before a point in the ledger."""

    before: u64 | None = None
    """The first seq to leave out. Leave it unset to ask for the newest records."""
    limit: u32


class RunHistory(Model, tag="run_history", frozen=True):
    """Ask for one run's records before a point in the ledger."""

    run: RunId
    before: u64 | None = None
    """The first seq to leave out. Leave it unset to ask for the newest records."""
    limit: u32


class HistoryAnswer(Model, tag="history", under="answer", frozen=True):
    """The answer to `History` and to `RunHistory`."""

    records: _Records = ()
    """Oldest first."""
    earlier: u64 | None = None
    """The `before` for the next page. It is unset at the start of the ledger."""


class HistoryRange(Model, tag="history_range", frozen=True):
    """Ask for the records `from` to `to`, both included."""

    from_: u64
    to: u64
    limit: u32
    """The most records to return. A city keeps it between 1 and 500."""


class HistoryRangeAnswer(Model, tag="history_range", under="answer", frozen=True):
    """The answer to `HistoryRange`."""

    from_: u64
    to: u64
    records: _Records = ()
    """Oldest first, with no record skipped."""
    next: u64 | None = None
    """The `from` for the next page. It is unset at the end, or if the city could read no more."""
