"""The public API as a type checker sees it. It is checked by mypy and pyright, and never run.

Both fail on an ignore comment that is not needed, so each such line must be an error.
"""

from typing import assert_never, assert_type

from hypothesis.strategies import SearchStrategy

import sprawl_wire as sw
from sprawl_wire import contract, rules, testing


def building(book: rules.Book) -> None:
    attach = sw.AttachEndpoint(
        name="house",
        base_url="api.example.test",
        dialect=sw.DialectKind.OPEN_AI,
        tuning=sw.EndpointTuning(overrides=(sw.BodyOverride(pointer="/t", value="0.2"),)),
        idem=sw.new_idem(),
    )
    assert_type(sw.encode(attach), str)
    assert_type(sw.encode_bytes(attach), bytes)
    assert_type(attach.model_copy(update={"name": "annex"}), sw.AttachEndpoint)
    assert_type(attach.tuning.timeout_ms, int | None)
    assert_type(sw.Lagged(from_=1, to=2).from_, int)
    assert_type(sw.EventRecord.model_validate_json(b"").data, sw.Payload)
    assert_type(sw.Payload.of({}), sw.Payload)
    assert_type(rules.settle(attach, book).headers(str), list[tuple[str, str]])
    assert_type(book.choice(sw.ModelTag.MAIN), rules.ModelSelected | None)
    assert_type(testing.values(sw.Hello), SearchStrategy[sw.Hello])
    assert_type(contract.diff(contract.load("a"), contract.current()), list[contract.Finding])
    sw.EndpointSummary(
        name="a", base_url="b", dialect=attach.dialect, local=True, has_credential=True
    )


def every_client_frame(frame: sw.ClientFrame) -> None:
    match frame:
        case sw.Hello() | sw.OtherClientFrame():
            pass
        case sw.ProbeEndpoint() | sw.AttachEndpoint() | sw.SelectModel() | sw.OtherCommand():
            pass
        case sw.Ask(query=query):
            assert_type(query, sw.Query)
        case _:
            assert_never(frame)


def every_server_frame(frame: sw.ServerFrame) -> None:
    match frame:
        case sw.Delta(increment=sw.Thought(text=text)):
            assert_type(text, str)
        case sw.Answered(outcome=sw.ModelFiguresAnswer(models=lines)):
            assert_type(lines, tuple[sw.FiguresLine, ...])
        case sw.Welcome() | sw.EventRecord() | sw.Answered() | sw.Refusal():
            pass
        case sw.Accepted() | sw.Delta() | sw.Lagged() | sw.OtherServerFrame():
            pass
        case _:
            assert_never(frame)


def a_forgotten_variant(ceiling: sw.CeilingLine, increment: sw.Increment) -> None:
    match ceiling:
        case sw.Sent():
            pass
        case _:
            assert_never(ceiling)  # type: ignore[arg-type]
    match increment:
        case sw.Said():
            pass
        case _:
            assert_never(increment)  # type: ignore[arg-type]


def mistakes(attach: sw.AttachEndpoint, select: sw.SelectModel, book: rules.Book) -> None:
    sw.BodyOverride(pointer="/t", value=0.2)  # type: ignore[arg-type]
    sw.EndpointTuning(timout_ms=1)  # type: ignore[call-arg]
    sw.Lagged(to=2)  # type: ignore[call-arg]
    sw.Ask(ask_id=1, query=attach)  # type: ignore[arg-type]
    sw.encode(sw.EndpointView())  # type: ignore[arg-type]
    attach.name = "annex"  # type: ignore[misc]
    attach.nmae  # type: ignore[attr-defined]  # noqa: B018
    rules.settle(attach)  # type: ignore[call-arg]
    rules.settle(select, book)  # type: ignore[arg-type]
    rules.selected_payload(select, book)  # type: ignore[call-arg]
