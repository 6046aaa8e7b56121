"""Walks parsed JSON beside the description of its type."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .description import Definition, Description, peel, variants_of


class Part(NamedTuple):
    """A value inside a frame, and the type that belongs in its place."""

    pointer: str
    type: str
    definition: Definition | None
    """None for a list."""
    value: Any


def parts_of(
    description: Description, reference: str, value: Any, pointer: str = ""
) -> Iterator[Part]:
    """`value` and all that is in it. A part that does not fit its type is given, not entered."""
    layer, inner = peel(reference)
    if layer == "nullable":
        if value is not None:
            yield from parts_of(description, inner, value, pointer)
        return
    part = Part(pointer, reference, description.get(reference), value)
    yield part
    for step, item_type, item in _inside(part):
        yield from parts_of(description, item_type, item, f"{pointer}/{step}")


def _inside(part: Part) -> list[tuple[str | int, str, Any]]:
    definition, value = part.definition, part.value
    if isinstance(value, list) and definition is None:
        return [(index, peel(part.type)[1], item) for index, item in enumerate(value)]
    if isinstance(value, list) and definition and definition["kind"] == "pair":
        return [*zip(range(2), definition["items"], value, strict=False)]
    if isinstance(value, dict) and definition and definition["kind"] == "union":
        variants = variants_of(definition)
        return [(tag, body, value[tag]) for tag in value if (body := variants.get(tag))]
    if isinstance(value, dict) and definition and definition["kind"] == "struct":
        types = {field["key"]: field["type"] for field in definition["fields"]}
        return [(key, types[key], value[key]) for key in value if key in types]
    return []
