import pytest
from blake3 import blake3

import sprawl_wire as sw
from rules_support import attached, selected
from sprawl_wire import rules
from support import IDEM, RUN, attach, event, nested, refusal, refused, select

PROBE = sw.ProbeEndpoint(name="house", base_url="h.test", dialect="open_ai", idem=IDEM)
ENDPOINT = rules.settle(PROBE, rules.Book())


def probed(found):
    return event("endpoint_probed", rules.probed_payload(ENDPOINT, found))


def test_records_are_numbered_and_chained():
    first = rules.next_event(None, sw.EventKind.ENDPOINT_LOST, sw.Payload.of({"name": "a"}), t=5)
    line = (
        f'{{"v":2,"run":"00000000-0000-0000-0000-000000000000","seq":0,"prev":"{"0" * 64}",'
        '"t":5,"who":"city","kind":"endpoint_lost","data":{"name":"a"}}'
    )
    assert first.model_dump_json() == line
    second = rules.next_event(first, first.kind, first.data, t=6, who="me", addr="lab")
    assert second.addr == "lab"
    assert (second.seq, second.prev, second.who) == (1, blake3(line.encode()).hexdigest(), "me")
    assert rules.read_payload(second) == rules.EndpointLost(name="a")


def test_a_probes_payload():
    rows = [
        rules.ProbedModel(id="b", context_tokens=9, thinking={"on": 1}),
        rules.ProbedModel(id="a"),
    ]
    figures = [
        "context_tokens",
        "max_output_tokens",
        "input_modalities",
        "input_price",
        "output_price",
    ]
    unknown = dict.fromkeys(figures) | {"input_modalities": []}
    assert probed(rows).data.value() == {
        "name": "house",
        "base_url": "https://h.test/v1",
        "models": ["a", "b"],
        "facts": [
            unknown | {"id": "a"},
            unknown | {"id": "b", "context_tokens": 9, "thinking": {"on": 1}},
        ],
        "reach": None,
    }
    row = rules.read_payload(probed(rows)).facts[1]
    assert row.asked("ocr") == sw.FiguresAsked(id="b", context_tokens=9, tag="ocr")
    failure = rules.ProbeFailure(code="E_PROVIDER", subject="HTTP 401")
    assert probed(failure).data.value()["failed"] == {"code": "E_PROVIDER", "subject": "HTTP 401"}


def test_other_kinds_have_no_payload_and_an_unreadable_one_is_an_error():
    assert rules.read_payload(event()) is None
    with refused("/data/base_url"):
        rules.read_payload(event("endpoint_probed", {"name": "house"}))


@pytest.mark.parametrize(
    ("command", "success", "other"),
    [
        (PROBE, probed([]), attached()),
        (attach(), attached(), attached(name="other")),
        (attach(), attached(), probed([])),
        (select(), selected(), selected(tag="ocr")),
        (select(), selected(), selected(model="n")),
    ],
)
def test_a_command_succeeds_with_the_event_of_its_kind_and_name(command, success, other):
    assert rules.outcome_of(command, success) == rules.read_payload(success) is not None
    for frame in (other, event(), sw.Lagged(from_=0, to=1), sw.Accepted(idem=IDEM)):
        assert rules.outcome_of(command, frame) is None


def test_an_event_with_an_idem_is_matched_by_that_alone():
    assert rules.outcome_of(attach(), attached(idem=sw.new_idem())) is None
    assert rules.outcome_of(attach(), attached(idem=IDEM, name="other")).idem == IDEM
    assert rules.outcome_of(PROBE, attached(idem=IDEM)) is None


def test_a_command_fails_with_its_own_refusal():
    assert rules.outcome_of(PROBE, refusal(request=IDEM)) == refusal(request=IDEM)
    assert rules.outcome_of(PROBE, refusal(request=sw.new_idem())) is None
    assert rules.outcome_of(PROBE, refusal(), wire_v=81) == refusal()
    assert rules.outcome_of(PROBE, refusal()) is None


def first_record(data, **keywords):
    return rules.next_event(None, sw.EventKind.TOOL_RESULT, sw.Payload.of(data), t=0, **keywords)


def test_the_idem_is_stamped_into_the_data():
    assert first_record({"z": 1}, idem=IDEM).data.text == f'{{"idem":"{IDEM}","z":1}}'
    with refused("/data/idem"):
        first_record({}, idem="canary")


@pytest.mark.parametrize(
    ("kind", "data", "path"),
    [
        ("endpoint_lost", {"name": ["canary"]}, "/data/name"),
        ("model_returned", {"message": {}, "calls": 0, "usage": "canary"}, "/data/usage"),
        ("endpoint_attached", attached(tuning={"accounts": []}).data, "/data/tuning/accounts"),
    ],
)
def test_data_that_would_stop_a_reader_is_not_written(kind, data, path):
    with refused(path, "write the next record"):
        rules.next_event(None, kind, data, t=0, run=RUN)


@pytest.mark.parametrize(
    ("kind", "data"), [("model_called", {}), ("model_returned", {"message": {}, "calls": 0})]
)
@pytest.mark.parametrize("run", [RUN, "00000000-0000-0000-0000-000000000000"])
def test_a_call_and_a_reply_need_a_run(kind, data, run):
    assert rules.next_event(None, kind, data, t=0, run=run).run == run
    with refused("/run", "needs a run"):
        rules.next_event(None, kind, data, t=0)


def page_of(record):
    most = 2**64 - 1
    page = sw.HistoryRangeAnswer(from_=0, to=most, records=[record], next=most)
    return sw.encode(sw.Answered(ask_id=2**32 - 1, as_of=most, outcome=page))


def test_a_record_may_be_as_large_as_a_page_of_history_allows():
    room = sw.MAX_FRAME_BYTES - len(page_of(first_record({"a": ""})))
    assert len(page_of(first_record({"a": "x" * room}))) == sw.MAX_FRAME_BYTES
    with refused("/data", "over the limit"):
        first_record({"a": "x" * (room + 1)})
    with refused("/data", "over the limit"):
        first_record({}, who="\0" * (sw.MAX_FRAME_BYTES // 6))  # Each is written in six bytes.


def test_a_record_may_be_as_deep_as_a_page_of_history_allows():
    # The frame, answered, outcome, answer, history_range, records, the record, and its data.
    room = sw.MAX_DEPTH - 8
    deepest = first_record({"a": nested(room)})
    assert sw.decode_server(page_of(deepest)).outcome.records == (deepest,)
    with refused("/data", "too deep"):
        first_record({"a": nested(room + 1)})
