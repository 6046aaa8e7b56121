"""Reads an event's data as its typed payload."""

from typing import Any

from ..._codec import codec_of
from ...errors import WireError
from ...frames.events import EventRecord
from ...frames.names import EventKind
from ...frames.payloads import EndpointAttached
from ...frames.stored import PAYLOADS, TypedPayload
from ..refusals import unreadable
from ..setup.tuning import check_accounts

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
        path, cause = error.path, error.cause
    else:
        return payload
    raise unreadable(f"read {kind}", f"/data{path}", cause)
