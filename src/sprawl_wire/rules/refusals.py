"""How a rule says no. No argument may hold text that a person typed."""

from ..errors import ErrorCode, WireError

USE_A_REFERENCE = "Store the secret, and write its reference in the form secret:realm/name."


def invalid(action: str, path: str, cause: str, recovery: str) -> WireError:
    return WireError(ErrorCode.E_CONFIG_INVALID, action, path, cause, recovery)


def unreadable(action: str, path: str, cause: str) -> WireError:
    recovery = "Restore the record from a backup, or read it with the version that wrote it."
    return WireError(ErrorCode.E_WIRE_MISMATCH, action, path, cause, recovery)
