"""What an override's text means, and where it goes in a request body."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

import orjson

from ..._codec import MAX_DEPTH, depth_steps
from ...errors import invalid
from ...frames.tuning import BodyOverride
from ..text import pieces

_APPLY = "apply an override"


def override_value(text: str) -> Any:
    """The JSON that `text` is or, if it is not JSON, the text itself."""
    try:
        value = orjson.loads(str.__str__(text))  # orjson takes no subclass of str.
    except orjson.JSONDecodeError:
        return text
    return text if _too_deep(text) else value


def apply_overrides(body: Mapping[str, Any], overrides: Iterable[BodyOverride]) -> dict[str, Any]:
    """A new body with each override set, later rows winning.

    `body` is not changed. The parts of it that no pointer enters are shared, not copied.

    Raises:
        WireError: `E_CONFIG_INVALID` if a pointer names no field, or enters what is no object.
    """
    result = shallow_copy(body)
    write_overrides(result, enumerate(overrides), "/overrides")
    return result


def shallow_copy(body: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(body, Mapping):
        raise invalid("use a request's body", "", "it is not an object", "Pass a mapping.")
    return dict(body)


def write_overrides(
    body: dict[str, Any], rows: Iterable[tuple[int, BodyOverride]], path: str
) -> None:
    """Change `body` itself, and copy each object inside it before changing that.

    `path` and each row's number say where the override sits, for errors.
    """
    # The objects already copied, by `id`. Holding them keeps those ids from being reused.
    copies: dict[int, dict[str, Any]] = {}
    for row, override in rows:
        where, keys = f"{path}/{row}/pointer", pieces(override.pointer)
        if not keys:
            raise invalid(_APPLY, where, "it names no field", "Write one such as /temperature.")
        holder = body
        for depth, key in enumerate(keys[:-1], 1):
            inner = holder.get(key, {})
            if not isinstance(inner, Mapping):
                cause = (
                    f"its key number {depth} holds no object, in the body or an earlier override"
                )
                raise invalid(_APPLY, where, cause, "Override the whole value of that key.")
            if id(inner) not in copies:
                holder[key] = dict(inner)
                copies[id(holder[key])] = holder[key]
            holder = holder[key]
        holder[keys[-1]] = override_value(override.value)


def _too_deep(json: str) -> bool:
    """Measured on the text, as serde_json does: a repeated key can drop a deep value."""
    if json.count("[") + json.count("{") <= MAX_DEPTH:
        return False
    return max(accumulate(depth_steps(json))) > MAX_DEPTH
