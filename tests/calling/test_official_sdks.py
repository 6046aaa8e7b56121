import asyncio
import importlib
import json

import pytest

import stand_in_provider
from stand_in_provider import SECRET, TEXT, Reply, streamed, whole

PATHS = {
    "anthropic": "/v1/messages",
    "open_ai": "/v1/chat/completions",
    "open_ai_responses": "/v1/responses",
}
DECOYS = """OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID
    ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"""
every_dialect = pytest.mark.parametrize("dialect", PATHS)
each_sdk = pytest.mark.parametrize("dialect", ["anthropic", "open_ai"])


@pytest.fixture(autouse=True)
def _decoys(monkeypatch, provider):
    for name in DECOYS.split():
        monkeypatch.setenv(name, "decoy")
    for sdk in ("OPENAI", "ANTHROPIC"):
        headers = (
            "X-Extra: decoy\nAUTHORIZATION: decoy\nX-Api-Key: decoy\nX-A: decoy\nAccept: decoy"
            "\nHost: decoy"
        )
        monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", headers)
        monkeypatch.setenv(f"{sdk}_BASE_URL", f"http://{provider.address}/decoy")


@pytest.fixture
def recipe(capfdbinary):
    def run(ledger):
        asyncio.run(importlib.import_module("official_sdks").main(ledger, "hi"))
        return capfdbinary.readouterr().out.decode().split("\n")[:-1]

    return run


@every_dialect
def test_our_url_headers_and_body_arrive_and_no_decoy_does(store, provider, recipe, dialect):
    tuning = {
        "extra_headers": [["X-A", "1"], ["x-a", "é"]],
        "generation": [{"model": "m", "settings": {"top_k": "40"}}],
    }
    own_header = {"auth_header": "x-api-key"} if dialect == "anthropic" else {}
    url = f"http://{provider.address}/v1?api-version=2"
    answer, bill = recipe(store(dialect=dialect, base_url=url, tuning=tuning, **own_header))
    (sent,) = provider.posts
    assert sent.target == f"{PATHS[dialect]}?api-version=2"
    assert "decoy" not in repr(sent.headers.items())
    assert [value for value in sent.headers.values() if SECRET in value or "unused" in value] == [
        SECRET if own_header else f"Bearer {SECRET}"
    ]
    assert sent.headers.get_all("x-a") == ["1, é".encode().decode("latin-1")]
    assert sent.headers["anthropic-version"] == ("2023-06-01" if own_header else None)
    assert (sent.headers["content-type"], sent.body["top_k"]) == ("application/json", 40)
    assert TEXT in answer
    assert "input_tokens=10, output_tokens=3, cache_read_tokens=4" in bill


@every_dialect
def test_an_endpoint_with_no_key_is_sent_none(store, provider, recipe, dialect):
    provider.keys = {""}
    recipe(store(dialect=dialect, auth=None))
    (sent,) = provider.posts
    assert (sent.headers["authorization"], sent.headers["x-api-key"]) == (None, None)


@each_sdk
def test_an_answer_that_ends_in_half_an_emoji_is_printed(store, provider, recipe, dialect):
    sent = {"id": "\ud83d", "content": [], "choices": []}
    provider.replies = [whole(sent)]
    answer, _ = recipe(store(dialect=dialect))
    assert json.loads(answer) == sent


@each_sdk
def test_the_tuning_decides_the_retries(store, provider, recipe, plumbing, dialect):
    provider.replies = [whole({}, 503)] * 3
    with pytest.raises(plumbing.Failed, match="HTTP 503"):
        recipe(store(dialect=dialect, tuning={"request_max_retries": 1}))
    assert len(provider.posts) == 2


@each_sdk
@pytest.mark.parametrize(
    ("reply", "tuning", "saying"),
    [
        (Reply(307, headers=(("location", "/v1/messages"),)), {}, "HTTP 307"),
        (whole(b"<html>canary"), {}, "no answer in this dialect"),
        (whole({"error": {"message": "canary"}}), {}, "an error inside"),
        (whole(None), {}, "no answer in this dialect"),
        (streamed("{}", "[DONE]"), {}, "a stream came"),
        (whole({}), {"extra_headers": [["content-length", "5"]]}, "HTTP can't carry"),
        (
            Reply(pieces=(b" ", 0.1) * 9),
            {"timeout_ms": 400, "request_max_retries": 0},
            "late or incomplete",
        ),
    ],
)
def test_it_gives_up_cleanly(store, provider, recipe, plumbing, dialect, reply, tuning, saying):
    provider.replies = [reply]
    with pytest.raises(plumbing.Failed, match=saying) as failed:
        recipe(store(dialect=dialect, tuning=tuning))
    assert failed.value.__context__ is None
    assert len(provider.posts) <= 1


@each_sdk
def test_a_local_tls_provider_is_called_directly(
    store, provider, recipe, monkeypatch, tmp_path, dialect
):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("HTTPS_PROXY", f"http://{provider.address}")
    with stand_in_provider.provider(tmp_path / "ca.pem") as local:
        local.team, once = None, {"request_max_retries": 0}
        recipe(store(dialect=dialect, base_url=f"https://{local.address}/v1", tuning=once))
    assert len(local.posts) == 1
