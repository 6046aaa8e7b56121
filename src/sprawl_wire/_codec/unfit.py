"""Why a value does not fit its shape, in words that never repeat the value."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic_core import ValidationError

from ..errors import mismatch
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
    """Raised inside a reader. `path` is a JSON pointer from the value that it was reading."""

    def __init__(self, cause: str, path: str = "") -> None:
        self.cause = cause
        self.path = path


class CallersError(Exception):
    """Carries an exception of the caller's own past pydantic, which would take it for bad input."""


def checked(action: str, shape: Shape, read: Callable[..., Any], *arguments: Any) -> Any:
    """`read(*arguments)`, with any failure to fit `shape` raised as a `WireError`.

    It is raised outside the `except` block, because what was caught there holds the input.
    """
    try:
        return read(*arguments)
    except (ValidationError, Unfit) as failure:
        unfit = explain(shape, failure)
        error = mismatch(action, unfit.path, unfit.cause)
    except CallersError as carrier:
        (error,) = carrier.args
    raise error


def explain(shape: Shape, failure: ValidationError | Unfit, path: str = "") -> Unfit:
    """The place and cause of the first failure in a value of `shape`, which lies at `path`."""
    if isinstance(failure, Unfit):
        return Unfit(failure.cause, path + failure.path)
    first = failure.errors(include_url=False)[0]
    path += "".join(f"/{step}" for step in first["loc"])
    if isinstance(unfit := first.get("ctx", {}).get("error"), Unfit):
        return explain(shape, unfit, path)
    for step in first["loc"]:
        shape = _inside(shape, step)
    if first["type"] == "missing":
        return missing(shape, path)
    if first["type"] == "string_unicode":
        return Unfit("expected text, and a lone surrogate is not text", path)
    return unexpected(shape, first["input"], path)


def missing(shape: Shape, path: str) -> Unfit:
    return Unfit(f"missing; expected {_wanted(shape)}", path)


def unexpected(shape: Shape, found: Any, path: str = "") -> Unfit:
    return Unfit(f"expected {_wanted(shape)}{_hint(unwrapped(shape), found)}", path)


def unknown_key(given: Iterable[Any], known: Sequence[str]) -> str:
    """The cause to give for the first key in `given` that is not `known`.

    That key may be a pasted secret. So the cause names only known keys, and the error that carries
    it must point at the object, not at the key.
    """
    from difflib import get_close_matches  # Slow to import, and needed only here.

    key = next(key for key in given if key not in known)
    if meant := get_close_matches(str(key)[:80].lower(), known, n=1):
        return f"an unknown key; did you mean {meant[0]}?"
    return f"an unknown key; this object has {'only ' + ', '.join(known) if known else 'no keys'}"


def _inside(shape: Shape, step: int | str) -> Shape:
    match unwrapped(shape):
        case ListOf(item):
            return item
        case Pair(items):
            return items[int(step)]
        case Struct() as struct:
            return next(field.shape for field in struct.held_fields if field.key == step)
    return shape


def _wanted(shape: Shape) -> str:
    match shape:
        case Boolean():
            return "true or false"
        case Integer(bits=bits, least=least):
            most = 2**bits - 1
            return f"an integer from {least} to {most}" if least < most else str(least)
        case Text(wanted=wanted):
            return wanted
        case Enum(name, members):
            return _listing(members) or f"a known {name}"
        case Json(object_only=object_only):
            return "an object" if object_only else "JSON"
        case Nullable() | Newtype():
            return _wanted(unwrapped(shape))
        case ListOf():
            return "a list"
        case Pair():
            return "a list of exactly two items"
        case Struct(name):
            return f"an object ({name})"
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
        case ListOf() | Pair(), set() | frozenset():
            return "; a set has no order, so sort it first"
        case Union(), dict() if len(found) != 1:
            return f"; this object has {len(found)} keys"
        case Union(variants=variants), str() | dict():
            tag = found if isinstance(found, str) else next(iter(found))
            for variant in variants:
                if variant.tag == tag:
                    form = "is a bare string" if variant.body is None else "needs a body"
                    return f"; {variant.tag} {form}"
            return "; this tag is unknown or belongs elsewhere, as in a frame from the other side"
    return ""
