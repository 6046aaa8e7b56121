"""Turns a model into the shallow JSON form that orjson writes.

orjson calls `wire_form` for each model that it meets. That reads `__wire__`, which for a plain
struct is another name for `__dict__`, so most models are written with no call into Python.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeAlias

from .instances import INSTANCE_DICT, Fields
from .shapes import ListOf, Newtype, Shape, Struct, Union

Getter: TypeAlias = Callable[[Any], Any]
ChooseFields: TypeAlias = Callable[[Struct], Getter]
"""For a struct, gives the function that picks the fields to write from one of its models."""

wire_form: Getter = attrgetter("__wire__")
all_fields: Getter = attrgetter("__dict__")


def wire_attribute(getter: Getter) -> Any:
    """The class attribute that makes `model.__wire__` give `getter(model)`."""
    return INSTANCE_DICT if getter is all_fields else property(getter)


def wire_fields(struct: Struct) -> Getter:
    """Picks every field except an `Omit` one that is at its default."""
    omitted = [(field.key, field.wire_default) for field in struct.held_fields if field.omit]

    def without_omitted(model: Any) -> Fields:
        fields: Fields = model.__dict__.copy()
        for key, default in omitted:
            if fields[key] == default:
                del fields[key]
        return fields

    return without_omitted if omitted else all_fields


def body_getter(shape: Shape, choose: ChooseFields = wire_fields) -> Getter:
    """Gives a value's JSON as `shape` has it, without the tags around that."""
    match shape:
        case Struct(to_stored=to_stored):
            getter = choose(shape)
            for field in shape.fields:
                match field.shape:
                    case ListOf(Struct() as row) if row.cls.__layout__.variants:
                        getter = _untagging(getter, field.key, body_getter(row, choose))
            return (lambda model: to_stored(dict(getter(model)))) if to_stored else getter
        case Newtype(field=field):
            return attrgetter(field.key)
        case Union(under=None) if choose is wire_fields:
            return wire_form
        case Union(under=str(under)):
            return lambda model: model.__layout__.wire_getter(choose)(model)[under]
    return lambda value: value


def tagging(getter: Getter, *tags: str | None) -> Getter:
    """Wraps what `getter` gives in the tags that are not None, outermost first."""
    match [tag for tag in tags if tag is not None]:
        case [outer, inner]:
            return lambda model: {outer: {inner: getter(model)}}
        case [only] if getter is all_fields:
            return lambda model: {only: model.__dict__}
        case [only]:
            return lambda model: {only: getter(model)}
    return getter


def _untagging(getter: Getter, key: str, row_body: Getter) -> Getter:
    """For a list of variants that stand outside their union. Each would write its own tag."""

    def with_bare_rows(model: Any) -> Fields:
        fields: Fields = getter(model)
        return fields | {key: [*map(row_body, fields[key])]} if key in fields else fields

    return with_bare_rows
