"""The example worker's ledger file, opened without the worker."""

import pytest

import sprawl_wire as sw
from examples.ledger_file import LedgerFile
from sprawl_wire import rules
from support import RUN, refused

LINE = rules.next_event(None, "run_started", {}, t=0).model_dump_json().encode() + b"\n"


@pytest.mark.parametrize("whole", [b"", LINE], ids=["first line", "later line"])
@pytest.mark.parametrize("tail", [LINE[:1], LINE[:40], LINE[:3] + bytes(9), bytes(9)])
def test_it_cuts_a_torn_tail_and_says_so_in_the_ledger(tmp_path, whole, tail):
    (path := tmp_path / "ledger").write_bytes(whole + tail)
    ledger = LedgerFile(path)
    *kept, note = rules.read_ledger(path.read_bytes())
    assert kept == list(rules.read_ledger(whole))
    assert (note.kind, note.data.value()) == ("log_truncated", {"dropped_bytes": len(tail)})
    assert ledger.record(note.seq) == note


@pytest.mark.parametrize(
    "text",
    [
        b"canary",
        b'{"canary":',
        LINE.decode()[:-1].encode("utf-16"),
        LINE[:-1] * 2,
        LINE + b"canary",
    ],
    ids=["text", "other JSON", "UTF-16", "no line breaks", "text after a record"],
)
def test_what_is_no_torn_tail_is_not_cut(tmp_path, text):
    (path := tmp_path / "notes").write_bytes(text)
    with refused(""):
        LedgerFile(path)
    assert path.read_bytes() == text


def test_a_record_that_the_book_would_refuse_is_not_written(tmp_path):
    ledger = LedgerFile(path := tmp_path / "ledger")
    with refused("/data/name"):
        ledger.append(sw.EventKind.ENDPOINT_LOST, sw.Payload.of({"name": 1}))
    assert (path.read_bytes(), ledger.book.next_seq) == (b"", 0)


def test_a_call_is_appended_under_its_run(tmp_path):
    ledger = LedgerFile(tmp_path / "ledger")
    ledger.append(sw.EventKind.MODEL_CALLED, rules.ModelCalled(model="m").payload(), run=RUN)
    assert ledger.record(0).run == RUN
