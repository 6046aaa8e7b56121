"""The frames that a city sends without being asked."""

from typing import TypeAlias

from .._codec import Model, Named, Omit, Payload, Tagged
from .names import EventKind
from .scalars import Address, B3Hash, IdemKey, RunId, idem_in, u32, u64

RECORD_FORMAT = 2
"""The `v` of the records that we write. We read every format from 1 up to this one."""


class EventRecord(Model, tag="event", closed=True, frozen=True):
    """Something that happened. Its body is also one line of a ledger."""

    v: u32
    """The record format, 2 today."""
    run: RunId
    """The nil UUID for the city's own events."""
    seq: u64
    """Its place in the ledger, from 0."""
    prev: B3Hash
    """The BLAKE3 hash of the line before. The first record has all zeros."""
    t: u64
    """Unix milliseconds."""
    who: str
    addr: Omit[Address | None] = None
    kind: EventKind
    data: Payload
    ig: Omit[bool] = False
    """Whether a reader that does not know `kind` may skip the record."""

    @property
    def idem(self) -> IdemKey | None:
        """The `idem` of the command that caused this event, if a command did."""
        return idem_in(self.data)


class Said(Model, tag="said", newtype=True, frozen=True):
    """More of a model's prose."""

    text: str


class Thought(Model, tag="thought", newtype=True, frozen=True):
    """More of a model's reasoning. Keep it apart from the prose."""

    text: str


Increment: TypeAlias = Named[Said | Thought, Tagged("Increment")]


class Delta(Model, tag="delta", frozen=True):
    """A piece of an answer that is still being written."""

    run: RunId
    increment: Increment


class Lagged(Model, tag="lagged", frozen=True):
    """This connection missed the events `from` to `to`, both included."""

    from_: u64
    to: u64
