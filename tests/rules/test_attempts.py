import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import read_response, tuned
from sprawl_wire import rules
from support import refused

BUSY, BAD_KEY, BAD_REQUEST = (rules.http_failure(status, {}, "") for status in (503, 401, 400))
CUT = rules.transport_failure("cut")
REPORTED = read_response("open_ai", b'{"error":"overloaded"}')
WAIT_40_S = rules.http_failure(429, {"retry-after": "40"}, "")
EXHAUSTED = "E_PROVIDER_ACCOUNTS_EXHAUSTED"


def endpoint(ids="", account=None, **tuning):
    accounts = [{"id": name, "reference": f"secret:pool/{name}"} for name in ids] or None
    return rules.settle(tuned(accounts=accounts, **tuning), rules.Book(), account=account)


def steps(endpoint, failures, **options):
    """Each step as the account and the shortest wait, or as the code that it gives up with."""
    attempts, taken = endpoint.attempts(random=lambda: 0, **options), []
    for failure in failures:
        step = attempts.after(failure)
        again = isinstance(step, rules.Again)
        taken.append(f"{attempts.account or ''}{step.wait_ms}" if again else step.code)
    return " ".join(taken)


@pytest.mark.parametrize(
    ("ids", "tuning", "failures", "expected"),
    [
        ("", {}, [BUSY] * 7, "500 1000 2000 4000 8000 16000 E_PROVIDER"),
        ("", {}, [CUT, BUSY, REPORTED, BUSY, CUT], "500 1000 2000 4000 E_PROVIDER"),
        ("", {}, [WAIT_40_S] * 2, "40000 E_PROVIDER"),
        (
            "",
            {"request_max_retries": 10},
            [BUSY, CUT] * 5,
            "500 1000 2000 4000 8000 16000 32000 60000 60000 60000",
        ),
        ("ab", {}, [WAIT_40_S] * 3, f"a40000 b0 {EXHAUSTED}"),
        ("ab", {}, [REPORTED] * 4, f"a500 a1000 b0 {EXHAUSTED}"),
        ("", {"request_max_retries": 0}, [BUSY], "E_PROVIDER"),
        ("", {"request_max_retries": 2}, [BUSY] * 3, "500 1000 E_PROVIDER"),
        ("a", {}, [BAD_KEY], "E_PROVIDER"),
        ("a", {"account_retries": "one"}, [BUSY] * 3, "a500 a1000 a2000"),
        ("ab", {}, [BUSY] * 6, f"a500 a1000 b0 b500 b1000 {EXHAUSTED}"),
        ("ab", {"account_retries": "one"}, [BUSY] * 3, "a500 b0 b500"),
        ("ab", {}, [CUT] * 3, "a500 a1000 E_PROVIDER"),
        ("ab", {}, [BAD_REQUEST], "E_PROVIDER"),
        ("ab", {"request_max_retries": 0}, [BAD_KEY], "E_PROVIDER"),
        ("ab", {"request_max_retries": 1}, [BAD_KEY] * 2, f"b0 {EXHAUSTED}"),
    ],
)
def test_the_steps_after_each_failure(ids, tuning, failures, expected):
    assert steps(endpoint(ids, **tuning), failures) == expected


@pytest.mark.parametrize(
    ("max_wait_ms", "failures", "expected"),
    [
        (1500, [BUSY] * 3, "500 1000 E_PROVIDER"),
        (1499, [BUSY] * 2, "500 E_PROVIDER"),
        (0, [BUSY], "E_PROVIDER"),
        (None, [WAIT_40_S] * 3 + [CUT] * 3, "40000 40000 40000 4000 8000 E_PROVIDER"),
    ],
)
def test_the_caller_bounds_the_waits_together(max_wait_ms, failures, expected):
    assert steps(endpoint(), failures, max_wait_ms=max_wait_ms) == expected


def test_a_wait_grows_by_up_to_half_and_is_at_least_what_was_asked_for():
    attempts = endpoint().attempts(random=lambda: 0.999)
    asking = [rules.http_failure(429, {"retry-after-ms": ms}, "") for ms in ("1", "7000")]
    assert [attempts.after(failure).wait_ms for failure in asking] == [749, 7000]
    waits = {endpoint().attempts().after(BUSY).wait_ms for _ in range(30)}
    assert len(waits) > 1
    assert waits <= set(range(500, 751))


def test_giving_up_on_every_account_tells_of_the_last_failure():
    attempts = endpoint("ab").attempts(usable=["b"])
    refusal = attempts.after(BAD_KEY)
    assert (refusal.code, refusal.provider) == (EXHAUSTED, BAD_KEY.provider)
    assert "HTTP 401" in str(refusal)


def test_the_held_account_goes_first_if_it_is_usable():
    assert steps(endpoint("abc"), [BAD_KEY] * 2, usable={"c", "a"}, held="c") == f"a0 {EXHAUSTED}"
    assert endpoint("abc").attempts(usable=iter("cb"), held="a").account == "b"
    assert endpoint("abc", account="c").attempts().account == "c"
    assert endpoint().attempts(usable=[]).account is None
    with refused("/tuning/accounts", "no account is usable", EXHAUSTED):
        endpoint("a").attempts(usable=["canary"])
    with pytest.raises(TypeError):
        endpoint("ab").attempts(usable="ab")


@given(
    st.sampled_from(["", "a", "abc"]),
    st.integers(0, 5),
    st.lists(st.sampled_from([BUSY, BAD_KEY, BAD_REQUEST, CUT]), min_size=6, max_size=6),
)
def test_any_failures_end_within_the_limit_with_each_accounts_own_key(ids, limit, failures):
    attempts, used = endpoint(ids, request_max_retries=limit).attempts(), []
    for failure in failures:
        used.append(attempts.account)
        key = [("authorization", f"Bearer secret:pool/{attempts.account}")]
        assert attempts.endpoint.headers(str) == (key if ids else [])
        step = attempts.after(failure)
        if failure is CUT:
            assert attempts.account == used[-1]
        if isinstance(step, sw.Refusal):
            break
    assert step is failure or (step.code, step.provider) == (EXHAUSTED, failure.provider)
    assert len(used) <= limit + 1
