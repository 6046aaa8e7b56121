"""The errors that rules raise. No argument may hold text that a person typed."""

from ..errors import ErrorCode, WireError

USE_A_REFERENCE = (
    "Give a key as the endpoint's secret or as a header's whole value, "
    "in the form secret:realm/name, which names a stored secret."
)


def invalid(action: str, path: str, cause: str, recovery: str) -> WireError:
    return WireError(ErrorCode.E_CONFIG_INVALID, action, path, cause, recovery)


def unreadable(action: str, path: str, cause: str) -> WireError:
    recovery = "Restore the record from a backup, or read it with the version that wrote it."
    return WireError(ErrorCode.E_WIRE_MISMATCH, action, path, cause, recovery)
