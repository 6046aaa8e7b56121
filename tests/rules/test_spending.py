import copy
import pickle

import pytest
from ledger_support import ENDPOINT, attach, call, choose, lines, note, records, reply, tokens

from sprawl_wire import rules
from support import RUN, event, refused

OTHER_RUN = RUN.replace("a", "f")
PRICES = rules.Prices(input=3_000_000, output=15_000_000, cache_read=300_000, cache_write=3_750_000)


def spends(*events):
    found = list(rules.spending(lines(*events)))
    assert found == list(filter(None, map(rules.Meter().apply, records(*events))))
    return found


@pytest.mark.parametrize(
    ("usage", "micros"),
    [
        (tokens(1000, 100, cache_read_tokens=200, cache_write_tokens=400), 1200 + 1500 + 60 + 1500),
        (tokens(4, cache_read_tokens=3, cache_write_tokens=1), 0 + 3),
        (tokens(1, cache_read_tokens=10), 3),
        (tokens(0), 0),
    ],
)
def test_a_cost_is_four_shares_each_rounded_down(usage, micros):
    assert rules.cost(rules.Usage(**usage), PRICES) == micros


@pytest.mark.parametrize("key", ["input", "output", "cache_read", "cache_write"])
def test_a_call_is_unpriced_only_if_every_price_is_0(key):
    usage, zeros = rules.Usage(**tokens(1)), dict.fromkeys(rules.Prices.model_fields, 0)
    assert rules.cost(usage, rules.Prices(**zeros)) is None
    assert rules.cost(usage, rules.Prices(**zeros | {key: 1})) == 0


def test_cache_prices_default_to_the_input_price():
    assert rules.Prices(input=7, output=1) == rules.Prices(
        input=7, output=1, cache_read=7, cache_write=7
    )


def test_a_share_may_not_pass_64_bits():
    prices = rules.Prices(input=2**32, output=0)
    assert rules.cost(rules.Usage(**tokens(2**32 - 1)), prices) == (2**64 - 2**32) // 10**6
    with refused("", "2^64", "E_INVALID_ARGS"):
        rules.cost(rules.Usage(**tokens(2**32)), prices)


def test_a_spend_has_its_records_place_and_its_calls_names():
    called = call(provider_account={"provider": "annex", "account": "a1"})
    assert spends(attach(), called, note(), reply(9, tokens(5, 2), t=77, who="me")) == [
        rules.Spend(
            seq=3,
            t=77,
            run=RUN,
            who="me",
            kind="model_returned",
            endpoint="annex",
            account="a1",
            model="m",
            usage=rules.Usage(input_tokens=5, output_tokens=2),
            billed=9,
        )
    ]


def test_a_reply_belongs_to_its_runs_latest_call_until_the_run_is_frozen():
    frozen = "run_frozen", {}, {"run": RUN}
    events = [frozen, call("a"), call("b"), call("c", OTHER_RUN), reply(), frozen, reply()]
    events += [reply(run=OTHER_RUN), call("", OTHER_RUN), reply(run=OTHER_RUN)]
    assert [spend.model for spend in spends(*events)] == ["b", None, "c", None]


LOSE = "endpoint_lost", {"name": "house"}
BOTH = [attach(), attach(name="annex")]


@pytest.mark.parametrize(
    ("before", "endpoint"),
    [
        ([], None),
        ([attach(models=["m", "m"]), choose(endpoint="annex")], "house"),
        (BOTH, None),
        ([*BOTH, choose(), choose(tag="ocr")], "house"),
        ([*BOTH, choose(), choose(tag="ocr", endpoint="annex")], None),
        ([*BOTH, choose(), choose(model="n")], None),
        ([*BOTH, attach(models=["n"])], "annex"),
        ([*BOTH, choose(), LOSE], "annex"),
        ([attach(), choose(), LOSE], None),
    ],
)
def test_the_endpoint_is_the_only_one_that_fitted_when_the_call_was_made(before, endpoint):
    assert spends(*before, call(), LOSE, reply())[0].endpoint == endpoint


def test_renewals_and_prewarms_count_unless_they_were_only_refused():
    sent = [{}, {"refused": {}}, {"refused": {}, "billed_usd_micros": 0}, {"usage": tokens(4)}]
    held = {"waited_us": 1, "ended": "answered"}
    events = [("cache_renewed", data, {"run": RUN}) for data in sent]
    events += [("prefix_held", held | {"sent": data}, {"run": RUN}) for data in [*sent, None]]
    found = [(s.model, s.billed, s.usage and s.usage.input_tokens) for s in spends(call(), *events)]
    assert found == [(None, None, None), (None, 0, None), (None, None, 4)] * 2


def test_an_embedding_has_its_own_model_and_its_prompt_as_input():
    data = {"model": "m", "inputs": 1, "vectors": 1}
    events = [("embedding_called", data | more) for more in ({"prompt_tokens": 0}, {})]
    assert [(s.endpoint, s.model, s.usage) for s in spends(attach(), *events)] == [
        ("house", "m", rules.Usage(**tokens(0))),
        ("house", "m", None),
    ]


def test_only_the_usage_and_the_bill_of_a_reply_are_read():
    (spend,) = spends(("model_returned", {"stop": "later", "billed_usd_micros": 5}))
    assert spend.billed == 5


@pytest.mark.parametrize(
    ("bad", "path"),
    [
        (reply("canary"), "/data/billed_usd_micros"),
        (reply(usage=tokens(-1)), "/data/usage/input_tokens"),
        (call(model=1), "/data/model"),
        (("cache_renewed", {"usage": 1}), "/data/usage"),
        (("prefix_held", {"sent": {}}), "/data/waited_us"),
        (("embedding_called", {}), "/data/model"),
        (attach(models=1), "/data/models"),
    ],
)
def test_unreadable_money_is_an_error_and_leaves_the_meter_as_it_was(bad, path):
    with refused(path, "line 2"):
        list(rules.spending(lines(call(), bad)))
    meter, (called, unreadable) = rules.Meter(), records(call(), bad)
    meter.apply(called)
    with refused(path, "line 2"):
        meter.apply(unreadable)
    assert meter.apply(records(call(), reply())[1]).model == "m"


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ('{"kind":"model_returned"}', "/data"),
        ('{"kind":"run_frozen","run":[]}', "/run"),
        ('{"kind":"cache_renewed"}', "/data"),
        ('{"kind":"cache_renewed","data":{},"seq":0}', "/t"),
    ],
)
def test_a_record_that_lacks_what_the_meter_needs_is_an_error(line, path):
    with refused(path, "line 1"):
        list(rules.spending([line], check_chain=False))


def test_a_meter_starts_part_way_only_if_it_checks_no_chain():
    replied = event("model_returned", {"billed_usd_micros": 3}, seq=9)
    with refused("/seq", "starts at seq 9"):
        rules.Meter().apply(replied)
    assert rules.Meter(check_chain=False).apply(replied).billed == 3


def test_a_meter_takes_no_record_twice_and_reads_only_as_far_as_it_is_iterated():
    events = call(), reply(1), reply(2), reply(3)
    meter, book = rules.Meter(), rules.Book.replay(lines(*events))
    assert (meter.next_seq, meter.epoch) == (0, None)
    assert next(meter.feed(lines(*events))).billed == 1
    assert (meter.next_seq, meter.epoch) == (2, book.epoch)
    with refused("/seq", "repeated"):
        meter.apply(records(*events)[1])
    assert meter.apply(records(*events)[2]).billed == 2
    assert [(spend.billed, spend.model) for spend in meter.feed(lines(*events)[3:])] == [(3, "m")]


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda meter: pickle.loads(pickle.dumps(meter))]
)
def test_a_copy_of_a_meter_reads_on_by_itself(copied):
    start, meter = [attach(), call()], rules.Meter()
    assert list(meter.feed(lines(*start))) == []
    (first,) = copied(meter).feed(lines(*start, attach(name="annex"), reply(), call("n"))[2:])
    second, third = meter.feed(lines(*start, reply(), call(), reply())[2:])
    assert {(spend.endpoint, spend.model) for spend in (first, second, third)} == {("house", "m")}


def test_the_url_is_the_endpoints_when_the_call_was_made_and_is_in_no_repr():
    moved, by_account = "https://canary.test/v1", {"provider": "house", "account": "a"}
    events = [attach(), call(), attach(base_url=moved), reply(), call(), reply(), LOSE]
    found = spends(*events, call(provider_account=by_account), reply())
    assert [spend.base_url for spend in found] == [ENDPOINT["base_url"], moved, None]
    assert "canary" not in f"{found!r} {found[1]}"
