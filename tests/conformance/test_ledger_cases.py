"""The chain, the stored payloads and spending, against the cases in ../shared."""

import pytest
from blake3 import blake3

import sprawl_wire as sw
from sprawl_wire import rules
from support import all_text_of, event, exactly


def run(results):
    """All that an iterable gives, and the fault that ends it, in the cases' form."""
    given = []
    try:
        given.extend(results)
    except sw.WireError as error:
        assert "example.test" not in all_text_of(error)  # noqa: PT017
        torn = {"torn": error.length} if isinstance(error, rules.TornTail) else {}
        return given, {"refused": error.code, "line": error.line} | torn
    return given, {}


def fed(book, lines):
    return run(map(book.feed, [lines]))[1]


def names(book):
    return [endpoint.name for endpoint in book.view().endpoints]


def records(ledger):
    return [sw.decode_server(exactly({"event": record})) for record in ledger]


def lines_of(ledger):
    return [record.model_dump_json() for record in records(ledger)]


def chain(lines, cut=0):
    as_bytes = [line.encode() for line in lines]
    if cut:
        as_bytes[-1] = as_bytes[-1][:-cut]
    results = []
    for pieces in [as_bytes] if cut else [as_bytes, lines]:
        book = rules.Book()
        fault = fed(book, pieces)
        assert run(rules.read_ledger(pieces))[1] == run(rules.spending(pieces))[1] == fault
        where = {"next_seq": book.next_seq, "epoch": book.epoch, "head_hash": book.head_hash}
        results.append(where | {"endpoints": names(book)} | fault)
    assert results[0] == results[-1]
    return results[0]


def unchecked(lines):
    book = rules.Book(check_chain=False)
    return fed(book, lines) | {"endpoints": names(book)}


def readers(lines):
    return {
        "book": fed(rules.Book(), lines) or None,
        "read_ledger": run(rules.read_ledger(lines))[1] or None,
        "spending": run(rules.spending(lines))[1] or None,
    }


def carried_out(ledger, idems):
    return list(map(rules.Book.replay(lines_of(ledger)).carried_out, idems))


def payload(kind, data):
    typed = rules.read_payload(event(kind, data))
    return typed and {"data": typed.payload().value()}


def usage(usage):
    written = payload("model_returned", {"message": {}, "calls": 0, "usage": usage})
    return {"usage": written["data"]["usage"]}


def cost(usage, prices):
    return {"cost": rules.cost(rules.Usage(**usage), rules.Prices(**prices))}


def spending(ledger):
    spends, fault = run(rules.spending(lines_of(ledger)))
    assert run(filter(None, map(rules.Meter().apply, records(ledger)))) == (spends, fault)
    return {"spends": [spend.model_dump(exclude={"base_url"}) for spend in spends]} | fault


def total(ledger):
    kinds = ("model_returned", "cache_renewed")
    bills = [spend.billed for spend in rules.spending(lines_of(ledger)) if spend.kind in kinds]
    return {"total": sum(filter(None, bills)), "unpriced_calls": bills.count(None)}


def outcome_of(command, frame, **options):
    sent = sw.decode_client(exactly({"command": command}))
    outcome = rules.outcome_of(sent, sw.decode_server(exactly(frame)), **options)
    if isinstance(outcome, sw.Refusal):
        return "refusal"
    return outcome and {"data": outcome.payload().value()}


RULES = [chain, unchecked, readers, carried_out, payload, usage, cost, spending, total, outcome_of]


def test_ledger(ledger_case):
    (rule,) = [rule for rule in RULES if rule.__name__ == ledger_case["rule"]]
    try:
        result = rule(**ledger_case["input"])
    except sw.WireError as error:
        result = {"refused": error.code}
    assert exactly(result) == exactly(ledger_case["expect"])


@pytest.fixture
def city_lines(shared):
    return (shared / "cases" / "city-ledger.jsonl").read_bytes().splitlines()


def test_a_citys_own_ledger_is_read_and_written_back_byte_for_byte(city_lines):
    previous = None
    for line, record in zip(city_lines, rules.read_ledger(city_lines), strict=True):
        previous = rules.next_event(
            previous,
            record.kind,
            record.data,
            record.t,
            record.who,
            run=record.run,
            addr=record.addr,
        )
        assert previous.model_dump_json().encode() == line
        if typed := rules.read_payload(record):
            assert typed.payload() == record.data
    book = rules.Book.replay(city_lines)
    ends = blake3(city_lines[0]).hexdigest(), blake3(city_lines[-1]).hexdigest()
    assert (book.next_seq, book.epoch, book.head_hash) == (len(city_lines), *ends)


def test_each_reply_in_a_citys_own_ledger_is_one_spend(city_lines):
    spends = [(spend.seq, spend.model) for spend in rules.spending(city_lines)]
    assert spends == [(5, "script"), (11, "script"), (16, "script")]
