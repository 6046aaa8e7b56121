"""The data of the events that have a typed payload, as a ledger stores it."""

from collections.abc import Mapping
from typing import TypeAlias, get_args

from ..names import EventKind
from .calls import SpendingPayload
from .endpoints import EndpointPayload

TypedPayload: TypeAlias = EndpointPayload | SpendingPayload

PAYLOADS: Mapping[EventKind, type[TypedPayload]] = {
    model.__kind__: model for model in get_args(TypedPayload)
}
