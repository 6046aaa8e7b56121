"""Says of a failed request whether to send it again, and whether to change account.

Providers disagree on statuses: an account with no credit can be a 400, a 402, a 403 or a 429. So
`_verdict` goes by an error's words as well as by its status.
"""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from math import ceil
from typing import Any, Literal, NamedTuple, TypeAlias

import orjson

from ..._codec import RawJson
from ...errors import ErrorCode, WireError
from ...frames.refusal import AccountStep, Refusal, Retry
from ..text import U64_MAX, ascii_lower, trim

TransportFault: TypeAlias = Literal["connect", "exchange", "cut", "silence"]

CALL = "call a provider"
_CLASSIFY = "classify a failure"

# Add a phrase only from a real answer, and keep it narrow: a rate limit also speaks of
# "too many tokens", "quota" and "billing".
_PHRASES = {
    "bad key": ("api_key_invalid", "incorrect api key", "check the api-key"),
    "no credit": (
        "insufficient_quota",
        "billing_not_active",
        "exceeded_current_quota",
        "insufficient balance",
        "credit balance is too low",
        "api usage limits",
        "monthly spending limit",
    ),
    "too long": (
        "context_length_exceeded",
        "maximum context length",
        "context window",
        "exceed_context_size",
        "context size has been exceeded",
        "prompt is too long",
        "prompt too long",
        "input is too long",
        "maximum prompt length",
        "too_many_prompt_tokens",
        "exceeds the maximum number of tokens",
    ),
    "try later": ("server_error", "api_error", "overloaded", "timeout_error", "rate_limit"),
}
_KEYS_THAT_QUOTE_THE_CONVERSATION = ("input", "failed_generation", "flagged_input")

_is_number = re.compile(r"\+?[0-9]+(?:\.[0-9]+)?").fullmatch
# Gemini's way to ask for a wait. Its quotes are escaped if a relay has wrapped the error.
_retry_delays = re.compile(rb'"retryDelay\\*"\s*:\s*\\*"([0-9.]+)s\\*"').findall


class Verdict(NamedTuple):
    """What a kind of failure means for the request."""

    kind: str
    retry: Retry
    recovery: str
    account: AccountStep = AccountStep.KEEP

    def refusal(self, subject: str, wait_ms: int | None = None, **details: int) -> Refusal:
        return Refusal(
            code=ErrorCode.E_PROVIDER,
            action=CALL,
            subject=subject,
            recovery=self.recovery,
            retry=self.retry,
            retry_after_ms=wait_ms if self.retry is Retry.YES else None,
            account=self.account,
            provider=RawJson.of({"kind": self.kind, **details}),
        )


_BAD_KEY = Verdict("refused", Retry.NO, "Check the account's key.", AccountStep.ADVANCE)
_NO_CREDIT = Verdict("quota", Retry.NO, "Add credit to the account.", AccountStep.ADVANCE)
_TOO_LONG = Verdict("overflow", Retry.NO, "Shorten the conversation to fit the model's window.")
_TRY_LATER = Verdict("refused", Retry.YES, "Wait, and send it again.")
_BAD_REQUEST = Verdict("refused", Retry.NO, "The provider's response says why.")
_MAY_BE_BILLED = "Send it again only if you can afford to: this send may have been billed."
_TRANSPORT_FAULTS = {
    "connect": (
        "a failed connection",
        Verdict("exchange", Retry.YES, "Check the base URL."),
    ),
    "exchange": ("a late or incomplete answer", Verdict("exchange", Retry.UNKNOWN, _MAY_BE_BILLED)),
    "cut": ("a broken stream", Verdict("cut", Retry.UNKNOWN, _MAY_BE_BILLED)),
    "silence": ("a silent stream", Verdict("silence", Retry.UNKNOWN, _MAY_BE_BILLED)),
}


def http_failure(status: int, headers: Mapping[str, str], body: str | bytes) -> Refusal:
    """The failure that an HTTP error stands for. It holds the status, and nothing of the body.

    Raises:
        WireError: `E_INVALID_ARGS` if `status` is 2xx. Give that body to a `ResponseReader`.
    """
    if 200 <= status <= 299:
        cause, recovery = "a 2xx status is a success", "Give its body to a ResponseReader."
        raise WireError(ErrorCode.E_INVALID_ARGS, _CLASSIFY, "", cause, recovery)
    data = body.encode(errors="replace") if isinstance(body, str) else bytes(body)
    error, wait_ms = parse_leniently(data), _wait_asked_for(headers, data)
    verdict = _verdict(status, data.decode(errors="replace") if error is None else error, wait_ms)
    return verdict.refusal(f"HTTP {status:d}", wait_ms, status=int(status))


def reported_failure(error: object) -> Refusal:
    """The failure that an error inside a 2xx response stands for."""
    code = error.get("code") if isinstance(error, dict) else None
    verdict = _verdict(code if type(code) is int and 400 <= code <= 599 else None, error, None)
    kind = "reported" if verdict.kind == "refused" else verdict.kind
    return verdict._replace(kind=kind).refusal("an error inside the response")


def transport_failure(fault: TransportFault) -> Refusal:
    """The failure of a request that got no whole answer.

    `connect` means that no connection was made, `cut` that a stream broke, and `silence` that a
    stream was idle for too long. `exchange` is any other fault, such as a missed deadline.

    Raises:
        WireError: `E_INVALID_ARGS` for any other `fault`.
    """
    if fault not in _TRANSPORT_FAULTS:
        cause = f"expected one of {', '.join(_TRANSPORT_FAULTS)}"
        raise WireError(ErrorCode.E_INVALID_ARGS, _CLASSIFY, "", cause)
    subject, verdict = _TRANSPORT_FAULTS[fault]
    return verdict.refusal(subject)


def parse_leniently(data: bytes | bytearray) -> Any:
    """The JSON that a provider sent, or None if it is not JSON."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        pass
    try:  # Slower, but a paid answer is not lost for bad UTF-8, half of an emoji or NaN.
        return json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def _verdict(status: int | None, error: object, wait_ms: int | None) -> Verdict:
    """The first test that fits decides."""
    text = _text_of(error)
    says = {meaning for meaning in _PHRASES if any(map(text.__contains__, _PHRASES[meaning]))}
    if status == 401 or (status in (400, 403) and "bad key" in says):
        return _BAD_KEY
    if status == 402 and wait_ms is not None:  # OpenRouter's limit on what calls in flight cost.
        return _TRY_LATER
    if status == 402 or "no credit" in says:
        return _NO_CREDIT
    if status == 429:
        return _TRY_LATER
    if "too long" in says:
        return _TOO_LONG
    if status is None:
        return _TRY_LATER if "try later" in says else _BAD_REQUEST
    return _TRY_LATER if status == 408 or 500 <= status <= 599 else _BAD_REQUEST


def _text_of(error: object) -> str:
    """The error's own strings at any depth, in lower case, one on each line."""
    texts, unread = [], [error]
    while unread:
        value = unread.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list):
            unread += value
        elif isinstance(value, dict):
            unread += (value[key] for key in value if key not in _KEYS_THAT_QUOTE_THE_CONVERSATION)
    return ascii_lower("\n".join(texts))


def _wait_asked_for(headers: Mapping[str, str], body: bytes) -> int | None:
    """In milliseconds, rounded up. A date and a wait that overflows are ignored."""
    lowered = {ascii_lower(name): trim(value) for name, value in headers.items()}
    waits = [(lowered.get("retry-after-ms", ""), "e0"), (lowered.get("retry-after", ""), "e3")]
    for number, to_ms in waits + [(delay.decode(), "e3") for delay in _retry_delays(body)]:
        # An exponent scales exactly, where a float or a multiplication could round.
        if _is_number(number) and (wait_ms := Decimal(number + to_ms)) <= U64_MAX:
            return ceil(wait_ms)
    return None
