"""From a call to its payloads in a ledger."""

import pytest

from rules_support import ACCOUNTS, PRICES, attached, book_of, selected
from sprawl_wire import rules

DOLLARS = dict(zip(PRICES, [3_000_000, 15_000_000, 300_000, 3_750_000], strict=True))
USAGE = rules.Usage(
    input_tokens=10_000, output_tokens=200, cache_read_tokens=2000, cache_write_tokens=7000
)
NO_TEXT = {"message": {}, "calls": 0}


def call(prices=DOLLARS, **stored):
    return book_of(attached(**stored), selected(**prices)).call("main")


def test_a_send_names_the_account_that_it_used():
    pooled = call(tuning={"accounts": ACCOUNTS})
    attempts = pooled.endpoint.attempts()
    attempts.after(rules.http_failure(402, {}, ""))
    serving = rules.ServingAccount(provider="house", account="b")
    assert pooled.called(attempts.endpoint) == rules.ModelCalled(
        model="m", provider_account=serving
    )
    assert call().called(call().endpoint) == rules.ModelCalled(model="m")


def test_a_reply_is_billed_at_the_prices_of_the_choice():
    returned = call().returned(rules.Completion(USAGE, rules.StopReason.TOOL_USE))
    bill = 1000 * 3 + 200 * 15 + 2000 * 3 // 10 + 7000 * 375 // 100
    assert (returned.usage, returned.stop, returned.billed_usd_micros) == (USAGE, "tool_use", bill)


@pytest.mark.parametrize(
    ("prices", "usage"),
    [(PRICES, USAGE), (DOLLARS, USAGE.model_copy(update={"output_tokens": 2**63}))],
)
def test_the_tokens_are_kept_where_there_is_no_bill(prices, usage):
    returned = call(prices).returned(rules.Completion(usage, None))
    assert returned.payload().value() == NO_TEXT | {"usage": usage.model_dump()}


@pytest.mark.parametrize("outcome", [None, rules.transport_failure("cut")])
def test_a_send_that_may_have_been_billed_has_no_usage(outcome):
    assert call().returned(outcome).payload().value() == NO_TEXT


@pytest.mark.parametrize(("model", "is_billed"), [("other", False), ("m", True)])
def test_a_model_that_an_override_sends_is_not_billed_as_the_chosen_one(model, is_billed):
    made = call(tuning={"overrides": [["/model", model]]})
    assert made.body({})["model"] == made.called(made.endpoint).model == model
    returned = made.returned(rules.Completion(USAGE, None))
    assert (returned.usage, returned.billed_usd_micros is not None) == (USAGE, is_billed)


def test_a_bare_usage_is_not_taken_for_no_usage():
    with pytest.raises(TypeError, match="Completion"):
        call().returned(USAGE)
