"""The JSON Schema (draft 2020-12) of a shape, for the export and for a user's own schemas."""

import ast
import inspect
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

from pydantic_core import to_jsonable_python

from .shapes import (
    REQUIRED,
    Boolean,
    Enum,
    Integer,
    Json,
    ListOf,
    Newtype,
    Nullable,
    Pair,
    Shape,
    Struct,
    Text,
    Union,
    Variant,
)

Schema: TypeAlias = dict[str, Any]
Refer: TypeAlias = Callable[[Shape], Schema | None]
"""Gives the `$ref` of a shape, or None to have the shape written out in place."""


def json_schema(shape: Shape, refer: Refer, wire: bool = False) -> Schema:
    """What `model_validate` accepts, or with `wire`, what a reader of frames accepts."""

    def inner(part: Shape) -> Schema:
        return refer(part) or json_schema(part, refer, wire)

    match shape:
        case Boolean():
            return {"type": "boolean"}
        case Integer(bits=bits, least=least):
            return {"type": "integer", "minimum": least, "maximum": 2**bits - 1}
        case Text(pattern=pattern) if pattern:
            # In Python's validators `$` also matches before a final newline.
            final_newline = {"type": "string", "pattern": r"\n$"}
            return {"type": "string", "pattern": f"^(?:{pattern})$", "not": final_newline}
        case Text():
            return {"type": "string"}
        case Enum(members=members):
            return {"type": "string", "enum": sorted(map(str, members))}
        case Json(cls=cls, object_only=object_only):
            return {"type": "object"} if object_only or cls._is_payload else {}
        case Nullable(item):
            return {"anyOf": [inner(item), {"type": "null"}]}
        case ListOf(item):
            return {"type": "array", "items": inner(item)}
        case Pair(items):
            each = [*map(inner, items)]
            return {"type": "array", "prefixItems": each, "minItems": 2, "maxItems": 2}
        case Newtype(field=field):
            return inner(field.shape)
        case Struct():
            return _struct(shape, inner, wire)
        case Union(variants=variants):
            return _union(sorted(variants, key=lambda v: (v.untyped, v.tag)), inner)


def _struct(struct: Struct, inner: Callable[[Shape], Schema], wire: bool) -> Schema:
    properties, required = {}, []
    for field in struct.fields:
        properties[field.key] = schema = inner(field.shape)
        default = field.wire_default if wire else field.keyword_default
        if default is REQUIRED:
            required.append(field.key)
        elif default is None or type(default) is tuple or isinstance(default, str | int):
            properties[field.key] = schema | {"default": to_jsonable_python(default)}
    closed = {"additionalProperties": False} if struct.closed or not wire else {}
    demands = {"required": required} if required else {}
    return {"type": "object", "properties": properties, **demands, **closed}


def _union(variants: list[Variant], inner: Callable[[Shape], Schema]) -> Schema:
    bodies = {v.tag: inner(v.body) for v in variants if v.body is not None}
    one_key = (
        {"minProperties": 1, "maxProperties": 1} if len(bodies) > 1 else {"required": [*bodies]}
    )
    tagged = {"type": "object", "properties": bodies, "additionalProperties": False, **one_key}
    bare = {"type": "string", "enum": [v.tag for v in variants if v.body is None]}
    if bodies and bare["enum"]:
        return {"anyOf": [tagged, bare]}
    return tagged if bodies else bare


def documented_schema(shape: Shape, refer: Refer) -> Schema:
    """`json_schema` with the names and docstrings of our classes, as OpenAPI shows them."""
    match shape:
        case Struct(cls=cls, fields=fields):
            schema, docstrings = json_schema(shape, refer), _field_docstrings(cls)
            for field in fields:
                if field.name in docstrings:
                    schema["properties"][field.key]["description"] = docstrings[field.name]
            return _heading(cls) | schema
        case Union(name, variants) if all(v.cls and v.cls.__name__ == name for v in variants):
            return _heading(variants[0].cls) | json_schema(shape, refer)  # A class with its tags.
        case Union(name, variants):
            members = {variant.cls or variant.tag: variant for variant in variants}.values()
            return {"title": name, "anyOf": [_member(variant, refer) for variant in members]}
    return json_schema(shape, refer)


def _heading(cls: type) -> Schema:
    return {"title": cls.__name__, "description": inspect.cleandoc(cls.__doc__ or "")}


def _member(variant: Variant, refer: Refer) -> Schema | None:
    if variant.untyped or (variant.cls and variant.cls.__layout__.needs_tag):
        return refer(variant.cls.__layout__.struct)  # The schema of its class has the tag.
    return json_schema(Union(variant.tag, (variant,)), refer)


def _field_docstrings(cls: type) -> dict[str, str]:
    """The docstring under each field. Python keeps none, so they come from the source, if any."""
    try:
        (declaration,) = ast.parse(inspect.getsource(cls)).body
    except (OSError, TypeError):
        return {}
    found = {}
    for pair in pairwise(ast.iter_child_nodes(declaration)):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found
