import json
import re

from blake3 import blake3

import sprawl_wire as sw
from conformance.helpers import rows_of, written_back
from sprawl_wire import rules
from sprawl_wire.frames import names


def test_frame(frames_case):
    assert written_back(frames_case["side"], frames_case["text"]) == frames_case["expect"]


def test_history_cost_or_hosts_frame(frames_2_case):
    assert written_back(frames_2_case["side"], frames_2_case["text"]) == frames_2_case["expect"]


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


def test_the_error_codes_are_the_published_ones(shared):
    spec = (shared / "spec" / "wire.md").read_text("utf-8")
    assert set(re.findall(r"\bE_[A-Z_]+", spec)) == set(sw.ErrorCode)


def test_the_referee_gives_the_recorded_verdicts(serde, shared):
    for name in ("frames.jsonl", "frames-2.jsonl"):
        for case in rows_of(shared / "cases" / name):
            assert serde(case["side"], case["text"]) == case["expect"], case["name"]
