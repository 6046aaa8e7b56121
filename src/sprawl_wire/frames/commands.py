"""What a client tells a city to do. Success is an event, and failure a `Refusal`."""

from typing import TypeAlias

from .._codec import Defaulted, Model, Named, Private, RawObject, Tagged, tags_with_no_model
from . import names
from .scalars import (
    Ceiling,
    DialectKind,
    IdemKey,
    InputKinds,
    ModelTag,
    ProviderName,
    SecretRef,
    Window,
    idem_in,
)
from .tuning import EndpointTuning


class ProbeEndpoint(Model, tag="probe_endpoint", under="command", frozen=True):
    """Ask an endpoint for its models, with the headers and deadline that calls would have."""

    name: ProviderName
    base_url: Private[str]
    """As typed. The city normalises it."""
    dialect: DialectKind
    secret: Private[SecretRef | None] = None
    """If it is unset, the endpoint of this name keeps its reference."""
    auth_header: Private[str | None] = None
    """The header that carries the credential, in place of the dialect's usual header."""
    tuning: EndpointTuning = EndpointTuning()
    idem: IdemKey


class AttachEndpoint(Model, tag="attach_endpoint", under="command", frozen=True):
    """Probe an endpoint and register it. It replaces any endpoint of the same name."""

    name: ProviderName
    base_url: Private[str]
    dialect: DialectKind
    secret: Private[SecretRef | None] = None
    auth_header: Private[str | None] = None
    admit: tuple[str, ...] = ()
    """Which of the listed models to take. If this and `named` are empty, all are taken."""
    named: Defaulted[tuple[str, ...]] = ()
    """Models to take even if the provider does not list them."""
    tuning: EndpointTuning = EndpointTuning()
    idem: IdemKey


class SelectModel(Model, tag="select_model", under="command", frozen=True):
    """Choose the model for a role. A figure that you leave unset comes from the ladder."""

    endpoint: ProviderName
    model: str
    tag: ModelTag
    context_tokens: Window | None = None
    max_output_tokens: Ceiling | None = None
    input: InputKinds | None = None
    idem: IdemKey


_Typed: TypeAlias = ProbeEndpoint | AttachEndpoint | SelectModel

# A secret must never reach a socket, so `put_secret` has a name and no wire form.
_UNTYPED = [tag for tag in tags_with_no_model(names.COMMANDS, _Typed) if tag != "put_secret"]


class OtherCommand(Model, untyped=_UNTYPED, under="command", frozen=True):
    """A command that this library carries without typing it."""

    tag: str
    body: RawObject

    @property
    def idem(self) -> IdemKey | None:
        """The key in its body, if there is one."""
        return idem_in(self.body)


Command: TypeAlias = Named[_Typed | OtherCommand, Tagged("Command")]

TypedCommand: TypeAlias = Named[_Typed, Tagged("TypedCommand")]
"""The commands that have a class of their own."""
