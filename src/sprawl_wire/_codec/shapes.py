"""What a declaration means. The reader, the writer and the contract all work from these shapes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

REQUIRED: Any = object()
"""Stands where a field has no default."""

Convert: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]


class Boolean(NamedTuple):
    name: str = "bool"


class Integer(NamedTuple):
    name: str
    bits: int
    least: int = 0


class Text(NamedTuple):
    name: str = "String"
    pattern: str | None = None
    """Matches the whole text, and means the same in Rust, Python and JavaScript."""
    wanted: str = "text"
    """The pattern in words, for errors."""


class Enum(NamedTuple):
    name: str
    members: tuple[StrEnum, ...]


class Json(NamedTuple):
    """Untyped JSON, held in a `cls`."""

    name: str
    cls: Any
    object_only: bool = False


class Nullable(NamedTuple):
    item: "Shape"


class ListOf(NamedTuple):
    item: "Shape"


class Pair(NamedTuple):
    """An array of exactly two items."""

    items: tuple["Shape", "Shape"]


class Derived(NamedTuple):
    """A default taken from an earlier field: its value, or what `table` gives for it."""

    source: str
    table: Mapping[Any, str] | None = None

    def value_in(self, earlier: Mapping[str, Any]) -> Any:
        # The source is absent when it failed to validate; that error is the one reported.
        value = earlier.get(self.source)
        return value if self.table is None else self.table.get(value)


class Field(NamedTuple):
    name: str
    """In Python."""
    key: str
    """On the wire, and in a model's `__dict__`."""
    shape: "Shape"
    wire_default: Any = REQUIRED
    """What a missing key reads as in JSON text."""
    keyword_default: Any = REQUIRED
    """What it reads as in a constructor, and in other Python values."""
    omit: bool = False
    private: bool = False
    held: Any = None
    """The `Field` that a model holds, where that differs from this one, which is stored."""


class Struct(NamedTuple):
    name: str
    cls: Any
    fields: tuple[Field, ...]
    closed: bool = False
    """Whether the wire refuses an unknown key."""
    sorted_keys: bool = False
    """Whether keys are written sorted, as in an event's data, and not in the fields' order."""
    to_stored: Convert | None = None
    """Turns the fields into the form that a ledger holds today, which is also the model's dump."""
    from_stored: Convert | None = None
    """Turns JSON from a ledger of any age into the fields. It may drop what is unreadable."""
    from_dump: Convert | None = None
    """The same for Python values. What is unreadable in those stays, and so is refused."""

    @property
    def held_fields(self) -> tuple[Field, ...]:
        """The fields as a model holds them."""
        return tuple(field.held or field for field in self.fields)


class Newtype(NamedTuple):
    """A model that is written as the value of its one field."""

    cls: Any
    field: Field


class Variant(NamedTuple):
    tag: str
    body: Any
    """Its `Shape`, or None for a variant that is written as its bare tag."""
    cls: Any = None
    """None for a wrapper, whose body is another union."""
    untyped: bool = False


class Union(NamedTuple):
    name: str
    variants: tuple[Variant, ...]
    under: str | None = None
    """The tag that wraps these variants inside a wider union."""


Scalar: TypeAlias = Boolean | Integer | Text | Enum
HasName: TypeAlias = Scalar | Json | Struct | Union
Shape: TypeAlias = HasName | Nullable | ListOf | Pair | Newtype


def reachable(shape: Shape) -> Iterator[Shape]:
    """`shape` and all that is inside it, outermost first, with repeats."""
    yield shape
    parts: Sequence[Shape] = ()
    match shape:
        case Nullable(item) | ListOf(item) | Newtype(field=Field(shape=item)):
            parts = [item]
        case Pair(items):
            parts = items
        case Struct(fields=fields):
            parts = [field.shape for field in fields]
        case Union(variants=variants):
            parts = [variant.body for variant in variants if variant.body is not None]
    for part in parts:
        yield from reachable(part)


def leaves(union: Union) -> Iterator[Variant]:
    """The variants that have a class, looking through wrappers."""
    for variant in union.variants:
        if isinstance(variant.body, Union):
            yield from leaves(variant.body)
        else:
            yield variant


def unwrapped(shape: Shape) -> Shape:
    """What a value that is not null is written as."""
    match shape:
        case Nullable(item):
            return unwrapped(item)
        case Newtype(field=field):
            return unwrapped(field.shape)
    return shape


def type_name(shape: Shape) -> str:
    """A shape in the manual's notation, such as `u64?` or `[(String, u64)]`."""
    match shape:
        case Nullable(item):
            return f"{type_name(item)}?"
        case ListOf(item):
            return f"[{type_name(item)}]"
        case Pair(items):
            return f"({', '.join(map(type_name, items))})"
        case Newtype(field=field):
            return type_name(field.shape)
    return shape.name
