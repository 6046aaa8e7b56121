"""How either side says no."""

from enum import StrEnum, auto

from .._codec import Model, Omit
from ..errors import ErrorCode
from .scalars import IdemKey, Raw, u64


class Retry(StrEnum):
    """Whether the same request may succeed later."""

    YES = auto()
    NO = auto()
    UNKNOWN = auto()


class AccountStep(StrEnum):
    """Whether a retry stays with the same provider account or moves to the next."""

    KEEP = auto()
    ADVANCE = auto()


class Refusal(Model, tag="refusal", frozen=True):
    """A request that was not carried out. It is a frame, and also the outcome of an `Ask`."""

    code: ErrorCode
    action: str
    """What was tried."""
    subject: str
    """What it was tried on."""
    nearby: tuple[str, ...] = ()
    """Things that the caller may have meant."""
    recovery: str
    """How to fix it."""
    retry: Retry
    retry_after_ms: Omit[u64 | None] = None
    """How long to wait before a retry."""
    account: Omit[AccountStep] = AccountStep.KEEP
    gate: Omit[Raw | None] = None
    """Details from the gate that refused."""
    provider: Omit[Raw | None] = None
    """Details of the provider's failure."""
    request: Omit[IdemKey | None] = None
    """The `idem` of the refused command. A city before version 82 leaves it out."""

    def __str__(self) -> str:
        return f"{self.code}: cannot {self.action} on {self.subject}"
