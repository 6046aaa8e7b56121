"""One ladder for a model's figures, so that a form's placeholder is what a pick then records."""

from ..._codec import Payload, assembler
from ...errors import WireError
from ...frames.commands import SelectModel
from ...frames.figures import (
    FigureFrom,
    FiguresAsked,
    FiguresLine,
    ModelFigures,
    ModelFiguresAnswer,
    ProviderDefault,
    Sent,
    WindowLine,
)
from ...frames.queries import Unavailable
from ...frames.scalars import DialectKind, InputKinds
from ..calls.urls import normalise_url, slice_url
from ..ledger.book import Book
from ..ledger.payloads import ModelSelected
from ..refusals import invalid
from .presets import BUILT_IN_PRESETS, UNKNOWN, Presets

_SELECT = "select a model"
_PERSON, _UPSTREAM, _REGISTERED = FigureFrom.PERSON, FigureFrom.UPSTREAM, FigureFrom.REGISTERED
_TEXT = InputKinds.TEXT

# Every figure here comes from a checked model, so the lines need no second check.
_window, _sent, _line = assembler(WindowLine), assembler(Sent), assembler(FiguresLine)
_answer = assembler(ModelFiguresAnswer)


def _stated(
    typed: int | None, listed: int | None, earlier: int | None, earlier_from: FigureFrom | None
) -> dict[str, object] | None:
    """The three upper rungs, which are the same for a window and a ceiling."""
    if typed:
        return {"tokens": typed, "from": _PERSON}
    if listed:
        return {"tokens": listed, "from": _UPSTREAM}
    if earlier and earlier_from in (_PERSON, _REGISTERED):
        return {"tokens": earlier, "from": _REGISTERED}
    return None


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
        # Only the messages face demands a ceiling. Elsewhere the provider knows best.
        self._policy = presets.policy_ceiling if face is DialectKind.ANTHROPIC else None
        self._provider_default = ProviderDefault()

    def climb(self, row: FiguresAsked, typed: SelectModel | None = None) -> FiguresLine:
        model, tag = row.id, row.tag
        earlier = self._registered(tag, self._name, model) if tag else None
        catalogue, preset = self._catalogue.get(model, UNKNOWN), self._preset(model)

        stated = _stated(
            typed.context_tokens if typed else None,
            row.context_tokens,
            earlier.context_tokens if earlier else None,
            earlier.window_from if earlier else None,
        )
        window = _window(stated) if stated else catalogue.window or preset.window

        stated = _stated(
            typed.max_output_tokens if typed else None,
            row.max_output_tokens,
            earlier.max_output_tokens if earlier else None,
            earlier.ceiling_from if earlier else None,
        )
        ceiling: Sent | ProviderDefault
        if stated:
            ceiling = _sent(stated)
        elif self._policy:
            ceiling = catalogue.ceiling or preset.ceiling or self._policy
        else:
            ceiling = self._provider_default

        kinds = (typed and typed.input) or catalogue.input or preset.input or _TEXT
        return _line({"id": model, "window": window, "ceiling": ceiling, "input": kinds})


def answer_model_figures(
    query: ModelFigures, book: Book, *, presets: Presets = BUILT_IN_PRESETS
) -> ModelFiguresAnswer | Unavailable:
    """What a pick with empty boxes would record for each row. A refused URL is `Unavailable`."""
    try:
        base = normalise_url(query.base_url, query.face, presets=presets)
    except WireError as error:
        return Unavailable(query="ModelFigures", reason=str(error.refusal))
    climb = _Ladder(query.endpoint, base.url, base.face, book, presets).climb
    return _answer({"models": tuple([climb(row) for row in query.models])})


def selected_payload(
    select: SelectModel,
    book: Book,
    listed: FiguresAsked | None,
    *,
    input_price: int = 0,
    output_price: int = 0,
    cache_read_price: int = 0,
    cache_write_price: int = 0,
    presets: Presets = BUILT_IN_PRESETS,
) -> Payload:
    """The data of `model_selected`, or `WireError`.

    `listed` is the provider's list row for this model, or None if it has none.
    """
    stored = book.attached(select.endpoint)
    if stored is None:
        raise invalid(_SELECT, "/endpoint", "it is not attached", "Attach it first.")
    if select.model not in stored.models:
        cause = "the endpoint does not have this model"
        raise invalid(
            _SELECT, "/model", cause, "Choose one that it has, or attach it with this one."
        )
    if listed is not None and listed.id != select.model:
        cause = "the listed row is another model's"
        raise invalid(_SELECT, "/model", cause, "Pass this model's own row, or None.")
    row = (listed or FiguresAsked(id=select.model)).model_copy(update={"tag": select.tag})
    line = _Ladder(stored.name, stored.base_url, stored.dialect, book, presets).climb(row, select)
    window, ceiling = line.window, line.ceiling if isinstance(line.ceiling, Sent) else None
    return ModelSelected(
        tag=select.tag,
        endpoint=select.endpoint,
        model=select.model,
        context_tokens=window.tokens if window else 0,
        window_from=window.from_ if window else None,
        max_output_tokens=ceiling.tokens if ceiling else None,
        ceiling_from=ceiling.from_ if ceiling else None,
        input=line.input,
        input_price=input_price,
        output_price=output_price,
        cache_read_price=cache_read_price,
        cache_write_price=cache_write_price,
    ).payload()
