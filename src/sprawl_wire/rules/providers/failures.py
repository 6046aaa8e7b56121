"""Says of a failed request whether to send it again, and whether to change account."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import orjson

from ..._codec import RawJson, without_bom
from ...errors import ErrorCode, WireError
from ...frames.refusal import AccountStep, Refusal, Retry
from ..text import U64_MAX, ascii_lower, trim, whole_number

TransportFault: TypeAlias = Literal["connect", "exchange", "cut", "silence"]

CALL = "call a provider"
_CLASSIFY = "classify a failure"
_OVERFLOW_PHRASES = (
    b"context_length_exceeded",
    b"prompt is too long",
    b"maximum context length",
    b"context window",
    b"exceed_context_size",
)
_WAIT_HEADERS = {"retry-after-ms": 1, "retry-after": 1000}  # Each with its unit, in milliseconds.
_MAY_BE_BILLED = "Send it again, if it matters little that this one may have been billed."
_TRANSPORT_FAULTS = {  # kind, retry, subject, recovery
    "connect": ("exchange", Retry.YES, "a failed connection", "Check the URL and the network."),
    "exchange": ("exchange", Retry.UNKNOWN, "a late or incomplete answer", _MAY_BE_BILLED),
    "cut": ("cut", Retry.UNKNOWN, "a broken stream", _MAY_BE_BILLED),
    "silence": ("silence", Retry.UNKNOWN, "a silent stream", _MAY_BE_BILLED),
}


def http_failure(status: int, headers: Mapping[str, str], body: str | bytes) -> Refusal:
    """The failure that an HTTP answer stands for. It holds the status, and nothing of the body.

    Raises:
        WireError: `E_INVALID_ARGS` if `status` is 2xx, which is no failure.
    """
    if 200 <= status <= 299:
        recovery = "Pass only a status outside 200 to 299."
        raise WireError(ErrorCode.E_INVALID_ARGS, _CLASSIFY, "", "this is a success", recovery)
    data = body.encode(errors="replace") if isinstance(body, str) else bytes(body)
    kind, retry, account = "refused", Retry.NO, AccountStep.KEEP
    if status in (400, 413) and any(map(data.lower().__contains__, _OVERFLOW_PHRASES)):
        kind, recovery = "overflow", "Shorten the conversation to fit the model's window."
    elif status == 429 and _error_code(data) == "insufficient_quota":
        kind, account = "quota", AccountStep.ADVANCE
        recovery = "Add credit to the account, or use another."
    elif status == 401:
        account, recovery = AccountStep.ADVANCE, "Check the key, or use another account."
    elif status in (408, 429) or 500 <= status <= 599:
        retry, recovery = Retry.YES, "Wait, and send it again."
    else:
        recovery = "Check the URL, the model and the request's body."
    return Refusal(
        code=ErrorCode.E_PROVIDER,
        action=CALL,
        subject=f"HTTP {status:d}",
        recovery=recovery,
        retry=retry,
        retry_after_ms=_wait_asked_for(headers) if retry is Retry.YES else None,
        account=account,
        provider=RawJson.of({"kind": kind, "status": int(status)}),
    )


def transport_failure(fault: TransportFault) -> Refusal:
    """The failure of a request that got no whole answer.

    `connect` is when no connection was made, `cut` when a stream broke or sent an error event,
    `silence` when it passed its idle bound, and `exchange` anything else, the deadline included.

    Raises:
        WireError: `E_INVALID_ARGS` for any other `fault`.
    """
    if fault not in _TRANSPORT_FAULTS:
        cause = f"expected one of {', '.join(_TRANSPORT_FAULTS)}"
        raise WireError(ErrorCode.E_INVALID_ARGS, _CLASSIFY, "", cause)
    kind, retry, subject, recovery = _TRANSPORT_FAULTS[fault]
    return Refusal(
        code=ErrorCode.E_PROVIDER,
        action=CALL,
        subject=subject,
        recovery=recovery,
        retry=retry,
        provider=RawJson.of({"kind": kind}),
    )


def _error_code(body: bytes) -> object:
    try:
        error = orjson.loads(without_bom(body))["error"]
        return error.get("type") if error.get("code") is None else error["code"]
    except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError):
        return None


def _wait_asked_for(headers: Mapping[str, str]) -> int | None:
    """In milliseconds. A date, a fraction and a wait that overflows are ignored."""
    lowered = {ascii_lower(name): value for name, value in headers.items()}
    for name, unit in _WAIT_HEADERS.items():
        wait = whole_number(trim(lowered.get(name, "")), U64_MAX // unit)
        if wait is not None:
            return wait * unit
    return None
