"""Models as Python values: building, copying, comparing and showing them."""

import copy
import json
import pickle

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire.testing import values
from support import HASH, IDEM, MODELS, RUN, attach, event, refusal, refused

every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)


@every_model
@settings(max_examples=12)
@given(data=st.data())
def test_every_way_back_gives_an_equal_value_with_an_equal_hash(model, data):
    value = data.draw(values(model))
    for again in (
        model.model_validate_json(value.model_dump_json()),
        model.model_validate(value.model_dump()),
        model.model_validate(value),
        model(**dict(value)),
        model.model_construct(**dict(value)),
        value.model_copy(update=dict(value)),
        pickle.loads(pickle.dumps(value)),
        copy.deepcopy(value),
    ):
        assert type(again) is model
        assert again == value
        assert hash(again) == hash(value)


def test_values_differ_by_class_and_by_field():
    assert sw.Said(text="a") != sw.Thought(text="a")
    assert sw.Said(text="a") != sw.Said(text="b")
    assert sw.Sent(tokens=1, from_="person") != sw.WindowLine(tokens=1, from_="person")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sw.Lagged(from_=1, to=2), '{"from":1,"to":2}'),
        (sw.Said(text="hi"), '"hi"'),
        (sw.Accepted(idem=IDEM), f'"{IDEM}"'),
        (sw.ProviderDefault(), "{}"),
        (sw.Unavailable(query="Rounds"), '{"query":"Rounds"}'),
        (sw.OtherQuery(tag="metrics"), '"metrics"'),
        (sw.OtherCommand(tag="cancel", body=sw.RawJson.of({})), '{"cancel":{}}'),
    ],
)
def test_a_model_dumps_its_own_body(value, text):
    assert value.model_dump_json() == text


def test_constructor_defaults_are_not_the_wires():
    summary = sw.EndpointSummary(
        name="n", base_url="u", dialect="anthropic", local=True, has_credential=False
    )
    assert (summary.label, summary.connection_kind) == ("n", "anthropic_native")
    assert summary.dialect is sw.DialectKind.ANTHROPIC
    body = summary.model_dump()
    del body["label"]
    with refused("/label", "missing"):
        sw.EndpointSummary.model_validate_json(json.dumps(body))
    assert sw.EndpointSummary.model_validate(body) == summary


def test_lists_become_tuples_that_the_caller_cannot_change():
    admit = ["a"]
    command = attach(admit=admit)
    admit.append("b")
    assert command.admit == ("a",)


@pytest.mark.parametrize("error", [ValueError("mine"), KeyError("mine"), AssertionError("mine")])
def test_what_a_callers_iterable_raises_passes_through(error):
    def rows():
        yield "a"
        raise error

    assert attach(admit=iter(["a", "b"])).admit == ("a", "b")
    with pytest.raises(type(error)) as caught:
        attach(tuning={"generation": rows()})
    assert caught.value is error


def test_a_pair_has_exactly_two_items():
    assert sw.RunCostsAnswer(runs=[[RUN, 5]]).runs == ((RUN, 5),)
    for pair, path in (([RUN], "/0/1"), ([RUN, 5, 5], "/0"), ([5, RUN], "/0/0"), ({RUN, 5}, "/0")):
        with refused(f"/runs{path}"):
            sw.RunCostsAnswer(runs=[pair])


BAD_TUNINGS = [
    ({"timeout_ms": 1.0}, "/timeout_ms"),
    ({"timeout_ms": True}, "/timeout_ms"),
    ({"timeout_ms": "1"}, "/timeout_ms"),
    ({"timeout_ms": 2**64}, "/timeout_ms"),
    ({"max_in_flight": 2**32}, "/max_in_flight"),
    ({"label": b"canary"}, "/label"),
    ({"label": "canary\ud800"}, "/label"),
    ({"proxying": b"never"}, "/proxying"),
    ({"proxying": "canary\ud800"}, "/proxying"),
    ({"headers": {sw.HeaderPair(name="a", value="canary")}}, "/headers"),
    ({"headers": frozenset()}, "/headers"),
    ({"headers": {"canary": "canary"}}, "/headers"),
    ({"headers": None}, "/headers"),
    ({"headers": "canary"}, "/headers"),
    ({"headers": [sw.BodyOverride(pointer="/a", value="canary")]}, "/headers/0"),
    ({"headers": [{"name": "a", "value": "", "canary": 1}]}, "/headers/0"),
    ({"overrides": [{"pointer": "/t", "value": 0.2}]}, "/overrides/0/value"),
    ({"accounts": [{"id": "a", "reference": "canary"}]}, "/accounts/0/reference"),
    ({"canary-1": 1}, ""),
]


@pytest.mark.parametrize(("fields", "path"), BAD_TUNINGS)
def test_every_way_to_make_a_model_checks_it(fields, path):
    with refused(path):
        sw.EndpointTuning(**fields)
    with refused(path):
        sw.EndpointTuning.model_construct(**fields)
    with refused(path):
        sw.EndpointTuning().model_copy(update=fields)
    with refused(path):
        sw.EndpointTuning().copy(update=fields)
    with refused(path):
        sw.EndpointTuning.model_validate(fields)


def test_a_mistyped_keyword_is_named():
    with refused("", "unknown key; did you mean timeout_ms?"):
        sw.EndpointTuning(timout_ms=1)
    with refused("/from", "given twice"):
        sw.Lagged(**{"from": 1, "from_": 1, "to": 2})
    with refused("/from", "missing"):
        sw.Lagged(to=2)


@pytest.mark.parametrize(
    "build",
    [
        lambda: sw.OtherCommand(tag="put_secret", body={}),
        lambda: sw.OtherCommand(tag="attach_endpoint", body={}),
        lambda: sw.OtherCommand(tag="cancel", body=[]),
        lambda: sw.OtherCommand(tag="cancel"),
        lambda: sw.OtherQuery(tag="sessions"),
        lambda: sw.OtherQuery(tag="metrics", body={}),
        lambda: sw.OtherQuery(tag="endpoint_view"),
        lambda: sw.OtherQuery(tag="\ud800", body=1),
        lambda: sw.OtherAnswer(tag="rounds", body={}),
        lambda: sw.OtherAnswer(tag=["run"], body={}),
        lambda: sw.OtherClientFrame(tag="log", body={}),
        lambda: sw.Ask(ask_id=1, query=sw.EndpointsAnswer()),
        lambda: sw.Delta(run=RUN, increment="text"),
    ],
)
def test_no_arm_can_be_built_in_the_wrong_form_or_place(build):
    with pytest.raises(sw.WireError):
        build()


def test_null_in_an_optional_raw_field_is_none():
    assert refusal(gate=sw.RawJson.of(None)) == refusal()


@pytest.mark.parametrize("name", ["token", "schema_", "_anything", "__dict__"])
def test_a_model_cannot_be_changed(name):
    hello = sw.hello("a")
    with pytest.raises(pydantic.ValidationError, match="frozen") as caught:
        setattr(hello, name, "canary")
    assert "canary" not in str(caught.value)
    with pytest.raises(pydantic.ValidationError, match="frozen"):
        delattr(hello, name)
    assert hello == sw.hello("a")


def test_a_model_cannot_be_subclassed_into_another_shape():
    with pytest.raises(TypeError, match="subclassed"):

        class Wider(sw.HeaderPair):
            extra: int


def test_no_private_text_is_in_a_repr():
    tuning = sw.EndpointTuning(
        accounts=[sw.ProviderAccount(id="a", reference="secret:canary/a")],
        headers=[sw.HeaderPair(name="x-team", value="canary")],
        overrides=[sw.BodyOverride(pointer="/user", value="canary")],
    )
    private = [
        attach(base_url="canary", secret="secret:canary/a", auth_header="canary", tuning=tuning),
        sw.Hello(wire_v=82, schema_=HASH, token="canary"),
        sw.ModelFigures(endpoint="e", base_url="canary", face="open_ai"),
        sw.OtherCommand(tag="cancel", body={"canary": "canary"}),
        event(data={"canary": "canary"}),
    ]
    assert "canary" not in f"{private} {[str(value) for value in private]}"
    assert "HeaderPair(name='x-team', value=<hidden>)" in repr(tuning)


def test_a_wire_error_survives_pickling():
    with pytest.raises(sw.WireError) as caught:
        sw.Lagged(to=2)
    assert pickle.loads(pickle.dumps(caught.value)).refusal == caught.value.refusal


def test_new_idem_is_fresh_and_well_formed():
    assert len({sw.Accepted(idem=sw.new_idem()) for _ in range(50)}) == 50


def test_bytes_are_not_text():
    with refused("/run"):
        sw.Rounds(run=RUN.encode())
    with refused("/label"):
        sw.EndpointTuning(label=b"canary")


def test_pydantics_other_ways_in_have_our_checks():
    assert sw.Rounds.parse_raw(f'{{"run":"{RUN}"}}') == sw.Rounds(run=RUN)
    assert sw.Rounds.model_validate_strings({"run": RUN}) == sw.Rounds(run=RUN)
    with refused("/run"):
        sw.Rounds.parse_raw('{"run":"canary"}')
    with refused("/run"):
        sw.Rounds.model_validate_strings({"run": "canary"})
