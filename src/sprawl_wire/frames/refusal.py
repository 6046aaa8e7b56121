"""How either side says no."""

from enum import StrEnum, auto

from .._codec import Model, Omit
from .scalars import IdemKey, Raw, u64


class ErrorCode(StrEnum):
    """The kind of a refusal."""

    E_PATH_NOT_FOUND = "E_PATH_NOT_FOUND"
    E_TOOL_UNKNOWN = "E_TOOL_UNKNOWN"
    E_TOOL_UNAVAILABLE = "E_TOOL_UNAVAILABLE"
    E_INVALID_ARGS = "E_INVALID_ARGS"
    E_OUTSIDE_WRITE_DOMAIN = "E_OUTSIDE_WRITE_DOMAIN"
    E_VERSION_CONFLICT = "E_VERSION_CONFLICT"
    E_GATE_DENIED = "E_GATE_DENIED"
    E_BUDGET_EXHAUSTED = "E_BUDGET_EXHAUSTED"
    E_TIMEOUT = "E_TIMEOUT"
    E_PROVIDER = "E_PROVIDER"
    E_EVIDENCE_MISSING = "E_EVIDENCE_MISSING"
    E_LOOP_SUSPECTED = "E_LOOP_SUSPECTED"
    E_LOCATOR_INVALID = "E_LOCATOR_INVALID"
    E_SANDBOX_DENIED = "E_SANDBOX_DENIED"
    E_BUSY = "E_BUSY"
    E_DRAFT_STALE = "E_DRAFT_STALE"
    E_GOAL_CONFLICT = "E_GOAL_CONFLICT"
    E_TAINTED_ACTION = "E_TAINTED_ACTION"
    E_REPAIR_BUSY = "E_REPAIR_BUSY"
    E_DELEGATION_DEPTH = "E_DELEGATION_DEPTH"
    E_APPROVAL_PENDING = "E_APPROVAL_PENDING"
    E_APPROVAL_DENIED = "E_APPROVAL_DENIED"
    E_CROSS_BUILDING_DENIED = "E_CROSS_BUILDING_DENIED"
    E_DIGEST_SUSPECT = "E_DIGEST_SUSPECT"
    E_CREDENTIAL_MISSING = "E_CREDENTIAL_MISSING"
    E_MODEL_UNCHOSEN = "E_MODEL_UNCHOSEN"
    E_CONFIG_INVALID = "E_CONFIG_INVALID"
    E_CAS_CORRUPT = "E_CAS_CORRUPT"
    E_STORAGE_FATAL = "E_STORAGE_FATAL"
    E_WORKTREE_BUSY = "E_WORKTREE_BUSY"
    E_BROWSER_UNAVAILABLE = "E_BROWSER_UNAVAILABLE"
    E_ENDPOINT_DIALECT_UNSUPPORTED = "E_ENDPOINT_DIALECT_UNSUPPORTED"
    E_WIRE_MISMATCH = "E_WIRE_MISMATCH"
    E_LOG_VERSION_UNSUPPORTED = "E_LOG_VERSION_UNSUPPORTED"
    E_LEDGER_HELD = "E_LEDGER_HELD"
    E_HISTORY_UNPROVEN = "E_HISTORY_UNPROVEN"
    E_SECRET_EGRESS = "E_SECRET_EGRESS"
    E_DISCARD_IRREVERSIBLE = "E_DISCARD_IRREVERSIBLE"
    E_BACKPRESSURE_SHED = "E_BACKPRESSURE_SHED"
    E_TOOL_OUTCOME_UNKNOWN = "E_TOOL_OUTCOME_UNKNOWN"
    E_PLAN_MISSING = "E_PLAN_MISSING"
    E_PROVIDER_ACCOUNTS_EXHAUSTED = "E_PROVIDER_ACCOUNTS_EXHAUSTED"
    E_AUTH_REQUIRED = "E_AUTH_REQUIRED"
    E_PAIRING_REFUSED = "E_PAIRING_REFUSED"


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
    """How to mend it."""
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
