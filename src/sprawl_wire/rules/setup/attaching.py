"""Which models an attach admits, and the record that it leaves."""

from collections.abc import Iterable

from ..._codec import Payload, codec_of
from ...frames.commands import AttachEndpoint
from ...frames.scalars import ModelTag
from ...frames.tuning import ModelGeneration, ParameterSupport
from ..calls.overrides import override_value
from ..figures.presets import BUILT_IN_PRESETS, Presets
from ..ledger.book import Book
from ..ledger.payloads import EndpointAttached
from ..refusals import invalid
from .settling import settle_with_own_credential

_ATTACH = "attach an endpoint"
_MODEL_IDS = codec_of(tuple[str, ...])


def attached_payload(
    attach: AttachEndpoint,
    served: Iterable[str] | None,
    book: Book,
    *,
    presets: Presets = BUILT_IN_PRESETS,
) -> Payload:
    """The data of `endpoint_attached`, or `WireError`.

    `served` has the ids in the provider's list, or is None if that could not be read.
    """
    endpoint, own = settle_with_own_credential(attach, book, None, presets)
    if served is None:
        models, probed = _admit_unread(attach, book)
    else:
        models, probed = _admit_served(attach, set(_MODEL_IDS.read(served)))
    admitted = set(models)
    for tag in ModelTag:
        choice = book.choice(tag)
        if choice and choice.endpoint == attach.name and choice.model not in admitted:
            cause = f"it drops the model that is chosen as {tag}"
            raise invalid(_ATTACH, "/admit", cause, "Admit that model, or choose another first.")
    _check_generation(endpoint.tuning.generation, admitted)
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


def _admit_served(attach: AttachEndpoint, served: set[str]) -> tuple[tuple[str, ...], bool]:
    if not attach.admit and not attach.named:
        return tuple(sorted(served)), True
    listed = sorted(served.intersection(attach.admit + attach.named))
    unlisted = [model for model in dict.fromkeys(attach.named) if model not in served]
    if not listed and not unlisted:
        recovery = "Admit a model that it lists, or put the id in named."
        raise invalid(_ATTACH, "/admit", "the provider lists none of these models", recovery)
    return (*listed, *unlisted), not unlisted


def _admit_unread(attach: AttachEndpoint, book: Book) -> tuple[tuple[str, ...], bool]:
    models = tuple(dict.fromkeys(attach.admit + attach.named))
    if not models:
        cause = "the provider's list could not be read, and no model is named"
        raise invalid(_ATTACH, "/admit", cause, "Name the models, or mend the URL or the key.")
    earlier = book.attached(attach.name)
    return models, earlier is not None and earlier.probed and set(earlier.models).issuperset(models)


def _check_generation(rows: tuple[ModelGeneration, ...], admitted: set[str]) -> None:
    without_a_row = set(admitted)
    for number, row in enumerate(rows):
        path = f"/tuning/generation/{number}"
        if row.model not in without_a_row:
            cause = "it has an earlier row" if row.model in admitted else "it is not admitted"
            raise invalid(_ATTACH, f"{path}/model", cause, "Keep one row for each admitted model.")
        without_a_row.remove(row.model)
        for setting, text in row.settings:
            if text is not None:
                _check_setting(f"{path}/settings/{setting}", setting, text, row)


def _check_setting(path: str, setting: str, text: str, row: ModelGeneration) -> None:
    value = override_value(text)
    if setting == "top_k" and not (type(value) is int and value >= 0):
        raise invalid(_ATTACH, path, "it is not a whole number from 0 up", "Write one such as 40.")
    if type(value) not in (int, float):
        raise invalid(_ATTACH, path, "it is not a JSON number", "Write one such as 0.7.")
    if getattr(row.support, setting) is ParameterSupport.UNSUPPORTED:
        raise invalid(_ATTACH, path, "this row calls it unsupported", "Clear one of the two.")
