import dataclasses
import datetime
import enum
import json
import pickle
import uuid
from collections import OrderedDict, namedtuple
from types import MappingProxyType

import pytest

import sprawl_wire as sw
from support import IDEM, event, nested, refused

cyclic = []
cyclic.append(cyclic)


def test_raw_json_keeps_its_order_and_a_payload_sorts_by_utf8():
    value = {"😀": 1, "\uffee": {"b": (1,), "a": None}}
    assert sw.RawJson.of(value).text == '{"😀":1,"\uffee":{"b":[1],"a":null}}'
    assert sw.Payload.of(MappingProxyType(value)).text == '{"\uffee":{"a":null,"b":[1]},"😀":1}'


def test_a_subclass_is_held_as_what_it_shows():
    ordered = OrderedDict(a=1, b=[OrderedDict(c=2, d=3)])
    ordered.move_to_end("a")
    ordered["b"][0].move_to_end("c")
    assert sw.RawJson.of(ordered).text == '{"b":[{"d":3,"c":2}],"a":1}'
    plain = ["text", 7, 0.5, [1]]
    subclassed = [type("Sub", (type(item),), {})(item) for item in plain]
    assert sw.RawJson.of(subclassed).text == '["text",7,0.5,[1]]'
    by_role = {sw.ModelTag.MAIN: namedtuple("Row", "a b c")(True, None, sw.Retry.NO)}
    assert sw.Payload.of(by_role).text == '{"main":[true,null,"no"]}'


def test_a_tuple_has_the_limits_of_a_list():
    assert sw.RawJson.of((-(2**63), 2**64 - 1)).value() == [-(2**63), 2**64 - 1]
    assert sw.RawJson.of(tuple(nested(127))).value() == nested(127)


@pytest.mark.parametrize("body", ['{"b":[1],"a":{}}', "[1,[]]", '"text"', "1.5", "null"])
def test_what_a_frame_brought_is_the_same_value_however_it_is_first_used(body):
    def decoded():
        return sw.decode_server(f'{{"log":{body}}}').body

    built = sw.RawJson.of(json.loads(body))
    assert (decoded(), hash(decoded()), decoded().text) == (built, hash(built), body)
    assert sw.encode(sw.OtherServerFrame(tag="log", body=decoded())) == f'{{"log":{body}}}'
    held = decoded()
    assert held.value() == json.loads(body)
    assert not isinstance(held.value(), dict | list) or held.value() is not held.value()


@pytest.mark.parametrize(
    ("data", "idem"),
    [
        ({"idem": IDEM}, IDEM),
        ({"a": {"idem": IDEM}}, None),
        ({"idem": 1}, None),
        ({"idem": f"{IDEM}0"}, None),
        ({}, None),
    ],
)
def test_an_idem_is_a_well_formed_key_at_the_top_of_the_data(data, idem):
    assert event(data=data).idem == sw.decode_server(sw.encode(event(data=data))).idem == idem
    assert sw.OtherCommand(tag="cancel", body=data).idem == idem


def test_neither_the_source_nor_a_copy_can_change_it():
    source = {"a": [1]}
    raw = sw.RawJson.of(source)
    source["a"].append(2)
    raw.value()["a"].append(3)
    assert raw.value() == {"a": [1]}
    assert pickle.loads(pickle.dumps(raw)) == raw


def test_numbers_that_python_calls_equal_differ():
    assert len({sw.RawJson.of(1), sw.RawJson.of(1.0), sw.RawJson.of(True)}) == 3


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        ({"canary": [float("inf")]},),
        2**64,
        -(2**63) - 1,
        enum.Enum("Odd", {"NAN": float("nan")}).NAN,
        uuid.UUID(int=0),
        {"canary\ud800": 1},
        tuple(nested(128)),
        {1: "canary"},
        "canary\ud800",
        b"canary",
        {"canary"},
        datetime.date(2000, 1, 1),
        dataclasses.make_dataclass("Row", [])(),
        cyclic,
        nested(128),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_json_cannot_hold_is_refused(value):
    with refused(""):
        sw.RawJson.of(value)


@pytest.mark.parametrize("value", [{"a": 2.0}, {"a": [{"b": sw.RawJson.of(0.5)}]}, [], None])
def test_a_payload_is_an_object_with_no_float(value):
    with refused(""):
        sw.Payload.of(value)
    with refused("/data"):
        event(data=sw.RawJson.of(value))


def test_there_is_no_unchecked_constructor():
    with pytest.raises(TypeError, match=r"Payload\.of"):
        sw.Payload('{"a":')
