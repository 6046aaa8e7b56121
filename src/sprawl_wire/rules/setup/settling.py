"""From a probe or an attach to the one endpoint that both would call."""

from collections.abc import Iterable

from ..._codec import Payload, RawJson
from ...frames.commands import AttachEndpoint, ProbeEndpoint
from ..calls.endpoint import Credential, Endpoint, credential_for, serving_credential
from ..calls.urls import normalise_url
from ..figures.presets import BUILT_IN_PRESETS, Presets
from ..ledger.book import Book
from ..ledger.payloads import EndpointProbed, ProbedModel, ProbeFailure
from ..refusals import invalid
from ..text import has_control, trim
from .tuning import check_header_name, settle_tuning_at

_SETTLE = "settle an endpoint"


def settle(
    command: ProbeEndpoint | AttachEndpoint,
    book: Book,
    *,
    account: str | None = None,
    presets: Presets = BUILT_IN_PRESETS,
) -> Endpoint:
    """The endpoint that `command` means, or `WireError`.

    The book supplies the key or the accounts that this name already has at the same host. The
    first account serves, unless one is named.
    """
    return settle_with_own_credential(command, book, account, presets)[0]


def settle_with_own_credential(
    command: ProbeEndpoint | AttachEndpoint, book: Book, account: str | None, presets: Presets
) -> tuple[Endpoint, Credential | None]:
    """Also gives the credential that the ledger keeps as `auth`, which accounts outrank."""
    if not command.name or has_control(command.name):
        cause = "it is empty or holds a control character"
        raise invalid(_SETTLE, "/name", cause, "Give the endpoint a name on one line.")
    tuning = settle_tuning_at("/tuning", command.tuning)
    base = normalise_url(command.base_url, command.dialect, presets=presets)
    _refuse_key_beside_accounts(command, book)

    reference = command.secret
    if earlier := book.attached_at(command.name, base.url):
        reference = reference or earlier.auth
        if earlier.tuning.accounts and not tuning.accounts:
            tuning = tuning.model_copy(update={"accounts": earlier.tuning.accounts})
    header = trim(command.auth_header or "") or None
    if header is not None and reference is not None:
        check_header_name("/auth_header", header)
    own = credential_for(reference, header, base.face)
    serving = serving_credential(tuning, own, base.face, account)
    return Endpoint(command.name, base.url, base.face, tuning, serving), own


def probed_payload(
    endpoint: Endpoint, found: Iterable[ProbedModel] | ProbeFailure, *, reach: RawJson | None = None
) -> Payload:
    """The data of `endpoint_probed`: the provider's list sorted by id, or why it was not read."""
    failed, rows = (found, []) if isinstance(found, ProbeFailure) else (None, list(found))
    by_id = {row.id: row for row in reversed(rows)}
    models = tuple(sorted(by_id))
    return EndpointProbed(
        name=endpoint.name,
        base_url=endpoint.base_url,
        models=models,
        facts=tuple(by_id[model] for model in models),
        reach=reach,
        failed=failed,
    ).payload()


def _refuse_key_beside_accounts(command: ProbeEndpoint | AttachEndpoint, book: Book) -> None:
    stored = book.attached(command.name)
    if not (command.tuning.accounts or (stored and stored.tuning.accounts)):
        return
    for key, value in (("secret", command.secret), ("auth_header", command.auth_header)):
        if value is not None:
            cause = "this endpoint has accounts, and each has its own reference and header"
            raise invalid(_SETTLE, f"/{key}", cause, "Leave it out, and edit the accounts instead.")
