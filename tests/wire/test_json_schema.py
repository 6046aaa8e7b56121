"""The JSON Schema that pydantic gives for our types."""

import jsonschema
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire.testing import values
from support import MODELS, UNIONS


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=3)
@given(data=st.data())
def test_a_models_schema_agrees_with_model_validate(model, data):
    schema = jsonschema.Draft202012Validator(model.model_json_schema())
    body = data.draw(values(model)).model_dump()
    bodies = [body, None, "text", {}]
    if isinstance(body, dict):
        bodies += [body | {"unknown": 1}]
        bodies += [{k: v for k, v in body.items() if k != key} for key in body]
        bodies += [body | {key: junk} for key in body for junk in (None, -1, "A\n", [1])]
    for candidate in bodies:
        try:
            accepted = model.model_validate(candidate) is not None
        except sw.WireError:
            accepted = False
        assert schema.is_valid(candidate) is accepted


@pytest.mark.parametrize("kind", [*UNIONS, sw.Said, sw.EndpointView, sw.Payload, sw.SecretRef])
@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_a_field_fits_its_schema(kind, mode):
    outer = pydantic.create_model("Outer", held=(kind, ...))
    schema = jsonschema.Draft202012Validator(outer.model_json_schema(mode=mode))
    assert not schema.is_valid({"held": 1})

    @settings(max_examples=10)
    @given(values(kind))
    def fits(value):
        schema.validate(outer(held=value).model_dump(mode="json"))

    fits()


def test_each_model_and_enum_is_named_once_with_its_descriptions():
    class Outer(pydantic.BaseModel):
        sent: sw.ClientFrame
        received: list[sw.ServerFrame]
        tuning: sw.EndpointTuning = pydantic.Field(description="Mine", strict=True)
        dialect: sw.DialectKind

    named = Outer.model_json_schema()["$defs"]
    assert {model.__name__ for model in MODELS} | {"DialectKind", "Command"} <= named.keys()
    assert [name for name in named if not hasattr(sw, name)] == []
    probe = named["ProbeEndpoint"]
    assert probe["description"] == sw.ProbeEndpoint.__doc__
    assert probe["properties"]["tuning"] == {"$ref": "#/$defs/EndpointTuning"}
    assert probe["properties"]["dialect"] == {"$ref": "#/$defs/DialectKind"}
    assert probe["properties"]["base_url"]["description"] == "As typed. The city normalises it."
    assert probe["required"] == ["name", "base_url", "dialect", "idem"]
    assert named["EndpointTuning"]["properties"]["headers"]["default"] == []


def test_a_default_that_comes_from_another_field_is_not_shown_as_a_value():
    schema = sw.EndpointSummary.model_json_schema()
    assert "label" not in schema["required"]
    assert "default" not in schema["properties"]["label"]
