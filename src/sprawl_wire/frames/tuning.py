"""What a person decides about an endpoint, besides its address."""

from enum import StrEnum, auto

from .._codec import Defaulted, Model, Omit, Private
from .scalars import AccountId, Ceiling, SecretRef, u32, u64

IN_FLIGHT_MAX = 256
"""The most calls at once that a city allows an endpoint."""

ZERO_IS_NONE = ("timeout_ms", "stream_idle_timeout_ms", "max_in_flight")
"""The fields in which 0 means the default. For retries it does not: there 0 means never."""


class Proxying(StrEnum):
    """When calls go through the machine's proxy."""

    EXCEPT_LOCAL = auto()
    ALWAYS = auto()
    NEVER = auto()


class AccountRetries(StrEnum):
    """How many retries one account gets."""

    ONE = auto()
    TWO = auto()


class ParameterSupport(StrEnum):
    """Whether a model takes a sampling parameter."""

    UNKNOWN = auto()
    SUPPORTED = auto()
    UNSUPPORTED = auto()


class HeaderPair(Model, frozen=True):
    """A header for every request to an endpoint, probes included."""

    name: str
    value: Private[str]
    """Literal text, or a `SecretRef` that is redeemed when the request is made."""


class BodyOverride(Model, frozen=True):
    """A value to set in every request body."""

    pointer: str
    """Where it goes, such as `/reasoning/effort`."""
    value: Private[str]
    """Text only, exactly as typed: `"0.2"`, never `0.2`. That keeps floats out of the ledger."""


class ProviderAccount(Model, frozen=True):
    """One of several credentials for the same endpoint."""

    id: AccountId
    reference: Private[SecretRef | None] = None
    """None for an anonymous account."""
    header: Private[str | None] = None
    """The header that carries the credential, if not the dialect's own."""


class GenerationSettings(Model, frozen=True):
    """Sampling parameters, each a number written as text."""

    temperature: str | None = None
    top_p: str | None = None
    top_k: str | None = None


class GenerationSupport(Model, frozen=True):
    """What a person states about which sampling parameters a model takes."""

    temperature: ParameterSupport | None = None
    top_p: ParameterSupport | None = None
    top_k: ParameterSupport | None = None


class ModelGeneration(Model, frozen=True):
    """How one model of an endpoint is to generate."""

    model: str
    settings: Defaulted[GenerationSettings] = GenerationSettings()
    output_tokens: Ceiling | None = None
    support: Defaulted[GenerationSupport] = GenerationSupport()


class EndpointTuning(Model, frozen=True):
    """One value for a probe and the calls after it, so that they can't disagree.

    Zeros and blanks travel unchanged. `rules.settle_tuning` decides what they mean.
    """

    accounts: Omit[tuple[ProviderAccount, ...] | None] = None
    """Credentials in order of use. None keeps those that the endpoint has."""
    label: str | None = None
    """The name to show. None shows the endpoint's name."""
    timeout_ms: u64 | None = None
    """The deadline of a request that is not streamed. 0 is the default."""
    request_max_retries: u32 | None = None
    """How often a failure is tried again. 0 is never, and none is no limit."""
    stream_idle_timeout_ms: u64 | None = None
    """The longest silence in a streamed answer, not its total time. 0 is the default."""
    headers: tuple[HeaderPair, ...] = ()
    overrides: tuple[BodyOverride, ...] = ()
    proxying: Proxying | None = None
    """None is `except_local`."""
    max_in_flight: u32 | None = None
    """The most calls at once, up to 256. 0 is the default."""
    account_retries: Omit[AccountRetries | None] = None
    generation: Omit[tuple[ModelGeneration, ...]] = ()
