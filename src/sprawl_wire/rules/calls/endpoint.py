"""One settled endpoint: all that a probe and a call need in order to agree."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from random import SystemRandom
from typing import Any, Self

from ...errors import invalid
from ...frames.payloads.endpoints import EndpointAttached
from ...frames.scalars import DialectKind
from ...frames.tuning import EndpointTuning, Proxying
from ..providers.hosts import Place
from ..providers.presets import BodyFormat, Presets
from ..providers.urls import CALL_PATHS, request_url, slice_url
from ..text import ascii_lower, has_control, is_secret_ref, is_text, trim
from .body import tuned_body
from .retries import Retries

_TIMEOUT_MS = 120_000
_IN_FLIGHT_LOCAL, _IN_FLIGHT_REMOTE = 4, 16

_WRITE_HEADERS = "write the headers"
_has_line_break = re.compile(r"[\0\r\n]").search
# Not `random.random`: a program may have seeded that, and its workers would then retry in step.
_random = SystemRandom().random


@dataclass(frozen=True, slots=True, repr=False)
class Credential:
    """A reference to a key, and where the key goes in a request."""

    reference: str
    header: str | None
    """The header that carries it bare. None is `authorization: Bearer`."""


def credential_for(
    reference: str | None, header: str | None, face: DialectKind
) -> Credential | None:
    """With no header stated, the dialect decides."""
    if reference is None:
        return None
    return Credential(reference, header or ("x-api-key" if face is DialectKind.ANTHROPIC else None))


def label_of(name: str, tuning: EndpointTuning) -> str:
    return trim(tuning.label or "") or name


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where and how to send a probe or a call. Get one from `settle` or `Book.endpoint`.

    It holds references, never a secret. Its `repr` leaves out whatever a key could be typed into.
    """

    name: str
    base_url: str = field(repr=False)
    face: DialectKind
    tuning: EndpointTuning = field(repr=False)
    body_format: BodyFormat = field(repr=False)
    credential: Credential | None = field(repr=False)
    account: str | None = None
    """The id of the account whose credential this is; None if there are no accounts."""

    @property
    def label(self) -> str:
        """The name to show."""
        return label_of(self.name, self.tuning)

    @property
    def models_url(self) -> str:
        """Where a probe asks for the list of models."""
        return request_url(self.base_url, "/models")

    @property
    def call_url(self) -> str:
        """Where a call is posted."""
        return request_url(self.base_url, CALL_PATHS[self.face])

    @property
    def timeout_ms(self) -> int:
        """The deadline of a probe, or of a call that is not streamed."""
        return self.tuning.timeout_ms or _TIMEOUT_MS

    @property
    def stream_idle_timeout_ms(self) -> int:
        """The longest silence in a streamed answer. A stream has no total deadline."""
        return self.tuning.stream_idle_timeout_ms or self.timeout_ms

    @property
    def request_max_retries(self) -> int | None:
        """The most sends after the first. With None, the bounds of `attempts` apply."""
        return self.tuning.request_max_retries

    @property
    def max_in_flight(self) -> int:
        """The most calls to have open at once."""
        return self.tuning.max_in_flight or (_IN_FLIGHT_LOCAL if self.local else _IN_FLIGHT_REMOTE)

    @property
    def local(self) -> bool:
        """Whether the host is this machine."""
        return slice_url(self.base_url).local

    @property
    def uses_proxy(self) -> bool:
        """Whether requests follow the machine's proxy settings."""
        if self.tuning.proxying in (Proxying.ALWAYS, Proxying.NEVER):
            return self.tuning.proxying is Proxying.ALWAYS
        return slice_url(self.base_url).place is Place.ELSEWHERE

    def with_account(self, account: str | None) -> Self:
        """This endpoint with that account's credential. None is the first account, if it has any.

        Raises:
            WireError: `E_CONFIG_INVALID` if it has no such account.
        """
        for row in self.tuning.accounts or ():
            if account in (None, row.id):
                credential = credential_for(row.reference, row.header, self.face)
                return replace(self, credential=credential, account=row.id)
        if account is not None:
            cause = "the endpoint has no account with the id asked for"
            raise invalid("choose an account", "/tuning/accounts", cause, "Name one that it has.")
        return self

    def headers(self, redeem: Callable[[str], str]) -> list[tuple[str, str]]:
        """The headers to send, in order. `redeem` gives a reference's secret, which is not kept.

        Raises:
            WireError: `E_CONFIG_INVALID` if a secret is blank, or is not one line of text.
                What `redeem` raises passes through.
        """
        replaced = {ascii_lower(header.name) for header in self.tuning.headers}
        headers = []
        if self.credential is not None:
            reference, bare_in = self.credential.reference, self.credential.header
            name, scheme = (bare_in, "") if bare_in else ("authorization", "Bearer ")
            if ascii_lower(name) not in replaced:
                secret = _redeemed(redeem, reference, self._credential_path())
                headers.append((name, scheme + secret))
        if self.face is DialectKind.ANTHROPIC and "anthropic-version" not in replaced:
            headers.append(("anthropic-version", "2023-06-01"))
        for row, header in enumerate(self.tuning.headers):
            value = header.value
            if is_secret_ref(value):
                value = _redeemed(redeem, value, f"/tuning/headers/{row}/value")
            headers.append((header.name, value))
        # A stored endpoint is not settled again, and a line break would start another header.
        if any(_has_line_break(name + value) for name, value in headers):
            cause = "a stored header holds a line break or a NUL"
            raise invalid(_WRITE_HEADERS, "/tuning/headers", cause, "Attach it again without that.")
        return headers

    def joined_headers(self, redeem: Callable[[str], str]) -> dict[str, str]:
        """As `headers`, for a client that takes a mapping and would lose a repeated header.

        Names are in lower case, and the values of a repeated one are joined as HTTP joins them.
        """
        values: dict[str, list[str]] = {}
        for name, value in self.headers(redeem):
            values.setdefault(ascii_lower(name), []).append(value)
        return {name: ("; " if name == "cookie" else ", ").join(values[name]) for name in values}

    def body(self, body: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of `body` with the `generation` row of its `model`, then the overrides, set.

        For a role's model use `Call.body`, which also writes the chosen ceiling.

        Raises:
            WireError: `E_CONFIG_INVALID` if a ceiling, a setting or an override can't be sent.
        """
        return tuned_body(body, self.tuning, self.body_format)

    def attempts(
        self,
        usable: Iterable[str] | None = None,
        held: str | None = None,
        *,
        max_wait_ms: int | None = 60_000,
        random: Callable[[], float] = _random,
    ) -> "Attempts":
        """Start to count the sends of one request.

        Args:
            usable: the ids of the accounts that may be used. By default all may.
            held: the account to start on if it is usable, such as the one that last answered.
                By default it is this endpoint's own.
            max_wait_ms: the most that the waits between sends may add up to, or None for no bound.
                It applies only if the tuning has no `request_max_retries`.
            random: gives a number from 0 up to 1, for the random part of a wait.

        Raises:
            WireError: `E_PROVIDER_ACCOUNTS_EXHAUSTED` if there are accounts and none is usable.
        """
        return Attempts(self, usable, held or self.account, max_wait_ms, random)

    def _credential_path(self) -> str:
        """Where an attach gives the credential in use, for errors."""
        for row, account in enumerate(self.tuning.accounts or ()):
            if account.id == self.account:
                return f"/tuning/accounts/{row}/reference"
        return "/secret"


class Attempts(Retries):
    """The sends of one request, from the first to its answer. Get one from `Endpoint.attempts`."""

    def __init__(
        self,
        endpoint: Endpoint,
        usable: Iterable[str] | None,
        held: str | None,
        max_wait_ms: int | None,
        random: Callable[[], float],
    ) -> None:
        super().__init__(endpoint.tuning, usable, held, max_wait_ms, random)
        self._endpoint = endpoint

    @property
    def endpoint(self) -> Endpoint:
        """The endpoint, with the credential of the account to use now."""
        return self._endpoint.with_account(self.account)


def stored_endpoint(stored: EndpointAttached, account: str | None, presets: Presets) -> Endpoint:
    """The endpoint as it was settled. No check is run again, so an old ledger still serves."""
    own = Credential(stored.auth, stored.auth_header) if stored.auth else None
    form = presets.body_format(slice_url(stored.base_url).host, stored.dialect)
    endpoint = Endpoint(stored.name, stored.base_url, stored.dialect, stored.tuning, form, own)
    return endpoint.with_account(account)


def _redeemed(redeem: Callable[[str], str], reference: str, path: str) -> str:
    stored = redeem(reference)
    if not is_text(stored):
        raise invalid(_WRITE_HEADERS, path, "redeem gave no secret", "Store that secret.")
    secret = trim(stored)  # A secret that is read from a file ends in a line break.
    if not secret:
        raise invalid(_WRITE_HEADERS, path, "the stored secret is blank", "Store it again.")
    if has_control(secret):
        cause = "the stored secret holds a line break or another control character"
        raise invalid(_WRITE_HEADERS, path, cause, "Store it again without that.")
    return secret
