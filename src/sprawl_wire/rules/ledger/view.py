"""How a stored endpoint appears in the endpoint view."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias

from ..._codec import assembler
from ...frames.endpoints import AccountStatus, EndpointSummary, KeyState
from ...frames.model_facts import (
    GenerationAnswer,
    Listing,
    ModelFactsSummary,
    OfferSource,
    ParameterAnswer,
    Switch,
    ThinkingOffer,
)
from ...frames.scalars import DialectKind
from ...frames.tuning import GenerationSettings, ParameterSupport
from ..calls.endpoint import label_of
from ..calls.urls import slice_url
from ..figures.presets import Presets
from .payloads import EndpointAttached

ModelFacts: TypeAlias = Mapping[tuple[str, str], ModelFactsSummary]
"""By endpoint name and model id."""

KeyStates: TypeAlias = Mapping[tuple[str, str], KeyState]
"""By endpoint name and account id."""

_assemble_facts = assembler(ModelFactsSummary)


def summarise(
    stored: EndpointAttached, facts: ModelFacts, keys: KeyStates, presets: Presets
) -> EndpointSummary:
    accounts = stored.tuning.accounts or ()
    references = [account.reference for account in accounts] or [stored.auth]
    return EndpointSummary(
        name=stored.name,
        label=label_of(stored.name, stored.tuning),
        base_url=stored.base_url,
        dialect=stored.dialect,
        connection_kind=stored.connection_kind,
        models=tuple(_models(stored, facts)),
        local=slice_url(stored.base_url).local,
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


def _models(stored: EndpointAttached, facts: ModelFacts) -> Iterator[ModelFactsSummary]:
    name, unknown = stored.name, _unknown_facts(stored.dialect, stored.probed)
    for model in stored.models:
        yield facts.get((name, model)) or _assemble_facts(
            {**unknown, "id": model, "canonical": model}
        )


@cache
def _unknown_facts(face: DialectKind, probed: bool) -> dict[str, Any]:
    unknown = ParameterAnswer(support=ParameterSupport.UNKNOWN)
    responses = face is DialectKind.OPEN_AI_RESPONSES
    facts = ModelFactsSummary(
        id="",
        thinking=ThinkingOffer(on=Switch.UNKNOWN, from_=OfferSource.UNKNOWN),
        generation=GenerationAnswer(
            settings=GenerationSettings(),
            temperature=unknown,
            top_p=unknown,
            top_k=unknown,
            output_pointer="/max_output_tokens" if responses else "/max_tokens",
        ),
        canonical="",
        listing=Listing.LISTED if probed else Listing.NAMED,
    )
    return dict(vars(facts))
