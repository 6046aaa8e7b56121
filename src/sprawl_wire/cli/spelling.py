"""Finds the keys in a frame's text that reading the frame would silently drop."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, TypeAlias

from .._codec import shapes, unknown_key

Fault: TypeAlias = tuple[str, str]
"""A JSON pointer, and what is wrong there."""

# An object becomes a tuple of its (key, value) pairs, because a dict would hide a repeated key.
_parse = json.JSONDecoder(object_pairs_hook=tuple).decode


def spelling_fault(text: bytes, written: bytes, shape: shapes.Shape, exact: bool) -> Fault | None:
    """The first unknown or repeated key in `text`. If `exact`, any other difference counts too.

    `text` has already been read as `shape`, and `written` is how we write what we read.
    """
    if text == written:
        return None
    try:
        fault = next(_dropped_keys(_parse(text.decode()), shape, ""), None)
    except RecursionError:
        fault = "", "nested too deep under an unknown or repeated key"
    if fault or not exact:
        return fault
    byte = next(n for n, (a, b) in enumerate(zip_longest(text, written), 1) if a != b)
    return "", f"not exactly as sprawl-wire writes it, from its byte {byte} on"


def _dropped_keys(value: Any, shape: shapes.Shape, pointer: str) -> Iterator[Fault]:
    match shapes.unwrapped(shape), value:
        case shapes.Struct(fields=fields), tuple():
            yield from _in_object(value, {field.key: field.shape for field in fields}, pointer)
        case shapes.Union(variants=variants), tuple():
            yield from _in_object(value, {each.tag: each.body for each in variants}, pointer)
        case shapes.ListOf(item), list():
            for index, row in enumerate(value):
                yield from _dropped_keys(row, item, f"{pointer}/{index}")
        case shapes.Json(), _ if _repeats_a_key(value):
            yield pointer, "a key is given twice in here"


def _in_object(pairs: Any, known: dict[str, shapes.Shape], pointer: str) -> Iterator[Fault]:
    values = dict(pairs)
    if not values.keys() <= known.keys():
        yield pointer, unknown_key(values, [*known])
    elif len(values) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        yield f"{pointer}/{key}", "this key is given twice"
    else:
        for key, part in values.items():
            if isinstance(part, tuple | list):
                yield from _dropped_keys(part, known[key], f"{pointer}/{key}")


def _repeats_a_key(value: Any) -> bool:
    if isinstance(value, tuple):
        return len(dict(value)) < len(value) or any(_repeats_a_key(part) for _, part in value)
    return isinstance(value, list) and any(map(_repeats_a_key, value))
