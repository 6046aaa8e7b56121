import json
import re

import pytest
from blake3 import blake3
from hypothesis import given, settings

import sprawl_wire as sw
from sprawl_wire import rules
from sprawl_wire.frames import names
from sprawl_wire.testing import client_frames, server_frames
from support import DECODE, GOLDEN, answered, event, refusal


def test_frame(frames_case):
    decode, text = DECODE[frames_case["side"]], frames_case["text"]
    if frames_case["expect"] is None:
        with pytest.raises(sw.WireError):
            decode(text)
    else:
        assert sw.encode(decode(text)) == frames_case["expect"]


def test_a_citys_ledger_comes_back_byte_for_byte_and_chains_as_we_chain(shared):
    lines = (shared / "cases" / "city-ledger.jsonl").read_bytes().splitlines()
    previous = None
    for line in lines:
        record = sw.EventRecord.model_validate_json(line)
        assert record.model_dump_json().encode() == line
        place = {"run": record.run, "addr": record.addr}
        assert (
            rules.next_event(previous, record.kind, record.data, record.t, record.who, **place)
            == record
        )
        previous = record
    assert previous.prev == blake3(lines[-2]).hexdigest()
    assert rules.Book.replay(lines).head == previous


def test_the_five_published_hashes_and_the_tables_that_no_hash_covers(shared):
    published = json.loads((shared / "data" / "names.json").read_bytes())
    assert {str(v): sw.schema_hash(v) for v in range(79, 84)} == published["published_hashes"]
    assert [*names.ANSWERS] == published["answer_tags"]
    assert [*names.BARE_QUERIES] == published["bare_queries"]


def test_serde_agrees_with_every_golden(serde):
    def verdict(path):
        return serde(path.parent.name, path.read_text("utf-8").removesuffix("\n"))

    for path in GOLDEN.glob("frames/*/*.json"):
        assert f"{verdict(path)}\n" == path.read_text("utf-8")
    for today in GOLDEN.glob("earlier/*/*.today.json"):
        earlier = today.with_name(today.name.replace(".today", ""))
        assert f"{verdict(earlier)}\n" == f"{verdict(today)}\n" == today.read_text("utf-8")
    assert {verdict(path) for path in GOLDEN.glob("refused/*/*.json")} == {None}


def test_serde_agrees_on_every_name_in_the_long_sets(serde, shared):
    spec = (shared / "spec" / "wire.md").read_text("utf-8")
    assert set(re.findall(r"\bE_[A-Z_]+", spec)) == set(sw.ErrorCode)
    texts = [
        *(("server", sw.encode(event(kind))) for kind in sw.EventKind),
        *(("server", sw.encode(refusal(code=code))) for code in sw.ErrorCode),
    ]
    answer = sw.encode(answered(sw.OtherAnswer(tag="run", body=0)))
    for tag in {*names.COMMANDS, *names.QUERIES, *names.ANSWERS}:
        for arm in (f'"{tag}"', f'{{"{tag}":{{}}}}', f'{{"{tag}":null}}'):
            texts.append(("client", f'{{"command":{arm}}}'))
            texts.append(("server", answer.replace('{"run":0}', arm)))
            if (
                arm != '{"endpoint_view":null}'
            ):  # serde reads this form, and a city never writes it.
                texts.append(("client", f'{{"ask":{{"ask_id":1,"query":{arm}}}}}'))
    for side, text in texts:
        try:
            ours = sw.encode(DECODE[side](text))
        except sw.WireError:
            ours = None
        assert ours == serde(side, text)


@pytest.mark.parametrize(("side", "frames"), [("client", client_frames), ("server", server_frames)])
def test_serde_writes_back_the_bytes_that_we_write(serde, side, frames):
    seen = set()

    @settings(max_examples=1500)
    @given(frames(floats=False))
    def agrees(frame):
        text = sw.encode(frame)
        assert serde(side, text) == text
        seen.add(text)

    agrees()
    assert len(seen) >= 1000


@settings(max_examples=300)
@given(frame=server_frames())
def test_serde_keeps_the_value_of_every_float(serde, frame):
    assert sw.decode_server(serde("server", sw.encode(frame))) == frame
