"""JSON Schema (draft 2020-12) for what a reader accepts, from the shape description."""

from collections.abc import Callable
from typing import Any, TypeAlias

from .._codec import scalar_json_schema, shapes
from .description import (
    Definition,
    FieldEntry,
    UnionType,
    is_required,
    peel,
    variants_of,
)

Schema: TypeAlias = dict[str, Any]
Refer: TypeAlias = Callable[[str], Schema]
"""Gives the schema to write where a named type is used."""


def definition_schema(definition: Definition, refer: Refer) -> Schema:
    match definition["kind"]:
        case "boolean":
            return scalar_json_schema(shapes.Boolean())
        case "integer":
            return scalar_json_schema(shapes.Integer("", definition["bits"], definition["least"]))
        case "text":
            return scalar_json_schema(shapes.Text(pattern=definition["pattern"]))
        case "words":
            return {"type": "string", "enum": definition["words"]}
        case "json":
            return {} if definition["holds"] == "any" else {"type": "object"}
        case "pair":
            items = [_reference_schema(item, refer) for item in definition["items"]]
            return {"type": "array", "prefixItems": items, "minItems": 2, "maxItems": 2}
        case "struct":
            fields = definition["fields"]
            properties = {field["key"]: _field_schema(field, refer) for field in fields}
            required = [field["key"] for field in fields if is_required(field)]
            closed = {"additionalProperties": False} if definition["closed"] else {}
            return {"type": "object", "properties": properties, "required": required, **closed}
        case "union":
            return _union_schema(definition, refer)


def _reference_schema(reference: str, refer: Refer) -> Schema:
    match peel(reference):
        case "nullable", inner:
            return {"anyOf": [_reference_schema(inner, refer), {"type": "null"}]}
        case "list", inner:
            return {"type": "array", "items": _reference_schema(inner, refer)}
    return refer(reference)


def _field_schema(field: FieldEntry, refer: Refer) -> Schema:
    schema = _reference_schema(field["type"], refer)
    # The description abridges a struct's default, so that would not fit its own schema.
    if "default" in field and not isinstance(field["default"], dict):
        return schema | {"default": field["default"]}
    return schema


def _union_schema(union: UnionType, refer: Refer) -> Schema:
    variants = variants_of(union)
    tagged = {
        "type": "object",
        "properties": {
            tag: _reference_schema(body, refer) for tag, body in variants.items() if body
        },
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    bare = [tag for tag, body in variants.items() if body is None]
    return {"anyOf": [tagged, {"type": "string", "enum": bare}]} if bare else tagged
