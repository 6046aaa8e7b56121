"""The base of every declared model."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

from pydantic import BaseModel
from pydantic_core import CoreSchema, ValidationError, core_schema

from .codec import MAX_FRAME_BYTES, JsonText
from .declare import fields_of, members_of
from .layout import Layout, NewtypeLayout, UntypedLayout
from .raw import Payload
from .reader import set_fields
from .shapes import Struct
from .writer import wire_attribute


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
        untyped: it stands for all of these tags, untyped; those in `bare` have no body.
        closed: an unknown key is refused, not ignored.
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
    ) -> None:
        if cls.__module__ == __name__:
            return
        if hasattr(cls, "__layout__"):
            raise TypeError("a wire model can't be subclassed; hold it in a model of your own")
        struct = Struct(
            cls.__name__,
            cls,
            fields_of(cls),
            closed,
            getattr(cls, "_from_stored", None),
            getattr(cls, "_to_stored", None),
        )
        if untyped is not None:
            cls.__layout__ = UntypedLayout(struct, under, untyped, bare)
        else:
            cls.__layout__ = (NewtypeLayout if newtype else Layout)(struct, tag, under)
        cls.__wire__ = wire_attribute(cls.__layout__.wire_getter())  # type: ignore[attr-defined]

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        # Only now, or pydantic would take these properties for the fields' defaults.
        for field in cls.__layout__.struct.fields if hasattr(cls, "__layout__") else ():
            if field.name != field.key:
                setattr(cls, field.name, property(attrgetter(field.key)))

    # Making one

    def __init__(self, /, **keywords: Any) -> None:
        set_fields(self, self.__layout__.build(keywords))

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """The same as the constructor: there is no unchecked way to make a model."""
        return cls(**values)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A model with `update` applied, checked as the constructor checks it."""
        return type(self)(**{**dict(self), **update}) if update else self

    @classmethod
    def model_validate(cls, obj: Any, **_: Any) -> Self:
        """Read this model's own body from Python values, by the rules of the wire."""
        model: Self = cls.__layout__.codec.read(obj)
        return model

    @classmethod
    def model_validate_json(
        cls, json_data: JsonText, *, max_bytes: int = MAX_FRAME_BYTES, **_: Any
    ) -> Self:
        """Read this model's own body, without its tag, by the rules of the wire."""
        model: Self = cls.__layout__.codec.decode(json_data, max_bytes)
        return model

    # Writing one

    def model_dump(self, **options: Any) -> Any:
        """This model's own body, as the dicts and lists of its JSON."""
        return super().model_dump(**options) if options else self.__layout__.codec.dump(self)

    def model_dump_json(self, *, max_bytes: int = MAX_FRAME_BYTES, **options: Any) -> str:
        """This model's own body, without its tag, exactly as serde writes it."""
        if options:
            return super().model_dump_json(**options)
        return self.__layout__.codec.encode(self, max_bytes).decode()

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
        return type(self).model_validate, (self.model_dump(),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    # Fitting into pydantic

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        if not hasattr(cls, "__layout__"):
            return core_schema.is_instance_schema(cls)
        return cls.__layout__.codec.core_schema()

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return cls.__layout__.codec.json_schema()

    if not TYPE_CHECKING:
        # pydantic keeps these for each instance. Ours are the same for all, and cost nothing.
        __pydantic_extra__ = __pydantic_private__ = None
        __pydantic_fields_set__ = property(lambda self: set(type(self).model_fields))

        def __setattr__(self, name: str, value: object = None) -> NoReturn:
            # pydantic's own error would show the value, and it lets `_names` through.
            frozen = {"type": "frozen_instance", "loc": (name,), "input": None}
            raise ValidationError.from_exception_data(type(self).__name__, [frozen])

        __delattr__ = __setattr__
        copy = model_copy

        @classmethod
        def parse_raw(cls, b: JsonText, **_: Any) -> Self:
            return cls.model_validate_json(b)

        @classmethod
        def model_validate_strings(cls, obj: Any, **_: Any) -> Self:
            return cls.model_validate(obj)


class PayloadModel(Model, frozen=True):
    """A model that a ledger stores, as an event's data or inside it."""

    __kind__: ClassVar[Any]

    def __init_subclass__(cls, *, kind: str | None = None, frozen: bool = True) -> None:
        cls.__kind__ = kind
        super().__init_subclass__()

    def payload(self) -> Payload:
        """This model as an event's `data`."""
        return Payload.of(self.model_dump())


def tags_with_no_model(tags: Iterable[str], typed: Any) -> tuple[str, ...]:
    """The `tags` that no model in the union `typed` has."""
    taken = {variant.tag for model in members_of(typed) for variant in model.__layout__.variants}
    return tuple(tag for tag in tags if tag not in taken)
