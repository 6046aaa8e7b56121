"""How a model class sits on the wire: its body, its tags and its constructor."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from pydantic_core import ValidationError

from .codec import Codec
from .faults import explain, fault
from .reader import Validate, keyword_validator
from .shapes import REQUIRED, Field, Newtype, Nullable, Shape, Struct, Union, Variant
from .writer import Getter, tagging, untyped_form


class Layout:
    """A struct, which may be a variant under `tag`, which may be wrapped `under` another tag."""

    def __init__(self, struct: Struct, tag: str | None, under: str | None) -> None:
        self.struct = struct
        self.under = under
        self._tag = tag
        self._level = (tag is not None) + (under is not None)
        self._keywords = frozenset(field.name for field in struct.fields)
        self.codec = Codec(self._body(), self._level)

    def _body(self) -> Shape:
        return self.struct

    @property
    def variants(self) -> tuple[Variant, ...]:
        """What the class brings to a union."""
        if self._tag is None:
            return ()
        return (
            Variant(self._tag, self.codec.shape if self.struct.fields else None, self.struct.cls),
        )

    def wire_getter(self) -> Getter:
        """Gives a model's JSON with all of its tags."""
        tag = self._tag
        if tag is not None and not self.struct.fields:
            return tagging(lambda _: tag, self.under)
        return tagging(self.codec.body, self.under, tag)

    @cached_property
    def _read_keywords(self) -> Validate:
        return keyword_validator(self.struct, self._level + isinstance(self.codec.shape, Struct))

    def build(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """The fields of the model that `keywords` ask for."""
        if not self._keywords.issuperset(keywords):
            raise self._unknown_keyword(keywords)
        try:
            fields: dict[str, Any] = self._read_keywords(keywords)
        except ValidationError as error:
            path, cause = explain(self.struct, error)
        else:
            return fields
        raise fault(f"build {self.struct.name}", path, cause)

    def _unknown_keyword(self, keywords: dict[str, Any]) -> ValueError:
        unknown = next(name for name in keywords if name not in self._keywords)
        # Keywords can come from data, so repeat only what looks like a programmer's slip.
        plain = len(unknown) <= 30 and unknown.islower() and unknown.replace("_", "").isalpha()
        known = ", ".join(field.name for field in self.struct.fields) or "none"
        cause = f"unknown keyword{f' {unknown}' if plain else ''}; it takes {known}"
        return fault(f"build {self.struct.name}", "", cause)


class NewtypeLayout(Layout):
    """A variant whose body is the value of its one field, which is stored under the tag."""

    def __init__(self, struct: Struct, tag: str | None, under: str | None) -> None:
        (field,) = struct.fields
        super().__init__(struct._replace(fields=(field._replace(key=str(tag)),)), tag, under)

    def _body(self) -> Shape:
        return Newtype(self.struct.cls, self.struct.fields[0])

    def wire_getter(self) -> Getter:
        return tagging(vars, self.under)


class UntypedLayout(Layout):
    """Many variants in one class, as the fields `tag` and `body`."""

    def __init__(
        self, struct: Struct, under: str | None, tags: Collection[str], bare: Collection[str]
    ) -> None:
        self._body_field: Field = struct.fields[1]
        body = self._body_field.shape
        body = body.item if isinstance(body, Nullable) else body
        self._variants = tuple(
            Variant(tag, None if tag in bare else body, struct.cls, True) for tag in tags
        )
        super().__init__(struct, None, under)

    def _body(self) -> Shape:
        return Union(self.struct.name, self._variants, self.under)

    @property
    def variants(self) -> tuple[Variant, ...]:
        return self._variants

    def wire_getter(self) -> Getter:
        return tagging(untyped_form, self.under)

    def build(self, keywords: dict[str, Any]) -> dict[str, Any]:
        if not self._keywords.issuperset(keywords):
            raise self._unknown_keyword(keywords)
        default = self._body_field.keyword_default
        tag, body = keywords.get("tag"), keywords.get("body", default)
        if not isinstance(tag, str):
            raise fault(f"build {self.struct.name}", "/tag", "expected text")
        bare = body is REQUIRED or (body is None and default is None)
        return dict(vars(self.codec.read(tag if bare else {tag: body})))
