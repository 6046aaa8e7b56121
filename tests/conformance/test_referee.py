"""The library against real serde_json. These need cargo, and nothing outside the checkout."""

import json
import shutil

import pytest
from hypothesis import given, settings

import sprawl_wire as sw
from conformance import referee
from conformance.helpers import written_back
from sprawl_wire import contract
from sprawl_wire.frames import names
from sprawl_wire.testing import client_frames, server_frames
from support import GOLDEN, answered, event, files_in, refusal


def test_every_golden_has_serdes_bytes(serde):
    for source, target in referee.readable_goldens(GOLDEN):
        written = f"{referee.verdict_on(serde, source)}\n"
        assert written.encode() == target.read_bytes(), "run `nox -s goldens`"


def test_serde_refuses_every_refused_golden(serde):
    assert {referee.verdict_on(serde, path) for path in GOLDEN.glob("refused/*/*.json")} == {None}


def test_rewriting_restores_the_bytes_and_leaves_a_bad_golden_alone(serde, tmp_path):
    golden = shutil.copytree(GOLDEN, tmp_path / "golden")
    (bad := golden / "frames" / "server" / "bad.json").write_text('{"lagged":{}}')
    before = files_in(golden)
    typed_by_hand = golden / "frames" / "server" / "event.json"
    typed_by_hand.write_text(json.dumps(json.loads(before[typed_by_hand]), indent=2), "utf-8-sig")
    next(golden.glob("earlier/*/*.today.json")).unlink()
    assert referee.rewrite_goldens(serde, golden) == [bad]
    assert files_in(golden) == before


def test_the_referees_name_tables_are_ours_in_order():
    tables = json.loads((referee.CRATE / "names.json").read_bytes())
    hashed = {"commands": names.COMMANDS, "queries": names.QUERIES, "event_kinds": sw.EventKind}
    for table, tags in hashed.items():
        assert tables[table] == [tag.title().replace("_", "") for tag in tags]
    assert tables["bare_queries"] == [*names.BARE_QUERIES]
    assert tables["answer_tags"] == [*names.ANSWERS]


def test_serde_agrees_on_every_name_in_the_long_sets(serde):
    texts = [
        *(("server", sw.encode(event(kind))) for kind in sw.EventKind),
        *(("server", sw.encode(refusal(code=code))) for code in sw.ErrorCode),
    ]
    answer = json.loads(sw.encode(answered(refusal())))["answered"]
    typed = contract.current()["description"]["Query"]["typed"].items()
    # serde also reads a typed bare tag as {"tag":null}, which a city never writes.
    only_serde_reads = [{tag: None} for tag, body in typed if body is None]
    for tag in {*names.COMMANDS, *names.QUERIES, *names.ANSWERS}:
        for variant in (tag, {tag: {}}, {tag: None}):
            outcome = {"outcome": {"answer": variant}}
            texts.append(("client", json.dumps({"command": variant})))
            texts.append(("server", json.dumps({"answered": answer | outcome})))
            if variant not in only_serde_reads:
                texts.append(("client", json.dumps({"ask": {"ask_id": 1, "query": variant}})))
    for side, text in texts:
        assert written_back(side, text) == serde(side, text), text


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
