import pickle
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import (
    ACCOUNTS,
    attached,
    book_of,
    faces,
    header,
    override,
    selected,
    tuned,
    tunings,
    urls,
)
from sprawl_wire import rules
from support import KEY, RANDOM_TEXT, attach, invalid

REFERENCE = "secret:canary/key"
VERSION = ("anthropic-version", "2023-06-01")


def settled(command, *events, **options):
    return rules.settle(command, book_of(*events), **options)


def headers(command, *events, **options):
    return settled(command, *events, **options).headers(lambda reference: f"<{reference}>")


def test_defaults():
    endpoint = settled(attach())
    assert (endpoint.label, endpoint.request_max_retries) == ("house", None)
    assert (endpoint.timeout_ms, endpoint.stream_idle_timeout_ms) == (120_000, 120_000)
    assert (endpoint.max_in_flight, settled(attach(base_url="localhost")).max_in_flight) == (16, 4)
    assert settled(attach(base_url="10.0.0.1")).max_in_flight == 16
    assert settled(tuned(timeout_ms=5)).stream_idle_timeout_ms == 5


@pytest.mark.parametrize(
    ("face", "path"),
    [
        ("anthropic", "messages"),
        ("open_ai", "chat/completions"),
        ("open_ai_responses", "responses"),
    ],
)
def test_a_requests_path_goes_before_the_query_and_without_the_fragment(face, path):
    endpoint = settled(attach(base_url="h.test/a?v=1#top", dialect=face))
    assert endpoint.models_url == "https://h.test/a/models?v=1"
    assert endpoint.call_url == f"https://h.test/a/{path}?v=1"


def test_the_body_gets_the_overrides():
    assert settled(tuned(overrides=[override("/t", "0.2")])).body({"a": 1}) == {"a": 1, "t": 0.2}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [("authorization", f"Bearer <{REFERENCE}>")]),
        ({"auth_header": " "}, [("authorization", f"Bearer <{REFERENCE}>")]),
        ({"auth_header": " Authorization"}, [("Authorization", f"<{REFERENCE}>")]),
        ({"base_url": "h.test/messages"}, [("x-api-key", f"<{REFERENCE}>"), VERSION]),
        ({"secret": None, "auth_header": "X-Key"}, []),
    ],
)
def test_where_the_credential_goes(fields, expected):
    assert headers(attach(**{"secret": REFERENCE} | fields)) == expected


def test_a_tunings_header_replaces_ours_and_the_replaced_one_is_not_redeemed():
    rows = [header("Anthropic-Version", "1"), header("X-API-KEY", "secret:a/b")]
    command = attach(dialect="anthropic", secret=REFERENCE, tuning=sw.EndpointTuning(headers=rows))
    redeem = {"secret:a/b": "k"}.__getitem__
    assert settled(command).headers(redeem) == [("Anthropic-Version", "1"), ("X-API-KEY", "k")]


@pytest.mark.parametrize("secret", ["canary\nx", "a\x85canary", "canary\udc80", "", " \n", None])
def test_a_redeemed_secret_must_be_one_line_of_text(secret):
    endpoint = settled(attach(base_url="canary.test", secret=REFERENCE))
    assert "canary" not in repr(endpoint)
    with invalid("/secret"):
        endpoint.headers(lambda _: secret)
    with invalid("/tuning/accounts/0/reference"):
        settled(tuned(accounts=ACCOUNTS)).headers(lambda _: secret)
    with invalid("/tuning/headers/0/value"):
        settled(tuned(headers=[header("X-A", REFERENCE)])).headers(lambda _: secret)


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"name": ""}, "/name"),
        ({"name": "canary\x9f"}, "/name"),
        ({"base_url": "ftp://canary"}, "/base_url"),
        ({"auth_header": "0123456789abcdef" * 2}, "/auth_header"),
        ({"secret": REFERENCE, "auth_header": "canary: x"}, "/auth_header"),
        ({"secret": REFERENCE, "auth_header": KEY}, "/auth_header"),
        ({"secret": REFERENCE, "auth_header": "Content-Length"}, "/auth_header"),
        ({"auth_header": f"Bearer {RANDOM_TEXT}"}, "/auth_header"),
        ({"name": f"canary {KEY}"}, "/name"),
        ({"secret": f"secret:canary/{KEY}"}, "/secret"),
        ({"named": ["m", KEY]}, "/named/1"),
        ({"tuning": sw.EndpointTuning(max_in_flight=999)}, "/tuning/max_in_flight"),
    ],
)
def test_refusals(fields, path):
    with invalid(path):
        settled(attach(**fields))


def test_a_redeemed_secret_is_trimmed():
    endpoint = settled(attach(secret=REFERENCE))
    assert endpoint.headers(lambda _: " key\r\n") == [("authorization", "Bearer key")]


def test_a_repr_shows_nothing_that_a_key_could_have_been_typed_into():
    stored = attached(
        base_url="https://canary.test",
        auth=REFERENCE,
        auth_header="canary",
        tuning={"extra_headers": [["canary", "canary"]]},
    )
    endpoint = book_of(stored).endpoint("house")
    assert "canary" not in f"{endpoint!r} {endpoint.credential!r}"
    assert "house" in repr(endpoint)


def test_an_endpoint_and_a_call_are_values():
    book = book_of(attached(tuning={"accounts": ACCOUNTS}), selected())
    for get in (partial(book.endpoint, "house"), partial(book.call, "main")):
        assert len({get(), get(account="a"), pickle.loads(pickle.dumps(get()))}) == 1
        assert get() != get(account="b")


def test_joined_headers_lose_no_repeated_one():
    rows = [header("X-A", "1"), header("Cookie", "secret:a/b"), header("x-a", "2")]
    endpoint = settled(tuned(headers=[*rows, header("cookie", "secret:a/c")]))
    redeem = {"secret:a/b": "b=1", "secret:a/c": "c=2"}.__getitem__
    assert endpoint.joined_headers(redeem) == {"x-a": "1, 2", "cookie": "b=1; c=2"}


def test_a_key_is_kept_at_the_same_host_with_its_header_worked_out_afresh():
    earlier = attached(auth=REFERENCE, auth_header="X-Old")
    moved = attach(base_url="GW.example.test/v2")
    assert headers(moved, earlier) == [("authorization", f"Bearer <{REFERENCE}>")]


@pytest.mark.parametrize("url", ["other.test", "http://gw.example.test", "gw.example.test:8443"])
@pytest.mark.parametrize("held", [{"auth": REFERENCE}, {"tuning": {"accounts": ACCOUNTS}}])
def test_no_key_follows_a_name_to_another_host(url, held):
    assert headers(attach(), attached(**held)) != []
    assert headers(attach(base_url=url), attached(**held)) == []


def test_the_first_account_serves_unless_one_is_named():
    command = tuned(accounts=ACCOUNTS)
    assert headers(command) == [("authorization", "Bearer <secret:pool/a>")]
    assert headers(command, attached(auth=REFERENCE), account="b") == []
    with invalid("/tuning/accounts"):
        settled(command, account="canary")


@pytest.mark.parametrize(("key", "value"), [("secret", REFERENCE), ("auth_header", "")])
def test_accounts_rule_out_a_key_of_the_endpoints_own(key, value):
    with invalid(f"/{key}"):
        settled(tuned(accounts=ACCOUNTS).model_copy(update={key: value}))
    with invalid(f"/{key}"):
        settled(
            attach(base_url="other.test", **{key: value}), attached(tuning={"accounts": ACCOUNTS})
        )


def test_a_stored_endpoint_is_not_refused_again_unless_it_would_split_a_header():
    def stored(value):
        record = attached(
            base_url="https://me@h.test/v1/", tuning={"extra_headers": [["Cookie", value]]}
        )
        return book_of(record).endpoint("house")

    assert stored("a=1").headers(str) == [("Cookie", "a=1")]
    assert stored("").models_url == "https://me@h.test/v1/models"
    with invalid("/tuning/headers"):
        stored("canary\r\nx: 1").headers(str)
    with invalid("/name"):
        rules.Book().endpoint("house")


attaches = st.builds(
    attach,
    base_url=urls,
    dialect=faces,
    secret=st.sampled_from([None, REFERENCE]),
    auth_header=st.sampled_from([None, " X-Key"]),
    tuning=tunings,
)


@given(st.lists(attaches, min_size=1, max_size=3), st.booleans())
def test_probe_attach_and_restart_give_one_endpoint(commands, same_host):
    lines = []
    for command in commands:
        book = rules.Book.replay(lines)
        earlier = book.attached("house")
        if same_host:
            command = command.model_copy(update={"base_url": commands[0].base_url})
        if command.tuning.accounts or (earlier and earlier.tuning.accounts):
            command = command.model_copy(update={"secret": None, "auth_header": None})
        endpoint = rules.settle(command, book)
        assert (
            rules.settle(sw.ProbeEndpoint.model_validate_json(command.model_dump_json()), book)
            == endpoint
        )
        payload = rules.attached_payload(command, ["m"], book)
        lines.append(
            rules.next_event(book.head, "endpoint_attached", payload, t=0).model_dump_json()
        )
        assert rules.Book.replay(lines).endpoint("house") == endpoint
