import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import sprawl_wire as sw
from rules_support import ACCOUNTS, attached, book_of, header, selected
from sprawl_wire import rules
from support import event, refused

LINES = [record.model_dump_json() for record in (attached(), selected(), event(seq=2))]


def stored_tuning(stored):
    return book_of(attached(tuning=stored)).view().endpoints[0].tuning


@pytest.mark.parametrize(
    "stored",
    [
        {},
        "text",
        {"max_in_flight": 0, "timeout_ms": 0, "stream_idle_timeout_ms": 0, "accounts": None},
        {"max_in_flight": 257, "request_max_retries": 2**32, "unknown": 1},
        {
            "label": 1,
            "timeout_ms": True,
            "proxying": "often",
            "account_retries": [],
            "overrides": 1,
        },
        {"extra_headers": [["a"], ["a", 1], "ab", {"name": "a", "value": "b"}]},
    ],
)
def test_an_old_or_odd_tuning_reads_as_nothing_set(stored):
    assert stored_tuning(stored) == sw.EndpointTuning(proxying="except_local")


def test_a_stored_tuning_is_not_settled_again():
    tuning = stored_tuning({"extra_headers": [[" a b", "c ", 1]], "max_in_flight": 256})
    assert (tuning.headers, tuning.max_in_flight) == ((header(" a b", "c "),), 256)


@pytest.mark.parametrize(
    ("record", "path"),
    [
        (attached(name=1), "/name"),
        (attached(auth="canary"), "/auth"),
        (attached(connection_kind="canary"), "/connection_kind"),
        (attached(tuning={"accounts": []}), "/tuning/accounts"),
        (attached(tuning={"generation": [{"model": 1}]}), "/tuning/generation/0/model"),
        (selected(input_price=None), "/input_price"),
        (selected(max_output_tokens=False), "/max_output_tokens"),
        (event("endpoint_lost"), "/name"),
    ],
)
def test_an_unreadable_payload_leaves_the_book_as_it_was(record, path):
    book = rules.Book.replay(LINES, check_chain=False)
    before = book.view(), book.head
    with refused(f"/data{path}"):
        book.apply(record)
    assert (book.view(), book.head) == before
    with refused(f"/data{path}", "line 5"):
        rules.Book.replay([*LINES, "", record.model_dump_json()], check_chain=False)


def test_an_attach_leaves_the_choices_and_a_loss_takes_them():
    book = book_of(
        attached(), selected(), selected(tag="ocr", endpoint="other"), attached(models=[])
    )
    assert book.registered("main", "house", "m") == book.choice("main") is not None
    assert book.registered("main", "house", "M") is book.registered("ocr", "house", "m") is None
    for _ in range(2):
        book.apply(event("endpoint_lost", {"name": "house"}))
        assert book.view() == sw.EndpointsAnswer(
            chosen=[sw.ChosenSummary(tag="ocr", endpoint="other", model="m")]
        )


@pytest.mark.parametrize(
    ("url", "kept"), [("https://gw.example.test/v2", 2), ("https://b.test", 0)]
)
def test_accounts_are_kept_only_at_the_same_host(url, kept):
    book = book_of(
        attached(tuning={"accounts": ACCOUNTS}), attached(base_url=url, auth="secret:a/b")
    )
    assert len(book.view().endpoints[0].account_status) == kept


def test_auth_with_no_header_is_bearer_on_every_face():
    endpoint = book_of(attached(dialect="anthropic", auth="secret:a/b")).endpoint("house")
    assert endpoint.headers(str)[0] == ("authorization", "Bearer secret:a/b")


def test_an_endpoint_is_asked_for_by_name_and_account():
    book = book_of(attached(tuning={"accounts": ACCOUNTS}))
    assert book.endpoint("house") == book.endpoint("house", account="a")
    assert book.endpoint("house") != book.endpoint("house", account="b")
    assert book.attached("annex") is book.attached_at("house", "https://b.test") is None
    with refused("/name", "not attached", "E_CONFIG_INVALID"):
        book.endpoint("annex")


def test_the_view():
    book = book_of(
        attached(name="b", base_url="http://localhost", connection_kind="codex", probed=False),
        attached(
            name="a",
            dialect="open_ai_responses",
            models=["z", "m"],
            tuning={"accounts": ACCOUNTS, "label": " A "},
        ),
        selected(tag="ocr"),
        selected(tag="main", max_output_tokens=7),
    )
    view = book.view()
    a, b = view.endpoints
    assert (a.label, a.local, a.has_credential) == ("A", False, True)
    assert (b.label, b.local, b.has_credential, b.connection_kind) == (
        "b",
        True,
        False,
        "responses",
    )
    assert [status.key for status in a.account_status] == ["unread", "anonymous"]
    assert [(m.canonical, m.listing, m.generation.output_pointer) for m in a.models + b.models] == [
        ("z", "listed", "/max_output_tokens"),
        ("m", "listed", "/max_output_tokens"),
        ("m", "named", "/max_tokens"),
    ]
    assert [(c.tag, c.max_output_tokens) for c in view.chosen] == [("main", 7), ("ocr", None)]

    facts = a.models[1].model_copy(update={"input_price": "3"})
    told = book.view(facts={("a", "m"): facts}, key_states={("a", "a"): "stored"}).endpoints[0]
    assert (told.models[1], told.account_status[0].key) == (facts, "stored")


def test_kept_accounts_are_those_at_the_same_origin_until_the_endpoint_is_lost():
    book = book_of(attached(tuning={"accounts": ACCOUNTS}), attached(), attached(models=["n"]))
    kept = book.kept_accounts("house", "https://gw.example.test/other")
    assert [account.id for account in kept] == ["a", "b"]
    assert (book.attached("house").tuning.accounts, book.attached("house").models) == (kept, ("n",))
    for name, url in ("house", "http://gw.example.test/v1"), ("b", "https://gw.example.test/v1"):
        assert book.kept_accounts(name, url) is None
    book.apply(event("endpoint_lost", {"name": "house"}))
    book.apply(attached())
    assert book.attached("house").tuning.accounts is None


def test_reading_a_book_does_not_change_it():
    book = book_of(attached(tuning={"accounts": ACCOUNTS}), attached(), selected())
    before = pickle.dumps(book)
    assert book.call("main").endpoint == book.endpoint("house")
    assert book.view().endpoints[0].tuning == book.attached("house").tuning
    assert pickle.dumps(book) == before


def test_while_one_thread_feeds_a_book_others_see_whole_endpoints_and_lose_it_nothing():
    here, there = "https://gw.example.test/v1", "https://b.test/v1"
    changes = [
        attached(tuning={"accounts": ACCOUNTS}),
        attached(models=["n"]),
        attached(base_url=there),
        event("endpoint_lost", {"name": "house"}),
    ]
    book = rules.Book(check_chain=False)

    def feed():
        for change in changes * 200:
            book.apply(change)
            stored = book.attached("house")
            assert list(stored.models if stored else []) == change.data.value().get("models", [])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor() as threads:
            feeding = threads.submit(feed)
            while not feeding.done():
                for seen in filter(None, [book.attached("house"), *book.view().endpoints]):
                    assert bool(seen.tuning.accounts) == (seen.base_url == here)
                assert not (at := book.attached_at("house", there)) or at.base_url == there
            feeding.result()
    finally:
        sys.setswitchinterval(interval)
