"""Makes our models, unions and scalars work as fields of a user's own pydantic model.

pydantic calls our codec and knows nothing of a model's inside, so no setting of the outer model
changes what ours accepts.
"""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from pydantic import GetJsonSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema, PydanticSerializationUnexpectedValue, SchemaSerializer
from pydantic_core import core_schema as core

from .codec import Codec
from .json_schema import documented_schema
from .layout import Layout
from .selection import selected
from .shapes import REQUIRED, Enum, Integer, Shape, Struct, Text, Union, Variant
from .validators import ranked_schema, with_pydantic_errors

_WRONG_TYPE = object()


def scalar_schema(shape: Integer | Text) -> CoreSchema:
    """Our check runs after pydantic's own int or str, so a user's constraints add to it."""
    plain = core.int_schema if isinstance(shape, Integer) else core.str_schema
    check = with_pydantic_errors(Codec(shape).read)

    def schema(strict: bool) -> CoreSchema:
        # pydantic's error for a wrong type shows the input, so our check refuses a stand-in.
        typed = core.with_default_schema(
            plain(strict=strict), default=_WRONG_TYPE, on_error="default", validate_default=False
        )
        return core.no_info_after_validator_function(check, typed)

    # Strict, unless the user's field says `strict=False`.
    return core.lax_or_strict_schema(
        schema(strict=False), schema(strict=True), strict=True, metadata=_described(shape)
    )


def model_schema(layout: Layout) -> CoreSchema:
    """A model is written as its body, unless it needs its tag. It reads with its tags too."""
    cls, codec = layout.struct.cls, layout.codec
    tagged = Union(cls.__name__, layout.variants, layout.under)
    if layout.needs_tag:
        codec = Codec(tagged)
    ref = f"{cls.__module__}.{cls.__qualname__}:{id(cls)}"
    return _schema(codec, ref, tagged)


def union_schema(union: Union) -> CoreSchema:
    """One of our unions is always written with its tag."""
    return _schema(Codec(union, int(union.under is not None)), f"sprawl_wire.{union.name}:0", union)


def member_schema(member: Union) -> CoreSchema:
    """As `union_schema`, for one member's part of a union, which has no name of its own."""
    return _schema(Codec(member, int(member.under is not None)), None, member)


@cache
def body_serializer(layout: Layout) -> SchemaSerializer:
    """Writes a model's own body, and takes all of pydantic's options for a dump."""
    return SchemaSerializer(core.any_schema(serialization=_serializer(layout.codec)))


def _schema(codec: Codec, ref: str | None, tagged: Union) -> CoreSchema:
    # What one of our unions wrote must read as a user's own union of the same classes. So these
    # are the other forms that it reads, by their outer tag.
    with_tags = {}
    if tagged.under is not None:
        wrapper = Variant(tagged.under, tagged)
        with_tags[tagged.under] = Codec(Union(tagged.name, (wrapper,)))
    required = frozenset[str]()
    if isinstance(struct := codec.shape, Struct):
        required = frozenset(f.key for f in struct.fields if f.wire_default is REQUIRED)
        for variant in tagged.variants:
            with_tags[variant.tag] = Codec(tagged, codec.level - 1)

    def read(value: Any) -> tuple[Any, bool]:
        """A probe's body is also an attach with defaults, so needing a default is inexact."""
        if not isinstance(value, Mapping):
            return codec.read(value), True
        if len(value) == 1:
            ((key, body),) = value.items()
            if key in with_tags and isinstance(body, Mapping):
                return with_tags[key].read(value), True
        return codec.read(value), value.keys() >= required

    return ranked_schema(
        tagged.name,
        read,
        ref=ref,
        metadata=_described(codec.shape),
        serialization=_serializer(codec),
    )


def _serializer(codec: Codec) -> core.SerSchema:
    def serialise(value: Any, options: core.SerializationInfo) -> Any:
        if type(value) not in codec.classes:
            # This tells a user's union to try its next member.
            raise PydanticSerializationUnexpectedValue(f"expected {codec.name}")
        return selected(codec, value, options)

    return core.plain_serializer_function_ser_schema(serialise, info_arg=True)


def _described(shape: Shape) -> dict[str, Any]:
    def json_schema(_: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return documented_schema(shape, partial(_reference, handler))

    return {"pydantic_js_functions": [json_schema]}


def _reference(handler: GetJsonSchemaHandler, shape: Shape) -> dict[str, Any] | None:
    """The `$ref` of one of our unions, models or enums. pydantic files it under `$defs`."""
    match shape:
        case Union():
            schema = union_schema(shape)
        case Struct(cls=cls):
            schema = model_schema(cls.__layout__)
        case Enum(members=members):
            schema = TypeAdapter(type(members[0])).core_schema
        case _:
            return None
    # The handler would write out the outermost schema in place, so it is given a list of them.
    reference: dict[str, Any] = handler(core.list_schema(schema))["items"]
    return reference
