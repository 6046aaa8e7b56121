"""The marks that declarations are written with, and the walk from an annotation to its shape."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import cache, reduce
from inspect import get_annotations
from operator import or_
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    NamedTuple,
    NewType,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)
from typing import Union as TypingUnion

from pydantic_core import CoreSchema

from .codec import Codec
from .in_pydantic import member_schema, scalar_schema, union_schema
from .layout import Layout
from .raw import Payload, RawJson
from .shapes import (
    REQUIRED,
    Boolean,
    Derived,
    Enum,
    Field,
    Integer,
    Json,
    ListOf,
    Nullable,
    Pair,
    Shape,
    Text,
    Union,
    Variant,
    type_name,
)

T = TypeVar("T")

_DEFAULTED, _OMIT, _PRIVATE = _FIELD_MARKS = "defaulted", "omit", "private"

Defaulted: TypeAlias = Annotated[T, _DEFAULTED]
"""A missing key reads as the field's default. Without this mark, only the constructor uses it."""

Omit: TypeAlias = Annotated[T, _OMIT]
"""A missing key reads as the default, and the key is not written while it has that value."""

Private: TypeAlias = Annotated[T, _PRIVATE]
"""The value is hidden in `repr`."""

RawObject: TypeAlias = Annotated[RawJson, "object"]
"""Untyped JSON that must be an object."""

_BUILT_IN: dict[Any, Shape] = {
    bool: Boolean(),
    str: Text(),
    RawJson: Json("Raw", RawJson),
    RawObject: Json("RawObject", RawJson, object_only=True),
    Payload: Json("Payload", Payload),
}


class Named:
    """`Named[T, marker]` declares a scalar or a union that users name in their own annotations.

    A type checker sees plain `T`. At run time the marker builds an annotation that keeps its checks
    even under FastAPI, which strips the outermost `Annotated` from a parameter.
    """

    def __class_getitem__(cls, arguments: tuple[Any, Any]) -> Any:
        inner, marker = arguments
        return marker.around(inner)


class _Shaped:
    """`Annotated` metadata that gives a type its shape, in our models and in a user's."""

    def __init__(self, shape: Shape, schema_of: Callable[[Any], CoreSchema]) -> None:
        self.shape = shape
        self._schema_of = schema_of

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return self._schema_of(self.shape)


class _Scalar(_Shaped):
    def __init__(self, shape: Integer | Text) -> None:
        super().__init__(shape, scalar_schema)

    def around(self, plain: Any) -> Any:
        scalar = NewType(type_name(self.shape), Annotated[plain, self])  # type: ignore[misc]
        scalar.__module__ = "sprawl_wire"
        return scalar


class Tagged:
    """Marks a union of models as tagged from outside, and names it: `Named[A | B, Tagged(…)]`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def around(self, union: Any) -> Any:
        members = {member: _variants_of(member) for member in members_of(union)}
        wrappers = {under for under, _ in members.values()}
        # A wrapper that every member has is outside this union. Any other is one of its variants.
        outside = wrappers.pop() if len(wrappers) == 1 else None
        variants: list[Variant] = []
        marked = []
        for member, (under, own) in members.items():
            if under not in (None, outside):
                own = (Variant(under, shape_of(member)),)
            variants += own
            # Each member demands its tag too, for when the union's own marker is stripped.
            alone = _Shaped(Union(self._name, own, outside), member_schema)
            marked.append(Annotated[member, alone])
        if len({variant.tag for variant in variants}) != len(variants):
            raise TypeError(f"{self._name} has a tag twice")
        whole = _Shaped(Union(self._name, tuple(variants), outside), union_schema)
        return Annotated[reduce(or_, marked), whole]


class Untagged:
    """Marks the rows of a list as variants outside their union, so written with no tag."""


class StoredAs(NamedTuple):
    """Marks a payload's field that is stored as another type. Its model converts between them."""

    annotation: Any
    default: Any


def integer(name: str, bits: int, least: int = 0) -> object:
    """Marks an `int` as unsigned, with this many bits."""
    return _Scalar(Integer(name, bits, least))


def text(name: str, pattern: str | None = None, wanted: str = "text") -> object:
    """Marks a `str` as matching `pattern`, which `wanted` puts in words."""
    return _Scalar(Text(name, pattern, wanted))


def derived(source: str, table: Mapping[Any, str] | None = None) -> Any:
    """A default that is the earlier field `source`, or what `table` gives for it."""
    return Derived(source, table)


def members_of(union: Any) -> tuple[Any, ...]:
    return get_args(union) if get_origin(union) in (UnionType, TypingUnion) else (union,)


def shape_of(annotation: Any) -> Shape:
    """The shape that an annotation declares. One that leaves room for a guess is a `TypeError`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation in _BUILT_IN:
        return _BUILT_IN[annotation]
    if isinstance(annotation, NewType):
        return shape_of(annotation.__supertype__)
    if origin is Annotated:
        match arguments:
            case (_, _Shaped(shape=shape)):
                return shape
            case (variant, Untagged()):
                return codec_of(variant).shape
            case (_, *marks) if any(mark in _FIELD_MARKS for mark in marks):
                raise TypeError("a mark goes around a field's whole type: Omit[str | None]")
    elif origin in (UnionType, TypingUnion) and len(arguments) == 2 and arguments[1] is NoneType:
        return Nullable(shape_of(arguments[0]))
    elif origin is tuple and len(arguments) == 2:
        first, second = arguments
        return (
            ListOf(shape_of(first)) if second is ... else Pair((shape_of(first), shape_of(second)))
        )
    elif isinstance(annotation, type):
        if issubclass(annotation, StrEnum) and all(m.name == m.upper() for m in annotation):
            return Enum(annotation.__name__, tuple(annotation))
        # A variant has a shape only inside a `Tagged` union, or when it is marked `Untagged`.
        if (layout := _layout(annotation)) and not layout.variants:
            return layout.codec.shape
    raise TypeError(f"{annotation!r} has no shape on the wire")


@cache
def codec_of(annotation: Any) -> Codec:
    """The codec of a model's own body, or of any other declared type."""
    if layout := _layout(annotation):
        return layout.codec
    shape = shape_of(annotation)
    return Codec(shape, level=int(isinstance(shape, Union) and shape.under is not None))


def fields_of(cls: type) -> tuple[Field, ...]:
    return tuple(
        _field(name, annotation, vars(cls).get(name, REQUIRED))
        for name, annotation in get_annotations(cls).items()
    )


def _field(name: str, annotation: Any, default: Any) -> Field:
    marks: list[Any] = []
    if get_origin(annotation) is Annotated:
        annotation, *marks = get_args(annotation)
        if isinstance(stored := marks[-1], StoredAs):
            return _field(name, *stored)._replace(held=_field(name, annotation, default))
        if others := [mark for mark in marks if mark not in _FIELD_MARKS]:
            annotation = Annotated[annotation, *others]
    shape = shape_of(annotation)
    plain = default is REQUIRED or isinstance(default, str | int | tuple | None)
    if not plain and not _layout(default):
        raise TypeError(f"the default of {name} must be a plain value, a model or derived(...)")
    if isinstance(shape, Nullable):
        if default is not None:
            raise TypeError(f"{name} is optional, so its default must be None")
        wire_default = None
    elif _DEFAULTED in marks or _OMIT in marks:
        if default is REQUIRED:
            raise TypeError(f"{name} is marked as having a default, and has none")
        wire_default = default
    else:
        wire_default = REQUIRED
    key = name.removesuffix("_")
    return Field(name, key, shape, wire_default, default, _OMIT in marks, _PRIVATE in marks)


def _variants_of(member: Any) -> tuple[str | None, tuple[Variant, ...]]:
    """The wrapper tag, if any, and the variants that a member brings to a union."""
    if (layout := _layout(member)) and layout.variants:
        return layout.under, layout.variants
    if isinstance(shape := shape_of(member), Union):
        return shape.under, shape.variants
    raise TypeError(f"{member!r} has no tag, so it can't be a variant")


def _layout(annotation: Any) -> Layout | None:
    return getattr(annotation, "__layout__", None)
