"""Our types inside a user's own models and adapters."""

import json
from typing import Any

import jsonschema
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire.testing import values
from support import MODELS, UNIONS, attach, refusal

OTHERS = [sw.RawJson, sw.Payload, sw.SecretRef, sw.Address, sw.Window]


@pytest.mark.parametrize("kind", MODELS + UNIONS + OTHERS)
def test_any_type_round_trips_in_a_users_model_and_fits_its_schema(kind):
    outer = pydantic.create_model("Outer", __config__={"strict": True}, held=(kind, ...))
    schemas = [
        jsonschema.Draft202012Validator(outer.model_json_schema(mode=mode))
        for mode in ("validation", "serialization")
    ]

    @settings(max_examples=5)
    @given(values(kind))
    def round_trips(value):
        built = outer(held=value)
        assert outer.model_validate_json(built.model_dump_json(), strict=True) == built
        assert outer.model_validate(built.model_dump()).held == value
        for schema in schemas:
            schema.validate(built.model_dump(mode="json"))

    round_trips()


@pytest.mark.parametrize("union", [sw.ClientFrame, sw.ServerFrame])
@settings(max_examples=40)
@given(data=st.data())
def test_an_adapter_of_frames_writes_the_wires_bytes(union, data):
    frame = data.draw(values(union, floats=False))
    assert pydantic.TypeAdapter(union).dump_json(frame) == sw.encode_bytes(frame)


def test_a_union_has_its_own_tag_and_not_its_wrappers():
    assert list(pydantic.TypeAdapter(sw.Command).dump_python(attach())) == ["attach_endpoint"]


def test_the_wires_rules_hold_inside_a_lax_model():
    class Outer(pydantic.BaseModel, hide_input_in_errors=True):
        lagged: sw.Lagged | None = None
        secret: sw.SecretRef | None = None

    for text in ('{"lagged":{"from":"1","to":2}}', '{"secret":"secret:canary/a\\n"}'):
        with pytest.raises(pydantic.ValidationError) as caught:
            Outer.model_validate_json(text)
        assert "canary" not in str(caught.value)


def test_a_scalar_can_be_a_key_or_sit_beside_a_union():
    pending = pydantic.TypeAdapter(dict[sw.u32, sw.IdemKey | sw.Command])
    assert pending.validate_json(pending.dump_json({7: attach()})) == {7: attach()}


@pytest.mark.parametrize("kind", [sw.Said | sw.Lagged | str, sw.RawJson | sw.Lagged, Any])
def test_a_model_is_written_from_a_users_union_or_any(kind):
    assert pydantic.TypeAdapter(kind).dump_json(sw.Lagged(from_=1, to=2)) == b'{"from":1,"to":2}'


def test_pydantics_dump_options_select_from_the_wires_form():
    command = attach(secret="secret:a/b", admit=["a", "b", "c"])
    assert "secret" not in command.model_dump(exclude={"secret"})
    assert command.model_dump(include={"admit": {1}}) == {"admit": ["b"]}
    assert command.model_dump(exclude={"admit": {0}})["admit"] == ["b", "c"]
    assert command.model_dump(exclude_none=True)["tuning"] == {"headers": [], "overrides": []}
    assert refusal(gate={"a": None}).model_dump(exclude_none=True)["gate"] == {"a": None}
    assert json.loads(command.model_dump_json(indent=2)) == command.model_dump(mode="json")


def test_a_models_json_schema_is_the_wires():
    schema = sw.EndpointTuning.model_json_schema()
    assert schema["required"] == ["headers", "overrides"]
    assert schema["properties"]["max_in_flight"]["anyOf"][0]["maximum"] == 2**32 - 1
    assert list(sw.Lagged.model_json_schema()["properties"]) == ["from", "to"]
