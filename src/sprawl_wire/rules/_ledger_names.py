from .ledger.book import Book
from .ledger.chain import TornTail, read_ledger
from .ledger.events import next_event, outcome_of
from .ledger.payloads import (
    EndpointAttached,
    EndpointLost,
    EndpointPayload,
    EndpointProbed,
    ModelSelected,
    ProbedModel,
    ProbeFailure,
    read_payload,
)

__all__ = [
    "Book",
    "EndpointAttached",
    "EndpointLost",
    "EndpointPayload",
    "EndpointProbed",
    "ModelSelected",
    "ProbeFailure",
    "ProbedModel",
    "TornTail",
    "next_event",
    "outcome_of",
    "read_ledger",
    "read_payload",
]
