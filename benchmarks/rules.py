"""Each rule, against the work that a caller can't avoid, and on hostile text."""

import json
import random
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import orjson

import sprawl_wire as sw
from sprawl_wire import rules

from . import samples
from .timing import duration, print_table, race, ratio

HOSTILE = {
    "one run": "aB3" * 350_000,
    "short runs": "aB3aB3aB3aB3aB3aB3aB " * 50_000,
    "labelled hex": f"key={'01' * 16} " * 28_000,
    "near-keys": "sk-ant-." * 130_000,
    "query pieces": "h.test?" + "".join(f"a={number}&" for number in range(120_000)),
    "call paths": "h.test" + "/messages" * 115_000,
}


def _against_decoding(seed):
    rng, attach = random.Random(seed), samples.attach()
    book = rules.Book.replay(samples.ledger_lines(rng, 1000))
    endpoint, served = book.endpoint("house"), list(attach.admit)
    select = sw.SelectModel(endpoint="house", model=served[0], tag="main", idem=samples.IDEM)
    payload = rules.attached_payload(attach, served, book)
    event = rules.next_event(book.head, "endpoint_attached", payload, t=0)
    yield "`settle`", partial(rules.settle, attach, book), "the attach", attach
    yield "`settle_tuning`", partial(rules.settle_tuning, attach.tuning), "the attach", attach
    for name, call in {
        "`normalise_url`": partial(rules.normalise_url, attach.base_url, attach.dialect),
        "`attached_payload`": partial(rules.attached_payload, attach, served, book),
        "`selected_payload`": partial(rules.selected_payload, select, book, None),
        "`Book.endpoint`": partial(book.endpoint, "house"),
        "`Endpoint.headers`": partial(endpoint.headers, str),
        "`Endpoint.body`": partial(endpoint.body, {"model": "m"}),
    }.items():
        yield name, call, "the attach", attach
    yield "`read_payload`", partial(rules.read_payload, event), "the event", event
    yield "`outcome_of`", partial(rules.outcome_of, attach, event), "the event", event
    yield (
        "`next_event`",
        partial(rules.next_event, event, event.kind, payload, 0),
        "the event",
        event,
    )
    yield "`Book.view`", book.view, "its answer", samples.answered(book.view())
    for rows in (10, 400, 4_000, 40_000):
        call = partial(rules.answer_model_figures, samples.figures_query(rng, rows), book)
        yield f"`answer_model_figures`, {rows:,} rows", call, "its answer", samples.answered(call())


def _replay_rows(seed):
    def over_lines(consume):
        with path.open("rb") as lines:
            consume(lines)

    for share, count in ((0.01, 1_000_000), (0.1, 200_000)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "ledger.jsonl")
            samples.write_lines(
                path, samples.ledger_lines(random.Random(seed), 10_000, share), count
            )
            consumers = {
                "ours": rules.Book.replay,
                "json": lambda lines: deque(map(json.loads, lines), 0),
                "orjson": lambda lines: deque(map(orjson.loads, lines), 0),
            }
            took = race({name: partial(over_lines, c) for name, c in consumers.items()}, rounds=3)
        peers = [ratio(took[name] / took["ours"]) for name in ("json", "orjson")]
        yield [f"{count:,} lines, {share:.0%} about endpoints", duration(took["ours"]), *peers]


def _try_url(text):
    try:
        return rules.normalise_url(text, sw.DialectKind.OPEN_AI)
    except sw.WireError as error:
        return error


def run(seed):
    rows = []
    for name, call, what, frame in _against_decoding(seed):
        decode = sw.decode_client if isinstance(frame, sw.AttachEndpoint) else sw.decode_server
        took = race({"rule": call, "decode": partial(decode, sw.encode(frame))})
        rows.append(
            [name, duration(took["rule"]), f"{ratio(took['rule'] / took['decode'])}x {what}"]
        )
    print_table("Rules", ["Rule", "Time", "Against decoding"], rows)

    heading = ["Ledger", "Ours", "`json.loads` loop", "`orjson.loads` loop"]
    print_table("`Book.replay`: peer's time / ours", heading, _replay_rows(seed))

    rows = [
        [name, *map(duration, race({f: partial(f, text) for f in scans}, rounds=3).values())]
        for name, text in HOSTILE.items()
        for scans in [(rules.reads_as_credential, _try_url)]
    ]
    print_table(
        "A megabyte of hostile text", ["Text", "`reads_as_credential`", "`normalise_url`"], rows
    )
