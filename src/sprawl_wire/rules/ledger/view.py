"""How a stored endpoint appears in the endpoint view."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..._codec import codec_of
from ...frames.endpoints import AccountStatus, EndpointSummary, KeyState
from ...frames.model_facts import (
    GenerationAnswer,
    Listing,
    ModelFactsSummary,
    OfferSource,
    Switch,
    ThinkingOffer,
)
from ...frames.payloads.endpoints import EndpointAttached
from ...frames.tuning import ModelGeneration
from ..calls.endpoint import label_of
from ..calls.generation import support_for
from ..providers.presets import BodyFormat, Presets
from ..providers.urls import slice_url

ModelFacts: TypeAlias = Mapping[tuple[str, str], ModelFactsSummary]
"""By endpoint name and model id."""

KeyStates: TypeAlias = Mapping[tuple[str, str], KeyState]
"""By endpoint name and account id."""

_MODELS = codec_of(tuple[ModelFactsSummary, ...])
_UNKNOWN_THINKING = ThinkingOffer(on=Switch.UNKNOWN, from_=OfferSource.UNKNOWN)
_NOTHING_SET = ModelGeneration(model="")


def summarise(
    stored: EndpointAttached, facts: ModelFacts, keys: KeyStates, presets: Presets
) -> EndpointSummary:
    """What `facts` and `keys` do not give comes from the ledger and the presets, or is unknown."""
    url = slice_url(stored.base_url)
    accounts = stored.tuning.accounts or ()
    references = [account.reference for account in accounts] or [stored.auth]
    form = presets.body_format(url.host, stored.dialect)
    return EndpointSummary(
        name=stored.name,
        label=label_of(stored.name, stored.tuning),
        base_url=stored.base_url,
        dialect=stored.dialect,
        connection_kind=stored.connection_kind,
        models=_MODELS.read(list(_models(stored, facts, form))),
        local=url.local,
        has_credential=any(references),
        tuning=stored.tuning,
        account_status=tuple(
            AccountStatus(
                id=account.id,
                key=keys.get((stored.name, account.id))
                or (KeyState.UNREAD if account.reference else KeyState.ANONYMOUS),
            )
            for account in accounts
        ),
    )


def _models(
    stored: EndpointAttached, facts: ModelFacts, form: BodyFormat
) -> Iterator[ModelFactsSummary | dict[str, Any]]:
    generations = {row.model: _generation(row, form) for row in reversed(stored.tuning.generation)}
    without_a_row = _generation(_NOTHING_SET, form)
    listing = Listing.LISTED if stored.probed else Listing.NAMED
    for model in stored.models:
        # With every field given, the codec has no defaults to fill in, which is a third quicker.
        yield facts.get((stored.name, model)) or {
            "id": model,
            "context_tokens": None,
            "max_output_tokens": None,
            "input_modalities": (),
            "input_price": None,
            "output_price": None,
            "thinking": _UNKNOWN_THINKING,
            "generation": generations.get(model, without_a_row),
            "canonical": model.rpartition("/")[2].lower(),
            "listing": listing,
        }


def _generation(row: ModelGeneration, form: BodyFormat) -> GenerationAnswer:
    return GenerationAnswer(
        settings=row.settings,
        output_tokens=row.output_tokens,
        temperature=support_for("temperature", row, form.support),
        top_p=support_for("top_p", row, form.support),
        top_k=support_for("top_k", row, form.support),
        output_pointer=f"/{form.ceiling_key}",
    )
