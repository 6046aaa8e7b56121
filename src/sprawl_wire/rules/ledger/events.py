"""One event at a time: reading its payload, writing the next, and finding a command's own."""

from typing import Any

from ..._codec import MAX_DEPTH, MAX_FRAME_BYTES, Payload, codec_of
from ...errors import ErrorCode, WireError, mismatch
from ...frames.commands import AttachEndpoint, ProbeEndpoint, SelectModel, TypedCommand
from ...frames.envelope import Answered, ServerFrame
from ...frames.events import RECORD_FORMAT, EventRecord
from ...frames.history import HistoryRangeAnswer
from ...frames.names import EventKind
from ...frames.payloads import PAYLOADS, TypedPayload
from ...frames.payloads.endpoints import EndpointAttached, EndpointProbed, ModelSelected
from ...frames.refusal import Refusal
from ...framing import encode_bytes, hash_of
from ...handshake import WIRE_V
from ..calls.tuning import check_accounts
from .chain import FIRST_PREV

RESTORE_THE_RECORD = "Restore the record from a backup, or read it with the version that wrote it."

_READERS = {kind: codec_of(model).read_parsed for kind, model in PAYLOADS.items()}
_WRITE = "write the next record"
_CITY_RUN = "00000000-0000-0000-0000-000000000000"
_KINDS_THAT_NEED_A_RUN = EventKind.MODEL_CALLED, EventKind.MODEL_RETURNED
_REFUSALS_NAME_THEIR_REQUEST_SINCE = 82
_SUCCESS = {
    ProbeEndpoint: EventKind.ENDPOINT_PROBED,
    AttachEndpoint: EventKind.ENDPOINT_ATTACHED,
    SelectModel: EventKind.MODEL_SELECTED,
}


def read_payload(event: EventRecord) -> TypedPayload | None:
    """The typed data of an event about an endpoint or a call, or None for any other kind.

    Raises:
        WireError: `E_WIRE_MISMATCH` if the data does not fit its kind.
    """
    return read_data(event.kind, event.data.value()) if event.kind in _READERS else None


def read_data(kind: EventKind, data: Any) -> Any:
    """The typed payload of `kind`, from what orjson parsed. It shares parts of `data`."""
    try:
        payload = _READERS[kind](data)
        if type(payload) is EndpointAttached and payload.tuning.accounts is not None:
            check_accounts("/tuning/accounts", payload.tuning.accounts)
    except WireError as error:
        error.code, error.action = ErrorCode.E_WIRE_MISMATCH, f"read {kind}"
        error.path, error.recovery = f"/data{error.path}", RESTORE_THE_RECORD
        raise
    return payload


def next_event(
    previous: EventRecord | None,
    kind: EventKind,
    payload: Payload,
    t: int,
    who: str = "city",
    *,
    run: str | None = None,
    addr: str | None = None,
    idem: str | None = None,
) -> EventRecord:
    """The record after `previous`, at `t` Unix milliseconds. Its line is `model_dump_json()`.

    `idem` is the key of the command that caused it, and is written into its data. With no `run`,
    the record is the city's own.

    Raises:
        WireError: if the record would stop a reader. That is so if a value does not fit a record,
            the data does not fit its kind, or the record is too large or too deep for a page of
            history. A call or a reply with no `run` is refused too.
    """
    if run is None and kind in _KINDS_THAT_NEED_A_RUN:
        cause = "a call or a reply needs a run, because a reply belongs to its run's latest call"
        raise mismatch(_WRITE, "/run", cause, "Pass the same run= for the call and its reply.")
    if previous is None:
        seq, prev = 0, FIRST_PREV
    else:
        seq, prev = previous.seq + 1, hash_of(previous)
    if idem is not None:
        payload = Payload.of(Payload.of(payload).value() | {"idem": idem})
    event = EventRecord(
        v=RECORD_FORMAT,
        run=_CITY_RUN if run is None else run,
        seq=seq,
        prev=prev,
        t=t,
        who=who,
        addr=addr,
        kind=kind,
        data=payload,
    )
    if idem is not None and event.idem is None:
        raise mismatch(_WRITE, "/data/idem", "expected a command's key, as new_idem() gives")
    _check_fits_a_page(event)
    try:
        read_payload(event)
    except WireError as error:
        error.action, error.recovery = _WRITE, "Make the data with its model's payload()."
        raise
    return event


def _check_fits_a_page(event: EventRecord) -> None:
    data = event.data.text
    characters = len(data) + len(event.who) + len(event.addr or "")
    # A character is written in at most 6 bytes, and each level opens with a bracket.
    if characters < MAX_FRAME_BYTES // 8 and data.count("{") + data.count("[") < MAX_DEPTH // 2:
        return  # Far from both limits, as nearly all are, so there is no need to build the page.
    # With the longest numbers that a follower's ask and its answer can have.
    u32, u64 = 2**32 - 1, 2**64 - 1
    try:
        page = HistoryRangeAnswer(from_=event.seq, to=u64, records=(event,), next=u64)
        encode_bytes(Answered(ask_id=u32, as_of=u64, outcome=page))
    except WireError as error:
        error.action, error.path = _WRITE, "/data"
        error.cause = f"a page of history with only this record would be {error.cause}"
        error.recovery = "Store the content elsewhere, and record where it is."
        raise


def outcome_of(
    command: TypedCommand, frame: ServerFrame, *, wire_v: int | None = None
) -> EndpointProbed | EndpointAttached | ModelSelected | Refusal | None:
    """What `frame` says became of `command`, or None if it is about something else.

    Success is the event of the command's kind that has its `idem`. Only an event with no `idem` is
    matched by name. A refusal with no `request` counts only if `wire_v`, which is `WIRE_V` unless
    given, is that of a city before 82.

    Raises:
        WireError: if the command's event has an unreadable payload.
    """
    if isinstance(frame, Refusal):
        if frame.request is None:
            return frame if (wire_v or WIRE_V) < _REFUSALS_NAME_THEIR_REQUEST_SINCE else None
        return frame if frame.request == command.idem else None
    if not isinstance(frame, EventRecord) or frame.kind is not _SUCCESS.get(type(command)):
        return None
    data = frame.data.value()
    ours = idem == command.idem if (idem := frame.idem) else _has_the_names_of(command, data)
    return read_data(frame.kind, data) if ours else None


def _has_the_names_of(command: TypedCommand, data: dict[str, Any]) -> bool:
    keys = ("tag", "endpoint", "model") if isinstance(command, SelectModel) else ("name",)
    # One that lacks these keys may be ours, and reading it says what is wrong.
    return all(data[key] == getattr(command, key) for key in keys if key in data)
