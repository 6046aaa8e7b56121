"""The shape description: every type that a shape reaches, as plain JSON.

It holds only what decides a frame's bytes. So it does not change with pydantic, Python, a
docstring, or the order in which enum members and variants are declared. A type is referred to as
`T`, as `T?` if it may be null, or as `[T]` for a list. Two keys keep the names that the first
contract files gave them: an enum's members are `words`, and untyped variants are `passed`.
"""

from typing import Annotated, Any, Literal, NotRequired, TypeAlias

import orjson
from pydantic import Field
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from .._codec import shapes


class BooleanType(TypedDict):
    kind: Literal["boolean"]


class IntegerType(TypedDict):
    kind: Literal["integer"]
    bits: int
    least: int


class TextType(TypedDict):
    kind: Literal["text"]
    pattern: str | None


class EnumType(TypedDict):
    kind: Literal["words"]
    words: list[str]


class JsonType(TypedDict):
    kind: Literal["json"]
    holds: Literal["any", "object", "payload"]


class DefaultBy(TypedDict):
    field: str
    values: dict[str, str] | None


class FieldEntry(TypedDict):
    """With neither `default` nor `default_by`, the key is required."""

    key: str
    type: str
    default: NotRequired[Any]
    default_by: NotRequired[DefaultBy]
    omit: NotRequired[bool]


class PairType(TypedDict):
    """Its name is its notation, such as `(String, u64)`."""

    kind: Literal["pair"]
    items: Annotated[list[str], Field(min_length=2, max_length=2)]


class StructType(TypedDict):
    kind: Literal["struct"]
    closed: bool
    fields: list[FieldEntry]


class UnionType(TypedDict):
    """Each tag maps to its body's type, or to null if it is bare."""

    kind: Literal["union"]
    typed: dict[str, str | None]
    passed: dict[str, str | None]


Definition: TypeAlias = (
    BooleanType | IntegerType | TextType | EnumType | JsonType | PairType | StructType | UnionType
)
Description: TypeAlias = dict[str, Definition]


def describe(*roots: shapes.Shape) -> Description:
    found: Description = {}
    for root in roots:
        for shape in shapes.reachable(root):
            definition, name = _define(shape), shapes.type_name(shape)
            if definition is not None and found.setdefault(name, definition) != definition:
                raise TypeError(f"two different types are named {name}")
    return dict(sorted(found.items()))


def named_shapes(*roots: shapes.Shape) -> dict[str, shapes.HasName]:
    """Each type that `roots` reach and that has a name of its own, outermost first."""
    reached = (shape for root in roots for shape in shapes.reachable(root))
    return {shape.name: shape for shape in reached if isinstance(shape, shapes.HasName)}


def peel(reference: str) -> tuple[Literal["nullable", "list", "named"], str]:
    """The outermost layer of a type reference, and what is inside it."""
    if reference.endswith("?"):
        return "nullable", reference[:-1]
    if reference.startswith("[") and reference.endswith("]"):
        return "list", reference[1:-1]
    return "named", reference


def types_inside(description: Description, reference: str) -> list[str]:
    """The types one step inside a type. `KeyError` if it is a name that is not described."""
    layer, inner = peel(reference)
    if layer != "named":
        return [inner]
    definition = description[reference]
    match definition["kind"]:
        case "pair":
            return definition["items"]
        case "struct":
            return [field["type"] for field in definition["fields"]]
        case "union":
            return [body for body in variants_of(definition).values() if body is not None]
    return []


def is_required(field: FieldEntry) -> bool:
    return "default" not in field and "default_by" not in field


def variants_of(union: UnionType) -> dict[str, str | None]:
    return union["typed"] | union["passed"]


def _define(shape: shapes.Shape) -> Definition | None:
    match shape:
        case shapes.Boolean():
            return {"kind": "boolean"}
        case shapes.Integer(bits=bits, least=least):
            return {"kind": "integer", "bits": bits, "least": least}
        case shapes.Text(pattern=pattern):
            return {"kind": "text", "pattern": pattern}
        case shapes.Enum(members=members):
            return {"kind": "words", "words": sorted(map(str, members))}
        case shapes.Json(cls=cls, object_only=object_only):
            if cls._is_payload:
                return {"kind": "json", "holds": "payload"}
            return {"kind": "json", "holds": "object" if object_only else "any"}
        case shapes.Pair(items):
            return {"kind": "pair", "items": [*map(shapes.type_name, items)]}
        case shapes.Struct(fields=fields, closed=closed):
            return {"kind": "struct", "closed": closed, "fields": [*map(field_entry, fields)]}
        case shapes.Union(variants=variants):
            typed: dict[str, str | None] = {}
            untyped: dict[str, str | None] = {}
            for variant in sorted(variants, key=lambda variant: variant.tag):
                body = None if variant.body is None else shapes.type_name(variant.body)
                (untyped if variant.untyped else typed)[variant.tag] = body
            return {"kind": "union", "typed": typed, "passed": untyped}
    return None


def field_entry(field: shapes.Field) -> FieldEntry:
    entry: FieldEntry = {"key": field.key, "type": shapes.type_name(field.shape)}
    default = field.wire_default
    if isinstance(default, shapes.Derived):
        table = default.table and {str(key): value for key, value in sorted(default.table.items())}
        entry["default_by"] = {"field": default.source, "values": dict(table) if table else None}
    elif default is not shapes.REQUIRED:
        entry["default"] = to_jsonable_python(_stated(field.shape, default))
    if field.omit:
        entry["omit"] = True
    return entry


def _stated(shape: shapes.Shape, default: Any) -> Any:
    """Of a struct, only the fields that are set, so that a new field changes no default."""
    if not isinstance(shape, shapes.Struct):
        return default
    return {
        field.key: _stated(field.shape, value)
        for field in shape.fields
        if (value := vars(default)[field.key]) not in (field.wire_default, ())
    }


def notation(field: FieldEntry) -> str:
    """A field's type and presence in a few characters, such as `u32?` or `[T] = [] omit`."""
    text = field["type"]
    if "default_by" in field:
        text += f" = by {field['default_by']['field']}"
    elif field.get("default") is not None:
        text += f" = {orjson.dumps(field['default']).decode()}"
    return f"{text} omit" if field.get("omit") else text
