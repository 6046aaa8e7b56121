"""From a probe or an attach to the one endpoint that both would call."""

import json
from collections.abc import Iterable

from ..._codec import Payload, RawJson
from ...errors import invalid
from ...frames.commands import AttachEndpoint, ProbeEndpoint
from ...frames.payloads.endpoints import EndpointProbed, ProbedModel, ProbeFailure
from ..calls.endpoint import Endpoint, credential_for
from ..calls.model_list import one_row_for_each_id
from ..calls.tuning import check_header_name, refuse_key_as_header_name, settle_tuning_at
from ..ledger.book import Book
from ..providers.credentials import has_key_shape, refuse_key_shapes
from ..providers.presets import BUILT_IN_PRESETS, Presets
from ..providers.urls import normalise_url, slice_url
from ..text import has_control, trim

_SETTLE = "settle an endpoint"


def settle(
    command: ProbeEndpoint | AttachEndpoint,
    book: Book,
    *,
    account: str | None = None,
    presets: Presets = BUILT_IN_PRESETS,
) -> Endpoint:
    """The endpoint that `command` means.

    The book supplies the key or the accounts that this name already has at the same host. The
    first account serves, unless one is named.

    Raises:
        WireError: `E_CONFIG_INVALID` if it could not be called, or would put a key in a ledger.
    """
    return settle_with_own_credential(command, book, presets).with_account(account)


def settle_with_own_credential(
    command: ProbeEndpoint | AttachEndpoint, book: Book, presets: Presets
) -> Endpoint:
    """The endpoint before an account is chosen, so with the credential that is stored as `auth`."""
    if not command.name or has_control(command.name):
        cause = "it is empty or holds a control character"
        raise invalid(_SETTLE, "/name", cause, "Give the endpoint a name on one line.")
    refuse_key_shapes(_SETTLE, "", command)
    tuning = settle_tuning_at("/tuning", command.tuning)
    base = normalise_url(command.base_url, command.dialect, presets=presets)
    _refuse_key_beside_accounts(command, book)

    earlier = book.attached_at(command.name, base.url)
    reference = command.secret or (earlier.auth if earlier else None)
    if not tuning.accounts and (kept := book.kept_accounts(command.name, base.url)):
        tuning = tuning.model_copy(update={"accounts": kept})
    if header := trim(command.auth_header or ""):
        if reference:
            check_header_name("/auth_header", header)
        else:  # The header is then unused, but whoever pasted a key there must be told.
            refuse_key_as_header_name("/auth_header", header)
    own = credential_for(reference, header, base.face)
    form = presets.body_format(slice_url(base.url).host, base.face)
    return Endpoint(command.name, base.url, base.face, tuning, form, own)


def probed_payload(
    endpoint: Endpoint, found: Iterable[ProbedModel] | ProbeFailure, *, reach: RawJson | None = None
) -> Payload:
    """The data of `endpoint_probed`: the provider's list sorted by id, or why it was not read.

    A ledger keeps no key. So a row whose id holds a known key shape is left out, and any other
    fact that holds one is unknown.

    Raises:
        WireError: `E_CONFIG_INVALID` if the endpoint, the failure or `reach` holds one.
    """
    failed = found if isinstance(found, ProbeFailure) else None
    rows = () if isinstance(found, ProbeFailure) else one_row_for_each_id(found)
    payload = _probed(endpoint, rows, reach, failed).payload()
    if has_key_shape(payload.text):  # One search clears nearly every list.
        rows = tuple(_without_keys(row) for row in rows if not has_key_shape(row.id))
        probed = _probed(endpoint, rows, reach, failed)
        refuse_key_shapes("record a probe", "", probed)
        payload = probed.payload()
    return payload


def _probed(
    endpoint: Endpoint,
    rows: tuple[ProbedModel, ...],
    reach: RawJson | None,
    failed: ProbeFailure | None,
) -> EndpointProbed:
    return EndpointProbed(
        name=endpoint.name,
        base_url=endpoint.base_url,
        models=tuple(row.id for row in rows),
        facts=rows,
        reach=reach,
        failed=failed,
    )


def _without_keys(row: ProbedModel) -> ProbedModel:
    facts = row.model_dump().items()
    return ProbedModel(**{key: fact for key, fact in facts if not has_key_shape(json.dumps(fact))})


def _refuse_key_beside_accounts(command: ProbeEndpoint | AttachEndpoint, book: Book) -> None:
    stored = book.attached(command.name)
    if not (command.tuning.accounts or (stored and stored.tuning.accounts)):
        return
    for key, value in (("secret", command.secret), ("auth_header", command.auth_header)):
        if value is not None:
            cause = "this endpoint has accounts, and each has its own reference and header"
            raise invalid(_SETTLE, f"/{key}", cause, "Leave it out, and edit the accounts instead.")
