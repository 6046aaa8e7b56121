"""A client's requests, from when they are made until they end.

Each request is kept with its text, under the key that its reply will have: an ask's id, or a
command's idem. It is *due* while it waits to go out, and it becomes due again whenever a repeat is
both useful and safe:

                             on a new socket    on resend()
    ask                      yes                no, an open socket loses no answer
    probe, attach, select    yes                yes, a city carries out a key only once
    any other command        no                 no, we can't tell what a repeat would do

A command with no idem can have no reply, so it is kept only until it goes out.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..errors import ErrorCode, WireError
from ..frames.commands import AttachEndpoint, Command, ProbeEndpoint, SelectModel
from ..frames.envelope import Accepted, Ask, Outcome
from ..frames.events import EventRecord

Request: TypeAlias = Ask | Command

REPEATABLE_COMMANDS = (ProbeEndpoint, AttachEndpoint, SelectModel)
_LAST_ASK_ID = 2**32 - 1


@dataclass(frozen=True, slots=True)
class Replied:
    """The end of a request.

    Attributes:
        request: the `Ask` or the command.
        outcome: an ask's answer, a command's `EventRecord` or `Accepted`, or a `Refusal`.
        as_of: the first seq that the answer does not include. None for a command, and for an
            answer that could not be read.
    """

    request: Request
    outcome: Outcome | EventRecord | Accepted
    as_of: int | None = None


class _Entry(NamedTuple):
    request: Request
    text: str
    has_reply: bool


class Pending:
    """The requests that have not ended, oldest first."""

    def __init__(self) -> None:
        self.entries: dict[object, _Entry] = {}
        self._due: dict[object, _Entry] = {}
        self._last_ask_id = 0

    def awaiting_reply(self) -> tuple[Request, ...]:
        return tuple(entry.request for entry in self.entries.values() if entry.has_reply)

    def new_ask_id(self) -> int:
        while True:
            self._last_ask_id = self._last_ask_id % _LAST_ASK_ID + 1
            if self._last_ask_id not in self.entries:
                return self._last_ask_id

    def add(self, request: Request, text: str) -> None:
        key = _key_of(request)
        if key not in self.entries:
            entry = _Entry(request, text, has_reply=key is not None)
            slot = key if entry.has_reply else object()
            self.entries[slot] = self._due[slot] = entry
        elif self.entries[key].request != request:
            cause = "a different command with this key is pending"
            recovery = "Make a key for each action with new_idem()."
            raise WireError(ErrorCode.E_INVALID_ARGS, "send a command", "/idem", cause, recovery)

    def get(self, key: object) -> Request | None:
        return self.entries[key].request if key in self.entries else None

    def remove(self, key: object) -> Request:
        self._due.pop(key, None)
        return self.entries.pop(key).request

    def forget(self, request: Request) -> None:
        key = _key_of(request)
        for candidate in self._due if key is None else [key]:
            if self.get(candidate) == request:
                self.remove(candidate)
                return

    def repeat(self, kinds: tuple[type, ...]) -> None:
        """Make the requests of these kinds due, each in its original place."""
        self._due = {
            key: entry
            for key, entry in self.entries.items()
            if key in self._due or isinstance(entry.request, kinds)
        }

    def take_due(self) -> list[str]:
        due, self._due = self._due, {}
        for key, entry in due.items():
            if not entry.has_reply:
                del self.entries[key]
        return [entry.text for entry in due.values()]


def _key_of(request: Request) -> int | str | None:
    return request.ask_id if isinstance(request, Ask) else request.idem
