from .ledger.book import Book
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
    "next_event",
    "outcome_of",
    "read_payload",
]
