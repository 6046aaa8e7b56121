"""Turns a ledger's records into what was spent, one `Spend` for each call."""

from collections.abc import Callable, Iterator
from types import MethodType
from typing import Any, TypeAlias

from ..._codec import Model, codec_of
from ...errors import WireError, mismatch
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads import TypedPayload
from ...frames.payloads.calls import CacheRenewed, EmbeddingCalled, ModelCalled, PrefixHeld, Usage
from ...frames.payloads.endpoints import EndpointAttached, EndpointLost
from ...frames.scalars import AccountId, RunId, u64
from ..ledger.chain import Chain, Lines, Parsed, on_line
from ..ledger.payloads import RESTORE_THE_RECORD, Choices, choices_after, read_data

_Call: TypeAlias = tuple[str | None, str | None, str | None]
"""An endpoint, an account and a model."""

_UNKNOWN: _Call = None, None, None


class Spend(Model, frozen=True):
    """One call to a model. A field is None where the ledger does not say."""

    seq: u64
    t: u64
    """Unix milliseconds."""
    run: RunId
    who: str
    kind: EventKind
    endpoint: str | None = None
    account: AccountId | None = None
    model: str | None = None
    usage: Usage | None = None
    billed: u64 | None = None
    """Micro-dollars. None for a call that the city had no price for."""


def spending(lines: Lines, *, check_chain: bool = True) -> Iterator[Spend]:
    """Yield each `Spend` of a ledger.

    Raises:
        WireError: at the first line that breaks the chain, or whose money or tokens are
            unreadable. `.line` is its number.
        TornTail: after the last `Spend`, if the ledger ends in part of a line.
    """
    return Chain(check_chain).read(lines, spend_readers())


class Meter:
    """Finds the spending in events as they arrive. It checks no chain, so it can start anywhere."""

    def __init__(self) -> None:
        self._records_taken = 0
        self._served = _ServedModels()
        self._latest_call: dict[str, _Call] = {}  # By run: a reply does not name its model.

    def apply(self, event: EventRecord) -> Spend | None:
        """What this event spent, if it records a call.

        Raises:
            WireError: if what the meter needs of it is unreadable. The meter is then unchanged.
        """
        read = _READERS.get(event.kind)
        try:
            spend = read(self, event.model_dump()) if read else None
        except WireError as error:
            fault = on_line(self._records_taken + 1, error)
        else:
            self._records_taken += 1
            return spend
        raise fault

    def _endpoint_changed(self, record: Parsed) -> None:
        self._served.apply(_payload_of(record))

    def _model_called(self, record: Parsed) -> None:
        called: ModelCalled = _payload_of(record)
        model = called.model or None
        call: _Call
        if serving := called.provider_account:
            call = serving.provider, serving.account, model
        else:
            call = self._served.endpoint_of(model), None, model
        self._latest_call[_run_of(record)] = call

    def _model_returned(self, record: Parsed) -> Spend:
        # The message can be long, and says nothing about money, so the payload is not read whole.
        if type(data := record.get("data")) is not dict:
            raise mismatch("read", "/data", "expected an object", RESTORE_THE_RECORD)
        return _spend(record, data, self._latest_call.get(_run_of(record), _UNKNOWN))

    def _run_frozen(self, record: Parsed) -> None:
        self._latest_call.pop(_run_of(record), None)

    def _embedding_called(self, record: Parsed) -> Spend:
        called: EmbeddingCalled = _payload_of(record)
        model, tokens = called.model or None, called.prompt_tokens
        bill = {} if tokens is None else {"usage": {"input_tokens": tokens, "output_tokens": 0}}
        return _spend(record, bill, (self._served.endpoint_of(model), None, model))

    def _cache_renewed(self, record: Parsed) -> Spend | None:
        renewed: CacheRenewed = _payload_of(record)
        return None if _only_refused(renewed) else _spend(record, record["data"], _UNKNOWN)

    def _prefix_held(self, record: Parsed) -> Spend | None:
        held: PrefixHeld = _payload_of(record)
        if held.sent is None or _only_refused(held.sent):
            return None
        return _spend(record, record["data"]["sent"], _UNKNOWN)


_READERS: dict[EventKind, Callable[[Meter, Parsed], Spend | None]] = {
    EventKind.ENDPOINT_ATTACHED: Meter._endpoint_changed,
    EventKind.ENDPOINT_LOST: Meter._endpoint_changed,
    EventKind.MODEL_SELECTED: Meter._endpoint_changed,
    EventKind.MODEL_CALLED: Meter._model_called,
    EventKind.MODEL_RETURNED: Meter._model_returned,
    EventKind.RUN_FROZEN: Meter._run_frozen,
    EventKind.EMBEDDING_CALLED: Meter._embedding_called,
    EventKind.CACHE_RENEWED: Meter._cache_renewed,
    EventKind.PREFIX_HELD: Meter._prefix_held,
}


def spend_readers() -> dict[EventKind, Callable[[Parsed], Spend | None]]:
    """A new meter, as the readers that `Chain.read` takes."""
    meter = Meter()
    return {kind: MethodType(read, meter) for kind, read in _READERS.items()}


class _ServedModels:
    """Which endpoint serves a model, in a time that does not grow with the number of endpoints."""

    def __init__(self) -> None:
        self._models_at: dict[str, frozenset[str]] = {}
        self._endpoints_with: dict[str, set[str]] = {}
        self._choices: Choices = {}

    def apply(self, change: TypedPayload) -> None:
        match change:
            case EndpointAttached(name=name, models=models):
                self._forget_models_at(name)
                self._models_at[name] = frozenset(models)
                for model in models:
                    self._endpoints_with.setdefault(model, set()).add(name)
            case EndpointLost(name=name):
                self._forget_models_at(name)
        self._choices = choices_after(self._choices, change)

    def endpoint_of(self, model: str | None) -> str | None:
        """The only endpoint that has the model, or else the only one on which it is chosen."""
        names = self._endpoints_with.get(model) if model else None
        if not names or len(names) > 1:
            names = {choice.endpoint for choice in self._choices.values() if choice.model == model}
        return next(iter(names)) if len(names) == 1 else None

    def _forget_models_at(self, name: str) -> None:
        for model in self._models_at.pop(name, ()):
            self._endpoints_with[model].remove(name)
            if not self._endpoints_with[model]:
                del self._endpoints_with[model]


_read_spend: Callable[[Parsed], Spend] = codec_of(Spend).read_parsed


def _spend(record: Parsed, bill: Parsed, call: _Call) -> Spend:
    """`bill` is the part of the record that may have `usage` and `billed_usd_micros`."""
    fields = record.copy()  # For its seq, t, run, who and kind. A Spend ignores the other keys.
    fields["endpoint"], fields["account"], fields["model"] = call
    fields["usage"], fields["billed"] = bill.get("usage"), bill.get("billed_usd_micros")
    try:
        return _read_spend(fields)
    except WireError as error:
        path = error.path.replace("/usage", "/data/usage")
        path, cause = path.replace("/billed", "/data/billed_usd_micros"), error.cause
    raise mismatch("read", path, cause, RESTORE_THE_RECORD)


def _payload_of(record: Parsed) -> Any:
    return read_data(record["kind"], record.get("data"))


def _run_of(record: Parsed) -> str:
    if type(run := record.get("run")) is not str:
        raise mismatch("read", "/run", "expected a hyphenated lower-case UUID", RESTORE_THE_RECORD)
    return run


def _only_refused(sent: CacheRenewed) -> bool:
    return sent.refused is not None and sent.usage is None and sent.billed_usd_micros is None
