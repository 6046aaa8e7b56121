"""The data of the events that record a call to a model. Money is in micro-dollars."""

from enum import StrEnum, auto
from typing import Annotated, Any, TypeAlias

from ..._codec import Defaulted, Omit, Payload, PayloadModel, integer
from ..names import EventKind
from ..scalars import AccountId, B3Hash, DialectKind, Raw, u64


class Usage(PayloadModel, frozen=True):
    """The tokens of one call."""

    input_tokens: u64
    """The whole prompt. The two cache counts are parts of it."""
    output_tokens: u64
    cache_read_tokens: Omit[u64 | None] = None
    """It is unset if the provider did not report it, which is not the same as 0."""
    cache_write_tokens: Omit[u64 | None] = None
    """It is unset if the provider did not report it, which is not the same as 0."""
    dialect: Omit[DialectKind | None] = None
    v: Defaulted[Annotated[int, integer("UsageFormat", bits=1, least=1)]] = 1
    """The format, which is always 1. A stored usage with no `v` has an older form."""

    @staticmethod
    def _from_stored(data: dict[str, Any]) -> dict[str, Any]:
        if "v" in data:
            return data
        # The older form may leave the cache out of its input, which shows when the cache is larger.
        counts = data.get("cache_read_tokens"), data.get("cache_write_tokens")
        cached = sum(count for count in counts if type(count) is int)
        if type(plain := data.get("input_tokens")) is int and 0 <= plain < cached:
            # As a float, a sum past 64 bits is refused like any other number that large.
            whole = plain + cached
            return data | {"input_tokens": whole if whole < 2**64 else float(whole)}
        return data


class ServingAccount(PayloadModel, frozen=True):
    """Which account of an endpoint a call used."""

    provider: str
    """The endpoint's name."""
    account: AccountId


class ModelCalled(PayloadModel, kind=EventKind.MODEL_CALLED, frozen=True):
    """A run sent a request to its model."""

    provider_account: Omit[ServingAccount | None] = None
    """It is set only for an endpoint that has accounts."""
    segments: Defaulted[tuple[B3Hash, ...]] = ()
    """The hashes of the prompt's parts."""
    model: Defaulted[str] = ""


class StopReason(StrEnum):
    """Why a model stopped writing."""

    END_TURN = auto()
    TOOL_USE = auto()
    MAX_TOKENS = auto()


class ModelReturned(PayloadModel, kind=EventKind.MODEL_RETURNED, frozen=True):
    """The model answered its run's latest `ModelCalled`."""

    message: Payload
    calls: u64
    """How many tool calls the message makes."""
    usage: Omit[Usage | None] = None
    stop: Omit[StopReason | None] = None
    billed_usd_micros: Omit[u64 | None] = None
    """It is unset if the call had no price."""
    first_at: Omit[u64 | None] = None
    """When the first piece arrived, in Unix milliseconds."""
    first_us: Omit[u64 | None] = None
    took_us: Omit[u64 | None] = None


class CacheRenewed(PayloadModel, kind=EventKind.CACHE_RENEWED, frozen=True):
    """A request was sent only to keep a provider's prompt cache warm."""

    refused: Omit[Raw | None] = None
    """Why the request was refused. It is untyped, because older ledgers hold other forms."""
    usage: Omit[Usage | None] = None
    billed_usd_micros: Omit[u64 | None] = None


class HoldEnd(StrEnum):
    """How the wait for a warm prompt cache ended."""

    ANSWERED = auto()
    REFUSED = auto()
    TIMED_OUT = auto()
    ABANDONED = auto()


class PrefixHeld(PayloadModel, kind=EventKind.PREFIX_HELD, frozen=True):
    """A call waited for its prompt's prefix to be cached."""

    waited_us: u64
    ended: HoldEnd
    sent: Omit[CacheRenewed | None] = None
    """The request that warmed the cache, if this call paid for it."""


class EmbeddingCalled(PayloadModel, kind=EventKind.EMBEDDING_CALLED, frozen=True):
    """An embedding model was called."""

    model: str
    inputs: u64
    vectors: u64
    dimensions: Omit[u64 | None] = None
    prompt_tokens: Omit[u64 | None] = None


SpendingPayload: TypeAlias = (
    ModelCalled | ModelReturned | CacheRenewed | PrefixHeld | EmbeddingCalled
)
