"""The data of the four endpoint events, as a ledger stores it."""

from enum import StrEnum, auto
from typing import Annotated, Any, TypeAlias

from ..._codec import Defaulted, Omit, PayloadModel, Private, StoredAs, derived
from ..endpoints import CONNECTION_KINDS
from ..figures import FigureFrom, FiguresAsked
from ..names import EventKind
from ..scalars import (
    B3Hash,
    Ceiling,
    DialectKind,
    IdemKey,
    InputKinds,
    ModelTag,
    Raw,
    SecretRef,
    Window,
    u64,
)
from ..tuning import EndpointTuning, Proxying
from .tuning import StoredTuning, from_dump, from_stored, to_stored


class ConnectionKind(StrEnum):
    """How a city connects, which follows from the dialect."""

    ANTHROPIC_NATIVE = auto()
    OPENAI_COMPAT = auto()
    RESPONSES = auto()


_BY_DIALECT = {dialect: ConnectionKind(kind) for dialect, kind in CONNECTION_KINDS.items()}
_RETIRED_KINDS = {
    "grok_build": ConnectionKind.OPENAI_COMPAT,
    "kimi_cli": ConnectionKind.OPENAI_COMPAT,
    "codex": ConnectionKind.RESPONSES,
    "claude_code": ConnectionKind.ANTHROPIC_NATIVE,
}
_FIGURE_SOURCES = tuple(FigureFrom)


class EndpointAttached(PayloadModel, kind=EventKind.ENDPOINT_ATTACHED, frozen=True):
    """An endpoint was registered, replacing any endpoint of the same name."""

    name: str
    base_url: Private[str]
    dialect: DialectKind
    connection_kind: Defaulted[ConnectionKind] = derived("dialect", _BY_DIALECT)
    """The retired `grok_build`, `kimi_cli`, `codex` and `claude_code` read as today's kind."""
    models: tuple[str, ...] = ()
    auth: Private[Omit[SecretRef | None]] = None
    auth_header: Private[Omit[str | None]] = None
    """The header that carries the key alone. If it is unset, `authorization: Bearer` is used."""
    probed: Defaulted[bool] = True
    """Whether the provider's own list held every model."""
    tuning: Annotated[EndpointTuning, StoredAs(Omit[StoredTuning], StoredTuning())] = (
        EndpointTuning(proxying=Proxying.EXCEPT_LOCAL)  # As a stored one that is left out reads.
    )
    facts_blob: Omit[B3Hash | None] = None
    """Where a city keeps the provider's facts about the models."""
    idem: Omit[IdemKey | None] = None
    """The `idem` of the command that caused this event."""

    @staticmethod
    def _from_stored(data: dict[str, Any]) -> dict[str, Any]:
        data = data | {"tuning": from_stored(data.get("tuning"))}
        if (kind := data.pop("connection_kind", None)) is not None:
            data["connection_kind"] = _RETIRED_KINDS.get(kind, kind) if type(kind) is str else kind
        return data

    @staticmethod
    def _from_dump(data: dict[str, Any]) -> dict[str, Any]:
        return data | {"tuning": from_dump(data["tuning"])} if "tuning" in data else data

    @staticmethod
    def _to_stored(body: dict[str, Any]) -> dict[str, Any]:
        if "tuning" in body and (tuning := to_stored(body.pop("tuning"))):
            body["tuning"] = tuning
        return body


class ProbedModel(PayloadModel, frozen=True):
    """What a provider's list says of one model. What is unset or empty is unknown."""

    id: str
    context_tokens: Window | None = None
    """A stored 0 reads as unset."""
    max_output_tokens: Ceiling | None = None
    """A stored 0 reads as unset."""
    input_modalities: Defaulted[tuple[str, ...]] = ()
    input_price: str | None = None
    """As the provider wrote it, in no known unit."""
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

    @staticmethod
    def _from_stored(data: dict[str, Any]) -> dict[str, Any]:
        if data.get("input_modalities", ()) is None:  # As release 0.1.0 wrote "unknown".
            data = data | {"input_modalities": ()}
        return _zeros_as_unknown(data, "context_tokens", "max_output_tokens")

    _from_dump = _from_stored


class ProbeFailure(PayloadModel, frozen=True):
    """Why a provider's list could not be read."""

    code: str
    """An `ErrorCode`, or a code that only a later city has."""
    subject: str


class EndpointProbed(PayloadModel, kind=EventKind.ENDPOINT_PROBED, frozen=True):
    """What a probe found. The book ignores it; a client waits for it."""

    name: str
    base_url: Private[str]
    models: tuple[str, ...] = ()
    facts: tuple[ProbedModel, ...] = ()
    reach: Raw | None = None
    """How far the connection got."""
    failed: Omit[ProbeFailure | None] = None
    idem: Omit[IdemKey | None] = None
    """The `idem` of the command that caused this event."""


class CeilingFrom(StrEnum):
    """A `FigureFrom`, or `provider` where the provider's default applies."""

    PERSON = auto()
    UPSTREAM = auto()
    REGISTERED = auto()
    PRESET = auto()
    POLICY = auto()
    PROVIDER = auto()


class ModelSelected(PayloadModel, kind=EventKind.MODEL_SELECTED, frozen=True):
    """The model chosen for a role, with its figures and where each came from."""

    tag: ModelTag
    endpoint: str
    model: str
    context_tokens: u64
    """0 means that the window is unknown."""
    window_from: Omit[FigureFrom | None] = None
    max_output_tokens: Ceiling | None = None
    """If it is unset, the provider's default applies."""
    ceiling_from: Annotated[
        FigureFrom | None, StoredAs(Defaulted[CeilingFrom], CeilingFrom.REGISTERED)
    ] = None
    input: Defaulted[InputKinds] = InputKinds.TEXT
    input_price: u64 = 0
    """All four prices are in micro-dollars per million tokens."""
    output_price: u64 = 0
    cache_read_price: u64 = 0
    cache_write_price: u64 = 0
    idem: Omit[IdemKey | None] = None
    """The `idem` of the command that caused this event."""

    @staticmethod
    def _from_stored(data: dict[str, Any]) -> dict[str, Any]:
        data = _zeros_as_unknown(data, "max_output_tokens")
        return data | {
            "window_from": _source(data.get("context_tokens"), data.get("window_from")),
            "ceiling_from": _source(data.get("max_output_tokens"), data.get("ceiling_from")),
        }

    @staticmethod
    def _from_dump(data: dict[str, Any]) -> dict[str, Any]:
        by_provider = data.get("ceiling_from") == CeilingFrom.PROVIDER
        return data | {"ceiling_from": None} if by_provider else data

    @staticmethod
    def _to_stored(body: dict[str, Any]) -> dict[str, Any]:
        if body.get("context_tokens") == 0:
            body.pop("window_from", None)
        if "ceiling_from" in body:
            source = _source(body.get("max_output_tokens"), body["ceiling_from"])
            body["ceiling_from"] = source or CeilingFrom.PROVIDER
        return body


class EndpointLost(PayloadModel, kind=EventKind.ENDPOINT_LOST, frozen=True):
    """An endpoint was removed, so its models no longer have their roles."""

    name: str
    idem: Omit[IdemKey | None] = None
    """The `idem` of the command that caused this event."""


EndpointPayload: TypeAlias = EndpointAttached | EndpointProbed | ModelSelected | EndpointLost


def _zeros_as_unknown(data: dict[str, Any], *figures: str) -> dict[str, Any]:
    for key in figures:
        if type(figure := data.get(key)) is int and figure == 0:
            data = data | {key: None}
    return data


def _source(figure: Any, stated: Any) -> Any:
    """A figure whose source is missing or unknown counts as registered."""
    if not figure:
        return None
    return stated if stated in _FIGURE_SOURCES else FigureFrom.REGISTERED
