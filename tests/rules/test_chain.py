"""The chain, through each of its three readers."""

import copy
import io
import json
import pickle
import tracemalloc
from codecs import BOM_UTF8

import pytest
from blake3 import blake3
from hypothesis import given, settings
from hypothesis import strategies as st
from ledger_support import attach, call, choose, lines, note, records, reply

import sprawl_wire as sw
from sprawl_wire import rules
from support import IDEM, all_text_of, refused

EVENTS = [note(), attach(idem=IDEM), choose(), call(), reply(5), attach(name="annex"), note()]
LINES = lines(*EVENTS)
TEXT = b"".join(LINES)

every_reader = pytest.mark.parametrize(
    "read",
    [
        rules.Book.replay,
        lambda lines, **options: list(rules.read_ledger(lines, **options)),
        lambda lines, **options: list(rules.spending(lines, **options)),
    ],
    ids=["Book", "read_ledger", "spending"],
)
quickly = settings(max_examples=60, derandomize=True)


def hash_of(line):
    return blake3(line.rstrip()).hexdigest()


def state(book):
    return book.view(), book.next_seq, book.epoch, book.head_hash, book.head, book.carried_out(IDEM)


WHOLE = state(rules.Book.replay(LINES))


def fault_of(read, lines):
    with pytest.raises(sw.WireError) as caught:
        read(lines)
    assert "canary" not in all_text_of(caught.value)
    return caught.value


def changed(line, **keys):
    return json.dumps(json.loads(line) | keys, ensure_ascii=False, separators=(",", ":")).encode()


def test_where_a_book_is():
    assert WHOLE[1:] == (7, hash_of(LINES[0]), hash_of(LINES[-1]), records(*EVENTS)[-1], True)
    assert state(rules.Book())[1:] == (0, None, None, None, False)


@st.composite
def damaged_ledgers(draw):
    """A ledger that is damaged before its last line, and the first line that can show it."""
    ledger = lines(*draw(st.lists(st.sampled_from(EVENTS), min_size=2, max_size=8)))
    at = draw(st.integers(0, len(ledger) - 2))
    later = draw(st.integers(at + 1, len(ledger) - 1))
    match draw(st.sampled_from(["delete", "repeat", "swap", "edit", "edit the chain"])):
        case "delete":
            del ledger[at]
        case "repeat":
            ledger.insert(later, ledger[at])
            return ledger, later + 1
        case "swap":
            ledger[at], ledger[later] = ledger[later], ledger[at]
        case "edit":
            data = json.loads(ledger[at])["data"] | {"canary": 1}
            edit = draw(st.sampled_from([{"t": 1}, {"who": "me"}, {"v": 1}, {"data": data}]))
            ledger[at] = changed(ledger[at], **edit)
            return ledger, at + 2
        case "edit the chain":
            edit = draw(st.sampled_from([{"seq": later}, {"prev": "ab" * 32}, {"seq": float(at)}]))
            ledger[at] = changed(ledger[at], **edit)
    return ledger, at + 1


@every_reader
@quickly
@given(damaged_ledgers())
def test_any_damage_before_the_last_line_is_caught_at_its_line(read, damaged):
    ledger, line = damaged
    error = fault_of(read, ledger)
    assert (type(error), error.code, error.line) == (sw.WireError, "E_WIRE_MISMATCH", line)


@quickly
@given(st.lists(st.integers(0, len(TEXT))), st.sampled_from([copy.copy, copy.deepcopy]))
def test_a_ledger_fed_in_any_pieces_gives_the_same_book(cuts, copied):
    book, taken = rules.Book(), 0
    for cut in [*sorted(cuts), len(TEXT)]:
        try:
            book.feed(TEXT[taken:cut])
            taken = cut
        except rules.TornTail as torn:
            taken = cut - torn.length
        book = copied(book)
    assert state(book) == WHOLE


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda book: pickle.loads(pickle.dumps(book))]
)
def test_a_copy_reads_on_by_itself(copied):
    book = rules.Book.replay(LINES[:1])
    before, other = state(book), copied(book)
    other.feed(LINES[1:])
    assert (state(book), state(other), state(copied(other))) == (before, WHOLE, WHOLE)


def test_lines_and_records_mix_and_a_repeated_record_restores_nothing():
    old, new, last = records(attach(auth="secret:a/old"), attach(auth="secret:a/new"), note())
    book = rules.Book.replay([old.model_dump_json(), ""])
    book.apply(new)
    error = fault_of(book.apply, old)
    assert (error.line, book.attached("house").auth) == (4, "secret:a/new")
    book.feed([last.model_dump_json()])
    assert book.head == last


@pytest.mark.parametrize(
    ("update", "path", "code"),
    [
        ({"v": 0}, "/v", "E_WIRE_MISMATCH"),
        ({"v": 3}, "/v", "E_LOG_VERSION_UNSUPPORTED"),
        ({"seq": 2}, "/seq", "E_WIRE_MISMATCH"),
        ({"prev": "0" * 64}, "/prev", "E_WIRE_MISMATCH"),
    ],
)
def test_applying_records_checks_and_gives_what_feeding_their_lines_does(update, path, code):
    book, (first, second, *rest) = rules.Book(), records(*EVENTS)
    book.apply(first)
    with refused(path, "line 2", code):
        book.apply(second.model_copy(update=update))
    assert book.head == first
    for record in (second, *rest):
        book.apply(record)
    assert state(book) == state(pickle.loads(pickle.dumps(book))) == WHOLE


def test_a_writer_may_hash_its_own_spelling_of_a_line():
    spelled = json.dumps(json.loads(LINES[0])).encode() + b" "
    second = records(*EVENTS)[1].model_copy(update={"prev": blake3(spelled).hexdigest()})
    book = rules.Book.replay(spelled + b"\r\n")
    book.apply(second)
    assert state(book) == state(rules.Book.replay([spelled, second.model_dump_json()]))


@pytest.mark.parametrize(
    ("ledger", "path", "saying"),
    [
        (LINES[1:], "/seq", "earlier segments"),
        ([LINES[0], LINES[2]], "/seq", "missing"),
        ([LINES[0], LINES[0]], "/seq", "repeated"),
        ([changed(LINES[0], prev=blake3(b"").hexdigest())], "/prev", "zeros"),
        ([LINES[0], changed(LINES[1], prev="0" * 64)], "/prev", "edited"),
        ([LINES[0], changed(LINES[1], prev=None) + b"\n"], "/prev", "text"),
        ([LINES[0], changed(LINES[1], v=0)], "/v", "start at 1"),
        ([LINES[0], changed(LINES[1], seq=True) + b"\n"], "/seq", "integer"),
        ([LINES[0], changed(LINES[1], kind=[]) + b"\n"], "/kind", "text"),
        ([b'["canary"]\n'], "", "an object"),
        ([b'{"canary\xe5\n'], "", "UTF-8"),
        (['{"canary\udce5\n'], "", "UTF-8"),
        (TEXT.replace(b"\n", b"\r"), "", "LF"),
        (json.dumps(list(map(json.loads, LINES))), "", "jq -c"),
        (b" [ %s ]" % LINES[0].rstrip(), "", "jq -c"),
        ([LINES[0][:9], LINES[1]], "", "not JSON"),
    ],
)
def test_a_fault_names_its_cause_and_is_no_torn_tail(ledger, path, saying):
    error = fault_of(rules.Book.replay, ledger)
    assert (type(error), error.path) == (sw.WireError, path)
    assert saying in str(error)


@every_reader
@pytest.mark.parametrize("check_chain", [True, False])
@pytest.mark.parametrize("newer", [{"v": 3}, {"kind": "canary"}, {"kind": "canary", "ig": 1}])
def test_a_newer_citys_record_is_refused(read, check_chain, newer):
    with refused(f"/{next(iter(newer))}", "line 2", "E_LOG_VERSION_UNSUPPORTED"):
        read([LINES[0], changed(LINES[1], **newer)], check_chain=check_chain)


def test_an_unknown_kind_with_ig_is_hashed_and_skipped_and_cannot_be_the_head():
    unknown = changed(LINES[1], kind="rained", data={"a": 1, "kind": "run_started"}, ig=True)
    respelled = json.dumps(json.loads(unknown), sort_keys=True)
    book = rules.Book.replay([LINES[0], respelled, ""])
    assert (book.next_seq, book.head_hash) == (2, hash_of(unknown))
    with refused("/kind", "line 2", "E_LOG_VERSION_UNSUPPORTED"):
        book.head  # noqa: B018
    ledger = [LINES[0], respelled, changed(LINES[2], prev=hash_of(unknown))]
    assert [record.seq for record in rules.read_ledger(ledger)] == [0, 2]


def test_only_read_ledger_and_head_read_another_kinds_line_in_full():
    ledger = [changed(LINES[0], data={"a": 0.5})]
    book = rules.Book.replay(ledger)
    assert (book.head_hash, list(rules.spending(ledger))) == (hash_of(ledger[0]), [])
    for read in (lambda: book.head, lambda: list(rules.read_ledger(ledger))):
        with refused("/data", "line 1"):
            read()


@pytest.mark.parametrize("opened", [str, str.encode, io.StringIO, str.splitlines])
@pytest.mark.parametrize(
    "spelled", [bytes.decode, lambda line: json.dumps(json.loads(line), sort_keys=True)]
)
def test_a_ledger_that_was_saved_again_gives_the_same_book(opened, spelled):
    text = "\ufeff" + "\r\n \r\n".join(spelled(line.rstrip()) for line in LINES) + "\r\n\r\n"
    assert state(rules.Book.replay(opened(text))) == WHOLE
    assert list(rules.spending(opened(text))) == list(rules.spending(LINES))


@every_reader
@pytest.mark.parametrize(("tail", "length"), [('{"v":"canary 城', 16), (b"\0" * 9, 9)])
def test_a_torn_tail_has_its_length_in_bytes(read, tail, length):
    error = pickle.loads(pickle.dumps(fault_of(read, [*LINES, tail])))
    assert (type(error), error.line, error.length) == (rules.TornTail, 8, length)


@pytest.mark.parametrize("nuls", [b"", bytes(3)])
@pytest.mark.parametrize("bom", [b"", BOM_UTF8])
@pytest.mark.parametrize("escaped", [False, True])
def test_every_beginning_of_a_line_is_a_torn_tail(escaped, bom, nuls):
    data = {"a": [-12, True, False, None, {}], "text": '}{"v":\\ \\uZ \n é城😀'}
    record = json.loads(LINES[1]) | {"kind": "tool_result", "data": data}
    line = bom + json.dumps(record, ensure_ascii=escaped).encode()
    for size in range(1, len(line) + bool(nuls)):
        if (tail := line[:size] + nuls) != BOM_UTF8:  # A BOM alone is a blank line.
            assert fault_of(rules.Book.replay, LINES[0] + tail).length == len(tail)
    assert rules.Book.replay(LINES[0] + line).next_seq == 2


@every_reader
@pytest.mark.parametrize(
    "tail",
    [
        *(LINES[1].rstrip() + gap + LINES[2][:-1] for gap in (b"", b" ", b",", b"\0", b"\r")),
        LINES[1].rstrip() + LINES[2][:9] + bytes(4),
        LINES[1][:20] + LINES[1].rstrip(),
        b'{"canary":',
        b' {"v":',
        b'{"v":2,,',
        b'{"v":NaN,',
        b'{"v":2,"canary\xff',
        b'{"v":2,\n"seq":1',
        b'{"v":2,\0"seq":1',
        b'{"v":2,"canary":1}',
        b"null",
        rb'{"v":2,"a":"\u1"}',
        rb'{"v":2,"a":"\\\uZ',
    ],
    ids=range(18),
)
def test_nothing_else_is_a_torn_tail_since_a_writer_would_delete_it(read, tail):
    error = fault_of(read, [LINES[0], tail])
    assert (type(error), error.line) == (sw.WireError, 2)


def test_a_bom_on_a_line_of_its_own_takes_no_line_with_it():
    assert state(rules.Book.replay(["\ufeff", *TEXT.decode().splitlines()])) == WHOLE


@every_reader
def test_text_that_never_began_as_a_ledger_is_no_torn_tail(read):
    assert type(fault_of(read, ["examples/ledger.jsonl"])) is sw.WireError
    for start in (LINES[0][:9], b"\0\0"):
        assert fault_of(read, [start]).length == len(start)


def test_a_follower_reads_on_when_the_line_is_finished_while_it_reads():
    class Growing(io.BytesIO):
        def __next__(self):
            return self.readline(9) if self.tell() == len(LINES[0]) else super().__next__()

    book, file = rules.Book(), Growing(TEXT)
    file.seek(-fault_of(book.feed, file).length, io.SEEK_CUR)
    book.feed(file.read())
    assert state(book) == WHOLE


def test_without_the_chain_any_lines_with_a_kind_will_do():
    book = rules.Book.replay([LINES[5], LINES[1], '{"kind":"tool_called"}'], check_chain=False)
    assert (len(book.view().endpoints), book.next_seq) == (2, 2)


def test_a_text_file_that_is_not_utf8_shows_none_of_its_bytes():
    error = fault_of(rules.Book.replay, io.TextIOWrapper(io.BytesIO(b'{"canary\xe5'), "utf-8"))
    assert (error.line, error.cause) == (1, "this line or a later one is not UTF-8")


def test_an_error_of_the_callers_own_passes_through():
    with pytest.raises(KeyError):
        rules.Book.replay({0: LINES[0]}[n] for n in range(2))


def test_reading_holds_no_lines():
    ledger = lines(*EVENTS * 200)
    list(rules.spending(LINES))
    tracemalloc.start()
    try:
        rules.Book.replay(ledger)
        assert sum(spend.billed for spend in rules.spending(ledger)) == 1000
        assert tracemalloc.get_traced_memory()[1] < 60_000
    finally:
        tracemalloc.stop()
