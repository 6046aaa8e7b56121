import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import faces, urls
from sprawl_wire import rules
from support import KEY, RANDOM_TEXT, attach, invalid

CHAT = sw.DialectKind.OPEN_AI


@pytest.mark.parametrize(
    ("typed", "url", "face"),
    [
        (" GW.Example.test ", "https://gw.example.test/v1", CHAT),
        ("HTTP://É.test:+080//A%2f/", "http://É.test:+080/A%2f", CHAT),
        ("localhost:11434", "http://localhost:11434/v1", CHAT),
        ("[::1]:1/x", "http://[::1]:1/x", CHAT),
        ("llm_server:8000", "https://llm_server:8000/v1", CHAT),
        ("http://https/x?debug", "http://https/x?debug", CHAT),
        ("e\u0301.test", "https://e\u0301.test/v1", CHAT),
        ("h.test/v2/responses/chat/completions/messages", "https://h.test/v2", "anthropic"),
        ("h.test/Mixtral-8x7B-Instruct-v0.1", "https://h.test/Mixtral-8x7B-Instruct-v0.1", CHAT),
        ("h.test/completions", "https://h.test/completions", CHAT),
        ("h.test/?v=1/messages", "https://h.test?v=1/messages", CHAT),
        ("api.deepseek.com:443", "https://api.deepseek.com:443", CHAT),
        ("api.deepseek.com/messages", "https://api.deepseek.com/anthropic/v1", "anthropic"),
        ("openrouter.ai/responses", "https://openrouter.ai/api/v1", "open_ai_responses"),
    ],
)
def test_normalising(typed, url, face):
    base = rules.normalise_url(typed, CHAT)
    assert (base.url, base.face) == (url, face)
    assert url not in repr(base)


@pytest.mark.parametrize(
    ("typed", "saying"),
    [
        ("ftp://canary", "scheme"),
        ("canary/?to=https://a", "scheme"),
        ("me:canary@h.test", "password"),
        ("canary?API_Key", "credential"),
        (f"canary#a&b={RANDOM_TEXT}", "credential"),
        (f"canary/{KEY}", "key"),
        (f"canary.{KEY.upper()}.test", "key"),
        (f"canary/v1/a-{RANDOM_TEXT}/b", "its path holds"),
        ("canary/accounts/{id}", "placeholder"),
        ("canary/<id>/v1", "placeholder"),
        ("canary/a\u2003b", "white space"),
        ("canary/\x1f", "control"),
        ("canary/\ud800", "control"),
        ("canary/#a?b", "#"),
        (f"canary?{RANDOM_TEXT}", "credential"),
        (f"canary?a&{RANDOM_TEXT}=1", "credential"),
        ("canary\\.localhost", "no host name has"),
        ("${canary}", "no host name has"),
        ("canary:1:2", "no host name has"),
        ("\u200bcanary", "no host name has"),
        ("canary\uff1a80", "no host name has"),
        ("HTTPS//canary", "not followed by ://"),
        ("[canary]", "no IPv6 address"),
        ("[127.0.0.1]", "no IPv6 address"),
        ("[fe80::1%canary]", "no IPv6 address"),
        ("[::1]canary", "follows its ]"),
        ("[::1]canary:80", "follows its ]"),
        ("", "no host"),
        (":80/canary", "no host"),
        ("[::1/canary", "no host"),
        ("canary:", "port"),
        ("canary:+", "port"),
        ("canary:65536", "port"),
        ("canary:\u0668\u0660", "port"),
        ("canary:" + "9" * 5000, "port"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_refusals(typed, saying):
    with invalid("/base_url", saying):
        rules.normalise_url(typed, CHAT)


@pytest.mark.parametrize(
    ("hosts", "local", "proxied"),
    [
        ("127.9.0.1 [::1] [::ffff:127.0.0.1] LOCALHOST a.localhost", True, False),
        ("10.0.0.1 172.31.0.1 192.168.0.1 169.254.0.1 [fd00::1] [febf::1]", False, False),
        ("local a.local home.arpa a.home.arpa [::ffff:10.0.0.1]", False, False),
        ("0.0.0.0 localhost. 127.0.0.01 127.1 172.32.0.1 alocal", False, True),
    ],
)
def test_where_a_host_is_decides_the_proxy(hosts, local, proxied):
    for host in hosts.split():
        assert rules.normalise_url(host, CHAT).local is local
        for proxying, expected in ((None, proxied), ("always", True), ("never", False)):
            command = attach(base_url=host, tuning=sw.EndpointTuning(proxying=proxying))
            assert rules.settle(command, rules.Book()).uses_proxy is expected


@given(urls, faces)
def test_normalising_twice_changes_nothing(typed, face):
    once = rules.normalise_url(typed, face)
    assert rules.normalise_url(once.url, once.face) == once


@given(st.text("aB1:/?#[]+=&.") | st.text(), faces)
def test_any_text_normalises_for_good_or_is_refused(typed, face):
    try:
        once = rules.normalise_url(typed, face)
    except sw.WireError as error:
        path = error.path
        assert path == "/base_url"
    else:
        assert rules.normalise_url(once.url, once.face) == once
