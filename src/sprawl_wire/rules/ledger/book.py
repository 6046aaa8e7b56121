"""What a ledger says now: its endpoints by name, and one chosen model for each role."""

from copy import copy
from typing import NamedTuple, Self, TypeAlias

from ...errors import ErrorCode, WireError, invalid
from ...frames.endpoints import ChosenSummary, EndpointsAnswer
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads import TypedPayload
from ...frames.payloads.endpoints import EndpointAttached, EndpointLost, ModelSelected
from ...frames.scalars import ModelTag
from ...frames.tuning import ProviderAccount
from ..calls.call import Call
from ..calls.endpoint import Endpoint, stored_endpoint
from ..providers.presets import BUILT_IN_PRESETS, Presets
from ..providers.urls import slice_url
from .chain import LedgerReader, Lines, Parsed, read_record
from .events import read_data
from .view import KeyStates, ModelFacts, summarise

Choices: TypeAlias = dict[ModelTag, ModelSelected]
"""The model that a ledger has chosen for each role."""

_ENDPOINT_KINDS = (
    EventKind.ENDPOINT_PROBED,
    EventKind.ENDPOINT_ATTACHED,
    EventKind.MODEL_SELECTED,
    EventKind.ENDPOINT_LOST,
)


class _Entry(NamedTuple):
    """An endpoint's last attach, and its accounts, which may be kept from an earlier attach.

    They are joined only when asked for, so that a replay does not check the accounts each time.
    """

    attach: EndpointAttached
    accounts: tuple[ProviderAccount, ...] | None

    def joined(self) -> EndpointAttached:
        if not self.accounts or self.attach.tuning.accounts:
            return self.attach
        tuning = self.attach.tuning.model_copy(update={"accounts": self.accounts})
        return self.attach.model_copy(update={"tuning": tuning})

    def is_at(self, base_url: str) -> bool:
        return slice_url(self.attach.base_url).origin == slice_url(base_url).origin


class Book(LedgerReader[None]):
    """A ledger's endpoints and choices, as far as it has been read.

    It starts empty, and only `feed` and `apply` change it. A line that they refuse leaves it as it
    was. One thread may feed it while others ask it for endpoints, calls or its view. A copy or a
    pickle of it reads on by itself.

    Args:
        check_chain: False lets lines be missing or out of order, as in a filtered ledger.
    """

    def __init__(self, check_chain: bool = True) -> None:
        super().__init__(check_chain)
        # An entry is replaced whole, and each question looks it up once, so threads need no lock.
        self._entries: dict[str, _Entry] = {}
        self._choices: Choices = {}
        self._idems: set[str] = set()

    def __copy__(self) -> Self:
        book = type(self)()
        vars(book).update({name: copy(part) for name, part in vars(self).items()})
        return book

    # Reading a ledger

    @classmethod
    def replay(cls, lines: Lines, check_chain: bool = True) -> Self:
        """A new book that has been fed `lines`. It raises what `feed` raises."""
        book = cls(check_chain)
        book.feed(lines)
        return book

    def feed(self, lines: Lines) -> None:
        """Read on from where the book is, from a file opened with "rb" or any other lines.

        Raises:
            WireError: at the first line that is unreadable or breaks the chain. `.line` is its
                number among all that this book has taken.
            TornTail: if the last piece is part of a line. The book holds all before it.
        """
        for _ in self._read(lines):
            pass

    def apply(self, event: EventRecord) -> None:
        """Take the ledger's next record. For any other it raises `WireError`, as `feed` does."""
        self._apply(event)

    def carried_out(self, idem: str) -> bool:
        """Whether an endpoint event has this key, so that its command must not be run again."""
        return idem in self._idems

    # What it says

    def attached(self, name: str) -> EndpointAttached | None:
        """The stored endpoint of this name, with any accounts that it kept."""
        return entry.joined() if (entry := self._entries.get(name)) else None

    def attached_at(self, name: str, base_url: str) -> EndpointAttached | None:
        """The stored endpoint, only if its scheme and authority are those of `base_url`.

        What is kept from an earlier attach comes from here, so no key follows a name elsewhere.
        """
        entry = self._entries.get(name)
        return entry.joined() if entry and entry.is_at(base_url) else None

    def kept_accounts(self, name: str, base_url: str) -> tuple[ProviderAccount, ...] | None:
        """The accounts that a probe or an attach of `name` at `base_url` keeps if it states none.

        None if the name has none, or has them at another scheme or authority.
        """
        entry = self._entries.get(name)
        return entry.accounts if entry and entry.accounts and entry.is_at(base_url) else None

    def choice(self, tag: ModelTag) -> ModelSelected | None:
        """The model that is chosen for a role, if one is."""
        return self._choices.get(tag)

    def registered(self, tag: ModelTag, endpoint: str, model: str) -> ModelSelected | None:
        """The role's choice, if it is exactly this model on this endpoint."""
        choice = self._choices.get(tag)
        return choice if choice and choice.model == model and choice.endpoint == endpoint else None

    def endpoint(
        self, name: str, *, account: str | None = None, presets: Presets = BUILT_IN_PRESETS
    ) -> Endpoint:
        """The endpoint as it was settled. The first account serves, unless one is named.

        Raises:
            WireError: `E_CONFIG_INVALID` if it is not attached, or has no such account.
        """
        stored = self.attached(name)
        if stored is None:
            raise invalid("use an endpoint", "/name", "it is not attached", "Attach it first.")
        return stored_endpoint(stored, account, presets)

    def call(
        self, tag: ModelTag, *, account: str | None = None, presets: Presets = BUILT_IN_PRESETS
    ) -> Call:
        """The model that is chosen for a role, at its endpoint.

        Raises:
            WireError: `E_MODEL_UNCHOSEN` if the role has no model.
        """
        choice = self._choices.get(tag)
        if choice is None:
            cause, recovery = "no model is chosen for this role", "Select one first."
            raise WireError(ErrorCode.E_MODEL_UNCHOSEN, "call a model", "/tag", cause, recovery)
        return Call(self.endpoint(choice.endpoint, account=account, presets=presets), choice)

    def view(
        self,
        *,
        facts: ModelFacts | None = None,
        key_states: KeyStates | None = None,
        presets: Presets = BUILT_IN_PRESETS,
    ) -> EndpointsAnswer:
        """The answer to `EndpointView`. What the keywords do not give is shown as unknown."""
        return EndpointsAnswer(
            endpoints=tuple(
                summarise(entry.joined(), facts or {}, key_states or {}, presets)
                for _, entry in sorted(self._entries.copy().items())
            ),
            chosen=tuple(
                ChosenSummary(
                    tag=tag,
                    endpoint=choice.endpoint,
                    model=choice.model,
                    max_output_tokens=choice.max_output_tokens,
                )
                for tag in ModelTag
                if (choice := self._choices.get(tag))
            ),
        )

    def _keep(self, record: Parsed) -> None:
        event = read_record(record)
        if event.kind is not EventKind.ENDPOINT_PROBED:  # Of a probe, only the idem is kept.
            change = read_data(event.kind, record["data"])
            self._choices = choices_after(self._choices, change)
            match change:
                case EndpointAttached(name=name, base_url=url, tuning=tuning):
                    accounts = tuning.accounts or self.kept_accounts(name, url)
                    self._entries[name] = _Entry(change, accounts)
                case EndpointLost(name=name):
                    self._entries.pop(name, None)
        if idem := event.idem:
            self._idems.add(idem)

    _READERS = dict.fromkeys(_ENDPOINT_KINDS, _keep)


def choices_after(choices: Choices, change: TypedPayload) -> Choices:
    """A selection replaces its role's choice, and a lost endpoint takes its choices with it."""
    match change:
        case ModelSelected(tag=tag):
            return choices | {tag: change}
        case EndpointLost(name=name):
            return {tag: choice for tag, choice in choices.items() if choice.endpoint != name}
    return choices
