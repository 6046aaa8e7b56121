"""Settles a tuning: what zeros and blanks mean, and what must not reach a ledger."""

import re
from collections.abc import Iterator

from ...errors import WireError
from ...frames.tuning import (
    IN_FLIGHT_MAX,
    ZERO_IS_NONE,
    BodyOverride,
    EndpointTuning,
    HeaderPair,
    ProviderAccount,
    Proxying,
)
from ..refusals import USE_A_REFERENCE, invalid
from ..text import is_http_token, is_secret_ref, pieces, trim
from .credentials import has_key_shape, reads_as_credential, starts_as_a_key

_SETTLE = "settle a tuning"
_CREDENTIAL_HEADERS = frozenset(
    ["authorization", "proxy-authorization", "x-api-key", "api-key", "x-goog-api-key", "cookie"]
)
_has_forbidden_control = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]").search


def settle_tuning(tuning: EndpointTuning) -> EndpointTuning:
    """The tuning as a city would keep it, or `WireError`. Settling it again changes nothing."""
    return settle_tuning_at("", tuning)


def settle_tuning_at(path: str, tuning: EndpointTuning) -> EndpointTuning:
    """`path` is where the tuning sits, for errors."""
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
            "overrides": tuple(_overrides(f"{path}/overrides", tuning.overrides)),
            "proxying": tuning.proxying or Proxying.EXCEPT_LOCAL,
        }
    )


def check_header_name(path: str, name: str) -> None:
    if not is_http_token(name):
        raise _not_a_token(path)
    if starts_as_a_key(name):
        raise invalid("use a header", path, "this name looks like a key", USE_A_REFERENCE)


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
            raise _not_a_token(f"{path}/{row}/header")


def _headers(path: str, headers: tuple[HeaderPair, ...]) -> Iterator[HeaderPair]:
    for row, header in enumerate(headers):
        name, value = trim(header.name), trim(header.value)
        if not name and not value:
            continue
        check_header_name(f"{path}/{row}/name", name)
        if _has_forbidden_control(value):
            cause = "it holds a line break or another control character"
            raise invalid(_SETTLE, f"{path}/{row}/value", cause, "Type the value on one line.")
        if cause_to_hide := _why_secret(name, value):
            raise invalid(_SETTLE, f"{path}/{row}/value", cause_to_hide, USE_A_REFERENCE)
        unchanged = name == header.name and value == header.value
        yield header if unchanged else HeaderPair(name=name, value=value)


def _why_secret(name: str, value: str) -> str | None:
    if not value or is_secret_ref(value):
        return None
    if value.startswith("secret:"):
        return "it starts like a reference, and is not one"
    if name.lower() in _CREDENTIAL_HEADERS:
        return "this header carries a credential, and the ledger would keep its text"
    if reads_as_credential(value):
        return "it reads as a credential, and the ledger would keep its text"
    return None


def _overrides(path: str, overrides: tuple[BodyOverride, ...]) -> Iterator[BodyOverride]:
    for row, override in enumerate(overrides):
        pointer, value = trim(override.pointer), override.value
        if not pointer and not trim(value):
            continue
        if not pointer.startswith("/") or not pieces(pointer):
            cause = "it must start with / and name a field"
            raise invalid(
                _SETTLE, f"{path}/{row}/pointer", cause, "Write one such as /temperature."
            )
        if has_key_shape(value):
            cause = "it holds what looks like a key, and the ledger would keep its text"
            recovery = "Send the key in a header, as a reference in the form secret:realm/name."
            raise invalid(_SETTLE, f"{path}/{row}/value", cause, recovery)
        yield (
            override if pointer == override.pointer else BodyOverride(pointer=pointer, value=value)
        )


def _not_a_token(path: str) -> WireError:
    recovery = "Use one or more letters, digits and !#$%&'*+-.^_`|~ with no colon or space."
    return invalid("use a header", path, "this is not a header name", recovery)
