"""What a city knows about one model of an endpoint."""

from enum import StrEnum, auto

from .._codec import Model
from .scalars import Ceiling, Window
from .tuning import GenerationSettings, ParameterSupport


class Effort(StrEnum):
    """How hard a model is asked to think."""

    NONE = auto()
    MINIMAL = auto()
    LOW = auto()
    MEDIUM = auto()
    HIGH = auto()
    XHIGH = auto()
    MAX = auto()


class Switch(StrEnum):
    """Whether thinking can be switched on."""

    ALLOWED = auto()
    REFUSED = auto()
    UNKNOWN = auto()


class OfferSource(StrEnum):
    """Who stated what thinking a model offers."""

    PERSON = auto()
    UPSTREAM = auto()
    PRESET = auto()
    UNKNOWN = auto()


class ParameterSource(StrEnum):
    """Who stated whether a model takes a parameter."""

    PERSON = auto()
    UPSTREAM = auto()
    PRESET = auto()


class Listing(StrEnum):
    """Whether the provider listed a model or a person named it."""

    LISTED = auto()
    NAMED = auto()


class EffortWord(Model, frozen=True):
    """The provider's own word for an effort."""

    effort: Effort
    word: str


class ThinkingOffer(Model, frozen=True):
    """The thinking that a model offers."""

    levels: tuple[Effort, ...] = ()
    on: Switch
    default: Effort | None = None
    default_on: bool | None = None
    words: tuple[EffortWord, ...] = ()
    from_: OfferSource
    source: str | None = None


class ParameterAnswer(Model, frozen=True):
    """Whether a model takes one sampling parameter, and who says so."""

    support: ParameterSupport
    source: ParameterSource | None = None


class GenerationAnswer(Model, frozen=True):
    """A model's generation settings, and which of them it takes."""

    settings: GenerationSettings
    output_tokens: Ceiling | None = None
    temperature: ParameterAnswer
    top_p: ParameterAnswer
    top_k: ParameterAnswer
    output_pointer: str
    """Where the ceiling goes in a request body."""


class ModelFactsSummary(Model, frozen=True):
    """One model in the endpoint view."""

    id: str
    context_tokens: Window | None = None
    max_output_tokens: Ceiling | None = None
    input_modalities: tuple[str, ...] = ()
    input_price: str | None = None
    """The price as text, like every figure that could be a float."""
    output_price: str | None = None
    thinking: ThinkingOffer
    generation: GenerationAnswer
    canonical: str
    """The model's canonical id. If no other id is known, it is the model's own."""
    listing: Listing
