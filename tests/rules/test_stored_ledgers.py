"""Ledgers that released versions wrote. Never write these files again."""

from typing import get_args

import pytest

from sprawl_wire import rules
from support import ROOT

HEAD_HASHES = {
    "0.1.0": "46a9bf9ee942c35d9e6657ce5b807d8e5b0baa8b187eeeef135235ac2ee65a3d",
    "0.2.0": "3e1397da1fa28018672932fd9d4973931a1ba0f31cc46c9e62f1bba114134f0f",
}


def ledger_of(release):
    return (ROOT / "tests" / "stored" / f"ledger-{release}.jsonl").read_bytes()


@pytest.mark.parametrize("release", HEAD_HASHES)
def test_nothing_of_it_is_lost_in_reading(release):
    ledger = ledger_of(release)
    for line, record in zip(ledger.splitlines(), rules.read_ledger(ledger), strict=True):
        assert record.model_dump_json().encode() == line
        assert rules.read_payload(record).payload() == record.data
    book = rules.Book.replay(ledger)
    assert book.head_hash == HEAD_HASHES[release]
    (endpoint,) = book.view().endpoints
    assert (endpoint.name, endpoint.tuning.overrides[0].value) == ("house", "0.2")
    assert [status.id for status in endpoint.account_status] == ["a1", "guest"]
    assert book.registered("main", "house", "m").max_output_tokens == 512


def test_every_typed_kind_is_in_a_stored_ledger():
    records = [
        record for release in HEAD_HASHES for record in rules.read_ledger(ledger_of(release))
    ]
    assert {type(rules.read_payload(record)) for record in records} == {
        *get_args(rules.TypedPayload)
    }


def test_what_0_2_0_recorded_as_spent():
    spends = rules.spending(ledger_of("0.2.0"))
    assert [(s.kind, s.endpoint, s.account, s.usage.input_tokens, s.billed) for s in spends] == [
        ("prefix_held", None, None, 5000, 20),
        ("model_returned", "house", "a1", 5200, 300),
        ("cache_renewed", None, None, 5000, 4000),
        ("embedding_called", "annex", None, 77, None),
    ]
