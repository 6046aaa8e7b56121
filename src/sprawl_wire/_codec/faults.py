"""Why a value does not fit its shape, in words that never repeat the value."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from ..errors import ErrorCode, WireError
from .shapes import (
    Boolean,
    Enum,
    Integer,
    Json,
    ListOf,
    Newtype,
    Nullable,
    Pair,
    Shape,
    Struct,
    Text,
    Union,
    unwrapped,
)

_LONGEST_LISTING = 10


class Unfit(ValueError):
    """Raised inside a validator. `key` is where the cause lies, if that is inside the value."""

    def __init__(self, cause: str, key: str | None = None) -> None:
        super().__init__(cause)
        self.key = key


def fault(action: str, path: str, cause: str) -> WireError:
    """The error to raise, outside any `except` block: what was caught there holds the input."""
    return WireError(ErrorCode.E_WIRE_MISMATCH, action, path, cause)


def explain(shape: Shape, error: ValidationError | ErrorDetails) -> tuple[str, str]:
    """The JSON pointer and the cause of the first failure."""
    first = error.errors(include_url=False)[0] if isinstance(error, ValidationError) else error
    path = "".join(f"/{step}" for step in first["loc"])
    if isinstance(unfit := first.get("ctx", {}).get("error"), Unfit):
        return f"{path}/{unfit.key}" if unfit.key else path, str(unfit)
    for step in first["loc"]:
        shape = _inside(shape, step)
    if first["type"] == "missing":
        return path, f"missing; expected {_wanted(shape)}"
    if first["type"] == "string_unicode":
        return path, "expected text, and a lone surrogate is not text"
    return path, f"expected {_wanted(shape)}{_hint(unwrapped(shape), first['input'])}"


def _inside(shape: Shape, step: int | str) -> Shape:
    match unwrapped(shape):
        case ListOf(item):
            return item
        case Pair(items):
            return items[int(step)]
        case Struct() as struct:
            return next(field.shape for field in struct.held_fields if field.key == step)
        case Union(variants=variants):
            return next(
                variant.body
                for variant in variants
                if variant.tag == step and variant.body is not None
            )
    return shape


def _wanted(shape: Shape) -> str:
    match shape:
        case Boolean():
            return "true or false"
        case Integer(bits=bits, least=least):
            return f"an integer from {least} to {2**bits - 1}"
        case Text(wanted=wanted):
            return wanted
        case Enum(name, members):
            return _listing(members) or f"a known {name}"
        case Json(object_only=object_only):
            return "an object" if object_only else "JSON"
        case Nullable(item):
            return _wanted(item)
        case ListOf():
            return "a list"
        case Pair():
            return "a list of exactly two items"
        case Struct(name):
            return f"an object ({name})"
        case Newtype(field=field):
            return _wanted(field.shape)
        case Union(name, variants):
            tags = _listing([variant.tag for variant in variants])
            return f"exactly one {name} tag ({tags})" if tags else f"exactly one {name} tag"


def _listing(choices: Sequence[str]) -> str | None:
    return f"one of {', '.join(choices)}" if len(choices) <= _LONGEST_LISTING else None


def _hint(shape: Shape, found: Any) -> str:
    match shape, found:
        case _, None:
            return ", not null"
        case Text(pattern=None), int() | float() | list() | dict():
            return '; write the value in quotes, like "0.2"'
        case Integer(), float() if not -(2**63) < found < 2**64:
            return ""
        case Integer(), str() | float():
            return "; write it with no quotes, point or exponent"
        case Union(), dict() if len(found) != 1:
            return f"; this object has {len(found)} keys"
        case Union(variants=variants), str() | dict():
            tag = found if isinstance(found, str) else next(iter(found))
            for variant in variants:
                if variant.tag == tag:
                    form = "is a bare string" if variant.body is None else "needs a body"
                    return f"; {variant.tag} {form}"
            return "; this tag is unknown, or has no wire form"
    return ""
