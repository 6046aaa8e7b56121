"""The JSON Schema of what `model_validate` accepts, for a user's own schemas and OpenAPI."""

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
    Field,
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
Refer: TypeAlias = Callable[[Any], Schema]
"""Gives the `$ref` of a model's class, an enum's class or a `Union`."""


def definition(shape: Shape, refer: Refer) -> Schema:
    """`shape` written out, with each named type inside it as a reference."""
    match shape:
        case Struct(cls=cls, fields=fields):
            notes = _field_docstrings(cls)
            properties = {f.key: _field(f, notes.get(f.name), refer) for f in fields}
            required = [f.key for f in fields if (f.held or f).keyword_default is REQUIRED]
            return _heading(cls) | _object(properties, required)
        case Union(name, variants):
            classes = {variant.cls for variant in variants}
            if len(classes) == 1 and (cls := classes.pop()).__name__ == name:
                return _heading(cls) | _tagged(variants, refer)
            members = {variant.cls or variant.tag: variant for variant in variants}.values()
            return {"title": name, "anyOf": [_member(variant, refer) for variant in members]}
    return _use(shape, refer)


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


def scalar_json_schema(shape: Boolean | Integer | Text) -> Schema:
    """The JSON Schema of a boolean, a number or text."""
    match shape:
        case Boolean():
            return {"type": "boolean"}
        case Integer(bits=bits, least=least):
            return {"type": "integer", "minimum": least, "maximum": 2**bits - 1}
    if shape.pattern is None:
        return {"type": "string"}
    # In Python's validators `$` also matches before a final newline.
    final_newline = {"type": "string", "pattern": r"\n$"}
    return {"type": "string", "pattern": f"^(?:{shape.pattern})$", "not": final_newline}


def _use(shape: Shape, refer: Refer) -> Schema:
    """The schema to write where `shape` is used: a reference, if it has a name."""
    match shape:
        case Boolean() | Integer() | Text():
            return scalar_json_schema(shape)
        case Json(cls=cls, object_only=object_only):
            return {"type": "object"} if object_only or cls._is_payload else {}
        case Nullable(item):
            return {"anyOf": [_use(item, refer), {"type": "null"}]}
        case ListOf(item):
            return {"type": "array", "items": _use(item, refer)}
        case Pair(items):
            each = [_use(item, refer) for item in items]
            return {"type": "array", "prefixItems": each, "minItems": 2, "maxItems": 2}
        case Newtype(field=field):
            return _use(field.shape, refer)
        case Enum(members=members):
            return refer(type(members[0]))
        case Struct(cls=cls):
            return refer(cls)
    return refer(shape)


def _field(field: Field, docstring: str | None, refer: Refer) -> Schema:
    schema = _use(field.shape, refer)
    default = field.keyword_default
    if default is None or isinstance(default, str | int | tuple):
        schema = schema | {"default": to_jsonable_python(default)}
    return schema | {"description": docstring} if docstring else schema


def _member(variant: Variant, refer: Refer) -> Schema:
    if variant.untyped or (variant.cls and variant.cls.__layout__.needs_tag):
        return refer(variant.cls)  # Its own schema has the tag.
    return _tagged((variant,), refer)


def _tagged(variants: tuple[Variant, ...], refer: Refer) -> Schema:
    bodies = {v.tag: _use(v.body, refer) for v in variants if v.body is not None}
    bare = {"type": "string", "enum": [v.tag for v in variants if v.body is None]}
    if len(bodies) == 1:
        tagged = _object(bodies, [*bodies])
    else:  # Untyped variants, which all have the same body.
        tagged = {
            "type": "object",
            "propertyNames": {"enum": [*bodies]},
            "additionalProperties": next(iter(bodies.values()), {}),
            "minProperties": 1,
            "maxProperties": 1,
        }
    if bodies and bare["enum"]:
        return {"anyOf": [tagged, bare]}
    return tagged if bodies else bare


def _object(properties: Schema, required: list[str]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def _heading(cls: type) -> Schema:
    return {"title": cls.__name__, "description": inspect.cleandoc(cls.__doc__ or "")}
