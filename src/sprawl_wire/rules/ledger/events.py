"""Writing the next record of a ledger, and recognising the one that a command waits for."""

from typing import cast

from blake3 import blake3

from ..._codec import Payload
from ...frames.commands import AttachEndpoint, ProbeEndpoint, SelectModel, TypedCommand
from ...frames.envelope import ServerFrame
from ...frames.events import RECORD_FORMAT, EventRecord
from ...frames.names import EventKind
from ...frames.refusal import Refusal
from .payloads import EndpointAttached, EndpointProbed, ModelSelected, read_data

_CITY_RUN = "00000000-0000-0000-0000-000000000000"
_REFUSALS_NAME_THEIR_REQUEST_SINCE = 82
_SUCCESS = {
    ProbeEndpoint: EventKind.ENDPOINT_PROBED,
    AttachEndpoint: EventKind.ENDPOINT_ATTACHED,
    SelectModel: EventKind.MODEL_SELECTED,
}


def next_event(
    previous: EventRecord | None,
    kind: EventKind,
    payload: Payload,
    t: int,
    who: str = "city",
    *,
    run: str = _CITY_RUN,
    addr: str | None = None,
) -> EventRecord:
    """The record after `previous`, at `t` Unix milliseconds. Its line is `model_dump_json()`."""
    if previous is None:
        seq, prev = 0, "0" * 64
    else:
        seq, prev = previous.seq + 1, blake3(previous.model_dump_json().encode()).hexdigest()
    return EventRecord(
        v=RECORD_FORMAT,
        run=run,
        seq=seq,
        prev=prev,
        t=t,
        who=who,
        addr=addr,
        kind=kind,
        data=payload,
    )


def outcome_of(
    command: TypedCommand,
    frame: ServerFrame,
    *,
    wire_v: int | None = None,
) -> EndpointProbed | EndpointAttached | ModelSelected | Refusal | None:
    """What `frame` says became of `command`, or None if it is about something else.

    A refusal with no `request` counts, since that is how a city before version 82 refuses, and how
    any city refuses a frame that it can't read. Give the city's `wire_v` to rule it out from 82 on.
    After `Lagged` the event may have been missed: ask `EndpointView`.
    """
    if isinstance(frame, Refusal):
        if frame.request is None:
            return frame if (wire_v or 0) < _REFUSALS_NAME_THEIR_REQUEST_SINCE else None
        return frame if frame.request == command.idem else None
    if not isinstance(frame, EventRecord) or frame.kind is not _SUCCESS.get(type(command)):
        return None
    keys = ("tag", "endpoint", "model") if isinstance(command, SelectModel) else ("name",)
    data = frame.data.value()
    # One that lacks these keys may be ours, and reading it says what is wrong.
    if any(key in data and data[key] != getattr(command, key) for key in keys):
        return None
    return cast(EndpointProbed | EndpointAttached | ModelSelected, read_data(frame.kind, data))
