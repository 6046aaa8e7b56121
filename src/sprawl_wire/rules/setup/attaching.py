"""Which models an attach admits, and the record that it leaves."""

from collections.abc import Iterable
from itertools import filterfalse
from typing import Any

from ..._codec import Payload, codec_of
from ...errors import invalid, mismatch
from ...frames.commands import AttachEndpoint
from ...frames.payloads.endpoints import EndpointAttached, ProbedModel
from ...frames.scalars import DialectKind, ModelTag
from ..calls.body import finish_call
from ..calls.endpoint import Endpoint
from ..calls.generation import settings_of
from ..calls.overrides import write_overrides
from ..ledger.book import Book
from ..providers.credentials import has_key_shape
from ..providers.presets import BUILT_IN_PRESETS, Presets
from ..providers.urls import slice_url
from .settling import settle_with_own_credential

_ATTACH = "attach an endpoint"
_MODEL_IDS = codec_of(tuple[str, ...])


def attached_payload(
    attach: AttachEndpoint,
    served: Iterable[str | ProbedModel] | None,
    book: Book,
    *,
    presets: Presets = BUILT_IN_PRESETS,
) -> Payload:
    """The data of `endpoint_attached`.

    `served` is the provider's list, or None if that could not be read. Rows are better than bare
    ids, since a `generation` row is then checked against the ceiling that the provider lists.
    An id that holds a known key shape is never admitted.

    Raises:
        WireError: `E_CONFIG_INVALID` for what `settle` refuses, if no model is admitted or a
            chosen one is dropped, or if a `generation` row or an override could not be sent.
    """
    endpoint = settle_with_own_credential(attach, book, presets)
    if served is None:
        ceilings, (models, probed) = {}, _admit_unread(attach, book)
    else:
        ceilings = _listed_ceilings(served)
        models, probed = _admit_served(attach, set(ceilings))
    admitted = {model: ceilings.get(model) for model in models}
    for tag in ModelTag:
        choice = book.choice(tag)
        if choice and choice.endpoint == attach.name and choice.model not in admitted:
            cause = f"it drops the model that is chosen as {tag}"
            raise invalid(_ATTACH, "/admit", cause, "Admit that model, or choose another first.")
    _check_bodies(endpoint, admitted, presets)
    own = endpoint.credential
    return EndpointAttached(
        name=endpoint.name,
        base_url=endpoint.base_url,
        dialect=endpoint.face,
        models=models,
        auth=own.reference if own else None,
        auth_header=own.header if own else None,
        probed=probed,
        tuning=endpoint.tuning,
    ).payload()


def _listed_ceilings(served: Iterable[str | ProbedModel]) -> dict[str, int | None]:
    """Each served id, with the ceiling in its first row."""
    if isinstance(served, str):
        raise mismatch(_ATTACH, "", "expected a list of served models")
    rows = list(served)
    ids = _MODEL_IDS.read([row.id if isinstance(row, ProbedModel) else row for row in rows])
    listed = {r.id: r.max_output_tokens for r in reversed(rows) if isinstance(r, ProbedModel)}
    return dict.fromkeys(ids) | listed


def _admit_served(attach: AttachEndpoint, served: set[str]) -> tuple[tuple[str, ...], bool]:
    """The admitted models, and whether the provider lists them all."""
    asked, named = dict.fromkeys(attach.admit + attach.named), set(attach.named)
    if not asked:
        # Only here can a key shape get in: `settle` has refused one in `admit` or `named`.
        return tuple(sorted(filterfalse(has_key_shape, served))), True
    listed = sorted(served.intersection(asked))
    unlisted = [model for model in asked if model in named and model not in served]
    if not listed and not unlisted:
        recovery = "Admit a model that it lists, or put the id in named."
        raise invalid(_ATTACH, "/admit", "the provider lists none of these models", recovery)
    return (*listed, *unlisted), not unlisted


def _admit_unread(attach: AttachEndpoint, book: Book) -> tuple[tuple[str, ...], bool]:
    """The admitted models, and whether an earlier probe found them all."""
    models = tuple(dict.fromkeys(attach.admit + attach.named))
    if not models:
        cause = "the provider's list could not be read, and no model is named"
        raise invalid(_ATTACH, "/admit", cause, "Name the models, or fix the URL or the key.")
    earlier = book.attached(attach.name)
    return models, earlier is not None and earlier.probed and set(earlier.models).issuperset(models)


def _check_bodies(endpoint: Endpoint, admitted: dict[str, int | None], presets: Presets) -> None:
    """Refuse a tuning that can't be written into a body. `admitted` has the listed ceilings."""
    url = slice_url(endpoint.base_url)
    prefixes = presets.prefixes_at(url.host, url.local)
    seen = set()
    turns = "input" if endpoint.face is DialectKind.OPEN_AI_RESPONSES else "messages"
    body: dict[str, Any] = {"model": "", turns: [], endpoint.body_format.ceiling_key: 1}
    for number, row in enumerate(endpoint.tuning.generation):
        path, model = f"/tuning/generation/{number}", row.model
        if model in seen or model not in admitted:
            cause = "it has an earlier row" if model in seen else "it is not admitted"
            raise invalid(_ATTACH, f"{path}/model", cause, "Keep one row for each admitted model.")
        seen.add(model)
        body |= settings_of(path, row, endpoint.body_format.support)
        known = filter(None, [prefixes.find(model), presets.catalogue.get(model)])
        ceiling = next(filter(None, [admitted[model], *(each.ceiling for each in known)]), None)
        if ceiling and (row.output_tokens or 0) > ceiling:
            cause = f"it is above this model's ceiling of {ceiling}"
            raise invalid(_ATTACH, f"{path}/output_tokens", cause, "Lower it, or clear it.")
    # An override that clashes with what every body has would fail every call.
    write_overrides(body, enumerate(endpoint.tuning.overrides), "/tuning/overrides")
    finish_call(body, endpoint.tuning, endpoint.body_format, stream=None)
