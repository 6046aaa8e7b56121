"""What an override's text means, and where it goes in a request body."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

import orjson

from ..._codec import MAX_DEPTH, depth_steps
from ...frames.tuning import BodyOverride
from ..refusals import invalid
from ..text import pieces

_APPLY = "apply an override"


def override_value(text: str) -> Any:
    """The JSON that `text` is or, if it is not JSON, the text itself."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
    return text if _too_deep(text) else value


def apply_overrides(body: Mapping[str, Any], overrides: Iterable[BodyOverride]) -> dict[str, Any]:
    """A new body with each override set, later rows winning.

    `body` is not changed. The parts of it that no pointer passes through are shared, not copied.
    """
    if not isinstance(body, Mapping):
        raise invalid(_APPLY, "", "the body is not an object", "Pass a mapping as the body.")
    result = dict(body)
    copies: dict[int, dict[str, Any]] = {}  # Holding them keeps their ids from being reused.
    for row, override in enumerate(overrides):
        path, keys = f"/overrides/{row}/pointer", pieces(override.pointer)
        if not keys:
            raise invalid(_APPLY, path, "it names no field", "Write one such as /temperature.")
        holder = result
        for depth, key in enumerate(keys[:-1], 1):
            inner = holder.get(key, {})
            if not isinstance(inner, Mapping):
                cause = f"the body holds something other than an object at piece {depth}"
                raise invalid(_APPLY, path, cause, "Point at that piece, and replace it whole.")
            if id(inner) not in copies:
                holder[key] = dict(inner)
                copies[id(holder[key])] = holder[key]
            holder = holder[key]
        holder[keys[-1]] = override_value(override.value)
    return result


def _too_deep(json: str) -> bool:
    """Measured on the text, as serde_json does: a repeated key can drop a deep value."""
    if json.count("[") + json.count("{") <= MAX_DEPTH:
        return False
    return max(accumulate(depth_steps(json))) > MAX_DEPTH
