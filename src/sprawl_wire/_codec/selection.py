"""pydantic's options for leaving fields out of a dump, such as `exclude` and `exclude_unset`."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic_core import to_jsonable_python
from pydantic_core.core_schema import SerializationInfo

from .codec import Codec
from .instances import Fields, given_keys
from .raw import RawJson
from .shapes import Field, ListOf, Newtype, Nullable, Shape, Struct, Union, Variant
from .writer import Getter, body_getter


@dataclass(frozen=True)
class _Choice:
    """The options that apply to every model in a dump."""

    by_name: bool
    exclude_unset: bool
    exclude_defaults: bool
    exclude_none: bool

    def __call__(self, struct: Struct) -> Getter:
        fields = struct.held_fields

        def chosen_fields(model: Any) -> Fields:
            values = vars(model)
            return {
                field.name if self.by_name else field.key: values[field.key]
                for field in fields
                if not self._leaves_out(model, field, values[field.key])
            }

        return chosen_fields

    def _leaves_out(self, model: Any, field: Field, value: Any) -> bool:
        if self.exclude_none and value is None:
            return True
        if self.exclude_defaults and value == field.keyword_default:
            return True
        # A patch that clears a field must say so, though the wire would omit it.
        if self.exclude_unset:
            return field.key not in given_keys(model)
        return bool(field.omit and value == field.wire_default)

    def form(self, value: Any) -> Any:
        """Stands in for `wire_form`."""
        if isinstance(value, RawJson):
            return value.__wire__
        return value.__layout__.wire_getter(self)(value)


_AS_ON_THE_WIRE = _Choice(False, False, False, False)


def selected(codec: Codec, value: Any, options: SerializationInfo) -> Any:
    """The JSON of `value` as plain dicts and lists, less what `options` leave out."""
    by_name = options.by_alias is False
    choice = _Choice(by_name, options.exclude_unset, options.exclude_defaults, options.exclude_none)
    if choice != _AS_ON_THE_WIRE:
        body = body_getter(codec.shape, choice)(value)
        data = orjson.loads(orjson.dumps(body, choice.form, codec.key_order))
    else:
        data = codec.dump(value)
    if options.include is None and options.exclude is None:
        return data
    include = _in_json(codec.shape, options.include, by_name)
    return to_jsonable_python(
        data, include=include, exclude=_in_json(codec.shape, options.exclude, by_name)
    )


def _in_json(shape: Shape | None, paths: Any, by_name: bool) -> Any:
    """Rewrites `include` or `exclude`, which name a model's fields, for that model's JSON."""
    if isinstance(paths, Mapping):
        paths = dict(paths)
    elif isinstance(paths, Set | list | tuple):
        paths = dict.fromkeys(paths, True)
    else:
        return paths
    match shape:
        case Nullable(item):
            return _in_json(item, paths, by_name)
        case ListOf(item):
            return {index: _in_json(item, inner, by_name) for index, inner in paths.items()}
        case Struct(fields=fields):
            for field in fields:
                for spelling in paths.keys() & {field.name, field.key}:
                    inner = _in_json(field.shape, paths.pop(spelling), by_name)
                    paths[field.name if by_name else field.key] = inner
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
