"""One ladder for a model's figures, so that a form's placeholder is what a pick then records."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

from ..._codec import Payload, codec_of
from ...errors import WireError, invalid
from ...frames.commands import SelectModel
from ...frames.figures import (
    FROM_A_PERSON,
    FigureFrom,
    FiguresAsked,
    FiguresLine,
    ModelFigures,
    ModelFiguresAnswer,
    ProviderDefault,
    Sent,
    WindowLine,
)
from ...frames.payloads.endpoints import ModelSelected
from ...frames.queries import Unavailable
from ...frames.scalars import DialectKind
from ..ledger.book import Book
from ..providers.credentials import refuse_key_shapes
from ..providers.presets import BUILT_IN_PRESETS, CatalogueRow, Presets
from ..providers.urls import normalise_url, slice_url

_SELECT = "select a model"
_ANSWER = codec_of(ModelFiguresAnswer)
_NOTHING_KNOWN = CatalogueRow(id="")
_PROVIDER_DEFAULT = ProviderDefault()
_PRICES = ("input_price", "output_price", "cache_read_price", "cache_write_price")
_prices_in = attrgetter(*_PRICES)


@lru_cache(maxsize=1024)
def _figure(kind: type[WindowLine | Sent], tokens: int, rung: str) -> WindowLine | Sent:
    """A long list has few distinct figures, so its lines share them."""
    return kind(tokens=tokens, from_=FigureFrom(rung))


def _first_rung(
    kind: type[WindowLine | Sent],
    typed: int | None,
    listed: int | None,
    earlier: int | None,
    earlier_from: FigureFrom | None,
    preset: int | None,
) -> WindowLine | Sent | None:
    """The first figure that is stated, as a `kind`; or None."""
    if typed:
        return _figure(kind, typed, "person")
    if listed:
        return _figure(kind, listed, "upstream")
    if earlier and earlier_from in FROM_A_PERSON:
        return _figure(kind, earlier, "registered")
    return _figure(kind, preset, "preset") if preset else None


class _Ladder:
    """The rungs for one endpoint. Window and ceiling climb separately, and nothing is clamped."""

    def __init__(
        self, name: str, url: str, face: DialectKind, book: Book, presets: Presets
    ) -> None:
        parts = slice_url(url)
        self._name = name
        self._registered = book.registered
        self._catalogue = presets.catalogue
        self._preset = presets.prefixes_at(parts.host, parts.local).find
        # Only the messages dialect demands a ceiling. Elsewhere the provider knows best.
        self._needs_ceiling = face is DialectKind.ANTHROPIC
        policy = _figure(Sent, presets.policy_ceiling, "policy")
        self._last_rung = policy if self._needs_ceiling else _PROVIDER_DEFAULT

    def climb(self, row: FiguresAsked, typed: SelectModel | None = None) -> dict[str, Any]:
        """The fields of the row's `FiguresLine`, so that many lines can be built in one call."""
        model, tag = row.id, row.tag
        earlier = self._registered(tag, self._name, model) if tag else None
        catalogue = self._catalogue.get(model, _NOTHING_KNOWN)
        preset = self._preset(model) or _NOTHING_KNOWN
        window = _first_rung(
            WindowLine,
            typed.context_tokens if typed else None,
            row.context_tokens,
            earlier.context_tokens if earlier else None,
            earlier.window_from if earlier else None,
            catalogue.window or preset.window,
        )
        ceiling = _first_rung(
            Sent,
            typed.max_output_tokens if typed else None,
            row.max_output_tokens,
            earlier.max_output_tokens if earlier else None,
            earlier.ceiling_from if earlier else None,
            (catalogue.ceiling or preset.ceiling) if self._needs_ceiling else None,
        )
        return {
            "id": model,
            "window": window,
            "ceiling": ceiling or self._last_rung,
            "input": (typed and typed.input) or catalogue.input or preset.input or "text",
        }


def answer_model_figures(
    query: ModelFigures, book: Book, *, presets: Presets = BUILT_IN_PRESETS
) -> ModelFiguresAnswer | Unavailable:
    """What a pick with empty boxes would record for each row. A refused URL is `Unavailable`."""
    try:
        base = normalise_url(query.base_url, query.face, presets=presets)
    except WireError as error:
        return Unavailable(query="ModelFigures", reason=str(error.refusal))
    climb = _Ladder(query.endpoint, base.url, base.face, book, presets).climb
    answer: ModelFiguresAnswer = _ANSWER.read({"models": list(map(climb, query.models))})
    return answer


def selected_payload(
    select: SelectModel,
    book: Book,
    listed: FiguresAsked | None,
    *,
    input_price: int | None = None,
    output_price: int | None = None,
    cache_read_price: int | None = None,
    cache_write_price: int | None = None,
    presets: Presets = BUILT_IN_PRESETS,
) -> Payload:
    """The data of `model_selected`.

    `listed` is the provider's list row for this model, or None if it has none. Prices are
    micro-dollars a million tokens, and the two cache prices default to `input_price`. With no
    price given, the model keeps those that it has in this role, or else gets the catalogue's.

    Raises:
        WireError: `E_CONFIG_INVALID` unless the endpoint is attached and has the model, or if
            `input_price` or `output_price` is missing from the prices that are given.
    """
    refuse_key_shapes(_SELECT, "", select)
    stored = book.attached(select.endpoint)
    if stored is None:
        raise invalid(_SELECT, "/endpoint", "it is not attached", "Attach it first.")
    if select.model not in stored.models:
        recovery = "Choose one that it has, or attach it with this one."
        raise invalid(_SELECT, "/model", "the endpoint does not have this model", recovery)
    if listed is not None and listed.id != select.model:
        cause = "the listed row is another model's"
        raise invalid(_SELECT, "/model", cause, "Pass this model's own row, or None.")

    row = (listed or FiguresAsked(id=select.model)).model_copy(update={"tag": select.tag})
    ladder = _Ladder(stored.name, stored.base_url, stored.dialect, book, presets)
    line = FiguresLine(**ladder.climb(row, select))
    window, ceiling = line.window, line.ceiling if isinstance(line.ceiling, Sent) else None
    prices: tuple[Any, ...] = input_price, output_price, cache_read_price, cache_write_price
    if all(price is None for price in prices):
        earlier = book.registered(select.tag, select.endpoint, select.model)
        rows = filter(None, [earlier, presets.catalogue.get(select.model)])
        prices = next((known for known in map(_prices_in, rows) if any(known)), (0, 0, 0, 0))
    elif input_price is None or output_price is None:
        cause = "once a price is given, both input_price and output_price are needed"
        raise invalid(_SELECT, "", cause, "Give both. A price of 0 means free.")
    stated: list[Any] = [input_price if price is None else price for price in prices]
    return ModelSelected(
        tag=select.tag,
        endpoint=select.endpoint,
        model=select.model,
        context_tokens=window.tokens if window else 0,
        window_from=window.from_ if window else None,
        max_output_tokens=ceiling.tokens if ceiling else None,
        ceiling_from=ceiling.from_ if ceiling else None,
        input=line.input,
        **dict(zip(_PRICES, stated, strict=True)),
    ).payload()
