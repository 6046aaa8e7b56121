"""JSON that is carried without typing it, held as its canonical text."""

from collections.abc import Mapping
from gc import get_referents
from math import isfinite
from typing import Any, ClassVar, NoReturn, Self, TypeVar

import orjson
from pydantic_core import CoreSchema, core_schema

from .faults import Unfit, fault

MAX_DEPTH = 127
"""The deepest nesting that serde_json reads. A frame's own brace is level 1."""

_TOO_DEEP = f"nested too deep: a frame may have {MAX_DEPTH} levels"
_NOT_JSON = (
    "expected JSON: None, booleans, finite floats, 64-bit integers, text without lone surrogates, "
    f"and lists and mappings of those with plain str keys, at most {MAX_DEPTH} levels deep"
)
_JSON_TYPES_ONLY = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME


class RawJson:
    """Any JSON value, immutable, with its keys in the order given."""

    __slots__ = ("_depth", "_text")
    _depth: int  # An upper bound, so that nesting it again seldom needs a parse.
    _text: str
    _is_payload: ClassVar[bool] = False

    def __init__(self, *_: NoReturn) -> None:
        raise TypeError(f"use {type(self).__name__}.of(value)")

    @classmethod
    def of(cls, value: Any) -> Self:
        """Copy `value`. What JSON can't hold exactly, such as NaN, is a `WireError`."""
        try:
            return adopt(cls, MAX_DEPTH, value)
        except Unfit as unfit:
            cause = str(unfit)
        raise fault(f"build {cls.__name__}", "", cause)

    def value(self) -> Any:
        """A fresh Python copy."""
        return orjson.loads(self._text)

    @property
    def text(self) -> str:
        """The JSON as it is written on the wire."""
        return self._text

    @property
    def __wire__(self) -> orjson.Fragment:
        return orjson.Fragment(self._text)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, RawJson) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self._text)} characters>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).of, (self.value(),)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(cls.value)
        return core_schema.no_info_plain_validator_function(cls.of, serialization=writer)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "object"} if cls._is_payload else {}


class Payload(RawJson):
    """An event's data: an object with no float in it, whose keys are sorted at every depth."""

    __slots__ = ()
    _is_payload = True


R = TypeVar("R", bound=RawJson)


def from_parsed(cls: type[R], room: int, value: Any) -> R:
    """Hold what `orjson.loads` gave, if it is at most `room` levels deep."""
    is_payload = cls._is_payload
    if is_payload and type(value) is not dict:
        raise Unfit("expected an object")
    # Level by level, in C: what a dict or a list refers to is its contents.
    depth, level = 1, get_referents(value)
    while level:
        if is_payload and float in map(type, level):
            raise Unfit("a payload holds only integers from -2^63 to 2^64-1; write others as text")
        if depth == room:
            if any(type(item) in (dict, list) for item in level):
                raise Unfit(_TOO_DEEP)
            break
        depth += 1
        level = get_referents(*level)
    raw = object.__new__(cls)
    raw._depth = depth
    # As text, because orjson's bytes keep their whole write buffer alive.
    raw._text = orjson.dumps(value, None, orjson.OPT_SORT_KEYS if is_payload else None).decode()
    return raw


def adopt(cls: type[R], room: int, value: Any) -> R:
    """Hold any Python value, if it is JSON and at most `room` levels deep."""
    if type(value) is cls and value._depth <= room:
        return value
    try:
        parsed = orjson.loads(orjson.dumps(value, _as_builtin, _JSON_TYPES_ONLY))
    except (orjson.JSONEncodeError, orjson.JSONDecodeError):
        pass
    else:
        # orjson writes NaN and the infinities as null, which only a changed value can hide.
        if parsed == value or _all_finite(value):
            return from_parsed(cls, room, parsed)
    raise Unfit(_NOT_JSON)


def _as_builtin(value: object) -> Any:
    if isinstance(value, RawJson):
        return value.__wire__
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError


def _all_finite(value: object) -> bool:
    if isinstance(value, float):
        return isfinite(value)
    if isinstance(value, list | tuple):
        return all(map(_all_finite, value))
    return not isinstance(value, Mapping) or all(map(_all_finite, value.values()))
