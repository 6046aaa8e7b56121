"""Files that released versions wrote or read. Never write these files again."""

from fractions import Fraction
from typing import get_args

import pytest
from blake3 import blake3

from sprawl_wire import rules
from support import ROOT, RUN

STORED = ROOT / "tests" / "stored"
LEDGERS = sorted(STORED.glob("*.jsonl"))


def ledger_of(release):
    return (STORED / f"ledger-{release}.jsonl").read_bytes()


@pytest.mark.parametrize("path", LEDGERS, ids=lambda path: path.name)
def test_nothing_of_a_stored_ledger_is_lost_in_reading(path):
    lines = path.read_bytes().splitlines()
    for line, record in zip(lines, rules.read_ledger(lines), strict=True):
        assert record.model_dump_json().encode() == line
        if payload := rules.read_payload(record):
            assert payload.payload() == record.data
    book, meter = rules.Book.replay(lines), rules.Meter()
    replies = [spend for spend in meter.feed(lines) if spend.kind == "model_returned"]
    assert len(replies) == sum(b'"kind":"model_returned"' in line for line in lines)
    assert book.head_hash == meter.head_hash == blake3(lines[-1]).hexdigest()


def test_every_typed_kind_is_in_a_stored_ledger():
    records = [record for path in LEDGERS for record in rules.read_ledger(path.read_bytes())]
    assert {type(rules.read_payload(record)) for record in records} >= {
        *get_args(rules.TypedPayload)
    }


@pytest.mark.parametrize(
    ("release", "head_hash"),
    [
        ("0.1.0", "46a9bf9ee942c35d9e6657ce5b807d8e5b0baa8b187eeeef135235ac2ee65a3d"),
        ("0.2.0", "3e1397da1fa28018672932fd9d4973931a1ba0f31cc46c9e62f1bba114134f0f"),
    ],
)
def test_what_the_first_two_releases_set_up(release, head_hash):
    book = rules.Book.replay(ledger_of(release))
    assert book.head_hash == head_hash
    (endpoint,) = book.view().endpoints
    assert (endpoint.name, endpoint.tuning.overrides[0].value) == ("house", "0.2")
    assert [status.id for status in endpoint.account_status] == ["a1", "guest"]
    assert book.registered("main", "house", "m").max_output_tokens == 512


def test_what_0_2_0_recorded_as_spent():
    spends = rules.spending(ledger_of("0.2.0"))
    assert [(s.kind, s.endpoint, s.account, s.usage.input_tokens, s.billed) for s in spends] == [
        ("prefix_held", None, None, 5000, 20),
        ("model_returned", "house", "a1", 5200, 300),
        ("cache_renewed", None, None, 5000, 4000),
        ("embedding_called", "annex", None, 77, None),
    ]


def test_what_the_example_gateway_of_0_3_0_recorded():
    """Two answers from the stand-in provider at $2, $10 and $0.50 cached, and a cut stream."""
    spends = [
        (s.endpoint, s.account, s.model, s.billed) for s in rules.spending(ledger_of("0.3.0"))
    ]
    bill = 6 * 2 + 3 * 10 + 4 // 2
    assert spends == [("house", "a1", "m", billed) for billed in (bill, bill, None)]


@pytest.mark.parametrize(
    ("model", "micros"),
    [("small", "1.2"), ("embed", "0.1"), ("acme/large-4.1", "25.500002")],
)
def test_a_prices_file_of_0_2_0_gives_the_same_prices(model, micros):
    prices = rules.PriceList.from_toml((STORED / "prices-0.2.0.toml").read_text("utf-8"))
    usage = rules.Usage(input_tokens=5, output_tokens=1, cache_read_tokens=2, cache_write_tokens=2)
    spend = rules.Spend(
        seq=0, t=0, run=RUN, who="", kind="model_returned", model=model, usage=usage
    )
    assert Fraction(prices.cost(spend)) == Fraction(micros) / 10**6
