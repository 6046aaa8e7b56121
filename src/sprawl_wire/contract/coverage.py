"""Which parts of the wire a frame shows, and which no golden shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from .description import Description, FieldEntry, StructType
from .walk import parts_of

SMALL_ENUM = 12
"""An enum of up to this many members needs a golden for each."""


def uncovered(description: Description, frames: Iterable[tuple[str, Any]]) -> list[str]:
    """What is missing from `frames`, each a root type's name and a parsed frame."""
    shown = {place for root, frame in frames for place in places_in(description, root, frame)}
    return [place for place in _places_to_show(description) if place not in shown]


def places_in(description: Description, root: str, frame: Any) -> Iterator[str]:
    """The variants, fields and enum members in `frame`."""
    for _, name, definition, value in parts_of(description, root, frame):
        if definition is None:
            continue
        if isinstance(value, str) and definition["kind"] in ("words", "union"):
            yield f"{name}.{value}"
        elif isinstance(value, dict) and definition["kind"] == "union":
            yield from (f"{name}.{tag}" for tag in value)
        elif isinstance(value, dict) and definition["kind"] == "struct":
            yield from _fields_in(name, definition, value)


def _fields_in(name: str, struct: StructType, value: dict[str, Any]) -> Iterator[str]:
    for field in struct["fields"]:
        key, default = field["key"], field.get("default")
        if _is_optional(field):
            yield f"{name}.{key} {'unset' if value.get(key, default) == default else 'set'}"
        if key in value:
            yield f"{name}.{key}"
        elif isinstance(default, str):
            # Leaving the key out is the only way to write an enum's omitted default.
            yield f"{field['type']}.{default}"


def _places_to_show(description: Description) -> Iterator[str]:
    for name, definition in description.items():
        if definition["kind"] == "union":
            yield from (f"{name}.{tag}" for tag in definition["typed"])
        elif definition["kind"] == "words" and len(definition["words"]) <= SMALL_ENUM:
            yield from (f"{name}.{member}" for member in definition["words"])
        elif definition["kind"] == "struct":
            for field in definition["fields"]:
                states = (" set", " unset") if _is_optional(field) else ("",)
                yield from (f"{name}.{field['key']}{state}" for state in states)


def _is_optional(field: FieldEntry) -> bool:
    # A struct's default is covered through its own fields.
    return "default" in field and not isinstance(field["default"], dict)
