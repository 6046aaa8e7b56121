import json
from decimal import localcontext
from http import HTTPStatus

import pytest

import sprawl_wire as sw
from sprawl_wire import rules
from support import refused


def error(**fields):
    return json.dumps({"error": {"message": "canary"} | fields})


@pytest.mark.parametrize(
    ("status", "body", "verdict"),
    [
        (400, "canary: Prompt is TOO long \ud800", "overflow no keep"),
        (413, b"\xff context window", "overflow no keep"),
        (400, "context_length_exceeded", "overflow no keep"),
        (400, "maximum context length", "overflow no keep"),
        (400, "exceed_context_size_error", "overflow no keep"),
        (422, "context window", "overflow no keep"),
        (500, error(detail=[{"why": "Input is too long"}]), "overflow no keep"),
        (429, "context window", "refused yes keep"),
        (400, error(a="context", b="window", **{"context window": 1}), "refused no keep"),
        *[
            (400, error(**{key: {"text": "context window"}}), "refused no keep")
            for key in ("input", "failed_generation", "flagged_input")
        ],
        (402, "", "quota no advance"),
        (429, error(code="other", type="insufficient_quota"), "quota no advance"),
        (400, error(detail="Your credit balance is too low"), "quota no advance"),
        (403, "Insufficient Balance", "quota no advance"),
        (429, "Too many tokens for your quota. See billing.", "refused yes keep"),
        (400, error(reason="API_KEY_INVALID"), "refused no advance"),
        (403, "Incorrect API key", "refused no advance"),
        (503, "Incorrect API key", "refused yes keep"),
        (400, error(type="server_error"), "refused no keep"),
        *[(429, odd, "refused yes keep") for odd in ("<html>", "null", "[]", '{"error":"x"}')],
        (401, error(code="insufficient_quota"), "refused no advance"),
        *[(status, "", "refused yes keep") for status in (408, 500, 599, HTTPStatus.BAD_GATEWAY)],
        *[(status, "", "refused no keep") for status in (199, 300, 403, 499, 600)],
    ],
)
def test_what_an_http_answer_means(status, body, verdict):
    failure = rules.http_failure(status, {}, body)
    kind, retry, account = verdict.split()
    assert failure.provider.text == f'{{"kind":"{kind}","status":{status:d}}}'
    assert (failure.code, failure.retry, failure.account) == ("E_PROVIDER", retry, account)
    assert "canary" not in sw.encode(failure)


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": " 7 "}, 7000),
        (503, {"retry-after": "7", "RETRY-AFTER-MS": "0"}, 0),
        (503, {"retry-after": "7", "retry-after-ms": "2.1"}, 3),
        (503, {"retry-after": "0.07", "retry-after-ms": "1e3"}, 70),
        (503, {"retry-after": "1234.5" + "0" * 5000 + "1"}, 1_234_501),
        (503, {"retry-after": "9" * 5000}, None),
        (503, {"retry-after": "-1"}, None),
        (402, {"retry-after": "2"}, 2000),
        (503, {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, None),
        (503, {"retry-after": str(2**64 // 1000 + 1)}, None),
        (400, {"retry-after": "7"}, None),
    ],
)
def test_the_wait_that_a_provider_asks_for(status, headers, wait):
    with localcontext(prec=2):
        assert rules.http_failure(status, headers, "").retry_after_ms == wait


def test_a_wait_in_the_body_counts_after_the_headers():
    body = error(details=[{"retryDelay": "27.5s"}])
    assert rules.http_failure(429, {"retry-after": "soon"}, body).retry_after_ms == 27_500
    assert rules.http_failure(429, {"retry-after": "3"}, body).retry_after_ms == 3000
    assert rules.http_failure(429, {}, error(raw=body)).retry_after_ms == 27_500


def test_what_a_fault_of_transport_means():
    failures = map(rules.transport_failure, ["connect", "exchange", "cut", "silence"])
    assert [(failure.provider.value()["kind"], failure.retry) for failure in failures] == [
        ("exchange", "yes"),
        ("exchange", "unknown"),
        ("cut", "unknown"),
        ("silence", "unknown"),
    ]


def test_what_is_no_failure_is_refused():
    for status in (200, 299):
        with refused("", "success", "E_INVALID_ARGS"):
            rules.http_failure(status, {}, "canary")
    with refused("", "connect, exchange", "E_INVALID_ARGS"):
        rules.transport_failure("canary")
