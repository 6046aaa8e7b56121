import dataclasses
import datetime
import pickle
from types import MappingProxyType

import pytest

import sprawl_wire as sw
from support import event, nested, refused

cyclic = []
cyclic.append(cyclic)


def test_raw_json_keeps_its_order_and_a_payload_sorts_by_utf8():
    value = {"😀": 1, "\uffee": {"b": (1,), "a": None}}
    assert sw.RawJson.of(value).text == '{"😀":1,"\uffee":{"b":[1],"a":null}}'
    assert sw.Payload.of(MappingProxyType(value)).text == '{"\uffee":{"a":null,"b":[1]},"😀":1}'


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
