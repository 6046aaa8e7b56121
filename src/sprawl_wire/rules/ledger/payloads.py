"""Reads an event's data as its typed payload."""

from typing import Any, TypeAlias

from ..._codec import codec_of
from ...errors import ErrorCode, WireError
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads import PAYLOADS, TypedPayload
from ...frames.payloads.endpoints import EndpointAttached, EndpointLost, ModelSelected
from ...frames.scalars import ModelTag
from ..calls.tuning import check_accounts

Choices: TypeAlias = dict[ModelTag, ModelSelected]
"""The model that a ledger has chosen for each role."""

RESTORE_THE_RECORD = "Restore the record from a backup, or read it with the version that wrote it."

_READERS = {kind: codec_of(model).read_parsed for kind, model in PAYLOADS.items()}


def read_payload(event: EventRecord) -> TypedPayload | None:
    """The typed data of an event about an endpoint or a call, or None for any other kind.

    Raises:
        WireError: `E_WIRE_MISMATCH` if the data does not fit its kind.
    """
    return read_data(event.kind, event.data.value()) if event.kind in _READERS else None


def read_data(kind: EventKind, data: Any) -> TypedPayload:
    """As `read_payload`, from what orjson parsed. The result shares parts of `data`."""
    try:
        payload: TypedPayload = _READERS[kind](data)
        if type(payload) is EndpointAttached and payload.tuning.accounts is not None:
            check_accounts("/tuning/accounts", payload.tuning.accounts)
    except WireError as error:
        error.code, error.action = ErrorCode.E_WIRE_MISMATCH, f"read {kind}"
        error.path, error.recovery = f"/data{error.path}", RESTORE_THE_RECORD
        raise
    return payload


def choices_after(choices: Choices, change: TypedPayload) -> Choices:
    """A selection replaces its role's choice, and a lost endpoint takes its choices with it."""
    match change:
        case ModelSelected(tag=tag):
            return choices | {tag: change}
        case EndpointLost(name=name):
            return {tag: choice for tag, choice in choices.items() if choice.endpoint != name}
    return choices
