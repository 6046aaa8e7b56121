"""pydantic's options, against a plain pydantic twin of the same models."""

import copy
import json
import pickle

import pydantic
import pytest

import sprawl_wire as sw
from support import HASH, RUN, answered, attach, event, refusal, refused


class Twin(pydantic.BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    pass


class Window(Twin, frozen=True):
    tokens: int
    from_: str = pydantic.Field(alias="from")


class Line(Twin, frozen=True):
    id: str
    window: Window | None = None
    ceiling: None = None
    input: str = "text"


class Answer(Twin, frozen=True):
    models: tuple[Line, ...] = ()


LINES = {
    "models": [
        {"id": "a", "window": {"tokens": 1, "from": "person"}},
        {"id": "b", "window": None, "input": "text"},
        {"id": "c", "window": {"tokens": 3, "from": "preset"}, "input": "text_image"},
    ]
}
OPTIONS = [
    {},
    {"exclude_unset": True},
    {"exclude_defaults": True},
    {"exclude_none": True},
    {"exclude_unset": True, "exclude_none": True},
    {"by_alias": False},
    {"by_alias": True},
    {"exclude": {"models": {"__all__": {"window": {"from_"}}}}},
    {"exclude": {"models": {"__all__": {"window": {"from_"}}}}, "by_alias": False},
    {"exclude": {"models": {"__all__": {"id"}, 0: {"input": True}, -1: True}}},
    {"include": {"models": {2: {"window": {"from_"}}}}},
    {"include": {"models": {0, 1}}, "exclude": {"models": {1}}},
    {"include": set()},
]
WAYS_IN = [
    lambda cls: cls(**LINES),
    lambda cls: cls.model_validate(LINES),
    lambda cls: cls.model_validate_json(json.dumps(LINES)),
    lambda cls: pickle.loads(pickle.dumps(cls(**LINES))),
    lambda cls: copy.deepcopy(cls(**LINES)),
    lambda cls: cls().model_copy(update={"models": cls(**LINES).models}),
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_dump_is_the_twins(options):
    expected = Answer(**LINES).model_dump(mode="json", **options)
    for make in WAYS_IN:
        ours = make(sw.ModelFiguresAnswer)
        assert ours.model_dump(**options) == expected
        assert json.loads(ours.model_dump_json(**options)) == expected
        assert pydantic.TypeAdapter(type(ours)).dump_python(ours, **options) == expected


@pytest.mark.parametrize("make", WAYS_IN)
def test_the_fields_set_are_the_twins(make):
    ours, twin = make(sw.ModelFiguresAnswer), make(Answer)
    assert [line.model_fields_set for line in ours.models] == [
        line.model_fields_set for line in twin.models
    ]
    assert ours.models[0].window.model_fields_set == {"tokens", "from_"}


def test_a_patch_changes_only_what_it_gives():
    stored = sw.EndpointTuning(request_max_retries=0, label="A", account_retries="one")
    patch = sw.EndpointTuning.model_validate({"timeout_ms": 5, "account_retries": None})
    changes = patch.model_dump(exclude_unset=True)
    assert changes == {"timeout_ms": 5, "account_retries": None}
    patched = stored.model_copy(update=changes)
    assert patched == sw.EndpointTuning(request_max_retries=0, label="A", timeout_ms=5)
    assert patched.model_fields_set == {"request_max_retries", "label", *changes}


def test_an_update_takes_names_or_keys_and_a_derived_default_follows():
    for key in ("from", "from_"):
        assert sw.Lagged(from_=1, to=2).model_copy(update={key: 0}) == sw.Lagged(from_=0, to=2)
    summary = sw.EndpointSummary(
        name="a", base_url="u", dialect="open_ai", local=True, has_credential=False
    ).model_copy(update={"name": "b"})
    assert pickle.loads(pickle.dumps(summary)).label == summary.label == "b"
    labelled = summary.model_copy(update={"label": "mine"})
    assert labelled.model_copy(update={"name": "c"}).label == "mine"
    other = sw.OtherQuery(tag="metrics")
    assert other.model_copy(update={"tag": "devices"}) == sw.OtherQuery(tag="devices")
    assert other.model_fields_set == {"tag"}


def test_model_construct_takes_the_fields_set():
    assert sw.Lagged.model_construct({"from_"}, from_=1, to=2).model_fields_set == {"from_"}


HELLO = sw.Hello(wire_v=82, schema_=HASH, token="canary")
CANCEL = sw.OtherCommand(tag="cancel", body={"run": RUN, "why": "canary"})


@pytest.mark.parametrize(
    ("union", "frame", "exclude", "left"),
    [
        (sw.ClientFrame, HELLO, {"token"}, HASH),
        (sw.ClientFrame, HELLO, {"hello": {"token"}}, HASH),
        (sw.ClientFrame, attach(auth_header="canary"), {"auth_header"}, "house"),
        (sw.Command, attach(tuning={"label": "canary"}), {"tuning": {"label"}}, "headers"),
        (sw.ClientFrame, CANCEL, {"body": {"why"}}, RUN),
        (sw.ServerFrame, event(data={"a": "canary", "b": 7}), {"data": {"a"}}, '"b":7'),
        (sw.ServerFrame, answered(refusal(subject="canary")), {"outcome": {"subject"}}, "wait"),
        (
            sw.ServerFrame,
            sw.Delta(run=RUN, increment=sw.Said(text="canary")),
            {"increment": {"text"}},
            RUN,
        ),
        (
            sw.Outcome,
            sw.EndpointsAnswer(chosen=[{"tag": "main", "endpoint": "", "model": "canary"}]),
            {"chosen", "endpoints"},
            '"endpoints":{}',
        ),
    ],
)
def test_exclude_reaches_the_fields_of_a_union(union, frame, exclude, left):
    outer = pydantic.create_model("Outer", frame=(union, ...))(frame=frame)
    assert "canary" in outer.model_dump_json()
    text = outer.model_dump_json(exclude={"frame": exclude})
    assert "canary" not in text
    assert left in text


def test_include_keeps_the_tags_on_the_way():
    dumped = pydantic.TypeAdapter(sw.ClientFrame).dump_python(attach(), include={"name"})
    assert dumped == {"command": {"attach_endpoint": {"name": "house"}}}


def test_options_reach_records_and_leave_untyped_json_alone():
    page = sw.HistoryAnswer(records=[event(data={"a": None}, addr=None)])
    (record,) = page.model_dump(exclude_unset=True, exclude_none=True)["records"]
    assert record == event(data={"a": None}).model_dump()
    assert sw.HistoryAnswer().model_dump(exclude_unset=True) == {}


def test_the_size_limit_holds_beside_another_option():
    lagged = sw.Lagged(from_=1, to=2)
    text = lagged.model_dump_json(indent=1, max_bytes=24)
    assert text == '{\n "from": 1,\n "to": 2\n}'
    with refused("", "limit of 23"):
        lagged.model_dump_json(indent=1, max_bytes=23)
    with refused("", "limit of 23"):
        sw.Lagged.model_validate_json(text, strict=True, max_bytes=23)


@pytest.mark.parametrize(
    "call",
    [
        lambda: sw.Lagged.model_validate({}, strct=True),
        lambda: sw.Lagged.model_validate({}, strict=False),
        lambda: sw.Lagged.model_validate({}, extra="ignore"),
        lambda: sw.Lagged.model_validate({}, from_attributes=True),
        lambda: sw.Lagged.model_validate({}, by_alias=False),
        lambda: sw.Lagged.model_validate({}, max_bytes=1),
        lambda: sw.Lagged.model_validate_json("{}", extra="forbid"),
        lambda: sw.Lagged.model_validate_json("{}", by_name=True),
        lambda: sw.EventRecord.model_validate_json("{}", extra="ignore"),
        lambda: sw.Lagged.model_validate_strings({}, misspelt=None),
        lambda: HELLO.model_dump(exclud={"token"}),
        lambda: HELLO.model_dump_json(exclud={"token"}),
        lambda: HELLO.model_copy(updat={}),
        lambda: HELLO.copy(exclude={"token"}),
    ],
)
def test_an_option_that_is_not_honoured_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


def test_an_option_that_asks_for_what_we_do_is_taken():
    body = {"from": 1, "to": 2}
    read = sw.Lagged.model_validate(body, strict=True, extra="forbid", context={}, by_name=None)
    assert read == sw.Lagged.model_validate_json(json.dumps(body), extra="ignore")


def test_a_model_that_is_one_bare_value_can_leave_it_out():
    said = sw.Said(text="canary")
    assert said.model_dump(exclude={"text"}) == said.model_dump(include=set()) == {}
    assert said.model_dump(include={"text"}) == "canary"
