"""How a model class sits on the wire: its body, its tags and its constructor."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from ..errors import mismatch
from .codec import Codec
from .instances import Fields, given_keys, new, set_fields, set_given
from .reader import Source, filler, keyword_reader
from .shapes import REQUIRED, Derived, Newtype, Shape, Struct, Union, Variant, unwrapped
from .unfit import checked, unknown_key
from .writer import ChooseFields, Getter, all_fields, body_getter, tagging, wire_fields


class Layout:
    """A struct, which may be a variant under `tag`, which may be wrapped `under` another tag.

    Attributes:
        variants: what the class brings to a union.
        needs_tag: its body is empty or a bare value, which is too little to tell its class by.
    """

    def __init__(self, struct: Struct, tag: str | None, under: str | None, body: Shape) -> None:
        self.struct = struct
        self.tag = tag
        self.under = under
        self.codec = Codec(body, level=(tag is not None) + (under is not None))
        self.needs_tag = tag is not None and (isinstance(body, Newtype) or not struct.fields)
        self.variants: tuple[Variant, ...] = ()
        if tag is not None:
            self.variants = (Variant(tag, body if struct.fields else None, struct.cls),)
        self._action = f"build {struct.name}"
        self._getters: dict[ChooseFields, Getter] = {}

    @cached_property
    def json_codec(self) -> Codec:
        """For `model_validate_json`: each model that it decodes remembers which keys were there."""
        return Codec(self.codec.shape, self.codec.level, Source.JSON)

    def wire_getter(self, choose: ChooseFields = wire_fields) -> Getter:
        """Gives a model's JSON with all of its tags."""
        if choose not in self._getters:
            self._getters[choose] = self._tagged(choose)
        return self._getters[choose]

    def _tagged(self, choose: ChooseFields) -> Getter:
        if self.needs_tag:
            return tagging(lambda _: self.tag, self.under)
        return tagging(body_getter(self.struct, choose), self.under, self.tag)

    def build(self, model: Any, keywords: Fields) -> None:
        """Give a new model the fields that `keywords` ask for."""
        checked(self._action, self.struct, self._fill, model, keywords)

    def updated(self, model: Any, update: Mapping[str, Any]) -> Any:
        """A copy of `model` with `update` applied. A derived default follows its source."""
        update = dict(update)
        if self.struct.to_stored and self.struct.from_dump:  # A dump can serve as an update.
            update = self.struct.from_dump(update)
        changes = checked(self._action, self.struct, self._read_keywords, update)
        fields, given = vars(model) | changes, {*given_keys(model), *changes}
        for field in self.struct.fields:
            if isinstance(field.keyword_default, Derived) and field.key not in given:
                fields[field.key] = field.keyword_default.value_in(fields)
        copy = new(type(model))
        set_fields(copy, fields)
        set_given(copy, given)
        return copy

    @cached_property
    def _read_keywords(self) -> Callable[[Any], Fields]:
        return keyword_reader(self.struct, self.codec.level)

    @cached_property
    def _fill(self) -> Callable[[Any, Fields], Any]:
        read, fill = self._read_keywords, filler(self.struct, Source.PYTHON)
        return lambda model, keywords: fill(model, read(keywords))


class NewtypeLayout(Layout):
    """A variant whose body is the value of its one field, which is kept under the tag."""

    def __init__(self, struct: Struct, tag: str | None, under: str | None) -> None:
        (field,) = struct.fields
        field = field._replace(key=str(tag))
        super().__init__(struct._replace(fields=(field,)), tag, under, Newtype(struct.cls, field))

    def _tagged(self, choose: ChooseFields) -> Getter:
        return tagging(all_fields, self.under)


class UntypedLayout(Layout):
    """Many variants in one class, as the fields `tag` and `body`."""

    def __init__(
        self, struct: Struct, under: str | None, tags: Collection[str], bare: Collection[str]
    ) -> None:
        body = unwrapped(struct.fields[1].shape)
        variants = tuple(
            Variant(tag, None if tag in bare else body, struct.cls, untyped=True) for tag in tags
        )
        super().__init__(struct, None, under, Union(struct.name, variants, under))
        self.variants = variants

    def _tagged(self, choose: ChooseFields) -> Getter:
        return tagging(lambda m: m.tag if m.body is None else {m.tag: m.body}, self.under)

    def build(self, model: Any, keywords: Fields) -> None:
        if not keywords.keys() <= {"tag", "body"}:
            raise mismatch(self._action, "", unknown_key(keywords, ["tag", "body"]))
        default = self.struct.fields[1].keyword_default
        tag, body = keywords.get("tag"), keywords.get("body", default)
        if not isinstance(tag, str):
            raise mismatch(self._action, "/tag", "expected text")
        bare = body is REQUIRED or (body is None and default is None)
        set_fields(model, vars(self.codec.read(tag if bare else {tag: body})))
        set_given(model, tuple(keywords))

    def updated(self, model: Any, update: Mapping[str, Any]) -> Any:
        given = {key: vars(model)[key] for key in given_keys(model)}
        return type(model)(**{**given, **update})
