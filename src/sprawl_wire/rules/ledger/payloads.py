"""The data of the four endpoint events. `read_payload` reads them, and `.payload()` writes them."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ..._codec import Defaulted, Model, Omit, Payload, Private, codec_of, derived
from ...errors import ErrorCode, WireError
from ...frames.endpoints import CONNECTION_KINDS
from ...frames.events import EventRecord
from ...frames.figures import FigureFrom, FiguresAsked
from ...frames.names import EventKind
from ...frames.scalars import (
    Ceiling,
    DialectKind,
    InputKinds,
    ModelTag,
    Raw,
    SecretRef,
    Window,
    u64,
)
from ...frames.tuning import EndpointTuning
from ..refusals import unreadable
from ..setup.tuning import check_accounts
from .stored_tuning import from_stored, to_stored


class EndpointAttached(Model, frozen=True):
    """An endpoint as the ledger holds it."""

    name: str
    base_url: Private[str]
    dialect: DialectKind
    connection_kind: Defaulted[str] = derived("dialect", CONNECTION_KINDS)
    models: tuple[str, ...] = ()
    auth: Private[Omit[SecretRef | None]] = None
    auth_header: Private[Omit[str | None]] = None
    """The header that carries `auth` bare. None is `authorization: Bearer`, on every face."""
    probed: Defaulted[bool] = True
    """Whether the provider's own list held every model."""
    tuning: EndpointTuning = EndpointTuning()

    def payload(self) -> Payload:
        data = self.model_dump()
        del data["tuning"]
        tuning = to_stored(self.tuning)
        return Payload.of(data | {"tuning": tuning} if tuning else data)


class ProbedModel(Model, frozen=True):
    """What a provider's list says of one model. None is unknown."""

    id: str
    context_tokens: Window | None = None
    max_output_tokens: Ceiling | None = None
    input_modalities: tuple[str, ...] | None = None
    input_price: str | None = None
    output_price: str | None = None
    thinking: Omit[Raw | None] = None
    generation: Omit[Raw | None] = None
    canonical: Omit[Raw | None] = None
    listing: Omit[Raw | None] = None

    def asked(self, tag: ModelTag | None = None) -> FiguresAsked:
        """This row, for a `ModelFigures` query or as the `listed` row of a selection."""
        return FiguresAsked(
            id=self.id,
            context_tokens=self.context_tokens,
            max_output_tokens=self.max_output_tokens,
            tag=tag,
        )


class ProbeFailure(Model, frozen=True):
    """Why a provider's list could not be read."""

    code: ErrorCode
    subject: str


class EndpointProbed(Model, frozen=True):
    """What a probe found. The book ignores it; a client waits for it."""

    name: str
    base_url: Private[str]
    models: tuple[str, ...] = ()
    facts: tuple[ProbedModel, ...] = ()
    reach: Raw | None = None
    """How far the connection got."""
    failed: Omit[ProbeFailure | None] = None

    def payload(self) -> Payload:
        return Payload.of(self.model_dump())


class ModelSelected(Model, frozen=True):
    """The model chosen for a role, with its figures and where each came from."""

    tag: ModelTag
    endpoint: str
    model: str
    context_tokens: u64
    """0 is unknown."""
    window_from: Omit[FigureFrom | None] = None
    max_output_tokens: Ceiling | None = None
    """None is the provider's default."""
    ceiling_from: FigureFrom | None = None
    input: Defaulted[InputKinds] = InputKinds.TEXT
    input_price: u64 = 0
    output_price: u64 = 0
    cache_read_price: u64 = 0
    cache_write_price: u64 = 0

    def payload(self) -> Payload:
        data = self.model_dump()
        if not self.context_tokens:
            data.pop("window_from", None)
        source = self.ceiling_from or FigureFrom.REGISTERED
        return Payload.of(data | {"ceiling_from": source if self.max_output_tokens else "provider"})


class EndpointLost(Model, frozen=True):
    """An endpoint was removed, and its choices with it."""

    name: str

    def payload(self) -> Payload:
        return Payload.of(self.model_dump())


EndpointPayload: TypeAlias = EndpointAttached | EndpointProbed | ModelSelected | EndpointLost


def read_payload(event: EventRecord) -> EndpointPayload | None:
    """The typed data of an endpoint event, or None for any other kind."""
    return read_data(event.kind, event.data.value()) if event.kind in _READERS else None


def read_data(kind: EventKind, data: dict[str, Any]) -> EndpointPayload:
    """`data` is fresh from the parser, and is used up."""
    try:
        return _READERS[kind](data)
    except WireError as error:
        path, cause = error.path, error.cause
    raise unreadable(f"read {kind}", f"/data{path}", cause)


_TODAYS_CONNECTION_KIND = {kind: kind for kind in CONNECTION_KINDS.values()} | {
    "grok_build": CONNECTION_KINDS[DialectKind.OPEN_AI],
    "kimi_cli": CONNECTION_KINDS[DialectKind.OPEN_AI],
    "codex": CONNECTION_KINDS[DialectKind.OPEN_AI_RESPONSES],
    "claude_code": CONNECTION_KINDS[DialectKind.ANTHROPIC],
}
_FIGURE_SOURCES = tuple(FigureFrom)


def _read_attached(data: dict[str, Any]) -> EndpointAttached:
    if (kind := data.pop("connection_kind", None)) is not None:
        if type(kind) is not str or kind not in _TODAYS_CONNECTION_KIND:
            known = ", ".join(_TODAYS_CONNECTION_KIND)
            raise unreadable("read", "/connection_kind", f"expected one of {known}")
        data["connection_kind"] = _TODAYS_CONNECTION_KIND[kind]
    data["tuning"] = from_stored(data.get("tuning"))
    attached: EndpointAttached = codec_of(EndpointAttached).read_parsed(data)
    if attached.tuning.accounts is not None:
        check_accounts("/tuning/accounts", attached.tuning.accounts)
    return attached


def _read_selected(data: dict[str, Any]) -> ModelSelected:
    if type(ceiling := data.get("max_output_tokens")) is int and ceiling == 0:
        del data["max_output_tokens"]
    for figure, source in (
        ("context_tokens", "window_from"),
        ("max_output_tokens", "ceiling_from"),
    ):
        if not data.get(figure):
            data[source] = None
        elif data.get(source) not in _FIGURE_SOURCES:
            data[source] = FigureFrom.REGISTERED
    selected: ModelSelected = codec_of(ModelSelected).read_parsed(data)
    return selected


_READERS: dict[EventKind, Callable[[dict[str, Any]], EndpointPayload]] = {
    EventKind.ENDPOINT_ATTACHED: _read_attached,
    EventKind.ENDPOINT_PROBED: codec_of(EndpointProbed).read_parsed,
    EventKind.MODEL_SELECTED: _read_selected,
    EventKind.ENDPOINT_LOST: codec_of(EndpointLost).read_parsed,
}
