"""Each kind of check that a reader makes, and which of them a refused golden puts to the test.

The description can't see a reader that has gone lax; only a frame that must be refused can. So a
golden counts for a check only if the value at its pointer is one that a lax reader would take,
such as `1` for a boolean.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any

import orjson

from .._codec import MAX_DEPTH
from .description import Description, IntegerType, JsonType, UnionType, is_required, variants_of
from .files import depth_of
from .walk import Part, parts_of


class Check(StrEnum):
    """Each value says what a golden for that check holds."""

    NOT_JSON = "NaN or Infinity, which are not JSON"
    SURROGATE = "a lone surrogate"
    NULL = "null where the type has none"
    BOOLEAN_AS_NUMBER = "0 or 1 for a boolean"
    BOOLEAN_AS_TEXT = '"true" or "false" for a boolean'
    INTEGER_AS_BOOLEAN = "true for an integer"
    INTEGER_AS_FLOAT = "a whole float for an integer"
    INTEGER_AS_TEXT = "digits in quotes for an integer"
    NEGATIVE = "-1 for an integer that starts at 0"
    ZERO = "0 for an integer that starts at 1"
    OVER_32_BITS = "2^32 for a 32-bit integer"
    OVER_64_BITS = "2^64 for a 64-bit integer"
    TEXT_AS_NUMBER = "a number for text"
    BEFORE_PATTERN = "one character before text that fits its pattern"
    AFTER_PATTERN = "one character, not a newline, after text that fits its pattern"
    NEWLINE_AFTER_PATTERN = "a newline after text that fits its pattern"
    UNKNOWN_MEMBER = "text that is no member of its enum"
    LIST_AS_OBJECT = "an object for a list"
    SHORT_PAIR = "a pair of one item"
    LONG_PAIR = "a pair of three items"
    PAIR_ITEM = "a pair with an item of the wrong type"
    STRUCT_AS_ARRAY = "an array for a struct"
    MISSING_KEY = "a struct without a required key"
    UNKNOWN_KEY = "an unknown key in a struct that allows none"
    UNKNOWN_TAG = "an unknown tag"
    TWO_TAGS = "two known tags in one object"
    BODY_ON_BARE_TAG = "a body under a bare tag"
    MISSING_BODY = "a bare tag that needs a body"
    RAW_OBJECT_AS_ARRAY = "an array for an untyped object"
    PAYLOAD_AS_ARRAY = "an array for a payload"
    FLOAT_IN_PAYLOAD = "a float in a payload"
    TOO_DEEP = "untyped JSON that is one level too deep"


def untested(description: Description, refused: Iterable[tuple[str, bytes, str]]) -> list[Check]:
    """The checks that nothing in `refused` tests. Each is a root type, a frame and a pointer."""
    tested = {check for golden in refused for check in _tested_by(description, *golden)}
    return [check for check in Check if check not in tested]


def _tested_by(description: Description, root: str, data: bytes, pointer: str) -> Iterator[Check]:
    try:
        frame = orjson.loads(data)
    except orjson.JSONDecodeError:
        if re.search(rb"\\u[dD][89a-fA-F]", data):
            yield Check.SURROGATE
        elif re.search(rb"NaN|Infinity", data):
            yield Check.NOT_JSON
        return
    for part in parts_of(description, root, frame):
        if part.pointer == pointer:
            shown = {Check.NULL: part.value is None} | _at(part, data)
        elif part.pointer == pointer.rpartition("/")[0]:
            shown = _just_inside(part, pointer.rpartition("/")[2])
        else:
            continue
        yield from (check for check in shown if shown[check])


def _at(part: Part, frame: bytes) -> dict[Check, bool]:
    """The checks on the part that the error points at, and whether its value tests each."""
    definition, value = part.definition, part.value
    if definition is None:
        return {Check.LIST_AS_OBJECT: isinstance(value, dict)}
    match definition["kind"]:
        case "boolean":
            return {
                Check.BOOLEAN_AS_NUMBER: type(value) is int and value in (0, 1),
                Check.BOOLEAN_AS_TEXT: value in ("true", "false"),
            }
        case "integer":
            return _integer(definition, value)
        case "text" if definition["pattern"] is not None:
            return _pattern(definition["pattern"], value)
        case "text":
            return {Check.TEXT_AS_NUMBER: type(value) in (int, float)}
        case "words":
            return {Check.UNKNOWN_MEMBER: type(value) is str and value not in definition["words"]}
        case "json":
            return _raw(definition, value, frame)
        case "pair":
            return {Check.LONG_PAIR: isinstance(value, list) and len(value) == 3}
        case "struct":
            keys = {field["key"] for field in definition["fields"]}
            unknown = isinstance(value, dict) and not value.keys() <= keys
            return {
                Check.STRUCT_AS_ARRAY: isinstance(value, list),
                Check.UNKNOWN_KEY: definition["closed"] and unknown,
            }
        case "union":
            return _union(definition, value)


def _just_inside(part: Part, step: str) -> dict[Check, bool]:
    """As `_at`, for the part that holds what the error points at, or should hold it."""
    definition, value = part.definition, part.value
    if definition and definition["kind"] == "pair" and isinstance(value, list):
        return {Check.SHORT_PAIR: len(value) == 1, Check.PAIR_ITEM: len(value) == 2}
    if definition and definition["kind"] == "struct" and isinstance(value, dict):
        required = [field["key"] for field in definition["fields"] if is_required(field)]
        return {Check.MISSING_KEY: step in required and step not in value}
    return {}


def _integer(integer: IntegerType, value: Any) -> dict[Check, bool]:
    bits, least = integer["bits"], integer["least"]
    return {
        Check.INTEGER_AS_BOOLEAN: value is True,
        Check.INTEGER_AS_FLOAT: type(value) is float and value.is_integer() and 0 < value < 2**32,
        Check.INTEGER_AS_TEXT: type(value) is str and value.isdecimal(),
        Check.NEGATIVE: type(value) is int and (least, value) == (0, -1),
        Check.ZERO: type(value) is int and (least, value) == (1, 0),
        Check.OVER_32_BITS: (bits, value) == (32, 2**32),
        Check.OVER_64_BITS: (bits, value) == (64, 2**64),
    }


def _pattern(pattern: str, value: Any) -> dict[Check, bool]:
    if type(value) is not str:
        return {}
    fits_but_for_last = bool(re.fullmatch(pattern, value[:-1]))
    return {
        Check.BEFORE_PATTERN: bool(re.fullmatch(pattern, value[1:])),
        Check.AFTER_PATTERN: fits_but_for_last and not value.endswith("\n"),
        Check.NEWLINE_AFTER_PATTERN: fits_but_for_last and value.endswith("\n"),
    }


def _raw(raw: JsonType, value: Any, frame: bytes) -> dict[Check, bool]:
    is_payload = raw["holds"] == "payload"
    return {
        Check.RAW_OBJECT_AS_ARRAY: raw["holds"] == "object" and isinstance(value, list),
        Check.PAYLOAD_AS_ARRAY: is_payload and isinstance(value, list),
        Check.FLOAT_IN_PAYLOAD: is_payload and isinstance(value, dict) and _has_float(value),
        Check.TOO_DEEP: depth_of(frame.decode()) == MAX_DEPTH + 1,
    }


def _has_float(value: Any) -> bool:
    items = [value]
    for item in items:  # The list grows as it is read, so depth costs no recursion.
        if isinstance(item, dict | list):
            items += item.values() if isinstance(item, dict) else item
    return float in map(type, items)


def _union(union: UnionType, value: Any) -> dict[Check, bool]:
    variants = variants_of(union)
    if isinstance(value, str):
        return {Check.MISSING_BODY: variants.get(value) is not None}
    tags = [*value] if isinstance(value, dict) else []
    known = [tag for tag in tags if tag in variants]
    return {
        Check.UNKNOWN_TAG: len(tags) == 1 and not known,
        Check.TWO_TAGS: len(known) == 2,
        Check.BODY_ON_BARE_TAG: len(tags) == len(known) == 1 and variants[known[0]] is None,
    }
