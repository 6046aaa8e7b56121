"""What the frames mean: setting endpoints up, calling them, and reading a ledger.

Every rule is pure. The caller brings the network, the files, the secrets and the time.
"""

from ..frames.payloads import (
    ConnectionKind,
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
from ..frames.tuning import IN_FLIGHT_MAX
from .calls.attempts import Again, Attempts
from .calls.call import Call
from .calls.endpoint import Endpoint
from .calls.failures import http_failure, transport_failure
from .calls.overrides import apply_overrides, override_value
from .calls.urls import BaseUrl, normalise_url
from .calls.usage import read_usage
from .figures.ladder import answer_model_figures, selected_payload
from .figures.presets import BUILT_IN_PRESETS, Presets
from .ledger.book import Book
from .ledger.chain import TornTail, read_ledger
from .ledger.events import next_event, outcome_of
from .ledger.meter import Meter, Spend, spending
from .ledger.payloads import read_payload
from .ledger.prices import Prices, cost
from .setup.attaching import attached_payload
from .setup.credentials import reads_as_credential
from .setup.known_hosts import answer_known_hosts
from .setup.model_list import ModelList
from .setup.settling import probed_payload, settle
from .setup.tuning import settle_tuning

__all__ = [
    "BUILT_IN_PRESETS",
    "IN_FLIGHT_MAX",
    "Again",
    "Attempts",
    "BaseUrl",
    "Book",
    "CacheRenewed",
    "Call",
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
    "Prices",
    "ProbeFailure",
    "ProbedModel",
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
