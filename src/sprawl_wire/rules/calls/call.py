"""A call to the model that is chosen for a role."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..._codec import Payload
from ...errors import WireError
from ...frames.payloads.calls import ModelCalled, ModelReturned, ServingAccount
from ...frames.payloads.endpoints import ModelSelected
from ...frames.refusal import Refusal
from ..providers.prices import Prices, cost
from ..providers.responses import Completion
from ..text import is_text, pieces
from .body import finish_call, tuned_body
from .endpoint import Endpoint
from .overrides import apply_overrides


@dataclass(frozen=True, slots=True)
class Call:
    """A role's chosen model, and the endpoint that serves it. Get one from `Book.call`."""

    endpoint: Endpoint
    choice: ModelSelected
    """The model's figures and prices."""

    @property
    def model(self) -> str:
        """The id of the model that is called: the choice's, unless an override replaces it."""
        rows = (row for row in self.endpoint.tuning.overrides if pieces(row.pointer) == ["model"])
        model = apply_overrides({}, rows).get("model")
        return model if is_text(model) else self.choice.model

    @property
    def prices(self) -> Prices:
        """The prices that the model was selected with. All four are 0 if it has none."""
        return Prices(
            input=self.choice.input_price,
            output=self.choice.output_price,
            cache_read=self.choice.cache_read_price,
            cache_write=self.choice.cache_write_price,
        )

    def body(self, body: Mapping[str, Any], *, stream: bool | None = None) -> dict[str, Any]:
        """The JSON to post: `body` with the model, its ceiling and the tuning written in.

        `body` is not changed, and what is left alone, such as its messages, is shared. `stream`
        turns streaming on or off. None leaves that to the body and the overrides.

        Raises:
            WireError: `E_CONFIG_INVALID` if a ceiling, a setting or an override can't be sent,
                or the messages dialect would get no ceiling.
        """
        tuning, form = self.endpoint.tuning, self.endpoint.body_format
        result = tuned_body(body, tuning, form, self.choice)
        finish_call(result, tuning, form, stream)
        return result

    def called(self, endpoint: Endpoint) -> ModelCalled:
        """The ledger's payload for one send. Pass `Attempts.endpoint`, which knows the account."""
        account = endpoint.account
        serving = ServingAccount(provider=endpoint.name, account=account) if account else None
        return ModelCalled(model=self.model, provider_account=serving)

    def returned(self, outcome: Completion | Refusal | None) -> ModelReturned:
        """The ledger's payload for that send's reply, with its bill and none of its text.

        For a send that failed but may have been billed, pass its `Refusal` or None. A report then
        counts it as an unpriced call.
        """
        usage = stop = billed = None
        if isinstance(outcome, Completion):
            usage, stop = outcome.usage, outcome.stop
        elif not isinstance(outcome, Refusal | None):  # A bare `Usage` must not pass as no usage.
            raise TypeError(f"expected a Completion, not {type(outcome).__name__}")
        with suppress(WireError):  # The tokens are worth keeping even if their cost overflows.
            if usage and self.model == self.choice.model:  # The prices are that model's alone.
                billed = cost(usage, self.prices)
        return ModelReturned(
            message=Payload.of({}), calls=0, usage=usage, stop=stop, billed_usd_micros=billed
        )
