"""Writes an endpoint's tuning, and a role's choice, into the body of a request.

Each step wins over the one before: the caller's values, the model's `generation` row, the
overrides. A ceiling is the exception, where the smaller of the caller's and ours is sent.
"""

from collections.abc import Mapping
from typing import Any, TypeGuard

from ...errors import invalid
from ...frames.figures import FigureFrom
from ...frames.payloads.endpoints import ModelSelected
from ...frames.scalars import DialectKind
from ...frames.tuning import EndpointTuning
from ..providers.presets import BodyFormat, CeilingKey
from ..text import pieces
from .generation import settings_of
from .overrides import shallow_copy, write_overrides

_WRITE = "write a request's body"
_CEILING_KEYS = tuple(map(str, CeilingKey))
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
        ceiling, is_a_guess = choice.max_output_tokens, choice.ceiling_from is FigureFrom.POLICY

    model = result.get("model")
    for number, row in enumerate(tuning.generation):
        if row.model == model:
            path = f"/tuning/generation/{number}"
            result |= settings_of(path, row, form.support)
            if row.output_tokens:
                if ceiling and not is_a_guess and row.output_tokens > ceiling:
                    cause = f"it is above the chosen model's ceiling of {ceiling}"
                    recovery = "Lower it, or select the model with a higher ceiling."
                    raise invalid(_WRITE, f"{path}/output_tokens", cause, recovery)
                ceiling, is_a_guess = row.output_tokens, False
            break

    if ceiling:
        callers = _take_ceilings(result)
        result[form.ceiling_key] = min(callers if callers and is_a_guess else [ceiling, *callers])
    write_overrides(result, enumerate(tuning.overrides), "/tuning/overrides")
    return result


def finish_call(
    body: dict[str, Any], tuning: EndpointTuning, form: BodyFormat, face: DialectKind, stream: bool
) -> None:
    """Check a tuned body's ceiling, and add what a call in this dialect needs."""
    key = form.ceiling_key
    if key in body and not _is_ceiling(body[key]):
        # If an override wrote it, the last such is at fault. The caller's own value may stay.
        for row, override in reversed(list(enumerate(tuning.overrides))):
            if pieces(override.pointer)[0] == key:
                recovery = "Write a ceiling such as 4096, or remove the override."
                raise invalid(_WRITE, f"/tuning/overrides/{row}/value", _NO_CEILING, recovery)
    if face is DialectKind.ANTHROPIC and body.get(key) is None:
        recovery = "Put one in the body, or select the model with a ceiling."
        raise invalid(_WRITE, f"/{key}", "the messages dialect demands a ceiling", recovery)
    if face is DialectKind.OPEN_AI_RESPONSES:
        body.setdefault("store", False)  # The provider would keep the conversation.
    if stream:
        body["stream"] = True
        if face is DialectKind.OPEN_AI:  # Its streams report usage only when asked.
            body["stream_options"] = {"include_usage": True}


def _take_ceilings(body: dict[str, Any]) -> list[int]:
    """Remove the caller's ceilings, under whichever key. A `null` is no ceiling."""
    ceilings = []
    for key in _CEILING_KEYS:
        if (value := body.pop(key, None)) is None:
            continue
        if not _is_ceiling(value):
            raise invalid(_WRITE, f"/{key}", _NO_CEILING, "Pass an int, or leave it out.")
        ceilings.append(value)
    return ceilings


def _is_ceiling(value: object) -> TypeGuard[int]:
    return type(value) is int and value >= 1
