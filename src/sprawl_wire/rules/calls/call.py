"""A call to the model that is chosen for a role."""

from dataclasses import dataclass

from ..ledger.payloads import ModelSelected
from .endpoint import Endpoint


@dataclass(frozen=True, slots=True)
class Call:
    """Get one from `Book.call`."""

    endpoint: Endpoint
    choice: ModelSelected

    @property
    def model(self) -> str:
        """The model's id."""
        return self.choice.model
