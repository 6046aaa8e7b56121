"""Which parts of the wire a frame shows, and which no golden shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from .description import Description, FieldEntry, arms_of, peel

SMALL_SET = 12
"""A set of words up to this size needs a golden for each word."""


def uncovered(description: Description, frames: Iterable[tuple[str, Any]]) -> list[str]:
    """What is missing from `frames`, each a root type's name and a parsed frame."""
    shown = {place for root, frame in frames for place in places_in(description, root, frame)}
    return [place for place in _places_to_show(description) if place not in shown]


def places_in(description: Description, reference: str, value: Any) -> Iterator[str]:
    """The arms, fields and words in `value`. What does not fit the description shows nothing."""
    layer, inner = peel(reference)
    if layer != "named":
        for item in value if layer == "list" and isinstance(value, list) else [value]:
            yield from places_in(description, inner, item)
        return
    definition = description[reference]
    if isinstance(value, str) and definition["kind"] in ("words", "union"):
        yield f"{reference}.{value}"
    elif isinstance(value, dict) and definition["kind"] == "union":
        for tag, body in value.items():
            yield f"{reference}.{tag}"
            if body_type := arms_of(definition).get(tag):
                yield from places_in(description, body_type, body)
    elif isinstance(value, dict) and definition["kind"] == "struct":
        for field in definition["fields"]:
            key, default = field["key"], field.get("default")
            if _is_optional(field):
                state = "unset" if value.get(key, default) == default else "set"
                yield f"{reference}.{key} {state}"
            if key in value:
                yield f"{reference}.{key}"
            # An omitted key is the only way to write its default.
            yield from places_in(description, field["type"], value.get(key, default))


def _places_to_show(description: Description) -> Iterator[str]:
    for name, definition in description.items():
        if definition["kind"] == "union":
            yield from (f"{name}.{tag}" for tag in definition["typed"])
        elif definition["kind"] == "words" and len(definition["words"]) <= SMALL_SET:
            yield from (f"{name}.{word}" for word in definition["words"])
        elif definition["kind"] == "struct":
            for field in definition["fields"]:
                states = (" set", " unset") if _is_optional(field) else ("",)
                yield from (f"{name}.{field['key']}{state}" for state in states)


def _is_optional(field: FieldEntry) -> bool:
    # A struct's default is covered through its own fields.
    return "default" in field and not isinstance(field["default"], dict)
