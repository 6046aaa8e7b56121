"""Writes an endpoint's tuning, and a role's choice, into the body of a request.

Each step wins over the one before: the caller's values, the model's `generation` row, the
overrides. A ceiling is the exception, where the smaller of the caller's and ours is sent.
"""

from collections.abc import Mapping
from typing import Any, TypeGuard

from ...errors import invalid
from ...frames.figures import FROM_A_PERSON, FigureFrom
from ...frames.payloads.endpoints import ModelSelected
from ...frames.scalars import DialectKind
from ...frames.tuning import EndpointTuning
from ..providers.presets import BodyFormat, CeilingKey
from ..text import pieces
from .generation import settings_of
from .overrides import shallow_copy, write_overrides

_WRITE = "write a request's body"
_CEILING_KEYS = tuple(map(str, CeilingKey))
_CHAT_CEILING_KEYS = {"max_tokens", "max_completion_tokens"}
_NO_CEILING = "it is not a whole number from 1 up"


def tuned_body(
    body: Mapping[str, Any],
    tuning: EndpointTuning,
    form: BodyFormat,
    choice: ModelSelected | None = None,
) -> dict[str, Any]:
    """A copy of `body` with the tuning written in. A `choice` adds its model and its ceiling."""
    result = shallow_copy(body)
    ceiling, is_a_guess = None, False
    if choice:
        result["model"] = choice.model
        ceiling, is_a_guess = _chosen_ceiling(choice, form.face)

    model = result.get("model")
    for number, row in enumerate(tuning.generation):
        if row.model == model:
            result |= settings_of(f"/tuning/generation/{number}", row, form.support)
            if stated := row.output_tokens:
                ceiling = min(stated, ceiling) if ceiling and not is_a_guess else stated
                is_a_guess = False
            break

    if ceiling:
        callers = _take_ceilings(result)
        # Some models behind Azure or a relay refuse `max_tokens`, and only the caller can know.
        keeps_key = form.face is DialectKind.OPEN_AI and "max_completion_tokens" in callers
        key = "max_completion_tokens" if keeps_key else form.ceiling_key
        asked = min(callers.values(), default=ceiling)
        result[key] = asked if is_a_guess else min(asked, ceiling)
    write_overrides(result, enumerate(tuning.overrides), "/tuning/overrides")
    return result


def finish_call(
    body: dict[str, Any], tuning: EndpointTuning, form: BodyFormat, stream: bool | None
) -> None:
    """Leave one good ceiling in a tuned body, and add what a call in this dialect needs."""
    key = form.ceiling_key
    last_override_of = {pieces(row.pointer)[0]: n for n, row in enumerate(tuning.overrides)}
    if key in last_override_of and not _is_ceiling(body[key]):
        path = f"/tuning/overrides/{last_override_of[key]}/value"
        raise invalid(_WRITE, path, _NO_CEILING, "Write a ceiling such as 4096, or remove the row.")
    if stream:
        body["stream"] = True
    elif stream is not None:
        body.pop("stream", None)
        body.pop("stream_options", None)

    if form.face is DialectKind.OPEN_AI:
        overridden = _CHAT_CEILING_KEYS & last_override_of.keys()
        if any(_is_ceiling(body[key]) for key in overridden):
            for other in _CHAT_CEILING_KEYS - overridden:  # Providers refuse two ceilings.
                body.pop(other, None)
        if body.get("stream") is True:  # A chat stream reports its usage only when asked.
            options = options if isinstance(options := body.get("stream_options"), Mapping) else {}
            body["stream_options"] = {**options, "include_usage": True}
    elif form.face is DialectKind.OPEN_AI_RESPONSES:
        body.setdefault("store", False)  # The provider would keep the conversation.
    elif body.get(key) is None:
        recovery = "Put one in the body, or select the model with a ceiling."
        raise invalid(_WRITE, f"/{key}", "the messages dialect demands a ceiling", recovery)


def _chosen_ceiling(choice: ModelSelected, face: DialectKind) -> tuple[int | None, bool]:
    """The choice's ceiling, and whether it is only a guess that any stated one replaces."""
    ceiling, window = choice.max_output_tokens, choice.context_tokens
    if ceiling and 0 < window <= ceiling and choice.ceiling_from not in FROM_A_PERSON:
        # It would leave no room for a prompt. Only the messages dialect must have a ceiling.
        return max(window // 2, 1) if face is DialectKind.ANTHROPIC else None, True
    return ceiling, choice.ceiling_from is FigureFrom.POLICY


def _take_ceilings(body: dict[str, Any]) -> dict[str, int]:
    """Remove the caller's ceilings, and give them by their keys. A `null` is no ceiling."""
    ceilings = {key: value for key in _CEILING_KEYS if (value := body.pop(key, None)) is not None}
    for key, value in ceilings.items():
        if not _is_ceiling(value):
            raise invalid(_WRITE, f"/{key}", _NO_CEILING, "Pass an int, or leave it out.")
    return ceilings


def _is_ceiling(value: object) -> TypeGuard[int]:
    return type(value) is int and value >= 1
