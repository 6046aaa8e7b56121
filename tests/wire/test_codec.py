"""Frames to text and back: round trips, limits and bad input."""

import enum
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire._codec import codec_of, depth_steps
from sprawl_wire.frames import names
from sprawl_wire.testing import client_frames, server_frames, values
from support import (
    DECODE,
    GOLDEN,
    RUN,
    all_text_of,
    answered,
    attach,
    event,
    nested,
    refusal,
    refused,
)

LAGGED = '{"lagged":{"from":1,"to":2}}'


@given(client_frames())
def test_a_client_frame_round_trips(frame):
    assert sw.decode_client(sw.encode(frame)) == frame


@given(server_frames())
def test_a_server_frame_round_trips(frame):
    assert sw.decode_server(sw.encode_bytes(frame)) == frame


@given(client_frames(floats=False) | server_frames(floats=False))
def test_the_text_is_compact_json_with_only_the_needed_escapes(frame):
    text = sw.encode(frame)
    assert text == json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, type("Sub", (bytes,), {})])
def test_any_buffer_decodes(kind):
    assert sw.decode_server(kind(LAGGED.encode())) == sw.Lagged(from_=1, to=2)


@pytest.mark.parametrize("message", [b'{"log":"\xff"}', '{"log":"\ud800"}'])
def test_text_that_is_not_utf8_is_named(message):
    with refused("", "not UTF-8"):
        sw.decode_server(message)


def test_a_subclass_of_str_decodes():
    text = enum.StrEnum("Messages", {"GOOD": LAGGED, "BAD": "{}"})
    assert sw.decode_server(text.GOOD) == sw.Lagged(from_=1, to=2)
    with refused("", "0 keys"):
        sw.decode_server(text.BAD)


@pytest.mark.parametrize("message", [None, 7, {"lagged": {}}, b"\xff", "\ud800", "\ufeff" + LAGGED])
def test_what_is_not_json_text_is_refused(message):
    with refused(""):
        sw.decode_server(message)


@pytest.mark.parametrize("part", [sw.EndpointView(), sw.Said(text=""), sw.EndpointsAnswer(), {}])
def test_only_whole_frames_encode(part):
    with pytest.raises(TypeError, match="not a whole frame"):
        sw.encode(part)


def typed_tags(union):
    return {variant.tag for variant in codec_of(union).shape.variants if not variant.untyped}


def test_every_name_in_the_long_sets_round_trips():
    body = sw.RawJson.of({})
    for tag in set(names.COMMANDS) - typed_tags(sw.Command) - {"put_secret"}:
        text = f'{{"command":{{"{tag}":{{}}}}}}'
        assert sw.decode_client(text) == sw.OtherCommand(tag=tag, body=body)
        assert sw.encode(sw.decode_client(text)) == text
    for tag in set(names.QUERIES) - typed_tags(sw.Query):
        query = tag if tag in names.BARE_QUERIES else {tag: {}}
        frame = sw.decode_client(json.dumps({"ask": {"ask_id": 0, "query": query}}))
        assert (frame.query.tag, frame.query.model_dump()) == (tag, query)
    for tag in set(names.ANSWERS) - typed_tags(sw.Answer):
        frame = answered(sw.OtherAnswer(tag=tag, body=body))
        assert f'"answer":{{"{tag}":{{}}}}' in sw.encode(frame)
        assert sw.decode_server(sw.encode(frame)) == frame
    for kind in sw.EventKind:
        assert sw.decode_server(sw.encode(event(kind.name.lower()))).kind is kind
    for code in sw.ErrorCode:
        assert sw.decode_server(sw.encode(refusal(code=code.name))).code is code


@pytest.mark.parametrize("side", DECODE)
@given(data=st.binary() | st.text())
def test_arbitrary_bytes_raise_only_wire_error(side, data):
    with pytest.raises(sw.WireError):
        DECODE[side](data)


def slots(value):
    """Each (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


JUNK = ["canary:\n", ["canary"], {"canary": "canary"}, {}, [], None, True, -1, 2.5, 2**64]


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("frames/*/*.json")), ids=lambda path: path.stem)
def test_damage_anywhere_is_read_or_refused_without_showing_it(path):
    decode, frame = DECODE[path.parent.name], json.loads(path.read_bytes())
    errors = []
    for holder, key in slots(frame):
        original = holder[key]
        for junk in JUNK:
            holder[key] = junk
            try:
                read = decode(json.dumps(frame))
            except sw.WireError as error:
                errors.append(error)
            else:
                assert decode(sw.encode(read)) == read
        holder[key] = original
    assert {error.code for error in errors} <= {sw.ErrorCode.E_WIRE_MISMATCH}
    assert not [error for error in errors if "canary" in all_text_of(error)]


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ('{"lagged":{"from":"1","to":2}}', "/lagged/from", "no quotes"),
        ('{"lagged":{"from":1}}', "/lagged/to", "missing"),
        ('{"lagged":{"from":null,"to":2}}', "/lagged/from", "not null"),
        ('{"lagged":[1,2]}', "/lagged", "expected an object"),
        ('"delta"', "", "delta needs a body"),
        ('{"canary":1}', "", "unknown"),
        (
            f'{{"delta":{{"run":"{RUN}","increment":{{"said":1}}}}}}',
            "/delta/increment/said",
            "quotes",
        ),
        ('{"lagged":\n{"from":canary}}', "", "at line 2, column 9"),
    ],
)
def test_an_error_names_its_place_and_cause(text, path, cause):
    with refused(path, cause):
        sw.decode_server(text)


@pytest.mark.parametrize(
    ("number", "fixed_by_spelling"),
    [("2.0", True), ("1e19", True), (str(2**64), False), ("-1e19", False)],
)
def test_only_a_number_within_64_bits_is_blamed_on_its_spelling(number, fixed_by_spelling):
    with pytest.raises(sw.WireError) as caught:
        sw.decode_server(LAGGED.replace("2", number))
    assert ("point or exponent" in caught.value.cause) is fixed_by_spelling


def test_brackets_count_toward_depth_only_outside_strings():
    assert list(depth_steps(r'{"[\"{":[1]}"[')) == [1, 0, 1, -1, -1, 0]


def test_an_error_is_a_refusal_ready_to_send():
    with pytest.raises(sw.WireError) as caught:
        sw.decode_client("{}")
    error, command = caught.value, attach()
    assert str(error) == str(error.refusal)
    assert str(error).startswith("E_WIRE_MISMATCH: cannot read ClientFrame on ")
    assert sw.decode_server(sw.encode(error.refusal)).request is None
    assert error.refusal_for(command).request == command.idem
    for idem, request in ((command.idem, command.idem), ("canary", None)):
        other = sw.OtherCommand(tag="cancel", body=sw.RawJson.of({"idem": idem}))
        assert error.refusal_for(other).request == request


def test_the_size_limit_counts_bytes_and_comes_before_the_parse():
    text = '{"log":"城城城"}'
    size = len(text.encode())
    frame = sw.decode_server(text, max_bytes=size)
    assert sw.encode(frame, max_bytes=size) == text
    for message in (text, text.encode(), "[" * size, "城" * (size - 1)):
        with refused("", f"limit of {size - 1} bytes"):
            sw.decode_server(message, max_bytes=size - 1)
    with refused("", "limit"):
        sw.encode(frame, max_bytes=size - 1)


def test_the_size_limit_is_16_mib_until_raised():
    frame = sw.OtherServerFrame(tag="log", body=sw.RawJson.of("x" * (2**24 - 9)))
    with refused("", "16777216"):
        sw.encode(frame)
    text = sw.encode(frame, max_bytes=2**24 + 1)
    with refused("", "16777216"):
        sw.decode_server(text)
    assert sw.decode_server(text, max_bytes=2**24 + 1) == frame


def turn_with(call):
    return sw.Turn(number=1, opened=1, t=1, timing="measured", calls=[call])


@pytest.mark.parametrize(
    ("side", "around", "build"),
    [
        ("server", 1, lambda raw: sw.OtherServerFrame(tag="log", body=raw)),
        ("client", 3, lambda raw: sw.OtherCommand(tag="cancel", body={"a": raw})),
        ("client", 3, lambda raw: sw.Ask(ask_id=1, query=sw.OtherQuery(tag="sessions", body=raw))),
        ("server", 3, lambda raw: event(data={"a": raw})),
        ("server", 2, lambda raw: refusal(gate=raw)),
        ("server", 4, lambda raw: answered(refusal(gate=raw))),
        ("server", 4, lambda raw: answered(sw.OtherAnswer(tag="run", body=raw))),
        ("server", 8, lambda raw: answered(sw.HistoryAnswer(records=[event(data={"a": raw})]))),
        ("server", 8, lambda raw: answered(sw.RoundsAnswer(run=RUN, turns=[turn_with(raw)]))),
    ],
)
def test_127_levels_is_the_limit_on_reading_and_on_building(side, around, build):
    deepest = build(sw.RawJson.of(nested(127 - around)))
    text = sw.encode(deepest)
    assert DECODE[side](text) == deepest
    with pytest.raises(sw.WireError, match="nested too deep"):
        DECODE[side](text.replace("[[]]", "[[[]]]"))
    with pytest.raises(sw.WireError, match="nested too deep"):
        build(sw.RawJson.of(nested(128 - around)))


def test_many_bad_rows_or_unknown_keys_are_one_short_error():
    rows = {"endpoint": "", "base_url": "", "face": "open_ai", "models": [{}] * 100_000}
    with refused("/ask/query/model_figures/models/0/id", "missing"):
        sw.decode_client(json.dumps({"ask": {"ask_id": 1, "query": {"model_figures": rows}}}))
    record = event().model_dump() | {f"canary{number}": 0 for number in range(100_000)}
    with refused("/event", "an unknown key; this object has only v, run"):
        sw.decode_server(json.dumps({"event": record}))


@pytest.mark.parametrize("count", [0, 1, 11, 12, 50])
def test_short_and_long_lists_keep_each_row(count):
    rows = [{"id": f"m{number}", "context_tokens": number + 1} for number in range(count)]
    query = {"endpoint": "", "base_url": "", "face": "open_ai", "models": rows}
    ask = sw.decode_client(json.dumps({"ask": {"ask_id": 1, "query": {"model_figures": query}}}))
    assert ask.query.models == tuple(sw.FiguresAsked(**row) for row in rows)


def test_a_page_of_history_holds_records_without_their_tag():
    record = event(addr="lab")
    text = sw.encode(answered(sw.HistoryAnswer(records=[record])))
    assert f'"records":[{record.model_dump_json()}]' in text
    with refused("/answered/outcome/answer/history/records/0", "unknown key"):
        sw.decode_server(text.replace(record.model_dump_json(), sw.encode(record)))


@pytest.mark.parametrize("number", [1, 9, 10, 999_999_999, 10**9, 2**32 - 1])
def test_a_node_id_has_up_to_ten_numbers_of_32_bits(number):
    assert sw.CostOf(node=".".join([str(number)] * 10)).node.count(".") == 9
    for node in (f"0{number}", f"{number}.", f"{number}.0", ".".join([str(number)] * 11)):
        with refused("/node"):
            sw.CostOf(node=node)


@pytest.mark.parametrize("step", [10**power for power in range(10)])
def test_each_digit_of_a_node_ids_limit(step):
    most = 2**32 - 1
    just_under, just_over = most // step * step - 1, (most // step + 1) * step
    assert sw.CostOf(node=str(just_under)).node == str(just_under)
    with refused("/node"):
        sw.CostOf(node=str(just_over))


@settings(max_examples=50)
@given(values(sw.RawJson))
def test_raw_json_is_rewritten_without_white_space(raw):
    loose = json.dumps({"log": raw.value()}, indent=2)
    assert sw.decode_server(loose).body == raw
