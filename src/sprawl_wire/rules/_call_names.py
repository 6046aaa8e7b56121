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
    "Call",
    "Endpoint",
    "ModelList",
    "Presets",
    "answer_known_hosts",
    "answer_model_figures",
    "apply_overrides",
    "attached_payload",
    "http_failure",
    "normalise_url",
    "override_value",
    "probed_payload",
    "read_usage",
    "reads_as_credential",
    "selected_payload",
    "settle",
    "settle_tuning",
    "transport_failure",
]
