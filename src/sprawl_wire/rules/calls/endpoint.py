"""One settled endpoint: all that a probe and a call need in order to agree."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...frames.scalars import DialectKind
from ...frames.tuning import EndpointTuning, Proxying
from ..figures.presets import Presets
from ..ledger.payloads import EndpointAttached
from ..refusals import invalid
from ..text import ascii_lower, has_control, is_secret_ref, trim
from .hosts import Place
from .overrides import apply_overrides
from .urls import CALL_PATHS, request_url, slice_url

_TIMEOUT_MS = 120_000
_IN_FLIGHT_LOCAL, _IN_FLIGHT_REMOTE = 4, 16

_WRITE_HEADERS = "write the headers"
_has_line_break = re.compile(r"[\0\r\n]").search


@dataclass(frozen=True, slots=True)
class Credential:
    reference: str = field(repr=False)
    header: str | None
    """The header that carries it bare. None is `authorization: Bearer`."""


def credential_for(
    reference: str | None, header: str | None, face: DialectKind
) -> Credential | None:
    """With no header stated, the face decides."""
    if reference is None:
        return None
    return Credential(reference, header or ("x-api-key" if face is DialectKind.ANTHROPIC else None))


def serving_credential(
    tuning: EndpointTuning, own: Credential | None, face: DialectKind, account: str | None
) -> Credential | None:
    """The named account's; else the first account's; else the endpoint's own."""
    for candidate in tuning.accounts or ():
        if account in (None, candidate.id):
            return credential_for(candidate.reference, candidate.header, face)
    if account is not None:
        cause = "the endpoint has no account with the id asked for"
        raise invalid("choose an account", "/tuning/accounts", cause, "Name one that it has.")
    return own


def label_of(name: str, tuning: EndpointTuning) -> str:
    return trim(tuning.label or "") or name


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Get one from `settle` or `Book.endpoint`. It holds references, never a secret."""

    name: str
    base_url: str = field(repr=False)
    face: DialectKind
    tuning: EndpointTuning
    credential: Credential | None

    @property
    def label(self) -> str:
        return label_of(self.name, self.tuning)

    @property
    def models_url(self) -> str:
        """Where a probe asks for the list of models."""
        return request_url(self.base_url, "/models")

    @property
    def call_url(self) -> str:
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
        """0 means ask once, and None means no limit."""
        return self.tuning.request_max_retries

    @property
    def max_in_flight(self) -> int:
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

    def headers(self, redeem: Callable[[str], str]) -> list[tuple[str, str]]:
        """The headers to send, in order. `redeem` gives a reference's secret, which is not kept."""
        replaced = {ascii_lower(header.name) for header in self.tuning.headers}
        headers = []
        if self.credential is not None:
            reference, bare_in = self.credential.reference, self.credential.header
            name, scheme = (bare_in, "") if bare_in else ("authorization", "Bearer ")
            if ascii_lower(name) not in replaced:
                headers.append(
                    (name, scheme + _redeemed(redeem, reference, self._path_of(reference)))
                )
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

    def _path_of(self, reference: str) -> str:
        for row, account in enumerate(self.tuning.accounts or ()):
            if account.reference == reference:
                return f"/tuning/accounts/{row}/reference"
        return "/secret"

    def body(self, body: Mapping[str, Any]) -> dict[str, Any]:
        """A call's body with the overrides applied. A probe has no body."""
        return apply_overrides(body, self.tuning.overrides)


def stored_endpoint(stored: EndpointAttached, account: str | None, presets: Presets) -> Endpoint:
    """The endpoint as it was settled. No refusal is run again."""
    own = Credential(stored.auth, stored.auth_header) if stored.auth else None
    credential = serving_credential(stored.tuning, own, stored.dialect, account)
    return Endpoint(stored.name, stored.base_url, stored.dialect, stored.tuning, credential)


def _redeemed(redeem: Callable[[str], str], reference: str, path: str) -> str:
    secret = redeem(reference)
    if not isinstance(secret, str):
        raise invalid(_WRITE_HEADERS, path, "redeeming gave no text", "Store that secret.")
    if has_control(secret):
        cause = "the stored secret holds a line break or another control character"
        raise invalid(_WRITE_HEADERS, path, cause, "Store it again without that.")
    return secret
