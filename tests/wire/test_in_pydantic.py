"""Our types as fields of a user's own models and adapters."""

import json
from collections import defaultdict
from itertools import permutations
from types import MappingProxyType
from typing import Annotated, Any

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, TypeAdapter

import sprawl_wire as sw
from sprawl_wire._codec import codec_of
from sprawl_wire.testing import values
from support import IDEM, KEY, MODELS, RUN, UNIONS, attach

OTHERS = [sw.RawJson, sw.Payload, sw.SecretRef, sw.Address, sw.Window]


def holder(kind, default=..., **config):
    return pydantic.create_model("Outer", __config__=config, held=(kind, default))


def one_of_each(data, union):
    classes = sorted(codec_of(union).classes, key=lambda cls: cls.__name__)
    return [data.draw(values(cls)) for cls in classes]


@pytest.mark.parametrize("kind", MODELS + UNIONS + OTHERS)
@settings(max_examples=3)
@given(data=st.data())
def test_any_type_round_trips_in_a_users_model(kind, data):
    outer = holder(kind, Field(strict=True), strict=True)
    built = outer(held=data.draw(values(kind)))
    assert outer.model_validate_json(built.model_dump_json(), strict=True) == built
    assert outer.model_validate(built.model_dump()) == built
    assert outer.model_validate(built.model_dump(by_alias=False)) == built


@pytest.mark.parametrize("union", [sw.ClientFrame, sw.ServerFrame])
@settings(max_examples=40)
@given(data=st.data())
def test_an_adapter_of_frames_writes_the_wires_bytes(union, data):
    frame = data.draw(values(union, floats=False))
    assert TypeAdapter(union).dump_json(frame) == sw.encode_bytes(frame)


@pytest.mark.parametrize("union", UNIONS)
@settings(max_examples=2)
@given(data=st.data())
def test_any_two_classes_of_a_union_stay_apart_in_either_order(union, data):
    for first, second in permutations(one_of_each(data, union), 2):
        adapter = TypeAdapter(type(first) | type(second))
        for value in (first, second):
            assert adapter.validate_json(adapter.dump_json(value)) == value
            assert adapter.validate_python(adapter.dump_python(value, exclude_none=True)) == value


@pytest.mark.parametrize("union", UNIONS)
@settings(max_examples=3)
@given(data=st.data())
def test_what_any_wrote_reads_back_as_the_same_value_or_an_error(union, data):
    adapter = TypeAdapter(union)
    for value in one_of_each(data, union):
        for text in (
            TypeAdapter(Any).dump_json(value),
            adapter.dump_json(value, serialize_as_any=True),
        ):
            try:
                read = adapter.validate_json(text)
            except pydantic.ValidationError:
                continue
            assert read == value


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sw.Thought(text="hm"), '{"thought":"hm"}'),
        (sw.Accepted(idem=IDEM), f'{{"accepted":"{IDEM}"}}'),
        (sw.EndpointView(), '"endpoint_view"'),
        (sw.Rounds(run=RUN), f'{{"run":"{RUN}"}}'),
        (sw.Lagged(from_=1, to=2), '{"from":1,"to":2}'),
    ],
)
def test_a_variant_with_no_body_or_one_value_keeps_its_tag(value, text):
    for kind in (type(value), type(value) | str, Any):
        assert TypeAdapter(kind).dump_json(value).decode() == text
    if value.model_dump_json() != text:
        with pytest.raises(pydantic.ValidationError):
            TypeAdapter(type(value)).validate_json(value.model_dump_json())


@pytest.mark.parametrize("union", [sw.Command, sw.ClientFrame])
def test_what_our_union_wrote_reads_as_a_users_own(union):
    text = TypeAdapter(union).dump_json(attach(), exclude_unset=True)
    assert TypeAdapter(sw.ProbeEndpoint | sw.AttachEndpoint).validate_json(text) == attach()


def test_a_union_has_its_own_tag_and_not_its_wrappers():
    assert list(TypeAdapter(sw.Command).dump_python(attach())) == ["attach_endpoint"]


def test_a_field_takes_the_constructors_defaults_and_refuses_a_typo():
    outer = holder(sw.EndpointTuning, extra="ignore")
    for read in (outer.model_validate, lambda value: outer.model_validate_json(json.dumps(value))):
        assert read({"held": {"timeout_ms": 5}}).held == sw.EndpointTuning(timeout_ms=5)
        with pytest.raises(pydantic.ValidationError, match="unknown key; did you mean timeout_ms"):
            read({"held": {"timeout": 5}})
        with pytest.raises(pydantic.ValidationError, match="only id, reference, header"):
            read({"held": {"accounts": [{"id": "a", "secret": "secret:a/b"}]}})


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        (Annotated[sw.u64, Field(le=1000)], 1000, [1001, -1, True, "1", 1.0]),
        (Annotated[sw.u32, Field(le=2**40)], 7, [2**32]),
        (Annotated[sw.Window, Field(ge=0, multiple_of=2)], 2, [0, 3]),
        (Annotated[sw.u32, Field(strict=False)], "7", ["-1"]),
        (
            Annotated[sw.SecretRef, Field(pattern="house")],
            "secret:house/a",
            ["house", "secret:a/b"],
        ),
        (Annotated[sw.AccountId, Field(max_length=2)], "ab", ["abc", "A", "a\n", b"a"]),
    ],
)
def test_a_users_constraint_and_ours_both_hold(kind, good, bad):
    outer = holder(kind)
    assert str(outer(held=good).held) == str(good)
    for value in bad:
        with pytest.raises(pydantic.ValidationError):
            outer(held=value)


@pytest.mark.parametrize(
    ("kind", "value", "loc"),
    [
        (sw.SecretRef, KEY, ()),
        (sw.SecretRef, {"key": KEY}, ()),
        (sw.SecretRef, KEY.encode(), ()),
        (sw.u64, KEY, ()),
        (Annotated[sw.u64, Field(strict=False, le=9)], KEY, ()),
        (sw.RawJson, {KEY: float("nan")}, ()),
        (sw.EndpointTuning, {KEY: 1}, ()),
        (
            sw.EndpointTuning,
            {"accounts": [{"id": "a", "reference": KEY}]},
            ("accounts", 0, "reference"),
        ),
        (
            sw.Command,
            {"attach_endpoint": attach().model_dump() | {"secret": KEY}},
            ("attach_endpoint", "secret"),
        ),
        (sw.Hello, {"token": KEY}, ("wire_v",)),
        (sw.Lagged, {"from": "1", "to": KEY}, ("from",)),
    ],
)
def test_our_errors_have_the_whole_loc_and_no_input(kind, value, loc):
    with pytest.raises(pydantic.ValidationError) as caught:
        holder(list[kind])(held=[value])
    error = caught.value
    assert [entry["loc"] for entry in error.errors()] == [("held", 0, *loc)]
    assert KEY not in f"{error} {error!r} {error.errors()} {error.json()} {error.__context__}"


def test_a_scalar_can_be_a_key_or_sit_beside_a_union():
    pending = TypeAdapter(dict[sw.u32, sw.IdemKey | sw.Command])
    assert pending.validate_json(pending.dump_json({7: attach()})) == {7: attach()}


def test_any_mapping_stands_for_an_object_and_is_left_as_it_was():
    body = defaultdict(list, run=RUN, limit=1)
    for value in (body, MappingProxyType(body), MappingProxyType({"run_history": body})):
        assert holder(sw.RunHistory)(held=value).held == sw.RunHistory(run=RUN, limit=1)
    assert body == {"run": RUN, "limit": 1}


def test_an_error_names_each_member_of_a_users_union():
    with pytest.raises(pydantic.ValidationError) as caught:
        TypeAdapter(sw.Said | sw.Lagged).validate_python(1)
    said, lagged = (error["loc"][0] for error in caught.value.errors())
    assert "Said" in said
    assert "Lagged" in lagged


@pytest.mark.parametrize("kind", [sw.RawJson, pydantic.SerializeAsAny[sw.Payload], Any])
def test_untyped_json_is_written_with_the_options_of_the_dump(kind):
    outer = holder(kind)(held=sw.Payload.of({"a": KEY, "b": [1]}))
    assert outer.model_dump(serialize_as_any=True) == {"held": {"a": KEY, "b": [1]}}
    assert outer.model_dump_json(exclude={"held": {"a"}}) == '{"held":{"b":[1]}}'
    assert outer.model_dump(include={"held": {"b"}}) == {"held": {"b": [1]}}


@pytest.mark.parametrize("value", [3, sw.Lagged(from_=1, to=2), sw.RawJson.of("text")])
def test_untyped_json_gives_way_to_a_closer_member_of_a_union(value):
    adapter = TypeAdapter(sw.RawJson | int | sw.Lagged)
    assert adapter.validate_json(adapter.dump_json(value)) == value
