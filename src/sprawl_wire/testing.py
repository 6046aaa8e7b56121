"""Hypothesis strategies for wire types. It needs the `testing` extra."""

from typing import Any, TypeVar, overload

from hypothesis import strategies as st

from ._codec import Payload, codec_of, shapes
from .frames.envelope import ClientFrame, ServerFrame

__all__ = ["client_frames", "server_frames", "values"]

T = TypeVar("T")

_text = st.text(max_size=12)
_exact_leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | _text


@overload
def values(wire_type: type[T], *, floats: bool = True) -> st.SearchStrategy[T]: ...
@overload
def values(wire_type: object, *, floats: bool = True) -> st.SearchStrategy[Any]: ...
def values(wire_type: object, *, floats: bool = True) -> st.SearchStrategy[Any]:
    """Any value of a model, a union such as `Command`, an enum or a scalar.

    The values fit the wire, but the rules may refuse them: a `base_url` is any text. Pass
    `floats=False` to keep floats out of untyped JSON, since two writers may spell them differently.
    """
    return _strategy(codec_of(wire_type).shape, floats)


def client_frames(*, floats: bool = True) -> st.SearchStrategy[ClientFrame]:
    """Any frame that a client can send."""
    return values(ClientFrame, floats=floats)


def server_frames(*, floats: bool = True) -> st.SearchStrategy[ServerFrame]:
    """Any frame that a city can send."""
    return values(ServerFrame, floats=floats)


def _strategy(shape: shapes.Shape, floats: bool) -> st.SearchStrategy[Any]:
    match shape:
        case shapes.Boolean():
            return st.booleans()
        case shapes.Integer(bits=bits, least=least):
            return st.integers(least, 2**bits - 1)
        case shapes.Text(pattern=None):
            return _text
        case shapes.Text(pattern=str(pattern)):
            return st.from_regex(pattern, fullmatch=True, alphabet=st.characters(codec="utf-8"))
        case shapes.Enum(members=members):
            return st.sampled_from(members)
        case shapes.Json(cls=cls, object_only=object_only):
            json = _json(floats and cls is not Payload)
            if object_only or cls is Payload:
                json = st.dictionaries(_text, json, max_size=3)
            return json.map(cls.of)
        case shapes.Nullable(item):
            return st.none() | _strategy(item, floats)
        case shapes.ListOf(item):
            return st.lists(_strategy(item, floats), max_size=3).map(tuple)
        case shapes.Pair(items):
            return st.tuples(*(_strategy(item, floats) for item in items))
        case shapes.Struct(cls=cls):
            fields = {field.name: _strategy(field.shape, floats) for field in shape.held_fields}
            return st.builds(cls, **fields)
        case shapes.Newtype(cls, field):
            return st.builds(cls, **{field.name: _strategy(field.shape, floats)})
        case shapes.Union():
            return _union(shape, floats)
    raise AssertionError(shape)


def _union(union: shapes.Union, floats: bool) -> st.SearchStrategy[Any]:
    choices = []
    # Untyped tags share a choice, or they would crowd out the typed variants.
    untyped: dict[tuple[Any, shapes.Shape | None], list[str]] = {}
    for variant in shapes.leaves(union):
        if variant.untyped:
            untyped.setdefault((variant.cls, variant.body), []).append(variant.tag)
        else:
            choices.append(
                st.just(variant.cls()) if variant.body is None else _strategy(variant.body, floats)
            )
    for (cls, body), tags in untyped.items():
        bodies = st.none() if body is None else _strategy(body, floats)
        choices.append(st.builds(cls, tag=st.sampled_from(tags), body=bodies))
    return st.one_of(choices)


def _json(floats: bool) -> st.SearchStrategy[Any]:
    finite = st.floats(allow_nan=False, allow_infinity=False) if floats else st.nothing()
    return st.recursive(
        _exact_leaves | finite,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_text, inner, max_size=3),
        max_leaves=6,
    )
