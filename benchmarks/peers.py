"""The same wire in other libraries, generated from our shapes so that none can fall behind.

Each peer checks integer bounds, patterns and words. None checks payloads or depth, as we do.
"""

import re
import warnings
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, NewType

import attrs
import cattrs.gen
import cattrs.preconf.orjson
import msgspec
import orjson
import pydantic
from typing_extensions import TypedDict

from sprawl_wire._codec import shapes


class _Peer:
    def __init__(self):
        self._types = {}

    def type_of(self, shape):
        if id(shape) not in self._types:
            self._types[id(shape)] = self._declare(shape)
        return self._types[id(shape)]

    def enum(self, members):
        return type(members[0])

    def _declare(self, shape):
        match shape:
            case shapes.Boolean():
                return bool
            case shapes.Integer():
                return self.integer(shape.least, 2**shape.bits - 1)
            case shapes.Text(pattern=pattern):
                return self.pattern(f"^(?:{pattern})$") if pattern else str
            case shapes.Enum(members=members):
                return self.enum(members)
            case shapes.Json():
                return Any
            case shapes.Nullable(item):
                return self.type_of(item) | None
            case shapes.ListOf(item):
                return list[self.type_of(item)]
            case shapes.Pair(items):
                return tuple[tuple(map(self.type_of, items))]
            case shapes.Newtype(field=field):
                return self.type_of(field.shape)
            case shapes.Struct():
                return self.struct(shape)
            case shapes.Union():
                return self.union(shape)


def _default(field):
    return [] if field.wire_default == () else field.wire_default


class Pydantic(_Peer):
    """The strongest pydantic form that we know of.

    Frozen models whose fields have the wire's keys, a callable discriminator over one-key
    `TypedDict`s, and orjson at both ends. It keeps a union's value as a dict.
    """

    def __init__(self):
        super().__init__()
        self._omitted = {}

    def integer(self, least, most):
        return Annotated[int, pydantic.Field(strict=True, ge=least, le=most)]

    def pattern(self, pattern):
        return Annotated[str, pydantic.Field(pattern=pattern)]

    def enum(self, members):
        return Literal[tuple(members)]

    def struct(self, shape):
        fields = {
            field.key: (self.type_of(field.shape), _default(field) if field.omit else ...)
            for field in shape.fields
        }
        with warnings.catch_warnings(action="ignore"):  # A field named `schema` hides a method.
            model = pydantic.create_model(shape.name, __config__={"frozen": True}, **fields)
        if omitted := [(field.key, _default(field)) for field in shape.fields if field.omit]:
            self._omitted[model] = omitted
        return model

    def union(self, shape):
        def member(variant):
            if variant.body is None:
                return Literal[variant.tag]
            return TypedDict(variant.tag, {variant.tag: self.type_of(variant.body)})

        def tag_of(value):
            if type(value) is str:
                return value
            if type(value) is dict and len(value) == 1:
                (tag,) = value
                return tag
            return None

        members = [Annotated[member(v), pydantic.Tag(v.tag)] for v in shape.variants]
        return Annotated[reduce(or_, members), pydantic.Discriminator(tag_of)]

    def codec(self, shape):
        validate = pydantic.TypeAdapter(self.type_of(shape)).validator.validate_python
        omitted = self._omitted

        def fields_of(model):
            fields = model.__dict__
            if type(model) in omitted:
                fields = fields.copy()
                for key, default in omitted[type(model)]:
                    if fields[key] == default:
                        del fields[key]
            return fields

        return (
            lambda text: validate(orjson.loads(text)),
            lambda value: orjson.dumps(value, fields_of).decode(),
        )


class Cattrs(_Peer):
    """Frozen attrs classes over orjson, with tag dispatch and cattrs' quickest settings."""

    def __init__(self):
        super().__init__()
        self.converter = cattrs.preconf.orjson.make_converter(detailed_validation=False)

    def _checked(self, base, check):
        checked = NewType("Checked", base)
        self.converter.register_structure_hook(checked, check)
        return checked

    def integer(self, least, most):
        def check(value, _):
            if type(value) is not int or not least <= value <= most:
                raise ValueError
            return value

        return self._checked(int, check)

    def pattern(self, pattern):
        matches = re.compile(pattern).fullmatch

        def check(value, _):
            if not matches(value):
                raise ValueError
            return value

        return self._checked(str, check)

    def struct(self, shape):
        fields, options = {}, {}
        for field in shape.fields:
            default = _default(field) if field.omit else attrs.NOTHING
            fields[field.name] = attrs.field(
                type=self.type_of(field.shape), default=default, kw_only=True
            )
            options[field.name] = cattrs.gen.override(rename=field.key)
        cls = attrs.make_class(shape.name, fields, slots=True, frozen=True)
        read = cattrs.gen.make_dict_structure_fn(cls, self.converter, **options)
        write = cattrs.gen.make_dict_unstructure_fn(cls, self.converter, **options)
        omitted = [(field.key, _default(field)) for field in shape.fields if field.omit]

        # cattrs' own `omit_if_default` moves those keys to the end, which changes the bytes.
        def write_omitting(value):
            body = write(value)
            for key, default in omitted:
                if body[key] == default:
                    del body[key]
            return body

        self.converter.register_structure_hook(cls, read)
        self.converter.register_unstructure_hook(cls, write_omitting if omitted else write)
        return cls

    def union(self, shape):
        cls = attrs.make_class(shape.name, ["tag", "body"], slots=True, frozen=True)
        bare = {
            variant.tag: cls(variant.tag, None)
            for variant in shape.variants
            if variant.body is None
        }
        bodies = {
            variant.tag: self.type_of(variant.body)
            for variant in shape.variants
            if variant.body is not None
        }
        readers = {tag: self.converter.get_structure_hook(body) for tag, body in bodies.items()}
        writers = {tag: self.converter.get_unstructure_hook(body) for tag, body in bodies.items()}

        def read(value, _):
            if type(value) is str:
                return bare[value]
            ((tag, body),) = value.items()
            return cls(tag, readers[tag](body, bodies[tag]))

        def write(variant):
            return (
                variant.tag
                if variant.tag in bare
                else {variant.tag: writers[variant.tag](variant.body)}
            )

        self.converter.register_structure_hook(cls, read)
        self.converter.register_unstructure_hook(cls, write)
        return cls

    def codec(self, shape):
        cls = self.type_of(shape)
        read = self.converter.get_structure_hook(cls)
        write = self.converter.get_unstructure_hook(cls)
        return (
            lambda text: read(orjson.loads(text), cls),
            lambda value: orjson.dumps(write(value)).decode(),
        )


class Msgspec(_Peer):
    """msgspec has no outside tagging, so a union is a struct with one field set."""

    def integer(self, least, most):
        return Annotated[int, msgspec.Meta(ge=least, le=min(most, 2**63 - 1))]

    def pattern(self, pattern):
        return Annotated[str, msgspec.Meta(pattern=pattern)]

    def struct(self, shape):
        fields = [
            (field.name, self.type_of(field.shape), *[msgspec.UNSET] * field.omit)
            for field in shape.fields
        ]
        keys = {field.name: field.key for field in shape.fields}
        return msgspec.defstruct(shape.name, fields, rename=keys, kw_only=True, frozen=True)

    def union(self, shape):
        variants = [
            (a.tag, self.type_of(a.body), msgspec.UNSET)
            for a in shape.variants
            if a.body is not None
        ]
        tagged = msgspec.defstruct(shape.name, variants, forbid_unknown_fields=True, frozen=True)
        bare = tuple(variant.tag for variant in shape.variants if variant.body is None)
        return tagged | Literal[bare] if bare else tagged

    def codec(self, shape):
        write = msgspec.json.Encoder().encode
        return msgspec.json.Decoder(self.type_of(shape)).decode, lambda value: write(value).decode()
