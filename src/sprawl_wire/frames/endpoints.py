"""The endpoint view: what is attached, and which model has each role."""

from enum import StrEnum, auto

from .._codec import Defaulted, Model, Private, derived
from .model_facts import ModelFactsSummary
from .scalars import AccountId, Ceiling, DialectKind, ModelTag
from .tuning import EndpointTuning

CONNECTION_KINDS = {
    DialectKind.ANTHROPIC: "anthropic_native",
    DialectKind.OPEN_AI: "openai_compat",
    DialectKind.OPEN_AI_RESPONSES: "responses",
}


class KeyState(StrEnum):
    """Whether the city can find an account's key, and where."""

    ANONYMOUS = auto()
    STORED = auto()
    MISSING = auto()
    ENVIRONMENT = auto()
    ENVIRONMENT_UNUSABLE = auto()
    UNREAD = auto()


class EndpointView(Model, tag="endpoint_view", frozen=True):
    """Ask for the attached endpoints and the chosen models."""


class AccountStatus(Model, frozen=True):
    """The state of one account's key."""

    id: AccountId
    key: KeyState


class EndpointSummary(Model, frozen=True):
    """One attached endpoint."""

    name: str
    label: str = derived("name")
    """The name to show. It is the tuning's label, or else the endpoint's name."""
    base_url: Private[str]
    """The URL after the city normalised it."""
    dialect: DialectKind
    connection_kind: Defaulted[str] = derived("dialect", CONNECTION_KINDS)
    models: tuple[ModelFactsSummary, ...] = ()
    local: bool
    """Whether the host is the city's own machine."""
    has_credential: bool
    tuning: Defaulted[EndpointTuning] = EndpointTuning()
    account_status: Defaulted[tuple[AccountStatus, ...]] = ()


class ChosenSummary(Model, frozen=True):
    """The model that has a role."""

    tag: ModelTag
    endpoint: str
    model: str
    max_output_tokens: Ceiling | None = None


class EndpointsAnswer(Model, tag="endpoints", under="answer", frozen=True):
    """The answer to `EndpointView`."""

    endpoints: tuple[EndpointSummary, ...] = ()
    chosen: tuple[ChosenSummary, ...] = ()
