import pytest

import sprawl_wire as sw
from sprawl_wire import rules
from stand_in_provider import Reply, whole


@pytest.fixture
def probe(store, plumbing):
    def run(**tuning):
        book = rules.Book.replay(store(tuning=tuning).read_bytes())
        return plumbing.probe(book.endpoint("house"))

    return run


def page(model, **options):
    return whole({"data": [{"id": model}], "has_more": True, "last_id": model}, **options)


def test_every_page_is_read(provider, probe):
    provider.pages = [page("z/1")]
    assert [(row.id, row.context_tokens) for row in probe()] == [
        ("listed", 4096),
        ("m", None),
        ("z/1", None),
    ]
    assert provider.gets[1].target == "/v1/models?limit=1000&after_id=z%2F1"


@pytest.mark.parametrize(
    ("pages", "subject"),
    [
        ([whole({"error": "canary"}, 404)], "HTTP 404"),
        ([page("a"), whole({}, 503)], "HTTP 503"),
        ([whole(b"<html>canary")], "the answer is not a list of models"),
        ([whole(b"\xff")], "the answer is not a list of models"),
        ([whole(b"[" * 100_000)], "the answer is not a list of models"),
        ([whole([{"canary": 1}])], "this row has no id"),
        ([page("a"), page("a")], "the provider gives the same page again"),
        ([page("a" * 100_000)], "HTTP can't carry this request's URL, headers or body"),
        ([whole(b"[", headers=[("content-length", "9")])], "a late or incomplete answer"),
        ([whole(b"[]", headers=[("content-encoding", "gzip")])], "a late or incomplete answer"),
    ],
)
def test_a_providers_fault_is_a_failure_and_never_raised(provider, probe, pages, subject):
    provider.pages = pages
    assert probe().subject == subject


@pytest.mark.parametrize(
    "pages",
    [[page(model, delay=0.2) for model in "abcd"], [Reply(pieces=(b" ", 0.1) * 8 + (b"[]",))]],
    ids=["slow pages", "a trickle"],
)
def test_the_deadline_is_for_the_whole_probe(provider, probe, pages):
    provider.pages = pages
    assert probe(timeout_ms=500).subject == "a late or incomplete answer"


def test_a_secret_that_is_not_set_is_an_error(provider, probe, monkeypatch):
    monkeypatch.delenv("SECRET_HOUSE_KEY")
    with pytest.raises(sw.WireError, match="E_CREDENTIAL_MISSING"):
        probe()
    assert provider.gets == []
