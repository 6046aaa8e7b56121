"""Finds the variants, fields and enum members that no golden shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..description import Description, FieldEntry, peel, variants_of

SMALL_ENUM = 12
"""An enum of up to this many members needs a golden for each."""


def uncovered(description: Description, frames: Iterable[tuple[str, Any]]) -> list[str]:
    """What is missing from `frames`. Each is the name of a root type, and a parsed frame."""
    shown = {place for root, frame in frames for place in places_in(description, root, frame)}
    return [place for place in _places_to_show(description) if place not in shown]


def places_in(description: Description, reference: str, value: Any) -> Iterator[str]:
    """The variants, fields and enum members in a value of the type `reference`."""
    name = reference.removesuffix("?")
    definition: Any = description.get(name)
    inside: Iterable[tuple[str, Any]] = ()
    match definition, value:
        case None, list():
            inside = [(peel(name)[1], item) for item in value]
        case {"kind": "pair"}, list():
            inside = zip(definition["items"], value, strict=False)
        case {"kind": "words" | "union"}, str():
            yield f"{name}.{value}"
        case {"kind": "union"}, dict():
            yield from (f"{name}.{tag}" for tag in value)
            inside = [
                (body, value[tag]) for tag in value if (body := variants_of(definition).get(tag))
            ]
        case {"kind": "struct", "fields": fields}, dict():
            for field in fields:
                is_set = value.get(field["key"], field.get("default")) != field.get("default")
                yield _place_of(name, field, is_set)
            # An omitted key shows its default, which has no other way to be written.
            inside = [(f["type"], value.get(f["key"], f.get("default"))) for f in fields]
    for part_type, part in inside:
        yield from places_in(description, part_type, part)


def _places_to_show(description: Description) -> Iterator[str]:
    for name, definition in description.items():
        if definition["kind"] == "union":
            yield from (f"{name}.{tag}" for tag in definition["typed"])
        elif definition["kind"] == "words" and len(definition["words"]) <= SMALL_ENUM:
            yield from (f"{name}.{member}" for member in definition["words"])
        elif definition["kind"] == "struct":
            for field in definition["fields"]:
                yield from sorted({_place_of(name, field, True), _place_of(name, field, False)})


def _place_of(struct: str, field: FieldEntry, is_set: bool) -> str:
    """An optional field is two places. A struct's default is covered through its own fields."""
    is_optional = "default" in field and not isinstance(field["default"], dict)
    return f"{struct}.{field['key']}" + (" set" if is_set else " unset") * is_optional
