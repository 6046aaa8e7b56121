"""Turns a model into the shallow JSON form that orjson writes.

orjson calls `wire_form` for each model that it meets. That reads `__wire__`, which for a plain
struct is another name for `__dict__`, so most models are written with no Python frame.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from pydantic import BaseModel

from .shapes import ListOf, Newtype, Shape, Struct, Union

Getter = Callable[[Any], Any]

wire_form: Getter = attrgetter("__wire__")

INSTANCE_DICT = vars(BaseModel)["__dict__"]
"""The descriptor behind `model.__dict__`."""


def wire_attribute(getter: Getter) -> Any:
    return INSTANCE_DICT if getter is vars else property(getter)


def body_getter(shape: Shape) -> Getter:
    """Gives a value's JSON as `shape` has it, without the tags around that."""
    match shape:
        case Struct(fields=fields):
            omitted = [(field.key, field.wire_default) for field in shape.held_fields if field.omit]
            getter = _omitting(omitted) if omitted else vars
            for field in fields:
                match field.shape:
                    case ListOf(Struct() as row) if row.cls.__layout__.variants:
                        getter = _rewriting(getter, field.key, body_getter(row))
            if to_stored := shape.to_stored:
                return lambda model: to_stored(dict(getter(model)))
            return getter
        case Newtype(field=field):
            return attrgetter(field.key)
        case Union(under=None):
            return wire_form
        case Union(under=under):
            return lambda model: model.__wire__[under]
    return lambda value: value


def tagging(getter: Getter, *tags: str | None) -> Getter:
    """Wraps what `getter` gives in the tags that are not None, outermost first."""
    match [tag for tag in tags if tag is not None]:
        case [outer, inner]:
            return lambda model: {outer: {inner: getter(model)}}
        case [only]:
            return lambda model: {only: getter(model)}
    return getter


def untyped_form(model: Any) -> Any:
    fields = vars(model)
    return fields["tag"] if fields["body"] is None else {fields["tag"]: fields["body"]}


def _omitting(omitted: list[tuple[str, Any]]) -> Getter:
    def written_fields(model: Any) -> dict[str, Any]:
        fields: dict[str, Any] = vars(model).copy()
        for key, default in omitted:
            if fields[key] == default:
                del fields[key]
        return fields

    return written_fields


def _rewriting(getter: Getter, key: str, row_body: Getter) -> Getter:
    """Rows that are variants would otherwise write their tags."""
    return lambda model: getter(model) | {key: [*map(row_body, vars(model)[key])]}
