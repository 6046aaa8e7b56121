"""What a city would register for a model if the person left both figures empty."""

from enum import StrEnum, auto
from typing import TypeAlias

from .._codec import Defaulted, Model, Named, Private, Tagged
from .scalars import Ceiling, DialectKind, InputKinds, ModelTag, ProviderName, Window


class FigureFrom(StrEnum):
    """The rung of the ladder that gave a figure."""

    PERSON = auto()
    UPSTREAM = auto()
    REGISTERED = auto()
    PRESET = auto()
    POLICY = auto()


FROM_A_PERSON = (FigureFrom.PERSON, FigureFrom.REGISTERED)
"""The rungs whose figure a person typed, now or in an earlier selection."""


class FiguresAsked(Model, frozen=True):
    """One row of a form's model table."""

    id: str
    context_tokens: Window | None = None
    """The figure in the provider's list of models."""
    max_output_tokens: Ceiling | None = None
    """The figure in the provider's list of models."""
    tag: ModelTag | None = None
    """The role that the model would take. It is used to find figures registered earlier."""


class ModelFigures(Model, tag="model_figures", frozen=True):
    """Ask for each row's window and ceiling. The endpoint need not be attached yet."""

    endpoint: ProviderName
    base_url: Private[str]
    """As typed. The city normalises it."""
    face: DialectKind
    models: tuple[FiguresAsked, ...] = ()


class WindowLine(Model, frozen=True):
    """A context window, and the rung that gave it."""

    tokens: Window
    from_: FigureFrom


class Sent(Model, tag="sent", frozen=True):
    """Requests will carry this ceiling."""

    tokens: Ceiling
    from_: FigureFrom


class ProviderDefault(Model, tag="provider_default", frozen=True):
    """Requests will carry no ceiling, so the provider's own applies."""


CeilingLine: TypeAlias = Named[Sent | ProviderDefault, Tagged("CeilingLine")]


class FiguresLine(Model, frozen=True):
    """The figures of one row."""

    id: str
    window: WindowLine | None = None
    """It is unset if no rung of the ladder states a window."""
    ceiling: CeilingLine | None = None
    input: Defaulted[InputKinds] = InputKinds.TEXT


class ModelFiguresAnswer(Model, tag="model_figures", under="answer", frozen=True):
    """A line for each row, in the order asked."""

    models: tuple[FiguresLine, ...] = ()
