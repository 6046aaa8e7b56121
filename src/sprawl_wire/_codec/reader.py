"""Turns a shape into the pydantic-core validator that checks a value and builds its models."""

import enum
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from pydantic_core import CoreSchema, SchemaValidator
from pydantic_core import core_schema as core

from . import raw
from .faults import Unfit
from .shapes import (
    REQUIRED,
    Boolean,
    Derived,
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
    leaves,
    reachable,
)
from .writer import INSTANCE_DICT, body_getter

M = TypeVar("M")
Validate = Callable[[Any], Any]

set_fields: Callable[[Any, dict[str, Any]], None] = INSTANCE_DICT.__set__

_before = core.no_info_before_validator_function
_after = core.no_info_after_validator_function
_plain = core.no_info_plain_validator_function


class Source(enum.Enum):
    """Where a value comes from, which decides what is already known of it."""

    PARSER = enum.auto()
    """orjson, so it is plain JSON with 64-bit integers and whole characters."""
    PYTHON = enum.auto()
    """Any Python value. Our models may stand in for their JSON."""
    KEYWORD = enum.auto()
    """As PYTHON, and typed by a programmer, so an unknown key is a mistake."""


def assembler(cls: type[M]) -> Callable[[dict[str, Any]], M]:
    """Makes a model from checked values, keyed and ordered as on the wire. It checks nothing.

    This is quicker than pydantic's model schema, which also makes a set for each instance.
    """
    new = object.__new__

    def assemble(fields: dict[str, Any]) -> M:
        model = new(cls)
        set_fields(model, fields)
        return model

    return assemble


def _rows_assembler(cls: type[M]) -> Callable[[tuple[dict[str, Any], ...]], tuple[M, ...]]:
    """As `assembler`, with one call back into Python for a whole list, not one for each row."""
    new = object.__new__

    def assemble_rows(rows: tuple[dict[str, Any], ...]) -> tuple[M, ...]:
        models = []
        for fields in rows:
            model = new(cls)
            set_fields(model, fields)
            models.append(model)
        return tuple(models)

    return assemble_rows


def validator(shape: Shape, source: Source, level: int) -> Validate:
    """Reads `shape` where `level` objects and arrays enclose it."""
    return SchemaValidator(schema_for(shape, source, level)).validate_python


def keyword_validator(struct: Struct, level: int) -> Validate:
    """Turns a constructor's keywords into the fields of its model."""
    fields = {
        field.key: core.typed_dict_field(
            _with_default(schema_for(field.shape, Source.KEYWORD, level), field.keyword_default),
            validation_alias=field.name,
        )
        for field in struct.held_fields
    }
    schema = core.typed_dict_schema(fields, config={"loc_by_alias": False})
    return SchemaValidator(schema).validate_python


def schema_for(shape: Shape, source: Source, level: int) -> CoreSchema:
    parsed = source is Source.PARSER
    match shape:
        case Boolean():
            return core.bool_schema(strict=True)
        case Integer(bits=bits, least=least):
            most = None if parsed and bits == 64 else 2**bits - 1
            return core.int_schema(strict=True, ge=least, le=most)
        case Text(pattern=None):
            # Any constraint makes pydantic read the text, which a lone surrogate fails.
            return core.str_schema(strict=True, min_length=None if parsed else 0)
        case Text(pattern=pattern):
            # Rust's `$`, unlike Python's, does not match before a final newline.
            return core.str_schema(
                strict=True, pattern=f"^(?:{pattern})$", regex_engine="rust-regex"
            )
        case Enum(members=members):
            return core.literal_schema(list(members))
        case Json(cls=cls, object_only=object_only):
            read = raw.from_parsed if parsed else raw.adopt
            schema = _plain(partial(read, cls, raw.MAX_DEPTH - level))
            return _after(_require_object, schema) if object_only else schema
        case Nullable(Json() as item) if not parsed:
            return core.nullable_schema(_after(_null_as_none, schema_for(item, source, level)))
        case Nullable(item):
            return core.nullable_schema(schema_for(item, source, level))
        case ListOf(Struct() as row) if parsed:
            return _after(_rows_assembler(row.cls), _tuple_of(_fields(row, source, level + 1)))
        case ListOf(item):
            return _tuple_of(schema_for(item, source, level + 1))
        case Pair(items):
            return core.tuple_schema([schema_for(item, source, level + 1) for item in items])
        case Struct(cls=cls):
            return _or_model(shape, source, _after(assembler(cls), _fields(shape, source, level)))
        case Newtype(cls, field):
            assemble, key = assembler(cls), field.key
            value = schema_for(field.shape, source, level)
            return _or_model(shape, source, _after(lambda item: assemble({key: item}), value))
        case Union():
            return _or_model(shape, source, _union(shape, source, level))
    raise AssertionError(shape)


def _with_default(schema: CoreSchema, default: Any) -> CoreSchema:
    if default is REQUIRED:
        return schema
    if isinstance(default, Derived):
        return core.with_default_schema(
            schema, default_factory=default.value_in, default_factory_takes_data=True
        )
    return core.with_default_schema(schema, default=default)


def _tuple_of(item: CoreSchema) -> CoreSchema:
    # Without `fail_fast`, a million bad rows make a million errors.
    return core.tuple_schema([item], variadic_item_index=0, fail_fast=True)


def _fields(struct: Struct, source: Source, level: int) -> CoreSchema:
    fields = {
        field.key: core.typed_dict_field(
            _with_default(schema_for(field.shape, source, level + 1), field.wire_default)
        )
        for field in struct.held_fields
    }
    schema = core.typed_dict_schema(fields, strict=True)
    if (from_stored := struct.from_stored) and source is not Source.KEYWORD:
        schema = _before(lambda data: from_stored(data) if type(data) is dict else data, schema)
    if not struct.closed and source is not Source.KEYWORD:
        return schema
    only_known = frozenset(fields).issuperset

    # `extra="forbid"` would name each unknown key, and there may be a million.
    def refuse_unknown_keys(value: Any) -> Any:
        if isinstance(value, dict) and not only_known(value):
            raise Unfit(f"an unknown key; {struct.name} has only {', '.join(fields)}")
        return value

    return _before(refuse_unknown_keys, schema)


def _union(union: Union, source: Source, level: int) -> CoreSchema:
    choices = {
        (variant.tag,) if variant.body is None else variant.tag: _variant(variant, source, level)
        for variant in union.variants
    }
    # pydantic's own error would quote the tag.
    return core.tagged_union_schema(
        choices, _tag_of, custom_error_type="tag", custom_error_message="unknown tag"
    )


def _tag_of(value: Any) -> Any:
    """A bare tag is keyed as `(tag,)`, so that it never selects a variant that has a body."""
    if isinstance(value, dict) and len(value) == 1:
        for tag in value:
            return tag
    return (value,) if isinstance(value, str) else None


def _variant(variant: Variant, source: Source, level: int) -> CoreSchema:
    tag, assemble = variant.tag, assembler(variant.cls)
    if variant.body is None:
        bare = assemble({"tag": tag, "body": None} if variant.untyped else {})
        return _plain(lambda _: bare)
    schema = _before(itemgetter(tag), schema_for(variant.body, source, level + 1))
    if variant.untyped:
        return _after(lambda body: assemble({"tag": tag, "body": body}), schema)
    return schema


def _or_model(shape: Struct | Newtype | Union, source: Source, schema: CoreSchema) -> CoreSchema:
    """Lets a model stand in for its JSON.

    One that holds raw JSON is read again, since how deep that may go depends on where it is put.
    """
    if source is Source.PARSER:
        return schema
    bodies: list[tuple[Any, Shape | None]] = (
        [(variant.cls, variant.body) for variant in leaves(shape)]
        if isinstance(shape, Union)
        else [(shape.cls, shape)]
    )
    holding_raw = {cls for cls, body in bodies if body is not None and _holds_raw(body)}
    finished = {cls for cls, _ in bodies} - holding_raw
    body_of = body_getter(shape)

    def accept(value: Any, read: Validate) -> Any:
        if type(value) in finished:
            return value
        return read(body_of(value) if type(value) in holding_raw else value)

    return core.no_info_wrap_validator_function(accept, schema)


def _holds_raw(shape: Shape) -> bool:
    return any(isinstance(part, Json) for part in reachable(shape))


def _require_object(value: raw.RawJson) -> raw.RawJson:
    if not value.text.startswith("{"):
        raise Unfit("expected an object")
    return value


def _null_as_none(value: raw.RawJson) -> raw.RawJson | None:
    return None if value.text == "null" else value
