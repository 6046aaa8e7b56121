"""Settles a tuning: what zeros and blanks mean, and what must not reach a ledger."""

import re
from collections.abc import Iterator

from ..._codec import MAX_DEPTH
from ...errors import invalid
from ...frames.tuning import (
    IN_FLIGHT_MAX,
    ZERO_IS_NONE,
    BodyOverride,
    EndpointTuning,
    HeaderPair,
    ProviderAccount,
    Proxying,
)
from ..providers.credentials import (
    USE_A_REFERENCE,
    has_random_run,
    holds_credential,
    is_credential_header,
    is_hex_key,
    mistyped_json_holds_credential,
    reads_as_credential,
    refuse_key_shapes,
)
from ..text import ascii_lower, has_secret_ref, is_http_token, is_secret_ref, pieces, trim
from .overrides import override_value, write_overrides

_SETTLE = "settle a tuning"
_USE_HEADER = "use a header"
_NOT_A_TOKEN = (
    "this is not a header name",
    "Use one or more letters, digits and !#$%&'*+-.^_`|~ with no colon or space.",
)
_FRAMING_HEADERS = ("content-length", "transfer-encoding")
_MOST_PIECES = MAX_DEPTH - 1
_has_forbidden_control = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]").search


def settle_tuning(tuning: EndpointTuning) -> EndpointTuning:
    """The tuning as a city would keep it. Settling it again changes nothing.

    Raises:
        WireError: `E_CONFIG_INVALID` if it would fail every call, or put a key in a ledger.
    """
    refuse_key_shapes(_SETTLE, "", tuning)
    return settle_tuning_at("", tuning)


def settle_tuning_at(path: str, tuning: EndpointTuning) -> EndpointTuning:
    """`path` is where the tuning sits, for errors. The caller has refused known key shapes."""
    if (tuning.max_in_flight or 0) > IN_FLIGHT_MAX:
        recovery = f"Use 1 to {IN_FLIGHT_MAX}, or leave it empty for the default."
        raise invalid(_SETTLE, f"{path}/max_in_flight", f"it is over {IN_FLIGHT_MAX}", recovery)
    if tuning.accounts is not None:
        check_accounts(f"{path}/accounts", tuning.accounts)
        for row, account in enumerate(tuning.accounts):
            if account.header is not None:
                check_header_name(f"{path}/accounts/{row}/header", account.header)
    return tuning.model_copy(
        update={
            "label": trim(tuning.label or "") or None,
            **{name: getattr(tuning, name) or None for name in ZERO_IS_NONE},
            "headers": tuple(_headers(f"{path}/headers", tuning.headers)),
            "overrides": _overrides(f"{path}/overrides", tuning.overrides),
            "proxying": tuning.proxying or Proxying.EXCEPT_LOCAL,
        }
    )


def check_header_name(path: str, name: str) -> None:
    """Raise `WireError` unless a request can carry this header, and its name is no key."""
    if not is_http_token(name):
        raise invalid(_USE_HEADER, path, *_NOT_A_TOKEN)
    if ascii_lower(name) in _FRAMING_HEADERS:
        cause = "the HTTP client writes this header itself, and another would break each request"
        raise invalid(_USE_HEADER, path, cause, "Leave it out.")
    refuse_key_as_header_name(path, name)


def refuse_key_as_header_name(path: str, name: str) -> None:
    # Piece by piece, since a whole name such as X-Amz-Content-Sha256 can look random.
    if has_random_run(name.replace("-", " ")) or is_hex_key(name):
        raise invalid(_USE_HEADER, path, "this name looks like a key", USE_A_REFERENCE)


def check_accounts(path: str, accounts: tuple[ProviderAccount, ...]) -> None:
    """What must hold of accounts, whether they are new or stored."""
    if not accounts:
        raise invalid(_SETTLE, path, "the list is empty", "Add an account, or leave the list out.")
    seen: set[str] = set()  # An id has no colon, so it never equals a reference.
    for row, account in enumerate(accounts):
        for key, value in (("id", account.id), ("reference", account.reference)):
            if value in seen:
                cause = f"an earlier account has this {key}"
                raise invalid(_SETTLE, f"{path}/{row}/{key}", cause, "Give each account its own.")
            if value is not None:
                seen.add(value)
        if account.header is not None and account.reference is None:
            cause = "the account has a header and no reference"
            raise invalid(_SETTLE, f"{path}/{row}/header", cause, "Add one, or clear the header.")
        if account.header is not None and not is_http_token(account.header):
            raise invalid(_USE_HEADER, f"{path}/{row}/header", *_NOT_A_TOKEN)


def _headers(path: str, headers: tuple[HeaderPair, ...]) -> Iterator[HeaderPair]:
    for row, header in enumerate(headers):
        name, value = trim(header.name), trim(header.value)
        if not name and not value:
            continue
        check_header_name(f"{path}/{row}/name", name)
        if _has_forbidden_control(value):
            cause = "it holds a line break or another control character"
            raise invalid(_SETTLE, f"{path}/{row}/value", cause, "Type the value on one line.")
        if problem := _secret_problem(name, value):
            raise invalid(_SETTLE, f"{path}/{row}/value", problem, USE_A_REFERENCE)
        unchanged = name == header.name and value == header.value
        yield header if unchanged else HeaderPair(name=name, value=value)


def _secret_problem(name: str, value: str) -> str | None:
    """Why this value would leak a key, or would not be redeemed as meant; None if it is fine."""
    if not value or is_secret_ref(value):
        return None
    if value.startswith("secret:"):
        return "it starts like a reference, and is not one"
    if has_secret_ref(value):
        return "it holds a reference among other text, which would be sent as it is"
    if is_credential_header(name):
        return "this header carries a credential, and the ledger would keep its text"
    if reads_as_credential(value):
        return "it reads as a credential, and the ledger would keep its text"
    return None


def _overrides(path: str, overrides: tuple[BodyOverride, ...]) -> tuple[BodyOverride, ...]:
    kept = {}
    for row, override in enumerate(overrides):
        pointer = trim(override.pointer)
        if not pointer and not trim(override.value):
            continue
        keys, where = pieces(pointer), f"{path}/{row}/pointer"
        if not pointer.startswith("/") or not keys:
            cause = "it must start with / and name a field"
            raise invalid(_SETTLE, where, cause, "Write one such as /temperature.")
        if len(keys) > _MOST_PIECES:
            raise invalid(_SETTLE, where, f"it has over {_MOST_PIECES} pieces", "Shorten it.")
        written = override_value(override.value)
        is_not_json = written is override.value
        for key in reversed(keys):
            written = {key: written}
        if holds_credential(written) or (
            is_not_json and mistyped_json_holds_credential(override.value)
        ):
            cause = "it holds a credential, and an override is stored and sent as it was typed"
            raise invalid(_SETTLE, f"{path}/{row}/value", cause, USE_A_REFERENCE)
        unchanged = pointer == override.pointer
        kept[row] = override if unchanged else BodyOverride(pointer=pointer, value=override.value)
    write_overrides({}, kept.items(), path)  # Rows that clash even here would fail every call.
    return tuple(kept.values())
