"""Every other public call on a model, against decoding or encoding the same value."""

import pickle
import random
from functools import partial

import pydantic

import sprawl_wire as sw

from . import samples
from .timing import print_table, race, ratio


def _values(seed):
    rng = random.Random(seed)
    attach, event = samples.attach(), samples.event(rng)
    yield "attach", attach, attach, sw.decode_client
    yield "event", event, event, sw.decode_server
    for name, answer in (
        ("answer, 400 rows", samples.figures_answer(rng, 400)),
        ("`OtherAnswer`, 20 KB", samples.other_answer(rng, 210)),
    ):
        yield name, answer, samples.answered(answer), sw.decode_server


def _reading(value):
    cls, fields, body = type(value), dict(value), value.model_dump()
    calls = {
        "constructor": lambda: cls(**fields),
        "`model_copy(update=…)`": partial(value.model_copy, update=dict([next(iter(value))])),
        "`model_validate_json`": partial(cls.model_validate_json, value.model_dump_json()),
        "`model_validate`": partial(cls.model_validate, body),
        "`TypeAdapter.validate_json`": partial(
            pydantic.TypeAdapter(cls).validate_json, value.model_dump_json()
        ),
        "`pickle.loads`": partial(pickle.loads, pickle.dumps(value)),
        "`model_dump`": value.model_dump,
        "`TypeAdapter.dump_json`": partial(pydantic.TypeAdapter(cls).dump_json, value),
        "`hash`": partial(hash, value),
    }
    for raw in (field for field in fields.values() if isinstance(field, sw.RawJson)):
        calls |= {"`.value()`": raw.value, "`.of(value)`": partial(type(raw).of, raw.value())}
    return calls


def run(seed):
    columns = {}
    for name, value, frame, decode in _values(seed):
        took = race(
            {"decode": partial(decode, sw.encode(frame)), "encode": partial(sw.encode, frame)}
            | _reading(value)
            | {"`model_dump_json`": value.model_dump_json}
        )
        decoding, encoding = took.pop("decode"), took.pop("encode")
        columns[name] = {
            call: f"{ratio(seconds / decoding)} / {ratio(seconds / encoding)}"
            if "dump" in call
            else ratio(seconds / decoding)
            for call, seconds in took.items()
        }
    calls = dict.fromkeys(call for column in columns.values() for call in column)
    rows = [[call, *(column.get(call, "") for column in columns.values())] for call in calls]
    title = "Other calls: their time / decoding's (and / encoding's, for those that write)"
    print_table(title, ["Call", *columns], rows)
