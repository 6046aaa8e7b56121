"""Torn tails, the meter, price lists and `spend`, against the cases in ../shared."""

import gzip
import json
from decimal import Decimal

import pytest

import sprawl_wire as sw
from conformance.test_ledger_cases import chain, lines_of, records, run
from sprawl_wire import rules
from support import RUN, all_text_of, cli, exactly


def next_event(kind, data):
    try:
        return {"data": rules.next_event(None, kind, data, t=0, run=RUN).data.value()}
    except sw.WireError as error:
        return {"refused": error.code}


def meter(ledger, **options):
    fed, applied = rules.Meter(**options), rules.Meter(**options)
    spends, fault = run(fed.feed(lines_of(ledger)))
    assert run(filter(None, map(applied.apply, records(ledger)))) == (spends, fault)
    assert (fed.next_seq, fed.epoch) == (applied.next_seq, applied.epoch)
    shown = [spend.model_dump(include={"seq", "endpoint", "model", "base_url"}) for spend in spends]
    return {"spends": shown, "next_seq": fed.next_seq} | fault


def check_price(expect, toml, spends=()):
    if "refused" in expect:
        with pytest.raises(sw.WireError) as caught:
            rules.PriceList.from_toml(toml)
        assert caught.value.code == expect["refused"]
        assert all(name in str(caught.value) for name in expect["names"]), all_text_of(caught.value)
        return
    usual = {"seq": 0, "t": 0, "run": RUN, "who": "city", "kind": "model_returned"}
    prices = rules.PriceList.from_toml(toml)
    costs = [prices.cost(rules.Spend(**usual | fields)) for fields in spends]
    assert costs == [cost and Decimal(cost) for cost in expect["costs"]]


def check_spend(expect, capsys, folder, args, files, toml=None):
    for name, ledger in files.items():
        text = "".join(f"{line}\n" for line in lines_of(ledger)).encode()
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    if toml is not None:
        (folder / "p.toml").write_bytes(toml.encode())
        args = [*args, "--prices", "p.toml"]
    status, printed, notes = cli(capsys, "spend", *args, "--format", "json")
    rows = printed and [
        {key: value for key, value in row.items() if not key.endswith("_tokens")}
        for row in json.loads(printed)
    ]
    assert (status, exactly(rows)) == (expect["status"], exactly(expect.get("rows", "")))
    assert all(text in notes for text in expect.get("says", []))
    assert not any(text in notes for text in expect.get("omits", []))
    assert not (expect.get("quiet") and notes)


def test_prices(prices_case, capsys, tmp_path, monkeypatch):
    rule, given, expect = prices_case["rule"], prices_case["input"], prices_case["expect"]
    monkeypatch.chdir(tmp_path)
    if rule == "price":
        check_price(expect, **given)
    elif rule == "spend":
        check_spend(expect, capsys, tmp_path, **given)
    else:
        runner = {"chain": chain, "next_event": next_event, "meter": meter}[rule]
        assert exactly(runner(**given)) == exactly(expect)
