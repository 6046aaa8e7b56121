"""Every kind of event whose data is typed."""

from collections.abc import Mapping
from typing import TypeAlias, get_args

from .names import EventKind
from .payloads import EndpointPayload
from .spending import SpendingPayload

TypedPayload: TypeAlias = EndpointPayload | SpendingPayload

PAYLOADS: Mapping[EventKind, type[TypedPayload]] = {
    model.__kind__: model for model in get_args(TypedPayload)
}
