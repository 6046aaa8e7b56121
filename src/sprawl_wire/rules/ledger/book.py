"""What a ledger says now: its endpoints by name, and one chosen model for each role."""

from copy import copy
from typing import Self

from ...errors import ErrorCode, WireError, invalid
from ...frames.endpoints import ChosenSummary, EndpointsAnswer
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads.endpoints import EndpointAttached, EndpointLost, ModelSelected
from ...frames.scalars import ModelTag
from ...frames.tuning import ProviderAccount
from ..calls.call import Call
from ..calls.endpoint import Endpoint, stored_endpoint
from ..providers.presets import BUILT_IN_PRESETS, Presets
from ..providers.urls import slice_url
from .chain import Chain, Lines, Parsed, read_record
from .payloads import Choices, choices_after, read_data
from .view import KeyStates, ModelFacts, summarise

_ENDPOINT_KINDS = (
    EventKind.ENDPOINT_PROBED,
    EventKind.ENDPOINT_ATTACHED,
    EventKind.MODEL_SELECTED,
    EventKind.ENDPOINT_LOST,
)


class Book:
    """A ledger's endpoints and choices, as far as it has been read.

    It starts empty, and `feed` and `apply` change it in place. A line that they refuse leaves it
    as it was after the line before. A copy or a pickle of it reads on by itself.

    Args:
        check_chain: False lets lines be missing or out of order, as in a filtered ledger.
    """

    def __init__(self, check_chain: bool = True) -> None:
        self._chain = Chain(check_chain)
        self._endpoints: dict[str, EndpointAttached] = {}
        # An attach with no accounts keeps the earlier ones. They are held here, and put into the
        # endpoint only when it is asked for, so that a replay does not check them again each time.
        self._accounts: dict[str, tuple[ProviderAccount, ...] | None] = {}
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
        for _ in self._chain.read(lines, dict.fromkeys(_ENDPOINT_KINDS, self._keep_line)):
            pass

    def apply(self, event: EventRecord) -> None:
        """Take the ledger's next record. For any other it raises `WireError`, as `feed` does."""
        self._chain.apply(event, self._keep_event)

    @property
    def next_seq(self) -> int:
        """The last record's `seq` and one more; 0 for an empty ledger."""
        return self._chain.next_seq

    @property
    def epoch(self) -> str | None:
        """The hash of the first record, which tells one ledger from another."""
        return self._chain.epoch

    @property
    def head_hash(self) -> str | None:
        """The hash of the last record. Keep it to show later that the end was not changed."""
        return self._chain.head_hash

    @property
    def head(self) -> EventRecord | None:
        """The last record, for `next_event`.

        Raises:
            WireError: if its kind is unknown, or it is unreadable where `feed` had no need to look.
        """
        return self._chain.head

    def carried_out(self, idem: str) -> bool:
        """Whether an endpoint event has this key, so that its command must not be run again."""
        return idem in self._idems

    # What it says

    def attached(self, name: str) -> EndpointAttached | None:
        """The stored endpoint of this name, with any accounts that it kept."""
        return self._with_accounts(name) if name in self._endpoints else None

    def attached_at(self, name: str, base_url: str) -> EndpointAttached | None:
        """The stored endpoint, only if its scheme and authority are those of `base_url`.

        What is kept from an earlier attach comes from here, so no key follows a name elsewhere.
        """
        return self.attached(name) if self._is_at(name, base_url) else None

    def kept_accounts(self, name: str, base_url: str) -> tuple[ProviderAccount, ...] | None:
        """The accounts that a probe or an attach of `name` at `base_url` keeps if it states none.

        None if the name has none, or has them at another scheme or authority.
        """
        accounts = self._accounts.get(name)
        return accounts if accounts and self._is_at(name, base_url) else None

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
                summarise(self._with_accounts(name), facts or {}, key_states or {}, presets)
                for name in sorted(self._endpoints)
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

    def _keep_line(self, record: Parsed) -> None:
        self._keep(read_record(record), record["data"])

    def _keep_event(self, event: EventRecord) -> None:
        if event.kind in _ENDPOINT_KINDS:
            self._keep(event, event.data.value())

    def _keep(self, event: EventRecord, data: Parsed) -> None:
        if event.kind is not EventKind.ENDPOINT_PROBED:  # Of a probe, only the idem is kept.
            match change := read_data(event.kind, data):
                case EndpointAttached(name=name, base_url=url, tuning=tuning):
                    self._accounts[name] = tuning.accounts or self.kept_accounts(name, url)
                    self._endpoints[name] = change
                case EndpointLost(name=name):
                    self._endpoints.pop(name, None)
                    self._accounts.pop(name, None)
            self._choices = choices_after(self._choices, change)
        if idem := event.idem:
            self._idems.add(idem)

    def _is_at(self, name: str, base_url: str) -> bool:
        stored = self._endpoints.get(name)
        return bool(stored and slice_url(stored.base_url).origin == slice_url(base_url).origin)

    def _with_accounts(self, name: str) -> EndpointAttached:
        stored, accounts = self._endpoints[name], self._accounts[name]
        if accounts and not stored.tuning.accounts:
            tuning = stored.tuning.model_copy(update={"accounts": accounts})
            stored = self._endpoints[name] = stored.model_copy(update={"tuning": tuning})
        return stored
