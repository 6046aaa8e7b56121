"""The one error that decoding, constructors and rules raise, and its codes."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .frames.envelope import ClientFrame
    from .frames.refusal import Refusal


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


class WireError(ValueError):
    """Input that was refused. It never holds the input, so it is safe to log and to send back.

    Attributes:
        code: the kind of refusal.
        action: what was tried, such as "read ClientFrame".
        path: a JSON pointer to what is wrong; empty when that is the whole input.
        cause: what is wrong there, in plain words.
        recovery: how to fix it, where the cause does not already say.
        line: the number of the ledger line at fault; None for any other error.
    """

    def __init__(
        self,
        code: ErrorCode,
        action: str,
        path: str,
        cause: str,
        recovery: str = "",
        *,
        line: int | None = None,
    ) -> None:
        super().__init__(code, action, path, cause, recovery)
        self.code = code
        self.action = action
        self.path = path
        self.cause = cause
        self.recovery = recovery
        self.line = line

    @property
    def refusal(self) -> "Refusal":
        """The frame to send back."""
        # Frames raise this error, so they can't be imported until this module has loaded.
        from .frames.refusal import Refusal, Retry

        return Refusal(
            code=self.code,
            action=self.action,
            subject=self._subject,
            recovery=self.recovery or "Fix what the subject names, and send it again.",
            retry=Retry.NO,
        )

    def refusal_for(self, command: "ClientFrame") -> "Refusal":
        """The frame to send back, with the command's `idem`, if it has one, as `request`."""
        return self.refusal.model_copy(update={"request": getattr(command, "idem", None)})

    @property
    def _subject(self) -> str:
        return f"{self.path or 'this input'}: {self.cause}"

    def __str__(self) -> str:
        text = f"{self.code}: cannot {self.action} on {self._subject}"
        return f"{text}. {self.recovery}" if self.recovery else text

    def __repr__(self) -> str:
        # Not from `args`: code that knows more, such as the line, may have amended the attributes.
        return f"{type(self).__name__}({str(self)!r})"


def mismatch(action: str, path: str, cause: str, recovery: str = "") -> WireError:
    """The error for input that does not fit the wire, a ledger or the handshake."""
    return WireError(ErrorCode.E_WIRE_MISMATCH, action, path, cause, recovery)


def invalid(action: str, path: str, cause: str, recovery: str) -> WireError:
    """The error for a setting that a rule does not allow."""
    return WireError(ErrorCode.E_CONFIG_INVALID, action, path, cause, recovery)
