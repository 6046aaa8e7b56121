"""What a ledger says now: its endpoints by name, and one chosen model for each role."""

from collections.abc import Callable, Iterable
from functools import partial
from io import BytesIO, StringIO
from typing import Any, Self, TypeVar

import orjson

from ..._codec import assembler, codec_of, not_json
from ...errors import ErrorCode, WireError
from ...frames.endpoints import ChosenSummary, EndpointsAnswer
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.scalars import ModelTag
from ...frames.tuning import EndpointTuning
from ..calls.call import Call
from ..calls.endpoint import Endpoint, stored_endpoint
from ..calls.urls import slice_url
from ..figures.presets import BUILT_IN_PRESETS, Presets
from ..refusals import invalid, unreadable
from ..text import trim
from .payloads import EndpointAttached, EndpointLost, ModelSelected, read_data
from .view import KeyStates, ModelFacts, summarise

T = TypeVar("T")

_read_record: Callable[[Any], EventRecord] = codec_of(EventRecord).read_parsed
_KINDS_KEPT = frozenset(
    map(str, [EventKind.ENDPOINT_ATTACHED, EventKind.MODEL_SELECTED, EventKind.ENDPOINT_LOST])
)


class Book:
    """Starts empty. `apply` changes it in place, and leaves it as it was if it raises."""

    def __init__(self) -> None:
        self._endpoints: dict[str, EndpointAttached] = {}
        self._choices: dict[ModelTag, ModelSelected] = {}
        # Until it is asked for, the last line of a replay may be its number and its parsed JSON.
        self._head: EventRecord | tuple[int, Any] | None = None

    @classmethod
    def replay(cls, lines: Iterable[str | bytes] | str | bytes) -> Self:
        """Stream a ledger, such as a file opened with "rb". An error names its line."""
        if isinstance(lines, str | bytes | bytearray):
            lines = StringIO(lines) if isinstance(lines, str) else BytesIO(lines)
        book, loads, number = cls(), orjson.loads, 0
        try:
            for number, line in enumerate(lines, 1):
                try:
                    record = loads(line)
                    kind = record["kind"]
                except (orjson.JSONDecodeError, KeyError, TypeError):
                    kind = None
                if type(kind) is not str:
                    if (record := _second_look(number, line)) is None:
                        continue
                    kind = record["kind"]
                if kind in _KINDS_KEPT:
                    book._head = book._apply_line(number, record)
                else:
                    book._head = number, record
        except UnicodeDecodeError:  # From a file in text mode, which decodes ahead of its lines.
            pass
        else:
            return book
        raise _bad_line(number + 1, "", "this line or a later one is not UTF-8")

    def apply(self, event: EventRecord) -> None:
        if event.kind in _KINDS_KEPT:
            self._keep(event.kind, event.data.value())
        self._head = event

    @property
    def head(self) -> EventRecord | None:
        """The last record, for `next_event`.

        Replay barely reads a line of another kind, so if the last is one, a fault in it shows here.
        """
        if isinstance(self._head, tuple):
            number, record = self._head
            self._head = _on_line(number, _read_record, record)
        return self._head

    def attached(self, name: str) -> EndpointAttached | None:
        return self._endpoints.get(name)

    def attached_at(self, name: str, base_url: str) -> EndpointAttached | None:
        """Only if its scheme and authority are those of `base_url`.

        What is kept from an earlier attach comes from here, so no key follows a name elsewhere.
        """
        stored = self._endpoints.get(name)
        if stored and slice_url(stored.base_url).origin == slice_url(base_url).origin:
            return stored
        return None

    def choice(self, tag: ModelTag) -> ModelSelected | None:
        return self._choices.get(tag)

    def registered(self, tag: ModelTag, endpoint: str, model: str) -> ModelSelected | None:
        """The role's choice, if it is exactly this model on this endpoint."""
        choice = self._choices.get(tag)
        return choice if choice and choice.model == model and choice.endpoint == endpoint else None

    def endpoint(
        self, name: str, *, account: str | None = None, presets: Presets = BUILT_IN_PRESETS
    ) -> Endpoint:
        """The endpoint as it was settled. The first account serves, unless one is named."""
        stored = self._endpoints.get(name)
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
                summarise(self._endpoints[name], facts or {}, key_states or {}, presets)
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

    def _apply_line(self, number: int, record: Any) -> EventRecord:
        event = _on_line(number, _read_record, record)
        _on_line(number, partial(self._keep, event.kind), record["data"])
        return event

    def _keep(self, kind: EventKind, data: dict[str, Any]) -> None:
        match read_data(kind, data):
            case EndpointAttached() as attached:
                self._endpoints[attached.name] = self._with_kept_accounts(attached)
            case ModelSelected() as selected:
                self._choices[selected.tag] = selected
            case EndpointLost(name=name):
                self._endpoints.pop(name, None)
                self._choices = {tag: c for tag, c in self._choices.items() if c.endpoint != name}

    def _with_kept_accounts(self, attached: EndpointAttached) -> EndpointAttached:
        earlier = self._endpoints.get(attached.name)
        accounts = earlier.tuning.accounts if earlier else None
        if attached.tuning.accounts or not accounts:
            return attached
        if self.attached_at(attached.name, attached.base_url) is None:
            return attached
        # Both were checked when read. Checking the accounts again on each line would be quadratic.
        tuning = assembler(EndpointTuning)(vars(attached.tuning) | {"accounts": accounts})
        return assembler(EndpointAttached)(vars(attached) | {"tuning": tuning})


def _on_line(number: int, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except WireError as error:
        path, cause = error.path, error.cause
    raise _bad_line(number, path, cause)


def _second_look(number: int, line: str | bytes) -> Any:
    """The record behind a BOM, or None for a blank line. Anything else is an error."""
    try:
        text = line.removeprefix("\ufeff") if isinstance(line, str) else str(line, "utf-8-sig")
        if not trim(text):
            return None
        record = orjson.loads(text.rstrip("\r\n"))
        if type(record) is dict and type(record.get("kind")) is str:
            return record
        cause = "expected an object with a kind"
    except UnicodeDecodeError:
        cause = "not UTF-8, or cut inside a character"
    except orjson.JSONDecodeError as error:
        cause = not_json(error)
    raise _bad_line(number, "", cause)


def _bad_line(number: int, path: str, cause: str) -> WireError:
    return unreadable(f"read ledger line {number}", path, cause)
