"""Turns a shape into a function that checks a value and makes its models.

pydantic-core checks the scalars, lists and fields. Python picks a union's variant and makes each
model. A reader raises `Unfit` or pydantic's `ValidationError`, which `unfit.explain` puts in words.
"""

import enum
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

from pydantic import BaseModel
from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from . import raw
from .instances import Fields, assembler, new, rows_assembler, set_fields, set_given
from .shapes import (
    REQUIRED,
    Boolean,
    Derived,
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
    leaves,
    reachable,
)
from .unfit import CallersError, Unfit, explain, missing, unexpected, unknown_key

Read: TypeAlias = Callable[[Any], Any]

_before = core.no_info_before_validator_function
_after = core.no_info_after_validator_function
_plain = core.no_info_plain_validator_function

_NOT_A_LIST = (set, frozenset, str, bytes, bytearray, Mapping, BaseModel)


class Source(enum.Enum):
    """Where a value comes from, which decides its rules and what is already known of it."""

    FRAME = enum.auto()
    """Parsed by orjson, and read by the wire's rules. Every field counts as given."""
    JSON = enum.auto()
    """As FRAME, and each model remembers which of its keys were there."""
    PYTHON = enum.auto()
    """Any Python value. It gets the constructor's defaults, and an unknown key is a mistake."""


def reader(shape: Shape, source: Source, level: int) -> Read:
    """Reads `shape` where `level` objects and arrays enclose it."""
    match shape:
        case Struct():
            return _struct_reader(shape, source, level)
        case Newtype():
            return _newtype_reader(shape, source, level)
        case Union():
            return _union_reader(shape, source, level)
    return SchemaValidator(_schema(shape, source, level)).validate_python


def _schema(shape: Shape, source: Source, level: int) -> CoreSchema:
    parsed = source is not Source.PYTHON
    match shape:
        case Boolean():
            return core.bool_schema(strict=True)
        case Integer(bits=bits, least=least):
            most = None if parsed and bits == 64 else 2**bits - 1  # orjson gives no larger one.
            return core.int_schema(strict=True, ge=least, le=most)
        case Text(pattern=None):
            # Any constraint makes pydantic read the text, which a lone surrogate fails.
            return core.str_schema(strict=True, min_length=None if parsed else 0)
        case Text(pattern=pattern):
            # Rust's `$`, unlike Python's, does not match before a final newline.
            whole = f"^(?:{pattern})$"
            return core.str_schema(strict=True, pattern=whole, regex_engine="rust-regex")
        case Enum(members=members):
            return core.literal_schema(list(members))
        case Json(cls=cls, object_only=object_only):
            hold = raw.from_parsed if parsed else raw.from_python
            return _plain(partial(hold, cls, raw.MAX_DEPTH - level, object_only))
        case Nullable(Json() as item) if not parsed:
            return core.nullable_schema(_after(_null_as_none, _schema(item, source, level)))
        case Nullable(item):
            return core.nullable_schema(_schema(item, source, level))
        case ListOf(Struct() as row) if source is Source.FRAME:
            rows = _array([_wire_fields(row, source, level + 1)], repeats=True)
            return _after(rows_assembler(row.cls), rows)
        case ListOf(item):
            array = _array([_schema(item, source, level + 1)], repeats=True)
            return array if parsed else _before(partial(_in_order, shape), array)
        case Pair(items):
            array = _array([_schema(item, source, level + 1) for item in items], repeats=False)
            return array if parsed else _before(partial(_in_order, shape), array)
        case Struct(cls=cls) if source is Source.FRAME:
            return _after(assembler(cls), _wire_fields(shape, source, level))
    return _plain(reader(shape, source, level))


def _array(items: list[CoreSchema], repeats: bool) -> CoreSchema:
    # Without `fail_fast`, a million bad rows make a million errors.
    return core.tuple_schema(items, variadic_item_index=0 if repeats else None, fail_fast=True)


def _in_order(shape: Shape, value: Any) -> Any:
    """Any iterable may stand for a list, unless it has no order or is not meant as one."""
    if type(value) is tuple or type(value) is list:
        return value
    if isinstance(value, _NOT_A_LIST) or not isinstance(value, Iterable):
        raise unexpected(shape, value)
    try:
        return tuple(value)
    except Exception as error:
        raise CallersError(error) from None


def _as_dict(value: Any) -> Any:
    """Any mapping may stand for an object. Reading a `defaultdict` itself would add keys to it."""
    return dict(value) if type(value) is not dict and isinstance(value, Mapping) else value


def _null_as_none(value: raw.RawJson) -> raw.RawJson | None:
    return None if value.text == "null" else value


# Structs


def _struct_reader(struct: Struct, source: Source, level: int) -> Read:
    cls, from_dump = struct.cls, struct.from_dump
    if source is Source.PYTHON:
        check, fill = keyword_reader(struct, level), filler(struct, source)
        raw_keys = [field.key for field in struct.held_fields if _holds_raw(field.shape)]

        def read_python(value: Any) -> Any:
            if type(value) is not cls:
                value = _as_dict(value)
                if from_dump and type(value) is dict:
                    value = from_dump(value)
                return fill(new(cls), check(value))
            if raw_keys:  # How deep untyped JSON may go depends on where its model is put.
                check({key: value.__dict__[key] for key in raw_keys})
            return value

        return read_python

    validate = SchemaValidator(_wire_fields(struct, source, level)).validate_python
    finish = set_fields if source is Source.FRAME else filler(struct, source)

    def read_parsed(value: Any) -> Any:
        model = new(cls)
        finish(model, validate(value))
        return model

    return read_parsed


def _wire_fields(struct: Struct, source: Source, level: int) -> CoreSchema:
    """Checks a parsed object, and gives its fields."""
    fields = {}
    for field in struct.held_fields:
        schema = _schema(field.shape, source, level + 1)
        # For a frame, pydantic fills in the defaults, which is quicker than `filler`.
        if source is Source.FRAME and isinstance(default := field.wire_default, Derived):
            schema = core.with_default_schema(
                schema, default_factory=default.value_in, default_factory_takes_data=True
            )
        elif source is Source.FRAME and field.wire_default is not REQUIRED:
            schema = core.with_default_schema(schema, default=field.wire_default)
        fields[field.key] = core.typed_dict_field(schema, required=field.wire_default is REQUIRED)
    schema = core.typed_dict_schema(fields, strict=True)
    only_known, from_stored = frozenset(fields).issuperset, struct.from_stored

    # pydantic's `extra="forbid"` would make an error for each unknown key, and there may be many.
    def refuse_unknown_keys(value: Any) -> Any:
        if type(value) is dict and not only_known(value):
            raise Unfit(unknown_key(value, [*fields]))
        return value

    if from_stored:
        schema = _before(lambda data: from_stored(data) if type(data) is dict else data, schema)
    return _before(refuse_unknown_keys, schema) if struct.closed else schema


def keyword_reader(struct: Struct, level: int) -> Callable[[Any], Fields]:
    """Checks a dict that has some of the fields, each by its name or its key, and gives those."""
    fields = {
        field.key: core.typed_dict_field(
            _schema(field.shape, Source.PYTHON, level + 1),
            required=False,
            validation_alias=_spellings(field),
        )
        for field in struct.held_fields
    }
    schema = core.typed_dict_schema(fields, strict=True, config={"loc_by_alias": False})
    validate = SchemaValidator(schema).validate_python
    key_of = {field.name: field.key for field in struct.fields if field.name != field.key}

    def read_keywords(keywords: Any) -> Fields:
        given: Fields = validate(keywords)
        if len(given) == len(keywords):
            return given
        for name, key in key_of.items():
            if name in keywords and key in keywords:
                raise Unfit(f"given twice, also as {name}", f"/{key}")
        raise Unfit(unknown_key((key_of.get(name, name) for name in keywords), [*fields]))

    return read_keywords


def _spellings(field: Field) -> list[list[str | int]] | None:
    return None if field.name == field.key else [[field.key], [field.name]]


def filler(struct: Struct, source: Source) -> Callable[[Any, Fields], Any]:
    """Gives a new model the fields that were given, and the defaults of the others."""
    fields = struct.held_fields

    def default_of(field: Field) -> Any:
        return field.keyword_default if source is Source.PYTHON else field.wire_default

    defaults = {field.key: default_of(field) for field in fields}
    with_no_plain_default = [
        field
        for field in fields
        if default_of(field) is REQUIRED or isinstance(default_of(field), Derived)
    ]

    def fill(model: Any, given: Fields) -> Any:
        whole = given
        if len(given) < len(defaults):
            whole = defaults | given
            for field in with_no_plain_default:
                if field.key not in given:
                    if defaults[field.key] is REQUIRED:
                        raise missing(field.shape, f"/{field.key}")
                    whole[field.key] = defaults[field.key].value_in(whole)
            set_given(model, tuple(given))
        set_fields(model, whole)
        return model

    return fill


def _newtype_reader(newtype: Newtype, source: Source, level: int) -> Read:
    cls, key = newtype.cls, newtype.field.key
    read_value = reader(newtype.field.shape, source, level)

    def read_newtype(value: Any) -> Any:
        if type(value) is cls:
            return value
        model = new(cls)
        set_fields(model, {key: read_value(value)})
        return model

    return read_newtype


def _holds_raw(shape: Shape | None) -> bool:
    return shape is not None and any(isinstance(part, Json) for part in reachable(shape))


# Unions


def _union_reader(union: Union, source: Source, level: int) -> Read:
    with_body = {v.tag: v for v in union.variants if v.body is not None}
    bare = {v.tag: _bare_model(v) for v in union.variants if v.body is None}
    compiled: dict[str, tuple[Read, Any, bool]] = {}  # Each when its tag is first met.

    def read_tagged(value: Any) -> Any:
        if type(value) is dict and len(value) == 1:
            (tag,) = value
            try:
                read_body, cls, is_newtype = compiled[tag]
            except KeyError:
                if tag not in with_body:
                    raise unexpected(union, value) from None
                compiled[tag] = _body_reader(with_body[tag], source, level + 1)
                return read_tagged(value)
            try:
                body = read_body(value[tag])
            except (ValidationError, Unfit) as failure:
                raise explain(with_body[tag].body, failure, f"/{tag}") from None
            if cls is None:
                return body
            model = new(cls)
            set_fields(model, {tag: body} if is_newtype else body)
            return model
        if isinstance(value, str) and value in bare:
            return bare[value]
        raise unexpected(union, value)

    if source is not Source.PYTHON:
        return read_tagged

    variant_of = {
        leaf.cls: variant
        for variant in union.variants
        for leaf in (leaves(variant.body) if isinstance(variant.body, Union) else [variant])
    }
    holding_raw = {leaf.cls for leaf in leaves(union) if _holds_raw(leaf.body)}

    def read_python(value: Any) -> Any:
        cls = type(value)
        if cls not in variant_of:
            return read_tagged(_as_dict(value))
        if cls in holding_raw:  # How deep that may go depends on where the model is put.
            variant = variant_of[cls]
            tag, body = (value.tag, value.body) if variant.untyped else (variant.tag, value)
            if tag in with_body:
                read_tagged({tag: body})
        return value

    return read_python


def _bare_model(variant: Variant) -> Any:
    return assembler(variant.cls)({"tag": variant.tag, "body": None} if variant.untyped else {})


def _body_reader(variant: Variant, source: Source, level: int) -> tuple[Read, Any, bool]:
    """How to read a variant's body, the class to make of that, and whether it is a newtype.

    With no class, the reader makes the model. In a frame the union does, which saves a call that
    is a tenth of a delta's time.
    """
    match variant.body:
        case Struct() as struct if source is Source.FRAME:
            fields = SchemaValidator(_wire_fields(struct, source, level))
            return fields.validate_python, variant.cls, False
        case Newtype(field=field) if source is Source.FRAME:
            return reader(field.shape, source, level), variant.cls, True
    read = reader(variant.body, source, level)
    if variant.untyped:
        return lambda body: {"tag": variant.tag, "body": read(body)}, variant.cls, False
    return read, None, False
