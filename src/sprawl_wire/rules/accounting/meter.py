"""Turns a ledger's records into what was spent, one `Spend` for each call."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Self, TypeAlias

from ..._codec import Model, Private, codec_of
from ...errors import WireError, mismatch
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads.calls import CacheRenewed, EmbeddingCalled, ModelCalled, Usage
from ...frames.payloads.endpoints import EndpointAttached, EndpointLost
from ...frames.scalars import AccountId, RunId, u64
from ..ledger.book import Choices, choices_after
from ..ledger.chain import LedgerReader, Lines, Parsed
from ..ledger.events import RESTORE_THE_RECORD, read_data

_Call: TypeAlias = tuple[str | None, str | None, str | None, str | None]
"""An endpoint, its URL, an account and a model."""

_UNKNOWN: _Call = None, None, None, None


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
    base_url: Private[str | None] = None
    """The endpoint's URL when the call was made."""


class Meter(LedgerReader[Spend]):
    """Finds the spending in a ledger, which it reads from the first record as a `Book` does.

    A line that it refuses changes nothing. A copy or a pickle of it reads on by itself.

    Args:
        check_chain: False lets it start anywhere. It then knows only the calls and endpoints that
            it has seen, and counts a repeated record twice.
    """

    def __init__(self, check_chain: bool = True) -> None:
        super().__init__(check_chain)
        self._attached: dict[str, EndpointAttached] = {}
        self._endpoints_with: dict[str, set[str]] = {}  # By model, so that no call needs a search.
        self._choices: Choices = {}
        self._latest_call: dict[str, _Call] = {}  # By run: a reply does not name its model.

    def __copy__(self) -> Self:
        return deepcopy(self)

    def feed(self, lines: Lines) -> Iterator[Spend]:
        """Read on from where the meter is, and yield each `Spend`. It reads only as it is iterated.

        Raises:
            WireError: at the first line that breaks the chain, or whose money or tokens are
                unreadable. `.line` is its number.
            TornTail: after the last `Spend`, if the ledger ends in part of a line.
        """
        return self._read(lines)

    def apply(self, event: EventRecord) -> Spend | None:
        """Take the ledger's next record, and give what it spent. It raises what `feed` raises."""
        return self._apply(event)

    def _endpoint_changed(self, record: Parsed) -> None:
        change = read_data(record["kind"], record.get("data"))
        self._choices = choices_after(self._choices, change)
        if isinstance(change, EndpointAttached | EndpointLost) and change.name in self._attached:
            for model in set(self._attached.pop(change.name).models):
                self._endpoints_with[model].remove(change.name)
                if not self._endpoints_with[model]:
                    del self._endpoints_with[model]
        if isinstance(change, EndpointAttached):
            self._attached[change.name] = change
            for model in change.models:
                self._endpoints_with.setdefault(model, set()).add(change.name)

    def _model_called(self, record: Parsed) -> None:
        called: ModelCalled = read_data(record["kind"], record.get("data"))
        if serving := called.provider_account:
            call = self._call(called.model, serving.provider, serving.account)
        else:
            call = self._call(called.model, self._endpoint_of(called.model))
        self._latest_call[_run_of(record)] = call

    def _model_returned(self, record: Parsed) -> Spend:
        # The message can be long, and says nothing about money, so the payload is not read whole.
        if type(data := record.get("data")) is not dict:
            raise mismatch("read", "/data", "expected an object", RESTORE_THE_RECORD)
        return _spend(record, data, self._latest_call.get(_run_of(record), _UNKNOWN))

    def _run_frozen(self, record: Parsed) -> None:
        self._latest_call.pop(_run_of(record), None)

    def _embedding_called(self, record: Parsed) -> Spend:
        called: EmbeddingCalled = read_data(record["kind"], record.get("data"))
        tokens = called.prompt_tokens
        bill = {} if tokens is None else {"usage": {"input_tokens": tokens, "output_tokens": 0}}
        return _spend(record, bill, self._call(called.model, self._endpoint_of(called.model)))

    def _cache_renewed(self, record: Parsed) -> Spend | None:
        renewed = read_data(record["kind"], record.get("data"))
        return None if _only_refused(renewed) else _spend(record, record["data"], _UNKNOWN)

    def _prefix_held(self, record: Parsed) -> Spend | None:
        sent = read_data(record["kind"], record.get("data")).sent
        if sent is None or _only_refused(sent):
            return None
        return _spend(record, record["data"]["sent"], _UNKNOWN)

    def _call(self, model: str, endpoint: str | None, account: str | None = None) -> _Call:
        base_url = self._attached[endpoint].base_url if endpoint in self._attached else None
        return endpoint, base_url, account, model or None

    def _endpoint_of(self, model: str) -> str | None:
        """The only endpoint that has the model, or else the only one on which it is chosen."""
        names = self._endpoints_with.get(model)
        if not names or len(names) > 1:
            names = {choice.endpoint for choice in self._choices.values() if choice.model == model}
        return next(iter(names)) if model and len(names) == 1 else None

    _READERS = {  # noqa: RUF012
        EventKind.ENDPOINT_ATTACHED: _endpoint_changed,
        EventKind.ENDPOINT_LOST: _endpoint_changed,
        EventKind.MODEL_SELECTED: _endpoint_changed,
        EventKind.MODEL_CALLED: _model_called,
        EventKind.MODEL_RETURNED: _model_returned,
        EventKind.RUN_FROZEN: _run_frozen,
        EventKind.EMBEDDING_CALLED: _embedding_called,
        EventKind.CACHE_RENEWED: _cache_renewed,
        EventKind.PREFIX_HELD: _prefix_held,
    }


def spending(lines: Lines, *, check_chain: bool = True) -> Iterator[Spend]:
    """Yield each `Spend` of a whole ledger. This is `feed` on a new `Meter`."""
    return Meter(check_chain).feed(lines)


_read_spend: Callable[[Parsed], Spend] = codec_of(Spend).read_parsed


def _spend(record: Parsed, bill: Parsed, call: _Call) -> Spend:
    """`bill` is the part of the record that may have `usage` and `billed_usd_micros`."""
    # The record already has a Spend's seq, t, run, who and kind, and its other keys are ignored.
    record["endpoint"], record["base_url"], record["account"], record["model"] = call
    record["usage"], record["billed"] = bill.get("usage"), bill.get("billed_usd_micros")
    try:
        return _read_spend(record)
    except WireError as error:
        path = error.path.replace("/billed", "/data/billed_usd_micros")
        error.path, error.recovery = path.replace("/usage", "/data/usage"), RESTORE_THE_RECORD
        raise


def _run_of(record: Parsed) -> str:
    if type(run := record.get("run")) is not str:
        raise mismatch("read", "/run", "expected a hyphenated lower-case UUID", RESTORE_THE_RECORD)
    return run


def _only_refused(sent: CacheRenewed) -> bool:
    return sent.refused is not None and sent.usage is None and sent.billed_usd_micros is None
