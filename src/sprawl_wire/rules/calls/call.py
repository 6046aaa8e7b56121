"""A call to the model that is chosen for a role."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...frames.payloads.endpoints import ModelSelected
from .body import finish_call, tuned_body
from .endpoint import Endpoint


@dataclass(frozen=True, slots=True)
class Call:
    """A role's chosen model, and the endpoint that serves it. Get one from `Book.call`."""

    endpoint: Endpoint
    choice: ModelSelected
    """The model's figures and prices."""

    @property
    def model(self) -> str:
        """The model's id."""
        return self.choice.model

    def body(self, body: Mapping[str, Any], *, stream: bool = False) -> dict[str, Any]:
        """The JSON to post: `body` with the model, its ceiling and the tuning written in.

        `body` is not changed, and what is left alone, such as its messages, is shared.

        Raises:
            WireError: `E_CONFIG_INVALID` if a ceiling, a setting or an override can't be sent,
                or the messages dialect would get no ceiling.
        """
        endpoint = self.endpoint
        result = tuned_body(body, endpoint.tuning, endpoint.body_format, self.choice)
        finish_call(result, endpoint.tuning, endpoint.body_format, endpoint.face, stream)
        return result
