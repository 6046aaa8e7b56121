from ..frames.tuning import IN_FLIGHT_MAX
from .calls.endpoint import Endpoint
from .calls.overrides import apply_overrides, override_value
from .calls.urls import BaseUrl, normalise_url
from .figures.ladder import answer_model_figures, selected_payload
from .figures.presets import BUILT_IN_PRESETS, Presets
from .setup.attaching import attached_payload
from .setup.credentials import reads_as_credential
from .setup.settling import probed_payload, settle
from .setup.tuning import settle_tuning

__all__ = [
    "BUILT_IN_PRESETS",
    "IN_FLIGHT_MAX",
    "BaseUrl",
    "Endpoint",
    "Presets",
    "answer_model_figures",
    "apply_overrides",
    "attached_payload",
    "normalise_url",
    "override_value",
    "probed_payload",
    "reads_as_credential",
    "selected_payload",
    "settle",
    "settle_tuning",
]
