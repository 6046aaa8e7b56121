import io
import json
import tracemalloc

import pytest

import sprawl_wire as sw
from rules_support import ACCOUNTS, attached, book_of, header, selected
from sprawl_wire import rules
from support import ROOT, event, refused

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
    book = rules.Book.replay(LINES)
    before = book.view(), book.head
    with refused(f"/data{path}"):
        book.apply(record)
    assert (book.view(), book.head) == before
    with refused(f"/data{path}", "line 5"):
        rules.Book.replay([*LINES, "", record.model_dump_json()])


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


@pytest.mark.parametrize("opened", [str, str.encode, io.StringIO, lambda t: io.BytesIO(t.encode())])
def test_a_bom_crlf_and_blank_lines_change_nothing(opened):
    book = rules.Book.replay(opened("\ufeff" + "\r\n \r\n".join(LINES) + "\r\n\r\n"))
    assert book.view() == book_of(attached(), selected()).view()
    assert book.head == event(seq=2)


@pytest.mark.parametrize(
    "line", [LINES[0][:-9], "[]", '"kind"', '{"kind":[]}', "{}", b'{"canary\xe5']
)
def test_an_unreadable_line_is_named_by_number(line):
    with refused("", "line 2"):
        rules.Book.replay([LINES[0], line])


def test_a_text_file_that_is_not_utf8_shows_none_of_its_bytes():
    with refused("", "line 1 on this input: this line or a later one is not UTF-8"):
        rules.Book.replay(io.TextIOWrapper(io.BytesIO(b'{"canary\xe5'), "utf-8"))


def test_another_kinds_line_need_only_have_a_kind_until_it_is_the_head():
    future = '{"kind":"rained","data":0.5}'
    assert rules.Book.replay([future, *LINES]).head == event(seq=2)
    book = rules.Book.replay([*LINES, future])
    assert book.choice("main").model == "m"
    with refused("/v", "line 4"):
        book.head  # noqa: B018
    assert rules.Book.replay([]).head is None


def test_replay_holds_no_lines():
    rules.Book.replay(LINES)
    tracemalloc.start()
    try:
        rules.Book.replay(line for _ in range(2000) for line in LINES)
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()


def test_a_ledger_that_0_1_0_wrote_still_opens_whole():
    stored = ROOT / "tests" / "stored"
    lines = (stored / "ledger-0.1.0.jsonl").read_bytes().splitlines()
    for line in lines:
        record = sw.EventRecord.model_validate_json(line)
        assert record.model_dump_json().encode() == line
        assert rules.read_payload(record).payload() == record.data
    (endpoint,) = rules.Book.replay(lines).view().endpoints
    assert endpoint.models[0].id == json.loads(lines[1])["data"]["models"][0]
    assert endpoint.tuning.overrides[0].value == "0.2"
