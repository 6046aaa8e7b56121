"""The bases of every declared model."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

import orjson
from pydantic import BaseModel
from pydantic_core import CoreSchema, ValidationError, core_schema

from .codec import MAX_FRAME_BYTES, write
from .declare import fields_of, members_of
from .in_pydantic import body_serializer, model_schema
from .instances import given_keys, set_given
from .json_schema import json_schema
from .json_text import JsonText
from .layout import Layout, NewtypeLayout, UntypedLayout
from .raw import Payload
from .shapes import Struct
from .writer import wire_attribute

# The options of pydantic's that ask for what we do anyway. Any other can't be honoured.
_JSON_OPTIONS = {"strict": True, "extra": "ignore", "by_alias": True, "by_name": False}
_PYTHON_OPTIONS = _JSON_OPTIONS | {"extra": "forbid", "by_name": True, "from_attributes": False}


class _Hidden:
    def __repr__(self) -> str:
        return "<hidden>"


class Model(BaseModel, frozen=True):
    """A frozen pydantic model that is always fit for the wire.

    Its `__dict__` is its JSON body: every field, under its wire key, in wire order. Every way to
    make one checks it, and pydantic's own validator and serialiser call the same codec.

    Class keywords:
        tag: it is a variant of a union, under this tag. With no fields it is the bare tag.
        under: its union sits inside a wider one, under this tag.
        newtype: its body is the value of its one field.
        untyped: it stands for all of these tags; those in `bare` have no body.
        closed: an unknown key in a frame is refused, not ignored.
        Any other keyword comes from `PayloadModel`, and says how the struct is stored.
    """

    __layout__: ClassVar[Layout]

    def __init_subclass__(
        cls,
        *,
        tag: str | None = None,
        under: str | None = None,
        newtype: bool = False,
        untyped: Collection[str] | None = None,
        bare: Collection[str] = (),
        closed: bool = False,
        frozen: bool = True,
        **as_stored: Any,
    ) -> None:
        if hasattr(cls, "__layout__"):
            raise TypeError("a wire model can't be subclassed; hold it in a model of your own")
        if cls.__module__ == __name__:  # Another base.
            return
        struct = Struct(cls.__name__, cls, fields_of(cls), closed, **as_stored)
        if untyped is not None:
            cls.__layout__ = UntypedLayout(struct, under, untyped, bare)
        elif newtype:
            cls.__layout__ = NewtypeLayout(struct, tag, under)
        else:
            cls.__layout__ = Layout(struct, tag, under, body=struct)
        cls.__wire__ = wire_attribute(cls.__layout__.wire_getter())  # type: ignore[attr-defined]

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        # Only now, or pydantic would take these properties for the fields' defaults.
        for field in cls.__layout__.struct.fields if cls.model_fields else ():
            if field.name != field.key:
                setattr(cls, field.name, property(attrgetter(field.key)))

    # Making one

    def __init__(self, /, **keywords: Any) -> None:
        """Check the keywords as the wire would, or raise `WireError`."""
        self.__layout__.build(self, keywords)

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """The same as the constructor: there is no unchecked way to make a model."""
        model = cls(**values)
        if _fields_set is not None:
            fields = cls.__layout__.struct.fields
            set_given(model, [field.key for field in fields if field.name in _fields_set])
        return model

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A model with `update` applied. Its keys are field names or wire keys.

        Raises:
            WireError: for a key or a value that the constructor would refuse.
        """
        return self.__layout__.updated(self, update) if update else self

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Read this model's own body from Python values, with the constructor's defaults.

        Raises:
            WireError: if it does not fit, or has an unknown key.
            TypeError: for an option that would change those rules.
        """
        if options:
            _refuse_other_options(options, _PYTHON_OPTIONS)
        model: Self = cls.__layout__.codec.read(obj)
        return model

    @classmethod
    def model_validate_json(
        cls, json_data: JsonText, *, max_bytes: int = MAX_FRAME_BYTES, **options: Any
    ) -> Self:
        """Read this model's own body, without its tag, by the rules of the wire.

        Raises:
            WireError: if it does not fit, or is over `max_bytes`.
            TypeError: for an option that would change those rules.
        """
        if options:
            extra = "forbid" if cls.__layout__.struct.closed else "ignore"
            _refuse_other_options(options, _JSON_OPTIONS | {"extra": extra})
        model: Self = cls.__layout__.json_codec.decode(json_data, max_bytes)
        return model

    # Writing one

    def model_dump(self, **options: Any) -> Any:
        """This model's own body, as the dicts and lists of its JSON, with pydantic's options."""
        if options:
            return body_serializer(self.__layout__).to_python(self, **options)
        return self.__layout__.codec.dump(self)

    def model_dump_json(self, *, max_bytes: int = MAX_FRAME_BYTES, **options: Any) -> str:
        """This model's own body, without its tag. With no option, it is exactly what serde writes.

        Raises:
            WireError: if it is over `max_bytes`.
        """
        if not options:
            return self.__layout__.codec.encode(self, max_bytes).decode()
        text = body_serializer(self.__layout__).to_json(self, **options)
        return write(self, orjson.Fragment(text), max_bytes).decode()  # A fragment goes as it is.

    # Being a value

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))

    def __iter__(self) -> Any:
        values = vars(self)
        return iter([(field.name, values[field.key]) for field in self.__layout__.struct.fields])

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        for field in self.__layout__.struct.fields:
            value = vars(self)[field.key]
            yield field.name, _Hidden() if field.private and value is not None else value

    def __reduce__(self) -> tuple[Any, ...]:
        given = given_keys(self)
        return _unpickled, (
            type(self),
            vars(self),
            None if len(given) == len(vars(self)) else given,
        )

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    # Fitting into pydantic

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        if not hasattr(cls, "__layout__"):
            return core_schema.is_instance_schema(cls)
        return model_schema(cls.__layout__)

    if not TYPE_CHECKING:
        # pydantic keeps these for each instance. Ours are the same for all, and cost nothing.
        __pydantic_extra__ = __pydantic_private__ = None

        @property
        def __pydantic_fields_set__(self):
            given = given_keys(self)
            return {field.name for field in self.__layout__.struct.fields if field.key in given}

        @classmethod
        def model_json_schema(cls, *arguments, **options):
            """The JSON Schema of this model's own body, as `model_validate` reads it."""
            schema = super().model_json_schema(*arguments, **options)
            if not cls.__layout__.needs_tag:
                return schema
            heading = {key: schema[key] for key in ("title", "description")}
            return heading | json_schema(cls.__layout__.codec.shape, refer=lambda _: None)

        def __setattr__(self, name: str, value: object = None) -> NoReturn:
            # pydantic's own error would show the value, and it lets `_names` through.
            frozen = {"type": "frozen_instance", "loc": (name,), "input": None}
            raise ValidationError.from_exception_data(type(self).__name__, [frozen])

        __delattr__ = __setattr__

        # pydantic's own forms of these would skip our checks, or show the input in an error.
        copy = model_copy

        @classmethod
        def parse_raw(cls, b):
            """The same as `model_validate_json`."""
            return cls.model_validate_json(b)

        @classmethod
        def model_validate_strings(cls, obj, **options):
            """The same as `model_validate`: no text is read as a number."""
            return cls.model_validate(obj, **options)


class PayloadModel(Model, frozen=True):
    """A model that a ledger stores, as an event's data or inside it. Its keys are written sorted.

    `kind` is the kind of event whose data it is. Where what is stored differs from the fields, it
    defines the static methods `_to_stored`, `_from_stored` and `_from_dump`: see `shapes.Struct`.
    """

    __kind__: ClassVar[Any]

    def __init_subclass__(cls, *, kind: str | None = None, frozen: bool = True) -> None:
        cls.__kind__ = kind
        super().__init_subclass__(
            sorted_keys=True,
            to_stored=getattr(cls, "_to_stored", None),
            from_stored=getattr(cls, "_from_stored", None),
            from_dump=getattr(cls, "_from_dump", None),
        )

    def payload(self) -> Payload:
        """This model as an event's `data`.

        Raises:
            WireError: if untyped JSON in it holds a float, which no ledger may.
        """
        return Payload.of(self.model_dump())


def tags_with_no_model(tags: Iterable[str], typed: Any) -> tuple[str, ...]:
    """The `tags` that no model in the union `typed` has."""
    taken = {variant.tag for model in members_of(typed) for variant in model.__layout__.variants}
    return tuple(tag for tag in tags if tag not in taken)


def _refuse_other_options(options: Mapping[str, Any], honoured: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name == "context":  # It is for validators, and ours read none.
            continue
        if name not in honoured:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        if value not in (None, honoured[name]):
            raise TypeError(f"{name}={value!r} is not supported: the wire fixes what is accepted")


def _unpickled(cls: type[Model], fields: dict[str, Any], given: Collection[str] | None) -> Model:
    model = cls(**fields)
    if given is not None:
        set_given(model, given)
    return model
