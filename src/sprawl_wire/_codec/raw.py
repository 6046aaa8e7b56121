"""Untyped JSON, as an immutable value.

It is held as its canonical text, which makes writing it a copy. What a frame brought stays as it
was parsed until its text is first needed, since a reader ignores most of what it receives.
"""

import re
from collections.abc import Mapping
from gc import get_referents
from math import isfinite
from typing import Any, ClassVar, NoReturn, Self, TypeVar

import orjson
from pydantic_core import (
    CoreSchema,
    PydanticSerializationUnexpectedValue,
    SchemaSerializer,
    core_schema,
    to_jsonable_python,
)

from ..errors import mismatch
from .instances import new
from .unfit import Unfit
from .validators import ranked_schema

MAX_DEPTH = 127
"""The deepest nesting that serde_json reads. A frame's own brace is level 1."""

_TOO_DEEP = f"nested too deep: a frame may have {MAX_DEPTH} levels"
_FLOAT_IN_PAYLOAD = "a payload holds only integers from -2^63 to 2^64-1; write others as text"
_NOT_JSON = (
    "expected JSON: None, booleans, finite floats, 64-bit integers, text without lone surrogates, "
    "and lists and mappings of those, with text keys"
)
_JSON_TYPES_ONLY = (
    orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
    | orjson.OPT_PASSTHROUGH_SUBCLASS  # Or an OrderedDict would lose its order.
)
_has_surrogate = re.compile(r"[\ud800-\udfff]").search


def _dump(raw: Any, options: Any) -> Any:
    """Writes it for pydantic, with the `include` and `exclude` in `options`."""
    if not isinstance(raw, RawJson):
        # This tells a user's union to try its next member.
        raise PydanticSerializationUnexpectedValue("expected RawJson")
    if options.include is None and options.exclude is None:
        return raw.value()
    return to_jsonable_python(raw.value(), include=options.include, exclude=options.exclude)


_SERIALIZATION = core_schema.plain_serializer_function_ser_schema(_dump, info_arg=True)


class RawJson:
    """Any JSON value, immutable, with its keys in the order given."""

    __slots__ = ("_depth", "_held")
    _depth: int  # An upper bound, so that nesting it again seldom needs a parse.
    _held: Any  # Its text, or a parsed dict or list that nothing else refers to.
    _is_payload: ClassVar[bool] = False

    def __init__(self, *_: NoReturn) -> None:
        raise TypeError(f"use {type(self).__name__}.of(value)")

    @classmethod
    def of(cls, value: Any) -> Self:
        """Copy `value`.

        Raises:
            WireError: if JSON can't hold it exactly, as with NaN or an integer beyond 64 bits.
        """
        try:
            return from_python(cls, MAX_DEPTH, False, value)
        except Unfit as unfit:
            cause = unfit.cause
        raise mismatch(f"build {cls.__name__}", "", cause)

    def value(self) -> Any:
        """A fresh Python copy."""
        return orjson.loads(self.text)

    @property
    def text(self) -> str:
        """The JSON as it is written on the wire."""
        held = self._held
        if isinstance(held, str):
            return held
        # As text, because orjson's bytes keep their whole write buffer alive.
        order = orjson.OPT_SORT_KEYS if self._is_payload else None
        text = self._held = orjson.dumps(held, None, order).decode()
        return text

    @property
    def __wire__(self) -> orjson.Fragment:
        held = self._held
        return orjson.Fragment(held if type(held) is str else self.text)

    def __eq__(self, other: object) -> bool:
        return self.text == other.text if isinstance(other, RawJson) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.text)} characters>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).of, (self.value(),)

    # pydantic looks for this where a field's type does not say how to write it, as under `Any`.
    __pydantic_serializer__ = SchemaSerializer(core_schema.any_schema(serialization=_SERIALIZATION))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        # It takes any JSON, so in a user's union it gives way to a member of the value's own type.
        return ranked_schema(
            cls.__name__,
            lambda value: (cls.of(value), type(value) is cls),
            serialization=_SERIALIZATION,
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "object"} if cls._is_payload else {}


class Payload(RawJson):
    """An event's data: an object with no float in it, whose keys are sorted at every depth."""

    __slots__ = ()
    _is_payload = True


R = TypeVar("R", bound=RawJson)


def from_parsed(cls: type[R], room: int, object_only: bool, value: Any) -> R:
    """Take over what `orjson.loads` gave, if it is at most `room` levels deep."""
    is_payload = cls._is_payload
    if type(value) is not dict:
        if is_payload or object_only:
            raise Unfit("expected an object")
        if type(value) is not list:
            value = orjson.dumps(value).decode()
    # Walk it a level at a time. `get_referents` lists the contents of dicts and lists in C.
    depth, level = 1, get_referents(value)
    while level:
        if is_payload:
            for item in level:
                if type(item) is float:
                    raise Unfit(_FLOAT_IN_PAYLOAD)
        if depth == room:
            if any(type(item) in (dict, list) for item in level):
                raise Unfit(_TOO_DEEP)
            break
        depth += 1
        level = get_referents(*level)
    raw = new(cls)
    raw._depth = depth
    raw._held = value
    return raw


def from_python(cls: type[R], room: int, object_only: bool, value: Any) -> R:
    """Copy any Python value, if it is JSON and at most `room` levels deep."""
    if type(value) is cls and value._depth <= room and (not object_only or value.text[0] == "{"):
        return value
    try:
        parsed = orjson.loads(orjson.dumps(value, None, _JSON_TYPES_ONLY))
        unchanged = parsed == value  # Not so for NaN, which orjson writes as null.
    except (orjson.JSONEncodeError, orjson.JSONDecodeError):
        unchanged = False
    raw = from_parsed(cls, room, object_only, parsed if unchanged else _as_parsed(value, room))
    raw._held = raw.text  # What a program builds, it nearly always goes on to write.
    return raw


def text_at(raw: RawJson, key: str) -> str | None:
    """The text under a key of an untyped object, if there is any. `key` needs no escapes."""
    held = raw._held
    if isinstance(held, str):
        held = orjson.loads(held) if f'"{key}":' in held else {}
    found = held.get(key)
    return found if isinstance(found, str) else None


def _as_parsed(value: Any, room: int) -> Any:
    """A copy in the types that a parser gives. This slow way is for tuples and subclasses."""
    if isinstance(value, str) and (value.isascii() or not _has_surrogate(value)):
        return str.__str__(value)
    if value is None or value is True or value is False:
        return value
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return int(value)
    if isinstance(value, float) and isfinite(value):
        return float(value)
    if isinstance(value, RawJson):
        return value.value()
    if room == 0:
        raise Unfit(_TOO_DEEP)
    if isinstance(value, list | tuple):
        return [_as_parsed(item, room - 1) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {_as_parsed(key, room): _as_parsed(item, room - 1) for key, item in value.items()}
    raise Unfit(_NOT_JSON)
