import pytest
from hypothesis import given

import sprawl_wire as sw
from rules_support import header, override, tunings
from sprawl_wire import rules
from sprawl_wire.testing import values
from support import KEY, RANDOM_TEXT, invalid


def settled(**fields):
    return rules.settle_tuning(sw.EndpointTuning(**fields))


def test_a_cleared_box_is_the_default_but_zero_retries_stays():
    zeros = dict.fromkeys(["timeout_ms", "stream_idle_timeout_ms", "max_in_flight"], 0)
    assert settled(label=" \u3000", request_max_retries=0, **zeros) == sw.EndpointTuning(
        request_max_retries=0, proxying="except_local"
    )


def test_trimming_is_unicode_white_space_and_no_more():
    assert settled(label="\x85 a\x1f ").label == "a\x1f"


def test_256_in_flight_is_the_most():
    assert settled(max_in_flight=256).max_in_flight == 256
    with invalid("/max_in_flight", "1 to 256"):
        settled(max_in_flight=257)


def test_rows_are_trimmed_and_keep_their_order_and_blank_ones_go():
    tuning = settled(
        headers=[
            header(" X-B ", " a\tb "),
            header(" ", ""),
            header("Cookie", ""),
            header("x-api-key", "secret:a/b"),
        ],
        overrides=[override(" /b", " 1 "), override("", " "), override("/a", "")],
    )
    assert tuning.headers == (
        header("X-B", "a\tb"),
        header("Cookie", ""),
        header("x-api-key", "secret:a/b"),
    )
    assert tuning.overrides == (override("/b", " 1 "), override("/a", ""))


@pytest.mark.parametrize(
    ("name", "value", "field", "saying"),
    [
        ("", "canary", "name", "not a header name"),
        ("canary: x", "", "name", "not a header name"),
        (KEY + "canary", "", "name", "looks like a key"),
        (f"x-{RANDOM_TEXT}", "canary", "name", "looks like a key"),
        ("Content-Length", "canary", "name", "writes this header itself"),
        ("transfer-encoding", "", "name", "writes this header itself"),
        ("x-a", "Bearer secret:canary/a", "value", "among other text"),
        ("x-a", "canary\r\nx-b: 1", "value", "control"),
        ("x-a", "canary\x7f", "value", "control"),
        ("x-a", f"canary {KEY}", "value", "secret:realm/name"),
        ("x-a", f"canary {RANDOM_TEXT}", "value", "secret:realm/name"),
        ("x-a", "secret:canary", "value", "secret:realm/name"),
        *[
            (name, "canary", "value", "secret:realm/name")
            for name in (
                "Authorization",
                "proxy-authorization",
                "X-API-Key",
                "api-key",
                "x-goog-api-key",
                "COOKIE",
                "Ocp-Apim-Subscription-Key",
                "X_Auth",
                "apikey",
                "X-Auth-Token",
                "CF-Access-Client-Secret",
                "password",
            )
        ],
    ],
)
def test_a_header_is_refused_by_its_row_as_typed(name, value, field, saying):
    with invalid(f"/headers/1/{field}", saying):
        settled(headers=[header("", ""), header(name, value)])


@pytest.mark.parametrize(
    ("pointer", "value", "field"),
    [
        ("t", "canary", "pointer"),
        ("//", "canary", "pointer"),
        ("", "canary", "pointer"),
        ("/t", f"canary {KEY}", "value"),
        (f"/canary/{KEY}", "1", "pointer"),
        ("/canary" * 127, "1", "pointer"),
        ("/azure/Client-Secret", "canary", "value"),
        ("/api_key", "secret:canary/a", "value"),
        ("/aws_session_token/", "canary", "value"),
        ("/extra", '[{"a":{"X-Api-Key":"canary"}}]', "value"),
        ("/extra", '{"clientSecret":1234}', "value"),
        ("/password", "1234.5", "value"),
        ("/extra", "{'api_key': 'canary'}", "value"),
        ("/extra", ' {"a":1, "api_key":"canary",}', "value"),
        ("/extra", f"[{{token: {RANDOM_TEXT}}}]", "value"),
        ("/token", RANDOM_TEXT, "value"),
        ("/api_key/a", f'["{RANDOM_TEXT}"]', "value"),
        (f"/token/{RANDOM_TEXT}", "1", "value"),
        ("/extra", f'{{"signing_key":{{"a":"{RANDOM_TEXT}"}}}}', "value"),
    ],
)
def test_an_override_is_refused(pointer, value, field):
    with invalid(f"/overrides/0/{field}"):
        settled(overrides=[override(pointer, value)])


def test_overrides_that_could_not_be_applied_to_any_body_are_refused():
    with invalid("/overrides/2/pointer"):
        settled(overrides=[override("", ""), override("/a", "canary"), override("/a/b", "1")])


def test_what_only_resembles_a_credential_is_kept():
    headers = [
        header("X-Token-Budget", "4000"),
        header("X-Amz-Content-Sha256", "plain"),
        header("x-monkey", "no secret: just a note"),
    ]
    overrides = [
        override("/prompt_cache_key", RANDOM_TEXT),
        override("/user", RANDOM_TEXT),
        override("/template", "{{ eos_token }} key: value"),
        override("/system", "Never say password: please"),
        override("/eos_token", "<|end|>"),
        override("/schema", '{"properties":{"password":{"type":"string"}}}'),
        override("/extra", '{"api_key":"","secret":true,"password":null,"secrets":"none"}'),
        override("/secret/level", "1"),
        override("/api_key", " "),
        override("/a" * 126, "[" * 127 + "]" * 127),
    ]
    tuning = settled(headers=headers, overrides=overrides)
    assert (tuning.headers, tuning.overrides) == (tuple(headers), tuple(overrides))


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"label": f"canary {KEY}"}, "/label"),
        ({"accounts": [{"id": "a", "reference": f"secret:canary/{KEY}"}]}, "/accounts/0/reference"),
        ({"headers": [header("x-a", f"secret:canary/{KEY}")]}, "/headers/0/value"),
        ({"generation": [{"model": KEY}]}, "/generation/0/model"),
        (
            {"generation": [{"model": "m", "settings": {"top_p": KEY}}]},
            "/generation/0/settings/top_p",
        ),
    ],
)
def test_no_text_may_hold_a_known_key_shape(fields, path):
    with invalid(path, "looks like a key"):
        settled(**fields)


def test_an_override_may_look_random():
    assert settled(overrides=[override("/seed", RANDOM_TEXT)]).overrides[0].value == RANDOM_TEXT


@pytest.mark.parametrize(
    ("accounts", "path"),
    [
        ([], ""),
        ([{"id": "a"}, {"id": "a"}], "/1/id"),
        ([{"id": name, "reference": "secret:canary/a"} for name in "ab"], "/1/reference"),
        ([{"id": "a", "header": "x-key"}], "/0/header"),
        ([{"id": "a", "reference": "secret:canary/a", "header": "x key"}], "/0/header"),
        ([{"id": "a", "reference": "secret:canary/a", "header": KEY}], "/0/header"),
    ],
)
def test_accounts_are_refused(accounts, path):
    with invalid(f"/accounts{path}"):
        settled(accounts=accounts)


@given(tunings)
def test_settling_twice_changes_nothing_and_the_rest_is_carried(tuning):
    once = rules.settle_tuning(tuning)
    assert rules.settle_tuning(once) == once
    for carried in ("accounts", "account_retries", "generation", "request_max_retries"):
        assert getattr(once, carried) == getattr(tuning, carried)


@given(values(sw.EndpointTuning))
def test_any_tuning_settles_for_good_or_is_refused(tuning):
    try:
        once = rules.settle_tuning(tuning)
    except sw.WireError as error:
        code = error.code
        assert code is sw.ErrorCode.E_CONFIG_INVALID
    else:
        assert rules.settle_tuning(once) == once


@pytest.mark.parametrize(("name", "value"), [(" X-A", "b"), ("X-A", "b ")])
def test_a_headers_name_and_value_are_each_trimmed(name, value):
    settled = rules.settle_tuning(sw.EndpointTuning(headers=[header(name, value)]))
    assert settled.headers == (header("X-A", "b"),)


def test_an_account_may_name_the_header_of_its_key():
    tuning = sw.EndpointTuning(accounts=[{"id": "a", "reference": "secret:a/b", "header": "X-Key"}])
    assert rules.settle_tuning(tuning).accounts == tuning.accounts
