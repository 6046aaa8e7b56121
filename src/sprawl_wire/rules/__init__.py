"""What the frames mean: setting endpoints up, calling them, and reading a ledger.

Every rule is pure. The caller brings the network, the files, the secrets and the time.
"""

from ..frames.payloads import TypedPayload
from ..frames.payloads.calls import (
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
from ..frames.payloads.endpoints import (
    ConnectionKind,
    EndpointAttached,
    EndpointLost,
    EndpointPayload,
    EndpointProbed,
    ModelSelected,
    ProbedModel,
    ProbeFailure,
)
from ..frames.tuning import IN_FLIGHT_MAX
from .accounting.meter import Meter, Spend, spending
from .accounting.price_list import PriceList
from .calls.call import Call
from .calls.endpoint import Attempts, Endpoint
from .calls.model_list import ModelList
from .calls.overrides import apply_overrides, override_value
from .calls.retries import Again
from .calls.tuning import settle_tuning
from .ledger.book import Book
from .ledger.chain import TornTail, read_ledger
from .ledger.events import next_event, outcome_of, read_payload
from .providers.credentials import reads_as_credential
from .providers.failures import http_failure, transport_failure
from .providers.presets import BUILT_IN_PRESETS, Presets
from .providers.prices import Prices, cost
from .providers.responses import Completion, ResponseReader
from .providers.urls import BaseUrl, answer_known_hosts, normalise_url
from .providers.usage import read_usage
from .setup.attaching import attached_payload
from .setup.ladder import answer_model_figures, selected_payload
from .setup.settling import probed_payload, settle

__all__ = [
    "BUILT_IN_PRESETS",
    "IN_FLIGHT_MAX",
    "Again",
    "Attempts",
    "BaseUrl",
    "Book",
    "CacheRenewed",
    "Call",
    "Completion",
    "ConnectionKind",
    "EmbeddingCalled",
    "Endpoint",
    "EndpointAttached",
    "EndpointLost",
    "EndpointPayload",
    "EndpointProbed",
    "HoldEnd",
    "Meter",
    "ModelCalled",
    "ModelList",
    "ModelReturned",
    "ModelSelected",
    "PrefixHeld",
    "Presets",
    "PriceList",
    "Prices",
    "ProbeFailure",
    "ProbedModel",
    "ResponseReader",
    "ServingAccount",
    "Spend",
    "StopReason",
    "TornTail",
    "TypedPayload",
    "Usage",
    "answer_known_hosts",
    "answer_model_figures",
    "apply_overrides",
    "attached_payload",
    "cost",
    "http_failure",
    "next_event",
    "normalise_url",
    "outcome_of",
    "override_value",
    "probed_payload",
    "read_ledger",
    "read_payload",
    "read_usage",
    "reads_as_credential",
    "selected_payload",
    "settle",
    "settle_tuning",
    "spending",
    "transport_failure",
]
