"""Whole frames: what one WebSocket text message holds."""

from typing import TypeAlias

from .._codec import Model, Named, Private, Tagged
from .commands import Command
from .events import Delta, EventRecord, Lagged
from .queries import Answer, Query
from .refusal import Refusal
from .scalars import Address, B3Hash, IdemKey, Raw, u32, u64


class Hello(Model, tag="hello", frozen=True):
    """A client's first frame. `hello(token)` makes one."""

    wire_v: u32
    schema_: B3Hash
    """The schema hash."""
    token: Private[str | None] = None
    """The city's token. A client on the same machine needs it too."""


class Ask(Model, tag="ask", frozen=True):
    """A query, which gets one `Answered`."""

    ask_id: u32
    """A number that the client chooses, to match the answer to this query."""
    query: Query


class OtherClientFrame(Model, untyped=["monitor"], frozen=True):
    """A client's frame that this library carries without typing it."""

    tag: str
    body: Raw


class Welcome(Model, tag="welcome", frozen=True):
    """A city's reply to a `Hello` that it accepts. `welcome(hello)` makes one."""

    wire_v: u32
    schema_: B3Hash
    """The schema hash."""
    resume_from: u64 | None = None
    city: Address | None = None
    epoch: B3Hash | None = None


Outcome: TypeAlias = Named[Answer | Refusal, Tagged("Outcome")]


class Answered(Model, tag="answered", frozen=True):
    """The reply to an `Ask`."""

    ask_id: u32
    """The `ask_id` of the `Ask` that this answers."""
    as_of: u64
    """The answer reflects every event whose `seq` is below this number."""
    outcome: Outcome


class Accepted(Model, tag="accepted", newtype=True, frozen=True):
    """A command was taken. Probe, attach and select get an event instead."""

    idem: IdemKey


class OtherServerFrame(Model, untyped=["log", "output", "monitor"], frozen=True):
    """A city's frame that this library carries without typing it."""

    tag: str
    body: Raw


ClientFrame: TypeAlias = Named[Hello | Command | Ask | OtherClientFrame, Tagged("ClientFrame")]
ServerFrame: TypeAlias = Named[
    Welcome | EventRecord | Answered | Refusal | Accepted | Delta | Lagged | OtherServerFrame,
    Tagged("ServerFrame"),
]
