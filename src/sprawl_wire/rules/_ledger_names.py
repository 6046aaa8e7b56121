from ..frames.payloads import (
    EndpointAttached,
    EndpointLost,
    EndpointPayload,
    EndpointProbed,
    ModelSelected,
    ProbedModel,
    ProbeFailure,
)
from ..frames.spending import (
    CacheRenewed,
    EmbeddingCalled,
    HoldEnd,
    ModelCalled,
    ModelReturned,
    PrefixHeld,
    ServingAccount,
    StopReason,
    Usage,
)
from ..frames.stored import TypedPayload
from .ledger.book import Book
from .ledger.chain import TornTail, read_ledger
from .ledger.events import next_event, outcome_of
from .ledger.meter import Meter, Spend, spending
from .ledger.payloads import read_payload
from .ledger.prices import Prices, cost

__all__ = [
    "Book",
    "CacheRenewed",
    "EmbeddingCalled",
    "EndpointAttached",
    "EndpointLost",
    "EndpointPayload",
    "EndpointProbed",
    "HoldEnd",
    "Meter",
    "ModelCalled",
    "ModelReturned",
    "ModelSelected",
    "PrefixHeld",
    "Prices",
    "ProbeFailure",
    "ProbedModel",
    "ServingAccount",
    "Spend",
    "StopReason",
    "TornTail",
    "TypedPayload",
    "Usage",
    "cost",
    "next_event",
    "outcome_of",
    "read_ledger",
    "read_payload",
    "spending",
]
