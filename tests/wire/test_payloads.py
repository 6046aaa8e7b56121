"""Payloads as a ledger stores them."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_core import PydanticSerializationError

import sprawl_wire as sw
from sprawl_wire import rules
from sprawl_wire.frames.payloads import PAYLOADS
from sprawl_wire.frames.payloads.tuning import StoredTuning
from sprawl_wire.testing import values
from support import HASH, IDEM, event, refused

ATTACHED = {"name": "a", "base_url": "https://h.test/v1", "dialect": "open_ai", "models": []}
PRICES = dict.fromkeys(["input_price", "output_price", "cache_read_price", "cache_write_price"], 0)
SELECTED = {"tag": "main", "endpoint": "a", "model": "m", "context_tokens": 0} | PRICES


def read(kind, data):
    return rules.read_payload(event(kind, data))


@pytest.mark.parametrize("model", PAYLOADS.values())
@settings(max_examples=15)
@given(data=st.data())
def test_a_payload_has_one_serial_form_which_reads_back(model, data):
    value = data.draw(values(model, floats=False))
    assert pickle.loads(pickle.dumps(value)) == value
    assert value.model_dump() == value.payload().value()
    stored = model.model_validate_json(value.payload().text)
    assert stored.model_dump_json() == stored.payload().text
    assert model.model_validate(stored.model_dump()) == stored


def test_a_stored_tuning_has_every_field_of_a_tuning():
    stored = {"headers" if key == "extra_headers" else key for key in StoredTuning.model_fields}
    assert stored == sw.EndpointTuning.model_fields.keys(), "declare it in StoredTuning too"


@settings(max_examples=30)
@given(values(sw.EndpointTuning))
def test_a_tuning_is_stored_in_the_shape_that_is_declared_for_it(tuning):
    stored = rules.EndpointAttached(**ATTACHED, tuning=tuning).model_dump().get("tuning", {})
    assert StoredTuning.model_validate(stored).model_dump() == stored


def test_a_stored_tuning_leaves_out_what_is_unset_and_keeps_zero_retries():
    tuning = sw.EndpointTuning(
        request_max_retries=0,
        proxying="except_local",
        headers=[{"name": "x-a", "value": "1"}],
        overrides=[{"pointer": "/b", "value": "2"}],
    )
    stored = {"extra_headers": [["x-a", "1"]], "overrides": [["/b", "2"]], "request_max_retries": 0}
    assert rules.EndpointAttached(**ATTACHED, tuning=tuning).model_dump()["tuning"] == stored
    assert read("endpoint_attached", ATTACHED | {"tuning": stored}).tuning == tuning
    assert "tuning" not in rules.EndpointAttached(**ATTACHED).model_dump()


@pytest.mark.parametrize(
    "stored",
    [
        None,
        [],
        {"timeout_ms": 0, "stream_idle_timeout_ms": 0, "max_in_flight": 0},
        {"max_in_flight": 257, "label": 1, "proxying": "sometimes", "account_retries": 2},
        {"extra_headers": [["a"], [1, "b"], ["a", 1], "ab"], "overrides": {}, "headers": 1},
    ],
)
def test_what_is_odd_in_a_stored_tuning_reads_as_unset(stored):
    unset = sw.EndpointTuning(proxying="except_local")
    assert read("endpoint_attached", ATTACHED | {"tuning": stored}).tuning == unset


def test_the_most_calls_in_flight_and_a_longer_row_are_kept():
    stored = {"max_in_flight": 256, "overrides": [["/a", "b", "ignored"]]}
    tuning = read("endpoint_attached", ATTACHED | {"tuning": stored}).tuning
    assert (tuning.max_in_flight, tuning.overrides[0].value) == (256, "b")


def test_an_attach_keeps_its_key_and_reads_an_older_connection_kind():
    kept = {"idem": IDEM, "facts_blob": HASH}
    attached = read("endpoint_attached", ATTACHED | kept | {"connection_kind": "codex"})
    expected = ATTACHED | kept | {"connection_kind": "responses", "probed": True}
    assert attached.payload().value() == expected
    with refused("/data/connection_kind", "expected one of"):
        read("endpoint_attached", ATTACHED | {"connection_kind": "canary"})


def test_a_probes_zeros_and_null_modalities_are_unknown():
    row = {"id": "m", "context_tokens": 0, "max_output_tokens": 0, "input_modalities": None}
    probed = {"name": "a", "base_url": "u", "models": ["m"], "facts": [row]}
    assert read("endpoint_probed", probed).facts == (rules.ProbedModel(id="m"),)
    with refused("/data/facts/0/context_tokens"):
        read("endpoint_probed", probed | {"facts": [row | {"context_tokens": False}]})


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ({"max_output_tokens": 0, "window_from": "person"}, {"ceiling_from": "provider"}),
        ({"context_tokens": 5}, {"window_from": "registered", "ceiling_from": "provider"}),
        ({"max_output_tokens": 5, "ceiling_from": []}, {"ceiling_from": "registered"}),
        ({"max_output_tokens": 5, "ceiling_from": "policy"}, {"ceiling_from": "policy"}),
    ],
)
def test_the_sources_of_a_selections_figures(stored, written):
    data = read("model_selected", SELECTED | stored).payload().value()
    assert {key: data[key] for key in data if key.endswith("_from")} == written


def test_a_selection_with_no_window_writes_no_source_for_it():
    assert "window_from" not in rules.ModelSelected(**SELECTED, window_from="person").model_dump()


@pytest.mark.parametrize(
    ("stored", "whole"),
    [
        ({"input_tokens": 10, "cache_read_tokens": 6, "cache_write_tokens": 5}, 21),
        ({"input_tokens": 10, "cache_read_tokens": 5, "cache_write_tokens": 5}, 10),
        ({"input_tokens": 0, "cache_write_tokens": 5}, 5),
        ({"input_tokens": 10, "cache_read_tokens": 90, "v": 1}, 10),
        ({"input_tokens": 1, "cache_read_tokens": 2**64 - 2}, 2**64 - 1),
    ],
)
def test_an_older_usage_gains_the_cache_that_it_left_out(stored, whole):
    usage = read("cache_renewed", {"usage": stored | {"output_tokens": 1}}).usage
    assert (usage.input_tokens, usage.model_dump()["v"]) == (whole, 1)
    given = rules.Usage.model_validate(stored | {"output_tokens": 1})
    assert given.input_tokens == stored["input_tokens"]  # Only what was stored is of an older form.


@pytest.mark.parametrize(
    ("stored", "key"),
    [
        ({"v": 2}, "v"),
        ({"v": 0}, "v"),
        ({"v": None}, "v"),
        ({"cache_read_tokens": 2**64 - 1}, "input_tokens"),
        ({"input_tokens": -1, "cache_read_tokens": 5}, "input_tokens"),
        ({"cache_read_tokens": "5"}, "cache_read_tokens"),
    ],
)
def test_an_unreadable_usage_is_an_error(stored, key):
    with refused(f"/data/usage/{key}"):
        read("cache_renewed", {"usage": {"input_tokens": 1, "output_tokens": 1} | stored})


TUNING = sw.EndpointTuning(label="A", proxying="never", headers=[{"name": "x", "value": "canary"}])


def test_python_values_keep_a_tuning_in_any_of_its_forms():
    attached = rules.EndpointAttached(**ATTACHED, tuning=TUNING)
    for tuning in (TUNING, TUNING.model_dump(), attached.model_dump()["tuning"]):
        assert rules.EndpointAttached.model_validate(ATTACHED | {"tuning": tuning}) == attached
        assert rules.EndpointAttached(**ATTACHED).model_copy(update={"tuning": tuning}) == attached


@pytest.mark.parametrize(
    ("model", "body", "path"),
    [
        (rules.EndpointAttached, ATTACHED | {"tuning": {"timeout": 5}}, "/tuning"),
        (rules.EndpointAttached, ATTACHED | {"tuning": {"timeout_ms": "5"}}, "/tuning/timeout_ms"),
        (rules.EndpointAttached, ATTACHED | {"tuning": []}, "/tuning"),
        (
            rules.EndpointAttached,
            ATTACHED | {"tuning": {"headers": [], "extra_headers": [["a", "b"]]}},
            "/tuning",
        ),
        (
            rules.EndpointAttached,
            ATTACHED | {"tuning": {"overrides": [["/a", "b", "c"]]}},
            "/tuning/overrides/0",
        ),
        (rules.ModelSelected, SELECTED | {"ceiling_from": "persn"}, "/ceiling_from"),
        (rules.ModelSelected, SELECTED | {"window_from": "persn"}, "/window_from"),
    ],
)
def test_a_mistake_that_a_ledger_may_hold_is_refused_in_python_values(model, body, path):
    with refused(path):
        model.model_validate(body)


@pytest.mark.parametrize(
    ("model", "body"), [(rules.EndpointAttached, ATTACHED), (rules.ModelSelected, SELECTED)]
)
def test_python_values_get_the_constructors_defaults(model, body):
    built = model(**body)
    assert model.model_validate(body).model_fields_set == body.keys()
    assert model.model_validate(built.model_dump()) == built
    assert model.model_validate_json(built.model_dump_json()) == built


@pytest.mark.parametrize("option", ["include", "exclude"])
@pytest.mark.parametrize("paths", [{"headers"}, {"headers": {"__all__": {"value"}}}])
def test_a_path_into_a_stored_tuning_is_refused_and_not_ignored(option, paths):
    attached = rules.EndpointAttached(**ATTACHED, tuning=TUNING)
    with pytest.raises(
        PydanticSerializationError, match="tuning can only be included or excluded whole"
    ):
        attached.model_dump(**{option: {"tuning": paths}})
    assert ("tuning" in attached.model_dump(**{option: {"tuning"}})) == (option == "include")
