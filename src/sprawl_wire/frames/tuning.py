"""What a person decides about an endpoint, besides its address."""

from enum import StrEnum, auto

from .._codec import Defaulted, Model, Omit, Private
from .scalars import AccountId, Ceiling, SecretRef, u32, u64

IN_FLIGHT_MAX = 256
"""The most calls at once that a city allows an endpoint."""

ZERO_IS_NONE = ("timeout_ms", "stream_idle_timeout_ms", "max_in_flight")
"""The fields in which 0 means the default. In `request_max_retries`, 0 means no retry."""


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
    """Literal text, or a `SecretRef` that is replaced by its secret when the request is made."""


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
    """Where the key is kept. An anonymous account has no reference."""
    header: Private[str | None] = None
    """The header that carries the credential, in place of the dialect's usual header."""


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
    """The sampling settings and the output limit for one model of an endpoint."""

    model: str
    settings: Defaulted[GenerationSettings] = GenerationSettings()
    output_tokens: Ceiling | None = None
    support: Defaulted[GenerationSupport] = GenerationSupport()


class EndpointTuning(Model, frozen=True):
    """An endpoint's settings. A probe and the calls after it share them, so they can't disagree.

    Zeros and blanks travel unchanged. `rules.settle_tuning` decides what they mean.
    """

    accounts: Omit[tuple[ProviderAccount, ...] | None] = None
    """The credentials, in order of use. If it is unset, the endpoint keeps its accounts."""
    label: str | None = None
    """The name to show. If it is unset, the endpoint's name is shown."""
    timeout_ms: u64 | None = None
    """The deadline of a request that is not streamed. 0 means the default."""
    request_max_retries: u32 | None = None
    """The most retries of one request, and 0 allows no retry. If it is unset, a city never gives
    up, but `Attempts` stops after three failures that may have been billed or a minute of waits."""
    stream_idle_timeout_ms: u64 | None = None
    """The longest silence in a streamed answer, not its total time. 0 means the default."""
    headers: tuple[HeaderPair, ...] = ()
    overrides: tuple[BodyOverride, ...] = ()
    proxying: Proxying | None = None
    """If it is unset, `except_local` applies."""
    max_in_flight: u32 | None = None
    """The most calls at once, up to 256. 0 means the default."""
    account_retries: Omit[AccountRetries | None] = None
    generation: Omit[tuple[ModelGeneration, ...]] = ()
