"""pydantic's options for leaving fields out of a dump, such as `exclude` and `exclude_unset`."""

from collections.abc import Mapping, Set
from functools import cache, partial
from typing import Any

import orjson
from pydantic_core import to_jsonable_python
from pydantic_core.core_schema import SerializationInfo

from .codec import Codec
from .instances import Fields, given_keys
from .raw import RawJson
from .shapes import Field, ListOf, Newtype, Nullable, Shape, Struct, Union, Variant
from .writer import ChooseFields, Getter, body_getter, wire_fields


@cache  # A layout keeps a getter for each chooser, so the same options must give the same chooser.
def _chooser(by_name: bool, no_unset: bool, no_defaults: bool, no_none: bool) -> ChooseFields:
    def chosen_fields(on_the_wire: Getter, declared: dict[str, Field], model: Any) -> Fields:
        if no_unset:  # A patch that clears a field must say so, though the wire would omit it.
            given = given_keys(model)
            fields = {key: value for key, value in vars(model).items() if key in given}
        else:
            fields = on_the_wire(model)
        if no_none:
            fields = {key: value for key, value in fields.items() if value is not None}
        if no_defaults:
            fields = {k: v for k, v in fields.items() if v != declared[k].keyword_default}
        return {declared[key].name: value for key, value in fields.items()} if by_name else fields

    return lambda struct: partial(
        chosen_fields, wire_fields(struct), {field.key: field for field in struct.held_fields}
    )


def selected(codec: Codec, value: Any, options: SerializationInfo) -> Any:
    """The JSON of `value` as plain dicts and lists, less what `options` leave out."""
    by_name = options.by_alias is False
    choice = by_name, options.exclude_unset, options.exclude_defaults, options.exclude_none
    if any(choice):
        choose = _chooser(*choice)

        def form(part: Any) -> Any:
            is_raw = isinstance(part, RawJson)
            return part.__wire__ if is_raw else part.__layout__.wire_getter(choose)(part)

        body = body_getter(codec.shape, choose)(value)
        data = orjson.loads(orjson.dumps(body, form, codec.key_order))
    else:
        data = codec.dump(value)
    if options.include is None and options.exclude is None:
        return data
    include = _in_json(codec.shape, options.include, by_name)
    exclude = _in_json(codec.shape, options.exclude, by_name)
    if isinstance(codec.shape, Newtype):  # Its JSON is its one field, with no key to leave out.
        name = codec.shape.field.name
        return to_jsonable_python({name: data}, include=include, exclude=exclude).get(name, {})
    return to_jsonable_python(data, include=include, exclude=exclude)


def _in_json(shape: Shape | None, paths: Any, by_name: bool) -> Any:
    """Rewrites `include` or `exclude`, which name a model's fields, for that model's JSON."""
    if not isinstance(paths := _copied(paths), dict):
        return paths
    match shape:
        case Nullable(item):
            return _in_json(item, paths, by_name)
        case ListOf(item):
            return {index: _in_json(item, inner, by_name) for index, inner in paths.items()}
        case Struct(fields=fields):
            for field in fields:
                for spelling in paths.keys() & {field.name, field.key}:
                    inner = paths.pop(spelling)
                    if field.held and isinstance(_copied(inner), dict):
                        raise TypeError(f"{field.name} can only be included or excluded whole")
                    key = field.name if by_name else field.key
                    paths[key] = _in_json(field.shape, inner, by_name)
        case Union(variants=variants):
            inside = {variant.tag: _in_variant(variant, paths, by_name) for variant in variants}
            return {tag: inner for tag, inner in inside.items() if inner is not None}
    return paths


def _in_variant(variant: Variant, paths: dict[Any, Any], by_name: bool) -> Any:
    """A path into a union may name the variant's tag, or go straight to its fields."""
    body = variant.body
    if variant.tag in paths and not (
        isinstance(body, Struct) and variant.tag in body.cls.model_fields
    ):
        return _in_json(body, paths[variant.tag], by_name)
    if variant.untyped:
        return paths.get("body")
    if isinstance(body, Newtype):
        return paths.get(body.field.name)
    return _in_json(body, paths, by_name)


def _copied(paths: Any) -> Any:
    """Paths as a new dict. `True` and None, which end a path, stay as they are."""
    if isinstance(paths, Mapping):
        return dict(paths)
    return dict.fromkeys(paths, True) if isinstance(paths, Set | list | tuple) else paths
