"""What the frames mean, for the side that answers them. Nothing here uses a network or a clock."""

from .attaching import attached_payload
from .book import Book
from .credentials import reads_as_credential
from .endpoint import Endpoint
from .ladder import answer_model_figures, selected_payload
from .ledger import next_event, outcome_of
from .overrides import apply_overrides, override_value
from .payloads import (
    EndpointAttached,
    EndpointLost,
    EndpointPayload,
    EndpointProbed,
    ModelSelected,
    ProbedModel,
    ProbeFailure,
    read_payload,
)
from .presets import BUILT_IN_PRESETS, Presets
from .settling import probed_payload, settle
from .tuning import IN_FLIGHT_MAX, settle_tuning
from .urls import BaseUrl, normalise_url

__all__ = [
    "BUILT_IN_PRESETS",
    "IN_FLIGHT_MAX",
    "BaseUrl",
    "Book",
    "Endpoint",
    "EndpointAttached",
    "EndpointLost",
    "EndpointPayload",
    "EndpointProbed",
    "ModelSelected",
    "Presets",
    "ProbeFailure",
    "ProbedModel",
    "answer_model_figures",
    "apply_overrides",
    "attached_payload",
    "next_event",
    "normalise_url",
    "outcome_of",
    "override_value",
    "probed_payload",
    "read_payload",
    "reads_as_credential",
    "selected_payload",
    "settle",
    "settle_tuning",
]
